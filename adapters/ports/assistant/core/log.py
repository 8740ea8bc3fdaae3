"""Writes to a launch's log. Every hook runs this, so it imports next to nothing."""

import _socket
import fcntl
import os
import time

EVENTS = "events.jsonl"
DOORBELL = "doorbell"  # a link to the adapter's socket, whose own path is short enough to use
MESSAGES = "messages"
SCRATCH = "scratch"  # its session may write there, whatever its role

# A mark, by which a hook can tell without reading the log that there is nothing to do.
HELD = "held"  # a denial may hold the session


def now() -> int:
    return time.time_ns() // 1_000_000


def uptime() -> int:
    """In milliseconds. It is the same for all processes, and only a reboot sets it back."""
    return time.clock_gettime_ns(time.CLOCK_MONOTONIC) // 1_000_000


def append(folder: str, record: bytes, *, sync: bool = True) -> None:
    """With `sync` the record is then on disk, and so is each before it."""
    descriptor = os.open(f"{folder}/{EVENTS}", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    with os.fdopen(descriptor, "ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        # The first line break parts this record from one that a full disk cut short.
        file.write(b"\n" + record + b"\n")
        file.flush()
        if sync:
            os.fsync(file)


def ring(folder: str) -> None:
    """Tells the adapter to look at the log. One that does not hear it will look by itself."""
    try:
        bell = _socket.socket(_socket.AF_UNIX, _socket.SOCK_DGRAM)
    except OSError:
        return  # a sandbox allows no socket
    try:
        bell.setblocking(False)
        bell.sendto(b"!", os.readlink(f"{folder}/{DOORBELL}"))  # noqa: PTH115
    except OSError:
        pass
    finally:
        bell.close()


def is_read(folder: str, message: int) -> bool:
    return is_marked(folder, _read_mark(message))


def mark_read(folder: str, message: int) -> None:
    """Lets a hook refuse a second copy of a message without reading the log."""
    mark(folder, _read_mark(message))


def is_marked(folder: str, name: str) -> bool:
    return os.access(f"{folder}/{name}", os.F_OK)


def mark(folder: str, name: str) -> None:
    os.close(os.open(f"{folder}/{name}", os.O_WRONLY | os.O_CREAT, 0o600))


def unmark(folder: str, name: str) -> bool:
    """Whether the mark was there."""
    try:
        os.unlink(f"{folder}/{name}")  # noqa: PTH108
    except FileNotFoundError:
        return False
    return True


def _read_mark(message: int) -> str:
    return f"{MESSAGES}/{message}.read"
