"""The real programs that live tests run. Only herdr may be other than the project's own copy."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

BIN = Path(sys.executable).parent
TOOLS = BIN.parent / "tools"
HUNTAWAY = BIN / "huntaway"


def tool(name):
    """`claude`, `codex` or `gh`. Without it the test is skipped, or fails if it is required."""
    if not (TOOLS / name).exists():
        stop = pytest.fail if os.environ.get("HUNTAWAY_REQUIRE_TOOLS") else pytest.skip
        stop(f"{name} is not installed for the tests: run .ci/tools")
    return TOOLS / name


def require_sandbox():
    """Skips the test on a machine that forbids namespaces, as many containers do."""
    if not (shutil.which("bwrap") and shutil.which("socat")):
        is_required = os.environ.get("HUNTAWAY_REQUIRE_TOOLS") and sys.platform == "linux"
        (pytest.fail if is_required else pytest.skip)(
            "bubblewrap or socat is missing: run .ci/tools"
        )
    trial = ("bwrap", "--unshare-user", "--unshare-net", "--unshare-pid", "--ro-bind", "/", "/")
    if subprocess.run([*trial, "--proc", "/proc", "true"], check=False).returncode != 0:
        pytest.skip("this machine forbids namespaces")


def real_herdr():
    return shutil.which("herdr") or pytest.skip("herdr is not on the PATH")


def bare_environment(home, *folders):
    """Nothing of the caller's: its own home, config and runtime folders, and a short PATH."""
    own = {
        "XDG_CONFIG_HOME": home / "config",
        "XDG_STATE_HOME": home / "state",
        "XDG_CACHE_HOME": home / "cache",
        "XDG_DATA_HOME": home / "data",
        "XDG_RUNTIME_DIR": home / "run",
        "TMPDIR": home / "tmp",
    }
    for folder in own.values():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    git = Path(shutil.which("git")).parent
    return {name: str(folder) for name, folder in own.items()} | {
        "HOME": str(home),
        "PATH": os.pathsep.join(map(str, (*folders, git, "/usr/bin", "/bin"))),
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_AUTHOR_NAME": "Test",
        "GIT_AUTHOR_EMAIL": "test@example.com",
        "GIT_COMMITTER_NAME": "Test",
        "GIT_COMMITTER_EMAIL": "test@example.com",
    }
