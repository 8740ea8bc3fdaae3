"""What differs on macOS, as far as any system can show it."""

import subprocess
import sys

import pytest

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
from adapters.daemon.open_files import raise_limit
resource.setrlimit(resource.RLIMIT_NOFILE, {before})
raise_limit()
print(resource.getrlimit(resource.RLIMIT_NOFILE)[0])
"""
    assert printed_by(code) == str(after)
