"""The state folder: private, writable, with a sound store, and with room for the worktrees."""

import os
import shlex
import shutil

from adapters.daemon.storage import read_state
from adapters.project.home import Home
from adapters.support.check_results import CheckResult, failure, ok, warning
from adapters.support.errors import SetupError

MIB = 2**20
TOO_LITTLE = 50 * MIB
TIGHT = 1024 * MIB

_ELSEWHERE = "or set HUNTAWAY_STATE_DIR to another folder"


def check_state(home: Home) -> CheckResult:
    state = home.state
    # Before the first run, what counts is the folder in which it will be made.
    nearest = next(path for path in (state, *state.parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        detail = f"{nearest} is not a folder that you can write to"
        return failure("state", detail, f"make it one, {_ELSEWHERE}")
    if nearest == state and state.stat().st_mode & 0o077:
        fix = f"run `chmod 700 {shlex.quote(str(state))}`"
        return failure("state", f"{state} is open to other users", fix)
    try:
        read_state(home)
    except SetupError as error:
        return failure("state", error.cause, error.fix)
    free = shutil.disk_usage(nearest).free
    detail = f"{state}, with {free // MIB:,} MiB free"
    if free < TIGHT:
        grade = failure if free < TOO_LITTLE else warning
        return grade("state", detail, f"make room on that disk, {_ELSEWHERE}")
    return ok("state", detail)
