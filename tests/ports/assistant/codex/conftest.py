import pytest

from tests.ports.assistant.core.rig import Rig, short_folder


@pytest.fixture
def rig():
    with short_folder() as root:
        yield Rig(root)
