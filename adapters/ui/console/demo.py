"""The console's screen for the demo, which adds the keys and the clock of simulated time."""

import time
from collections.abc import Callable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from adapters.ui.console import styled
from adapters.ui.console.app import Overview
from adapters.ui.console.dialogs import HELP, HelpSections
from adapters.ui.console.simulated import FASTEST, Simulated

_WELCOME = "A simulated run, with you as its user. Time slows while a question waits."


class DemoOverview(Overview):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("plus,equals_sign", "hasten(2)", priority=True),
        Binding("minus", "hasten(0.5)", priority=True),
        Binding("space", "freeze", priority=True),
    ]
    help_sections: ClassVar[HelpSections] = {
        "Demo": {"+  -": "Run faster or more slowly", "space": "Stop time, or let it run"},
        **HELP,
    }

    def __init__(self, world: Simulated, clock: Callable[[], float] = time.monotonic) -> None:
        super().__init__(world, clock)
        self._world = world

    def on_mount(self) -> None:
        self.client.say(styled.line(_WELCOME, styled.FAINT))

    def corner(self) -> Content:
        world = self._world
        pace = f"{world.pace}×" if world.pace else "frozen"
        moment = styled.line(f"{world.time_of_day(world.now()):%H:%M}", "bold")
        return (
            moment
            + " "
            + styled.line(pace, styled.FAINT if world.pace == world.speed else styled.YOURS)
        )

    def action_hasten(self, factor: float) -> None:
        self._world.speed = max(1, min(round(self._world.speed * factor), FASTEST))
        self.client.say(styled.line(f"While no question waits, time runs at {self._world.speed}×."))

    def action_freeze(self) -> None:
        self._world.is_frozen = not self._world.is_frozen
