"""Looks at one launch again and again, through its log and its pane."""

import math

import anyio
import attrs

from actors.ports.terminal import PaneState
from adapters.claude.holding import note_decline
from adapters.panes import PaneError, Panes
from adapters.sessions.events import Interrupted
from adapters.sessions.folder import Folder
from adapters.sessions.history import History
from adapters.sessions.log import now
from adapters.sessions.patience import Patience
from adapters.sessions.patrol import UNREACHABLE, Patrol, Signs, Sleeper, signs_of
from runtime import SECOND

AT_REST = ("idle", "done")


@attrs.define
class Sight:
    history: History
    pane: PaneState | None  # None if the session does not run
    pane_since: int  # when the pane was first seen so
    status: str  # as the session says itself
    at: int
    expires_at: float = math.inf  # when the time alone changes what follows from it

    def has_passed(self, span: int, *, since: int) -> bool:
        """If it has not, the next look comes as soon as it has."""
        if self.at < since + span:
            self.expires_at = min(self.expires_at, since + span)
        return self.at >= since + span

    def has_stood(self, span: int) -> bool:
        """Whether the pane has been as it is for that long."""
        return self.has_passed(span, since=self.pane_since)


@attrs.define
class Watch:
    session: str
    folder: Folder
    panes: Panes
    patrol: Patrol
    patience: Patience
    _last: tuple[Sight, Signs] | None = attrs.field(init=False, default=None)
    _shown: PaneState | None = attrs.field(init=False, default=UNREACHABLE)  # by the terminal
    _idle_since: int = attrs.field(init=False, default=0)  # as it says itself, within a turn

    async def look(self) -> Sight:
        """The first look is at once. Each later one waits until there may be news."""
        if not self._last or await self._sleep(*self._last):
            self._shown = await self._ask_the_terminal()
        return self._see()

    def glance(self) -> Sight:
        """At once, and with no word from the terminal, which may be slow to give one."""
        return attrs.evolve(self)._see()

    def _see(self) -> Sight:
        signs = signs_of(self.folder)
        self._look_for_a_decline()
        self._look_for_an_interrupt(signs)
        # The log is read last, so whatever a session said before it died is in it.
        history, at, pane = self.folder.history(), now(), self._pane(signs)
        since = self._last[0].pane_since if self._last and self._last[0].pane == pane else at
        sight = Sight(history, pane, since, signs.status, at)
        if self._idle_since:
            sight.expires_at = self._idle_since + self.patience.hook
        self._last = sight, signs
        return sight

    async def _sleep(self, sight: Sight, signs: Signs) -> bool:
        """Whether the terminal must be asked anew. A hook tells more than a pane, and sooner."""
        sleeper = Sleeper(self.session, self.folder, signs, self._shown)
        with anyio.move_on_after((sight.expires_at - now()) / SECOND):
            await anyio.lowlevel.checkpoint()
            await self.patrol.wake_on_news(sleeper)
            has_hooks = sight.history.started is not None
            return sleeper.has_pane_changed or not has_hooks or self._shown in (None, "blocked")
        return True

    async def _ask_the_terminal(self) -> PaneState | None:
        try:
            return (await self.panes.states({self.session}))[self.session]
        except PaneError:
            if self.folder.exists and not self.folder.history().started:
                raise
            return UNREACHABLE  # its hooks say enough

    def _pane(self, signs: Signs) -> PaneState | None:
        if not signs.exists or signs.is_alive is False:
            return None
        return "blocked" if self._shown and signs.status == "waiting" else self._shown

    def _look_for_a_decline(self) -> None:
        history = self.folder.history()
        if history.started and history.is_in_turn and self.folder.exists:
            note_decline(self.folder, history.started.transcript)

    def _look_for_an_interrupt(self, signs: Signs) -> None:
        history, at = self.folder.history(), now()
        if not (history.is_in_turn and signs.is_alive and signs.status == "idle"):
            self._idle_since = 0
        elif self._idle_since <= history.prompted_at:
            self._idle_since = at
        elif at - self._idle_since >= self.patience.hook:
            self.folder.record(Interrupted())
            self.folder.ring()
