"""Starts the daemon away from the terminal, and stops it."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from adapters.daemon import api, build, client, staying_down
from adapters.daemon.lock import POLL_SECONDS, LockedError, holder, is_locked, locked, stuck
from adapters.project.home import Home
from adapters.support.errors import SetupError

START_SECONDS = 120
STOP_SECONDS = 60
STOP_TRIES = 3

SCRIPT = "huntaway"
EXIT_LOCKED = 4  # of a daemon that finds another in its place

R = TypeVar("R")


def start(home: Home) -> bool:
    """On the user's word. Returns once a daemon answers: whether it is a new one."""
    staying_down.unmark(home)
    return _start(home)


def start_for_the_board(home: Home) -> None:
    staying_down.unmark_if_idle(home)
    _start(home)


def _start(home: Home) -> bool:
    deadline = time.monotonic() + START_SECONDS
    child: subprocess.Popen[bytes] | None = None
    while not _answers(home):
        if child is None or child.poll() is not None:
            staying_down.refuse_if_marked(home)
        if time.monotonic() > deadline:
            raise stuck(home, f"the daemon did not start within {START_SECONDS} s")
        if child and child.poll() is not None:
            _raise_its_fault(home, child)
            child = None
        # A daemon that holds the lock in silence is starting, or stopping.
        if child is None and not is_locked(home):
            child = _spawn(home)
        time.sleep(POLL_SECONDS)
    if child and holder(home) not in (child.pid, None):
        child.kill()  # it lost a race. Left to go on, it could undo a `huntaway down`
        child.communicate()
        return False
    return child is not None


def refuse_another_build(home: Home) -> None:
    if _answers(home) and build.differs(home):
        raise build.OtherBuildError


def call(home: Home, request: api.Request, kind: type[R], *, may_start: bool = True) -> R:
    """As `client.call`, but it starts the daemon if the request found none."""
    try:
        return client.call(home, request, kind)
    except client.NotRunningError as error:
        if isinstance(error, client.CutOffError) or not may_start:
            raise
    start_for_the_board(home)
    return client.call(home, request, kind)


def stop(home: Home) -> bool:
    """Returns once no daemon runs: whether one did."""
    deadline = time.monotonic() + STOP_SECONDS
    was_running = is_locked(home)
    while is_locked(home):
        if time.monotonic() > deadline:
            raise stuck(home, f"the daemon did not stop within {STOP_SECONDS} s")
        with suppress(client.NotRunningError):
            client.call(home, api.Stop(), api.Said, STOP_SECONDS)
        time.sleep(POLL_SECONDS)
    return was_running


@contextmanager
def stopped(home: Home) -> Iterator[None]:
    """Holds the lock. Any client of the board may start another daemon before that is had."""
    with ExitStack() as held:
        for tries_left in reversed(range(STOP_TRIES)):
            stop(home)
            try:
                held.enter_context(locked(home))
                break
            except LockedError:
                if not tries_left:
                    raise
        yield


def _answers(home: Home) -> bool:
    try:
        client.say(home, api.Ping())
    except client.NotRunningError:
        return False
    return True


def _spawn(home: Home) -> subprocess.Popen[bytes]:
    """Its first faults come through a pipe, which needs no room on the disk."""
    return subprocess.Popen(
        [console_script(), "daemon", "--detach"],
        cwd=home.repository,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )


def console_script() -> Path:
    """Never `python -m`: the user's repository may have a package called `runtime`."""
    beside_python = str(Path(sys.executable).with_name(SCRIPT))
    candidates = (sys.argv[0], beside_python, shutil.which(SCRIPT) or "")
    for path in map(Path, candidates):
        if path.name == SCRIPT and path.is_file():
            return path.absolute()
    raise SetupError(f"the {SCRIPT} command cannot be found", "put it on the PATH")


def _raise_its_fault(home: Home, child: subprocess.Popen[bytes]) -> None:
    said = child.communicate()[1].decode(errors="replace").strip().removeprefix("Error: ")
    if child.returncode == EXIT_LOCKED:
        return
    if said:
        raise SetupError(said)
    raise client.NotRunningError(home)
