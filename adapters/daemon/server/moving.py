"""Follows a repository that is moved.

To the protocol a move is a restart: the daemon stops with its requests open, and issues them again
in the new place. So no step fails for it, and none acts on whatever has taken the old path.
"""

import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from actors.base import names
from actors.base.items import Raise
from adapters.ports.assistant.core.panes import PaneError
from adapters.ports.herdr.claims import PaneClaims
from adapters.ports.plan_tracker.port import PlanTracker
from adapters.project import ownership
from adapters.project.home import Home
from adapters.support.durable import write_atomically
from adapters.support.errors import SetupError

UNSENT = "unsent"


def settle(home: Home) -> None:
    """Makes the state the repository's, and has its records name the present place."""
    os.chdir(home.repository)  # it may have been started in a worktree that will go
    ownership.take(home.state, home.repository)
    with ownership.moves(home.state) as paths:
        for old in map(Path, paths):
            PlanTracker(home).follow_move(old)
            PaneClaims(home).follow_move(old)


async def save_drafts(home: Home, draft_in_sandbox: Callable[[str], Awaitable[str]]) -> list[Raise]:
    """Before the terminal closes the confined sessions that a move has cut off. Gives reports."""
    reports = []
    for session in [each.session for each in PaneClaims(home).claims.values() if each.moved_from]:
        with suppress(PaneError, SetupError):  # with no herdr, no tab is closed either
            if screen := await draft_in_sandbox(session):
                file = home.folder(UNSENT) / f"{session}-{time.strftime('%Y%m%d-%H%M%S')}.txt"
                write_atomically(file, screen.encode())
                topic = f"reopens the tab {session}, since the repository has moved"
                text = f"What you had typed there and not sent is at the end of {file}"
                reports.append(Raise(names.operator(names.GENERAL), topic, text))
    return reports


class Whereabouts:
    """Of a repository that is settled: the daemon's working folder moves along with it."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._identity = ownership.identity_of(home.repository)
        self.has_left = False

    def new_home(self) -> Home:
        with suppress(FileNotFoundError):
            if ownership.identity_of(folder := Path.cwd()) == self._identity:
                return Home(folder, self._home.state)
        cause = f"the repository is gone from {self._home.repository}"
        raise SetupError(cause, "`huntaway run` in its new place goes on where it stopped")

    def is_in_place(self) -> bool:
        self.has_left |= ownership.identity_of(self._home.repository) != self._identity
        return not self.has_left
