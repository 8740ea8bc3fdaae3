"""A script that runs commands for the daemon, and ends them if the daemon dies.

    python -c THIS_TEXT LIFELINE STAMP PROGRAM ARGUMENT...
    python -c THIS_TEXT LIFELINE STAMP --sweep PROGRESS LINE...

LIFELINE is a pipe that only the daemon holds open. The file STAMP, if named, is touched when all is
over. The guard holds the daemon's locks, and keeps them from the commands.

The second form runs shell lines until one fails, and then ends whatever they have started. Before
each it writes a byte to the descriptor PROGRESS, and `DIVIDER` to the output. The first form leaves
alone what is meant to stay, such as a shared SSH connection.

It signals only its own process group and its own children. On Linux every orphan among its
descendants becomes its child, so that `setsid` is no way out.
"""

import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

SWEEP = "--sweep"
DIVIDER = b"\0huntaway: next command\0"
STOP = signal.SIGUSR1  # not SIGTERM, which a command may send to its whole group by `kill 0`
GRACE_SECONDS = 2
CANNOT_START = 127
SIGNALLED = 128  # plus the signal's number, as a shell reports it

_POLL_SECONDS = 0.01
_PR_SET_CHILD_SUBREAPER = 36


class _StoppedError(Exception):
    """The daemon has died, or wants no more."""


class _Guard:
    def __init__(self, lifeline: int) -> None:
        self._lifeline = lifeline
        self._signals, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, signal.SIGTERM, STOP):
            signal.signal(number, lambda *_: None)
        self._events = selectors.DefaultSelector()
        for descriptor in (lifeline, self._signals):
            self._events.register(descriptor, selectors.EVENT_READ)

    def run(self, command: Sequence[str]) -> int:
        try:
            child = subprocess.Popen(command)
        except OSError as error:
            print(f"cannot run {command[0]}: {error.strerror}", file=sys.stderr)
            return CANNOT_START
        while (code := dict(_reap()).get(child.pid)) is None:
            for event, _ in self._events.select():
                if event.fd == self._lifeline or STOP in os.read(self._signals, 4096):
                    raise _StoppedError
        child.returncode = code
        return code if code >= 0 else SIGNALLED - code

    def run_lines(self, progress: str, *lines: str) -> int:
        for line in lines:
            os.write(int(progress), b".")
            with suppress(BrokenPipeError):  # the lifeline tells of that too
                os.write(sys.stdout.fileno(), DIVIDER)
            if code := self.run(("/bin/sh", "-c", line)):
                return code
        return 0


def main(lifeline: str, stamp: str, *words: str) -> int:
    guard, sweeps = _Guard(int(lifeline)), words[0] == SWEEP
    if sweeps:
        _adopt_orphans()
    try:
        code = guard.run_lines(*words[1:]) if sweeps else guard.run(words)
    except _StoppedError:
        _sweep()
        _touch(stamp)
        os.killpg(0, signal.SIGKILL)
        raise
    if sweeps:
        _sweep()
    _touch(stamp)
    return code


def _adopt_orphans() -> None:
    if sys.platform == "linux":
        with suppress(ImportError):  # a Python may be built without it
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def _sweep() -> None:
    """Asks, then kills. A child that ends hands its own children on to the guard."""
    os.killpg(0, signal.SIGTERM)
    patience = time.monotonic() + GRACE_SECONDS
    asked: set[int] = set()
    while _has_children() and time.monotonic() < patience + GRACE_SECONDS:
        for child in _children():  # its id is not given to another until it is reaped here
            with suppress(ProcessLookupError, PermissionError):
                if time.monotonic() > patience:
                    os.kill(child, signal.SIGKILL)
                elif child not in asked and os.getpgid(child) != os.getpgrp():
                    os.kill(child, signal.SIGTERM)
                    asked.add(child)
        time.sleep(_POLL_SECONDS)


def _reap() -> Iterator[tuple[int, int]]:
    """The children that have ended, with their exit codes."""
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            yield ended[0], os.waitstatus_to_exitcode(ended[1])


def _has_children() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _children() -> list[int]:
    """As far as the system has a /proc to tell."""
    from pathlib import Path

    found = []
    for file in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            _state, parent, *_ = (file / "stat").read_bytes().rpartition(b")")[2].split()
            if int(parent) == os.getpid():
                found.append(int(file.name))
    return found


def _touch(stamp: str) -> None:
    with suppress(FileNotFoundError):
        os.utime(stamp)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
