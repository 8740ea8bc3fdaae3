import os

import pytest

from adapters.project.plans.read import read_plan
from adapters.support.reading.place import InputError
from tests.project.plans.histories import commit, git


@pytest.fixture
def repo(tmp_path, monkeypatch):
    for variable in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    monkeypatch.setenv("LC_ALL", "C")
    git(tmp_path, "init", "--initial-branch=main", "sheep")
    commit(tmp_path / "sheep", "Begin", "a.txt", "src/b.txt")
    return tmp_path / "sheep"


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Saves text or bytes under a file name, and reads the plan in it."""
    folder = tmp_path_factory.mktemp("plans")

    def read(content, name="plan.toml"):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_plan(path)

    return read


@pytest.fixture(scope="session")
def refusal(read):
    """The message with which some content is refused, from the file's name on."""

    def refusal(content, name="plan.toml"):
        with pytest.raises(InputError, match=name) as caught:
            read(content, name)
        message = str(caught.value)
        return message[message.index(name) :]

    return refusal
