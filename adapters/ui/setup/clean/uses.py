"""What is still in use, by the store and by the sessions' processes. It asks no daemon."""

import os
from functools import cached_property
from pathlib import Path

from actors.assignments.rows import ASSIGNMENTS, Assignment
from actors.base import names
from actors.base.items import ITEMS, OPEN, SHELF
from actors.board.stages import Stage
from actors.board.task import TASKS, Task
from actors.session.handoff import HANDOVERS
from actors.session.tabs import TABS
from adapters.daemon.storage import read_state
from adapters.ports.assistant.core.launches import Launched, Launches, read_launches
from adapters.project.home import Home
from runtime import snapshot
from runtime.codec import encode


class Uses:
    """As of one moment. The daemon records a step before it acts on it."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._state = read_state(home)
        self.launches = Launches(home)

    def ticket(self, name: int | str) -> Task | None:
        return self._state.rows(TASKS).get(names.ticket_id(name)) if isinstance(name, int) else None

    def of_worktree(self, name: int | str) -> str:
        """Why it is in use, or "" if it is not."""
        if (task := self.ticket(name)) and _is_live(task):
            return f"{task.id} is {_standing(task)}"
        for assignment in self._live_assignments:
            if name in (assignment.id, assignment.workspace):
                left_open = "has a session that may still work there"
                return f"{assignment.id} {'is open' if assignment.is_open else left_open}"
        session = self._sessions_by_folder.get(self._home.state / "worktrees" / str(name))
        return f"the session {session} is open there" if session else ""

    def has_session(self, launched: Launched) -> bool:
        """A session that has ended may be resumed, and its cost counts while its milestone runs."""
        session, folder = launched.request.session, Path(launched.request.cwd)
        is_in_worktree = folder.parent == self._home.state / "worktrees"
        name = int(folder.name) if folder.name.isdecimal() else folder.name
        task = self.ticket(name) if is_in_worktree else None
        return bool(
            session in self._state.rows(TABS)
            or names.session_actor(session) in self._state.cells
            or self.launches.folder(launched).history().has_live_process
            or (is_in_worktree and self.of_worktree(name))
            or (task and task.slug != names.GENERAL and task.slug in self.slugs)
        )

    @cached_property
    def slugs(self) -> set[str]:
        """Those that a role leads, or that have unfinished tickets."""
        tasks = (task for _, task in self._state.rows(TASKS).items())
        roles = (name.partition("-") for name in self._state.cells if "/" not in name)
        led = {slug for role, _, slug in roles if role in ("operator", "planner", "orchestrator")}
        return led | {task.slug for task in tasks if task.number and _is_live(task)}

    def mentions(self, name: str) -> bool:
        """Whether anything that is under way names a file."""
        return os.fsencode(name) in self._under_way

    @cached_property
    def _under_way(self) -> bytes:
        state = self._state
        values = (
            *(snapshot.saved_actor(name, cell) for name, cell in state.cells.items()),
            *state.waits.values(),
            *state.mail.values(),
            *state.rows(ITEMS).find(SHELF, OPEN),
            *(handover for _, handover in state.rows(HANDOVERS).items()),
            *self._live_assignments,
        )
        return b"".join(map(encode, values))

    @cached_property
    def _live_assignments(self) -> list[Assignment]:
        rows = (each for _, each in self._state.rows(ASSIGNMENTS).items())
        return [each for each in rows if each.is_open or each.worker or each.is_workspace_in_use]

    @cached_property
    def _sessions_by_folder(self) -> dict[Path, str]:
        listed = {Path(tab.seat.cwd): name for name, tab in self._state.rows(TABS).items()}
        return listed | {
            Path(launched.request.cwd): launched.request.session
            for launched in current_launches(self._home)
            if self.launches.folder(launched).history().has_live_process
        }


def current_launches(home: Home) -> list[Launched]:
    return list(read_launches(home.state).values())


def _is_live(task: Task) -> bool:
    return bool(task.agent or task.taken) or not task.has_ended


def _standing(task: Task) -> str:
    if task.taken:
        return "with you"
    if task.stage == Stage.CLEANUP_FAILED:
        return f"waiting for you: {task.work.trouble}"
    return "parked" if task.parked else task.stage
