"""Decides whether a line may be typed. Enter answers any dialog, and sends any draft."""

import attrs

from actors.ports.assistant import Obstacle
from adapters.ports.assistant.core.events import Cleared, Obstructed, ScreenLeft, Worked
from adapters.ports.assistant.core.history import LaunchHistory
from adapters.ports.assistant.core.monitor import LaunchMonitor, Observation
from adapters.ports.assistant.core.screen import Screen


@attrs.define
class ScreenWatch:
    """What it concludes goes into the launch's log, so every watch of a launch agrees."""

    monitor: LaunchMonitor
    _shown: Screen | None = attrs.field(init=False, default=None)
    _since: int = attrs.field(init=False, default=0)

    async def read(self) -> Screen:
        return Screen.of(await self.monitor.panes.screen(self.monitor.session))

    def note_work(self, seen: Observation) -> None:
        """With no hooks, only the pane tells that a turn is under way, whoever began it."""
        known = seen.history.screens
        is_news = known.left or known.obstacle or not known.has_worked
        if seen.pane == "working" and not seen.history.started and is_news:
            self._record(Worked())

    async def note_end_of_turn(self, seen: Observation) -> None:
        """Keeps the screen as the turn has left it."""
        self.note_work(seen)
        history = seen.history
        if history.screens.left or seen.pane in (None, "working", "blocked"):
            return
        if _has_ended_a_turn(history):
            screen = await self.read()
            if _plain_obstacle(screen, history) or screen.holds_own_line:
                seen.has_passed(self.monitor.timeouts.poll, since=seen.at)
            elif self._is_steady(screen, seen) and not history.screens.left:
                self._record(ScreenLeft(screen))

    async def obstacle(self, seen: Observation) -> Obstructed | None:
        """What forbids typing now, and since when."""
        screen, history = await self.read(), seen.history
        known, is_steady = history.screens, self._is_steady(screen, seen)
        cause = _dialog(history) if seen.pane == "blocked" else _plain_obstacle(screen, history)
        if cause is None and not (screen.is_like(known.left) if known.left else is_steady):
            cause = "changed"
        if cause is None:
            if known.obstacle:
                self._record(Cleared())
            return None
        old = known.obstacle
        is_known = old and old.cause == cause and (cause == "changed" or old.screen.is_like(screen))
        if not is_known:
            self._record(Obstructed(cause, screen))
        seen.has_passed(self.monitor.timeouts.poll, since=seen.at)  # no other sign tells of its end
        return Obstructed(cause, screen, at=known.obstructed_since)

    def note_typing(self) -> None:
        """A line is about to be typed into the screen that was last read."""
        self._record(ScreenLeft(self._shown or Screen(), is_typed_into=True))

    async def is_as_named(self, seen: Observation) -> bool:
        """Whether nothing worse shows than the obstacle of which the user was told."""
        told, present = seen.history.screens.obstacle, await self.obstacle(seen)
        if present is None:
            return True
        is_same = told and told.cause == present.cause and told.screen.is_like(present.screen)
        return seen.pane != "blocked" and bool(is_same or present.cause == "changed")

    def _is_steady(self, screen: Screen, seen: Observation) -> bool:
        if not (self._shown and self._shown.is_like(screen)):
            self._since = seen.at
        self._shown = screen
        return seen.has_passed(self.monitor.timeouts.steady, since=self._since)

    def _record(self, event: Worked | ScreenLeft | Obstructed | Cleared) -> None:
        self.monitor.folder.record(event)
        self.monitor.folder.history()


def _has_ended_a_turn(history: LaunchHistory) -> bool:
    if history.screens.is_first:
        return False
    if history.started:
        return not history.is_in_turn
    return history.screens.has_worked or not history.owes_report


def _plain_obstacle(screen: Screen, history: LaunchHistory) -> Obstacle | None:
    """One that the screen shows by itself, whatever it showed before."""
    known = history.screens
    if screen.after(known.dialog).asks(has_prose=history.has_been_prompted):
        return _dialog(history)
    return "draft" if screen.holds_draft(known.ready) else None


def _dialog(history: LaunchHistory) -> Obstacle:
    return "opening" if history.screens.is_first else "dialog"
