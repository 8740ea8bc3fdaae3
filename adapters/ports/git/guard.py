"""A script that runs commands for the daemon, and ends them if the daemon dies.

    python -c THIS_TEXT LIFELINE,LOCK... STAMP PROGRAM ARGUMENT...
    python -c THIS_TEXT LIFELINE,LOCK... STAMP --sweep PROGRESS LINE...

LIFELINE is a pipe that only the daemon holds open. The file STAMP, if named, is touched when all is
over. The guard holds each LOCK of the daemon, and keeps them from the commands.

The second form runs shell lines until one fails, and then ends whatever they have started. Before
each it writes a byte to the descriptor PROGRESS, and `DIVIDER` to the output. The first form leaves
alone what is meant to stay, such as a shared SSH connection.

It signals only its own process group and its own children. On Linux every orphan among its
descendants becomes its child, so that `setsid` is no way out.

It starts for each fetch, push and verify, so it is lean: `subprocess`, `signal` and `contextlib`
would double the time of its start.
"""

# ruff: noqa: SIM105 (it asks for contextlib)

import os
import select
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING or __name__ != "__main__":
    import signal
else:
    import _signal as signal  # the same, with numbers in place of enums

SWEEP = "--sweep"
DIVIDER = b"\0huntaway: next command\0"
STOP = signal.SIGUSR1  # not SIGTERM, which a command may send to its whole group by `kill 0`
GRACE_SECONDS = 2
CANNOT_START = 127
SIGNALLED = 128  # plus the signal's number, as a shell reports it
IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)

_POLL_SECONDS = 0.01
_PR_SET_CHILD_SUBREAPER = 36


class _StoppedError(Exception):
    """The daemon has died, or wants no more."""


class _Guard:
    def __init__(self, lifeline: int, *locks: int) -> None:
        self._lifeline = lifeline
        for descriptor in (lifeline, *locks):
            os.set_inheritable(descriptor, False)
        self._signals, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, signal.SIGTERM, STOP):
            signal.signal(number, lambda *_: None)
        self._events = select.poll()
        for descriptor in (lifeline, self._signals):
            self._events.register(descriptor, select.POLLIN)

    def run(self, *command: str) -> int:
        try:
            child = os.posix_spawnp(command[0], command, os.environ, setsigdef=IGNORED_BY_PYTHON)
        except OSError as error:
            print(f"cannot run {command[0]}: {error.strerror}", file=sys.stderr)
            return CANNOT_START
        while (code := reap().get(child)) is None:
            for descriptor, _ in self._events.poll():
                if descriptor == self._lifeline or STOP in os.read(self._signals, 4096):
                    raise _StoppedError
        return code if code >= 0 else SIGNALLED - code

    def run_lines(self, progress: str, *lines: str) -> int:
        os.set_inheritable(int(progress), False)
        for line in lines:
            os.write(int(progress), b".")
            try:
                os.write(sys.stdout.fileno(), DIVIDER)
            except BrokenPipeError:
                pass  # the lifeline tells of that too
            if code := self.run("/bin/sh", "-c", line):
                return code
        return 0


def main(descriptors: str, stamp: str, *words: str) -> int:
    guard, sweeps = _Guard(*map(int, descriptors.split(","))), words[0] == SWEEP
    if sweeps:
        adopt_orphans()
    try:
        code = guard.run_lines(*words[1:]) if sweeps else guard.run(*words)
    except _StoppedError:
        _sweep()
        _touch(stamp)
        os.killpg(0, signal.SIGKILL)
        raise
    if sweeps:
        _sweep()
    _touch(stamp)
    return code


def adopt_orphans() -> bool:
    """Gives whether this system hands them on."""
    if sys.platform != "linux":
        return False
    try:
        import ctypes
    except ImportError:  # a Python may be built without it
        return False
    return not ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def _sweep() -> None:
    """Asks, then kills. A child that ends hands its own children on to the guard."""
    os.killpg(0, signal.SIGTERM)
    patience = time.monotonic() + GRACE_SECONDS
    asked: set[int] = set()
    while _has_children() and time.monotonic() < patience + GRACE_SECONDS:
        for child in children():  # its id is not given to another until it is reaped here
            try:
                if time.monotonic() > patience:
                    os.kill(child, signal.SIGKILL)
                elif child not in asked and os.getpgid(child) != os.getpgrp():
                    os.kill(child, signal.SIGTERM)
                    asked.add(child)
            except (ProcessLookupError, PermissionError):
                continue
        time.sleep(_POLL_SECONDS)


def reap() -> dict[int, int]:
    """The children that have ended, with their exit codes."""
    codes = {}
    try:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            codes[ended[0]] = os.waitstatus_to_exitcode(ended[1])
    except ChildProcessError:
        pass
    return codes


def _has_children() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def children() -> list[int]:
    """As far as the system has a /proc to tell."""
    from contextlib import suppress
    from pathlib import Path

    found = []
    for file in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            _state, parent, *_ = (file / "stat").read_bytes().rpartition(b")")[2].split()
            if int(parent) == os.getpid():
                found.append(int(file.name))
    return found


def _touch(stamp: str) -> None:
    try:
        os.utime(stamp)
    except FileNotFoundError:
        pass


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
