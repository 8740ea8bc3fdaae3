import pytest

from tests.standins.github_rig import github_rig


@pytest.fixture
def rig(tmp_path):
    with github_rig(tmp_path) as rig:
        rig.github.add_milestone("M1 Parser")
        rig.github.add_issue("First", milestone=1)
        yield rig


@pytest.fixture
def github(rig):
    return rig.github
