"""Whoever holds the lock owns the store. The system frees it however its holder ends."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from adapters.daemon.layout import Layout
from adapters.project.home import Home
from adapters.support.errors import SetupError
from adapters.support.file_lock import try_lock

# Another command may hold the lock for an instant, just to see whether it is free.
PATIENCE_SECONDS = 0.5
POLL_SECONDS = 0.02


class LockedError(SetupError):
    def __init__(self, home: Home) -> None:
        super().__init__(f"a daemon already runs for {home.repository}", "`huntaway down` stops it")


@contextmanager
def locked(home: Home) -> Iterator[None]:
    home.folder()
    deadline = time.monotonic() + PATIENCE_SECONDS
    with Layout(home).lock.open("ab", buffering=0) as file:
        while not try_lock(file.fileno()):
            if time.monotonic() > deadline:
                raise LockedError(home)
            time.sleep(POLL_SECONDS)
        with suppress(OSError):  # a full disk leaves the holder unnamed
            file.truncate(0)
            file.write(f"{os.getpid()}\n".encode())
        yield


def is_locked(home: Home) -> bool:
    try:
        with Layout(home).lock.open("rb") as file:
            return not try_lock(file.fileno(), shared=True)
    except FileNotFoundError:
        return False


def await_release(home: Home, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while is_locked(home) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)


def holder(home: Home) -> int | None:
    """Not by `daemon.pid`: that outlasts a kill, and its id may be another program's by now."""
    try:
        return int(Layout(home).lock.read_text()) if is_locked(home) else None
    except (OSError, ValueError):
        return None


def stuck(home: Home, cause: str) -> SetupError:
    fix = f"see {Layout(home).log}"
    if pid := holder(home):
        fix += f". It is safe to kill the process {pid}"
    return SetupError(cause, fix)
