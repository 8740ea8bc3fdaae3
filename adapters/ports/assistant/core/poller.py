"""Looks over all monitored launches in one round, and wakes only the monitors that have news."""

import logging
import os
from collections.abc import Callable, Coroutine, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import anyio
import attrs

from actors.ports.terminal import PaneState
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.assistant.core.kind import Kind
from adapters.ports.assistant.core.panes import PaneError, Panes
from runtime import SECOND

UNREACHABLE: PaneState = "unknown"

logger = logging.getLogger(__name__)


class Fingerprint(NamedTuple):
    """All on this machine, but for the pane and the time, that can change what a monitor sees."""

    log_bytes: int
    exists: bool
    is_alive: bool | None = None  # only its hooks tell which process it is
    status: str = ""  # as the session says itself
    transcript_bytes: int = 0  # only a turn can hold a decline


def fingerprint_of(folder: Folder, kind: Kind) -> Fingerprint:
    log_bytes, history = folder.log_bytes, folder.history()
    if not (started := history.started) or history.is_resuming:
        return Fingerprint(log_bytes, folder.exists)
    transcript_bytes = _size_of(started.transcript) if history.is_in_turn else 0
    status = kind.status(started)
    return Fingerprint(log_bytes, folder.exists, history.has_live_process, status, transcript_bytes)


@attrs.define(eq=False)
class SleepingMonitor:
    """A monitor between two looks, with what it saw at the last."""

    session: str
    folder: Folder
    kind: Kind
    fingerprint: Fingerprint
    pane: PaneState | None
    woken: anyio.Event = attrs.Factory(anyio.Event)
    has_pane_changed: bool = False


class LaunchPoller:
    """The sleepers take turns to make the rounds, so with no monitor it costs nothing."""

    def __init__(
        self, panes: Panes, every: int, meanwhile: Callable[[], Coroutine[Any, Any, None]]
    ) -> None:
        self._meanwhile = meanwhile  # runs for as long as rounds are made
        self._panes = panes
        self._seconds = every / SECOND
        self._sleepers: dict[SleepingMonitor, None] = {}
        self._duty = anyio.Lock(fast_acquire=True)
        self._due = 0.0

    async def wake_on_news(self, sleeper: SleepingMonitor) -> None:
        if sleeper.folder.log_bytes != sleeper.fingerprint.log_bytes:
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
            if sizes[sleeper.folder] != sleeper.fingerprint.log_bytes:
                sleeper.woken.set()

    async def _make_rounds(self) -> None:
        async with self._duty, anyio.create_task_group() as beside:
            beside.start_soon(self._meanwhile)
            while True:
                await anyio.sleep_until(self._due)
                await self._make_round(list(self._sleepers))
                self._due = anyio.current_time() + self._seconds

    async def _make_round(self, sleepers: list[SleepingMonitor]) -> None:
        panes = await self._states({sleeper.session for sleeper in sleepers})
        launches = {(each.folder, each.kind) for each in sleepers}
        fingerprints = {folder: _fingerprint_if_legible(folder, kind) for folder, kind in launches}
        for sleeper in sleepers:
            sleeper.has_pane_changed = panes[sleeper.session] != sleeper.pane
            if sleeper.has_pane_changed or fingerprints[sleeper.folder] != sleeper.fingerprint:
                sleeper.woken.set()

    async def _states(self, sessions: set[str]) -> Mapping[str, PaneState | None]:
        try:
            return await self._panes.states(sessions)
        except PaneError:
            return dict.fromkeys(sessions, UNREACHABLE)


def _fingerprint_if_legible(folder: Folder, kind: Kind) -> Fingerprint | None:
    """An error is for that launch's own monitor to meet, and not for the one on duty."""
    try:
        return fingerprint_of(folder, kind)
    except OSError:
        return None


def _size_of(path: str) -> int:
    try:
        return os.stat(path).st_size  # noqa: PTH116 (a Path costs more than the call)
    except OSError:
        return 0


async def listen_for_rings(path: Path, on_ring: Callable[[], None]) -> None:
    """Sessions ring to say that their log has grown.

    A ring names nobody. The socket drops some in a rush, and the others then speak for them.
    """
    try:
        path.unlink(missing_ok=True)  # noqa: ASYNC240 (a killed daemon leaves it behind)
        socket = await anyio.create_unix_datagram_socket(local_path=path, local_mode=0o600)
    except OSError as error:
        logger.warning("cannot listen at %s, so sessions are heard late: %s", path, error)
        return
    async with socket:
        async for _ in socket:
            on_ring()
