"""Fixtures: a small repository, in an emptied environment."""

import os
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

import pytest

from adapters.project.home import Home
from tests.scratch import SCRATCH
from tests.standins.tools import bare_environment


@pytest.fixture
def folder():
    """Short enough for sockets. The process has an emptied environment, and git no network."""
    with tempfile.TemporaryDirectory(dir=SCRATCH) as name:
        folder = Path(name).resolve()
        (folder / "bin").mkdir()
        own = {"GIT_ALLOW_PROTOCOL": "file", "HUNTAWAY_STATE_DIR": str(folder / "states")}
        kept = {"PYTEST_CURRENT_TEST": ""}
        env = bare_environment(folder / "home", folder / "bin") | own | kept
        with mock.patch.dict(os.environ, env, clear=True):
            yield folder


@pytest.fixture
def git(folder):
    def run(*arguments):
        subprocess.run(["git", *arguments], cwd=folder / "repo", check=True, capture_output=True)

    (folder / "repo").mkdir()
    return run


@pytest.fixture
def home(folder, git, monkeypatch):
    git("init", "-b", "trunk")
    git("commit", "--allow-empty", "-m", "Begin")
    monkeypatch.chdir(folder / "repo")
    return Home.find(folder / "repo")
