"""File locks that children inherit, so that a new daemon waits for the old one's orphans."""

import fcntl
import os
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from pathlib import Path

import anyio

from adapters.support.file_lock import try_lock

_POLL_SECONDS = 0.02
# Its text, since an upgrade may move or change the file under a running daemon.
_GUARD = Path(__file__).with_name("guard.py").read_text(encoding="utf-8")
_held: ContextVar[tuple[int, ...]] = ContextVar("held", default=())


class BusyError(Exception):
    """Somebody else holds the lock."""


def held() -> tuple[int, ...]:
    """The descriptors of this task's locks, to pass on to a child."""
    return _held.get()


@asynccontextmanager
async def hold(path: Path, *, waits: bool = True) -> AsyncIterator[None]:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    token = _held.set((*held(), descriptor))
    try:
        while not try_lock(descriptor):
            if not waits:
                raise BusyError
            await anyio.sleep(_POLL_SECONDS)  # no event tells of another process's lock
        yield
    finally:
        _held.reset(token)
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # a close would leave it to whatever git left behind
        os.close(descriptor)


@contextmanager
def guarded(stamp: Path | None = None) -> Iterator[tuple[list[str], tuple[int, ...]]]:
    """What to put before a command that may run long, and the descriptors to pass to it."""
    lifeline, ours = os.pipe()
    try:
        descriptors = (lifeline, *held())
        arguments = (",".join(map(str, descriptors)), str(stamp or ""))
        yield [sys.executable, "-I", "-S", "-c", _GUARD, *arguments], descriptors
    finally:
        os.close(lifeline)
        os.close(ours)
