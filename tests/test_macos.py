"""What differs on macOS, as far as any system can show it."""

import subprocess
import sys

import pytest

from adapters.ports.herdr.server import Pane
from tests.standins.tools import bare_environment


def printed_by(code, env=None):
    return subprocess.check_output([sys.executable, "-c", code], env=env, text=True).strip()


def test_worktrees_are_not_below_a_folder_with_a_space(tmp_path):
    env = bare_environment(tmp_path)
    del env["XDG_STATE_HOME"]
    code = """
import pathlib, subprocess, sys
sys.platform = "darwin"
from adapters.project.home import Home
print(Home.of(pathlib.Path("repo")).state.parent)
"""
    assert printed_by(code, env) == str(tmp_path.resolve() / ".local/state/huntaway")


@pytest.mark.parametrize(("before", "after"), [((256, 1000), 1000), ((256, 256), 256)])
def test_the_limit_on_open_files_is_raised_as_far_as_it_may_be(before, after):
    code = f"""
import resource
from adapters.daemon.server.process import raise_limit
resource.setrlimit(resource.RLIMIT_NOFILE, {before})
raise_limit()
print(resource.getrlimit(resource.RLIMIT_NOFILE)[0])
"""
    assert printed_by(code) == str(after)


def test_a_pane_is_in_its_place_under_any_spelling(tmp_path):
    ours, on_disk = tmp_path / "repo", tmp_path / "Repo"
    on_disk.touch()
    if not ours.exists():  # where case counts, a hard link gives one thing two names
        ours.hardlink_to(on_disk)
    pane = Pane("w1:p1", "w1:t1", "w1", "term", cwd=str(on_disk))
    places = (ours, tmp_path, tmp_path / "gone")
    assert [pane.is_in(str(place)) for place in places] == [True, False, False]
