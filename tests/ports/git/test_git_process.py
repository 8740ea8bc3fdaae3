"""What git sees of the user's environment, and what becomes of its bytes."""

import os
import subprocess

import pytest

from adapters.support.git_process import GitError, ask, locate, peek, shown

_COMMON_FOLDER = ("rev-parse", "--path-format=absolute", "--git-common-dir")


@pytest.fixture
def repository(tmp_path):
    def make(name):
        subprocess.run(["git", "init", "--quiet", tmp_path / name], check=True)
        return (tmp_path / name).resolve()

    return make


async def test_only_finding_the_repository_follows_git_dir(repository, monkeypatch):
    named, other = repository("named"), repository("other")
    monkeypatch.setenv("GIT_DIR", f"{other}/.git")
    assert locate(named, *_COMMON_FOLDER)[0] == f"{other}/.git"
    assert ask(named, *_COMMON_FOLDER, seconds=10) == f"{named}/.git\n"
    assert await peek(named, *_COMMON_FOLDER) == f"{named}/.git"


async def test_a_failure_is_an_error_unless_one_only_peeks(repository):
    folder = repository("one")
    with pytest.raises(GitError, match="nope"):
        ask(folder, "rev-parse", "nope", seconds=10)
    assert await peek(folder, "rev-parse", "nope") == ""


def test_names_that_are_not_utf_8_stay_apart():
    assert [shown(os.fsdecode(name)) for name in (b"\xe8", b"\xe9")] == [r"\xe8", r"\xe9"]
