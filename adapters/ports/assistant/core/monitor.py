"""Looks at one launch again and again, through its log and its pane."""

import math

import anyio
import attrs

from actors.ports.terminal import PaneState
from adapters.ports.assistant.core.events import Interrupted
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.assistant.core.history import LaunchHistory
from adapters.ports.assistant.core.kind import Kind
from adapters.ports.assistant.core.log import now
from adapters.ports.assistant.core.panes import PaneError, Panes
from adapters.ports.assistant.core.poller import (
    UNREACHABLE,
    Fingerprint,
    LaunchPoller,
    SleepingMonitor,
    fingerprint_of,
)
from runtime import MINUTE, SECOND

AT_REST = ("idle", "done")


@attrs.frozen
class Timeouts:
    """How long the adapter waits before it concludes anything, in milliseconds."""

    poll: int = 2 * SECOND  # for a death, a pane's state, or a ring that was lost
    start: int = 30 * SECOND  # for a first hook and the report tool, which may be turned off
    inbox: int = 10 * SECOND  # for an idle session's receipt of what went to its inbox
    typing: int = 15 * SECOND  # for the receipt of a typed line
    ending: int = 45 * SECOND  # for a turn that was told to end, before a message joins it
    settle: int = 2 * SECOND  # for the status line and the user's own hooks, after a turn
    hook: int = 2 * SECOND  # for the hook of a turn's end, once the session says that it is idle
    background: int = 10 * MINUTE  # for background work to wake a session whose turn has ended
    screen: int = 15 * SECOND  # before a pane's state is believed with no hook to back it
    steady: int = SECOND  # before a screen that no longer changes counts as the end of a turn
    dialog: int = 10 * SECOND  # before a delivery says that a dialog or a draft holds it up
    unread: int = 45 * SECOND  # before it says that no receipt comes


@attrs.define
class Observation:
    history: LaunchHistory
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
class LaunchMonitor:
    session: str
    folder: Folder
    kind: Kind
    panes: Panes
    poller: LaunchPoller
    timeouts: Timeouts
    _last: tuple[Observation, Fingerprint] | None = attrs.field(init=False, default=None)
    _shown: PaneState | None = attrs.field(init=False, default=UNREACHABLE)  # by the terminal
    _idle_since: int = attrs.field(init=False, default=0)  # as it says itself, within a turn

    async def look(self) -> Observation:
        """The first look is at once. Each later one waits until there may be news."""
        if not self._last or await self._sleep(*self._last):
            self._shown = await self._ask_the_terminal()
        return self._see()

    def glance(self) -> Observation:
        """At once, and with no word from the terminal, which may be slow to give one."""
        return attrs.evolve(self)._see()

    def _see(self) -> Observation:
        fingerprint = fingerprint_of(self.folder, self.kind)
        self._catch_up()
        self._look_for_an_interrupt(fingerprint)
        # The log is read last, so whatever a session said before it died is in it.
        history, at, pane = self.folder.history(), now(), self._pane(fingerprint)
        since = self._last[0].pane_since if self._last and self._last[0].pane == pane else at
        seen = Observation(history, pane, since, fingerprint.status, at)
        if self._idle_since:
            seen.expires_at = self._idle_since + self.timeouts.hook
        self._last = seen, fingerprint
        return seen

    async def _sleep(self, seen: Observation, fingerprint: Fingerprint) -> bool:
        """Whether the terminal must be asked anew. A hook tells more than a pane, and sooner."""
        sleeper = SleepingMonitor(self.session, self.folder, self.kind, fingerprint, self._shown)
        with anyio.move_on_after((seen.expires_at - now()) / SECOND):
            await anyio.lowlevel.checkpoint()
            await self.poller.wake_on_news(sleeper)
            has_hooks = seen.history.started is not None
            return sleeper.has_pane_changed or not has_hooks or self._shown in (None, "blocked")
        return True

    async def _ask_the_terminal(self) -> PaneState | None:
        try:
            return (await self.panes.states({self.session}))[self.session]
        except PaneError:
            if self.folder.exists and not self.folder.history().started:
                raise
            return UNREACHABLE  # its hooks say enough

    def _pane(self, fingerprint: Fingerprint) -> PaneState | None:
        if not fingerprint.exists or fingerprint.is_alive is False:
            return None
        if self._shown and fingerprint.status == "waiting":
            return "blocked"
        is_at_rest = self.folder.history().has_only_background_work and fingerprint.status != "busy"
        return "idle" if self._shown == "working" and is_at_rest else self._shown

    def _catch_up(self) -> None:
        history = self.folder.history()
        if history.started and history.is_in_turn and self.folder.exists:
            self.kind.catch_up(self.folder, history.started)

    def _look_for_an_interrupt(self, fingerprint: Fingerprint) -> None:
        history, at = self.folder.history(), now()
        if not (history.is_in_turn and fingerprint.is_alive and fingerprint.status == "idle"):
            self._idle_since = 0
        elif self._idle_since <= history.prompted_at:
            self._idle_since = at
        elif at - self._idle_since >= self.timeouts.hook:
            self.folder.record(Interrupted())
            self.folder.ring()
