"""Looks at one launch again and again, through its log and its pane."""

import anyio
import attrs

from actors.ports.terminal import PaneState
from adapters.claude.holding import note_decline
from adapters.claude.listing import status_in
from adapters.panes import PaneError, Panes
from adapters.sessions.doorbell import Doorbell
from adapters.sessions.events import Interrupted
from adapters.sessions.folder import Folder
from adapters.sessions.history import History
from adapters.sessions.log import now
from adapters.sessions.patience import Patience
from runtime import SECOND

AT_REST = ("idle", "done")


@attrs.frozen
class Sight:
    history: History
    pane: PaneState | None  # None if the session does not run
    pane_since: int  # when the pane was first seen so
    at: int


@attrs.define
class Watch:
    session: str
    folder: Folder
    panes: Panes
    doorbell: Doorbell
    patience: Patience
    _last: Sight | None = attrs.field(init=False, default=None)
    _ring: anyio.Event | None = attrs.field(init=False, default=None)
    _idle_since: int = attrs.field(init=False, default=0)  # as it says itself, within a turn

    async def look(self) -> Sight:
        """The first look is at once. Each later one waits for a ring, or for the next poll."""
        if self._ring:
            with anyio.move_on_after(self.patience.poll / SECOND):
                await self._ring.wait()
        self._ring = self.doorbell.next_ring()
        pane = await self._pane()
        self._look_for_a_decline()
        self._look_for_an_interrupt()
        # The log is read last, so whatever a session said before it died is in it.
        history, at, last = self.folder.history(), now(), self._last
        since = last.pane_since if last and last.pane == pane else at
        self._last = Sight(history, pane, since, at)
        return self._last

    def _look_for_a_decline(self) -> None:
        history = self.folder.history()
        if history.started and history.is_in_turn and self.folder.exists:
            note_decline(self.folder, history.started.transcript)

    def _look_for_an_interrupt(self) -> None:
        history, at = self.folder.history(), now()
        started = history.started if history.is_in_turn and history.has_live_process else None
        if not started or status_in(started.listing) != "idle":
            self._idle_since = 0
        elif self._idle_since <= history.prompted_at:
            self._idle_since = at
        elif at - self._idle_since >= self.patience.settle:  # the hook of a turn's end may lag
            self.folder.record(Interrupted())
            self.folder.ring()

    async def _pane(self) -> PaneState | None:
        history = self.folder.history()
        if not self.folder.exists or (history.started and not history.has_live_process):
            return None
        try:
            state = await self.panes.state(self.session)
        except PaneError:
            if not history.started:
                raise
            state = "unknown"  # its hooks say enough
        is_blocked = state and history.started and status_in(history.started.listing) == "waiting"
        return "blocked" if is_blocked else state
