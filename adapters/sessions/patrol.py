"""Looks over all watched launches in one round, and wakes only the watches that have news."""

import os
from collections.abc import Mapping
from typing import NamedTuple

import anyio
import attrs

from actors.ports.terminal import PaneState
from adapters.claude.listing import status_in
from adapters.panes import PaneError, Panes
from adapters.sessions.folder import Folder
from runtime import SECOND

UNREACHABLE: PaneState = "unknown"


class Signs(NamedTuple):
    """All on this machine, but for the pane and the time, that can change what a watch sees."""

    log_bytes: int
    exists: bool
    is_alive: bool | None = None  # only its hooks tell which process it is
    status: str = ""  # as the session says itself
    transcript_bytes: int = 0  # only a turn can hold a decline


def signs_of(folder: Folder) -> Signs:
    log_bytes, history = folder.log_bytes, folder.history()
    if not (started := history.started):
        return Signs(log_bytes, folder.exists)
    transcript_bytes = _size_of(started.transcript) if history.is_in_turn else 0
    status = status_in(started.listing)
    return Signs(log_bytes, folder.exists, history.has_live_process, status, transcript_bytes)


@attrs.define(eq=False)
class Sleeper:
    """A watch between two looks, with what it saw at the last."""

    session: str
    folder: Folder
    signs: Signs
    pane: PaneState | None
    woken: anyio.Event = attrs.Factory(anyio.Event)
    has_pane_changed: bool = False


class Patrol:
    """The sleepers take turns to make the rounds, so with nobody to watch it costs nothing."""

    def __init__(self, panes: Panes, every: int) -> None:
        self._panes = panes
        self._seconds = every / SECOND
        self._sleepers: dict[Sleeper, None] = {}
        self._duty = anyio.Lock(fast_acquire=True)
        self._due = 0.0

    async def wake_on_news(self, sleeper: Sleeper) -> None:
        if sleeper.folder.log_bytes != sleeper.signs.log_bytes:
            return  # its ring came during the look
        if not self._sleepers and self._due < anyio.current_time():
            self._due = anyio.current_time() + self._seconds
        self._sleepers[sleeper] = None
        try:
            async with anyio.create_task_group() as rounds:
                rounds.start_soon(self._make_rounds)
                await sleeper.woken.wait()
                rounds.cancel_scope.cancel()
        finally:
            del self._sleepers[sleeper]

    def hear_ring(self) -> None:
        sizes = {folder: folder.log_bytes for folder in {each.folder for each in self._sleepers}}
        for sleeper in self._sleepers:
            if sizes[sleeper.folder] != sleeper.signs.log_bytes:
                sleeper.woken.set()

    async def _make_rounds(self) -> None:
        async with self._duty:
            while True:
                await anyio.sleep_until(self._due)
                await self._make_round(list(self._sleepers))
                self._due = anyio.current_time() + self._seconds

    async def _make_round(self, sleepers: list[Sleeper]) -> None:
        panes = await self._states({sleeper.session for sleeper in sleepers})
        signs = {folder: _signs_if_legible(folder) for folder in {each.folder for each in sleepers}}
        for sleeper in sleepers:
            sleeper.has_pane_changed = panes[sleeper.session] != sleeper.pane
            if sleeper.has_pane_changed or signs[sleeper.folder] != sleeper.signs:
                sleeper.woken.set()

    async def _states(self, sessions: set[str]) -> Mapping[str, PaneState | None]:
        try:
            return await self._panes.states(sessions)
        except PaneError:
            return dict.fromkeys(sessions, UNREACHABLE)


def _signs_if_legible(folder: Folder) -> Signs | None:
    """An error is for that launch's own watch to meet, and not for the one on duty."""
    try:
        return signs_of(folder)
    except OSError:
        return None


def _size_of(path: str) -> int:
    try:
        return os.stat(path).st_size  # noqa: PTH116 (a Path costs more than the call)
    except OSError:
        return 0
