import pytest

from tests.ports.git.yard import Yard


@pytest.fixture
def local(tmp_path):
    return Yard(tmp_path, remote=False)


@pytest.fixture
def hosted(tmp_path):
    return Yard(tmp_path, remote=True)


@pytest.fixture(params=["local", "hosted"])
def yard(request):
    return request.getfixturevalue(request.param)
