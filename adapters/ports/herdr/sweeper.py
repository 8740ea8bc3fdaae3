"""Runs a session in its tab, and ends whatever the session has started once it is over.

It needs no daemon. It leaves the tab's terminal as soon as the session runs, since herdr kills all
that is in a tab half a second after it closes it.

It signals only its own descendants. On Linux each orphan among them becomes its child, so none gets
away. Elsewhere it knows those that it has seen below itself, and their process groups.

One runs beside each session, with no site packages, so it imports little.
"""

import fcntl
import os
import select
import signal
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from adapters.ports.git import guard

SECONDS = 2 * guard.GRACE_SECONDS  # the longest that a sweep takes

_WATCH_SECONDS = 1
_CENSUS_SECONDS = 5
_POLL_SECONDS = 0.05


def main(lock: str, daemons_lock: str, *command: str) -> int:
    """It holds `lock` until all is over. Whoever holds `daemons_lock` is spared."""
    fcntl.flock(os.open(lock, os.O_RDWR | os.O_CREAT, 0o600), fcntl.LOCK_SH)
    launcher = os.getppid()
    census = None if guard.adopt_orphans() else Census(launcher)
    woken = _wake_on_children()
    shell = ("/bin/sh", "-c", 'exec "$@"', "sh", *command)
    session = os.posix_spawn(shell[0], shell, os.environ, setsigdef=guard.IGNORED_BY_PYTHON)
    _leave_the_terminal()
    while (code := _outcome(session, launcher)) is None and os.getppid() == launcher:
        if select.select([woken], [], [], _WATCH_SECONDS)[0]:
            os.read(woken, 4096)
        if census:
            census.take_if_due(_holder(daemons_lock))
    _sweep(census.take if census else _children, _holder(daemons_lock))
    return guard.SIGNALLED + signal.SIGHUP if code is None else code


class Census:
    """The descendants, as `ps` shows them. Its start tells each from a later one of its id."""

    def __init__(self, launcher: int) -> None:
        self._launcher = launcher
        self._first_group = os.getpgrp()
        self._known: dict[int, str] = {}
        self._due = 0.0

    def take_if_due(self, spared: int) -> None:
        if time.monotonic() >= self._due:
            self.take(spared)

    def take(self, spared: int) -> set[int]:
        self._due = time.monotonic() + _CENSUS_SECONDS
        starts, groups, kin = {}, {}, defaultdict[tuple[str, int], list[int]](list)
        for pid, parent, group, start in _processes():
            if pid not in (self._launcher, spared, os.getpid()):
                starts[pid], groups[pid] = start, group
                kin["child", parent].append(pid)
                if self._is_proof(group):
                    kin["member", group].append(pid)
        due = [pid for pid, start in self._known.items() if starts.get(pid) == start]
        due += kin.pop(("child", os.getpid()), ())
        self._known = {}
        for pid in due:  # which grows
            self._known[pid] = starts[pid]
            due += (*kin.pop(("child", pid), ()), *kin.pop(("member", groups[pid]), ()))
        return set(self._known)

    def _is_proof(self, group: int) -> bool:
        """A shell with no job control shares its own group with the launcher."""
        return group != self._first_group or group == self._launcher


def _processes() -> list[tuple[int, int, int, str]]:
    """Each that lives, but for `ps` itself: its id, parent, group and time of start."""
    import subprocess

    command = ["ps", "-A", *("-opid=", "-oppid=", "-opgid=", "-ostat=", "-olstart=")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as ps:
        rows = [line.split(maxsplit=4) for line in ps.communicate()[0].splitlines()]
    return [
        (int(pid), int(parent), int(group), start)
        for pid, parent, group, state, start in rows
        if int(pid) != ps.pid and not state.startswith("Z")
    ]


def _children(spared: int) -> set[int]:
    """No other process is given a child's id until it is reaped here."""
    guard.reap()
    return set(guard.children()) - {spared}


def _wake_on_children() -> int:
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    return reader


def _leave_the_terminal() -> None:
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a session may end every Python that it finds
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nothing, descriptor)


def _outcome(session: int, launcher: int) -> int | None:
    """The session's exit code, once it has one."""
    while (news := os.waitpid(-1, os.WNOHANG | os.WUNTRACED))[0]:
        pid, status = news
        if pid == session and os.WIFSTOPPED(status):
            if os.getppid() == launcher:  # the shell sees only that one stop
                os.kill(launcher, signal.SIGTSTP)
        elif pid == session:
            code = os.waitstatus_to_exitcode(status)
            return code if code >= 0 else guard.SIGNALLED - code
    return None


def _holder(lock: str) -> int:
    """The user may start the daemon from a session's tab."""
    with suppress(OSError, ValueError), open(lock, "rb") as file:  # noqa: PTH123 (it is lean)
        return int(file.read())
    return 0


def _sweep(find: Callable[[int], set[int]], spared: int) -> None:
    """Asks, then kills."""
    began, asked = time.monotonic(), set[int]()
    while (left := find(spared)) and time.monotonic() < began + SECONDS:
        is_patient = time.monotonic() < began + guard.GRACE_SECONDS
        for pid in left - asked if is_patient else left:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGTERM if is_patient else signal.SIGKILL)
        asked |= left
        time.sleep(_POLL_SECONDS)
