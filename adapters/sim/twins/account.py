"""The usage limits of simulated sessions. Those of one kind share an account."""

from actors.base import names
from actors.base.config import Sessions
from actors.ports.assistant import Limited
from actors.session.quota import Window, WindowsShown
from adapters.sim.twins.twin import Happening
from runtime import HOUR, MINUTE, Context


class UsesUp(Happening, tag="sim.uses-up"):
    """Until then, each turn ends on the limit."""

    until: int
    tells_when: bool = True
    needs_credits: bool = False  # then it lasts until `AddsCredits`
    goes_on: bool = False  # each session, by itself, at the reset
    kind: str = ""  # with none, every account that has no limit of its own

    def holds(self, now: int) -> bool:
        return self.needs_credits or now < self.until

    @property
    def notice(self) -> Limited:
        return Limited(self.until if self.tells_when else 0, self.needs_credits)


NO_LIMIT = UsesUp(0)


class AddsCredits(Happening, tag="sim.adds-credits"):
    """The user pays, which lifts any limit."""


class FillsWindow(Happening, tag="sim.fills-window"):
    """The sessions show that this much of a usage window is used."""

    name: str
    percent: int
    resets_at: int
    kind: str = Sessions().kind

    def show(self, ctx: Context) -> None:
        window = Window(self.name, self.percent, self.resets_at)
        ctx.send(names.QUOTA, WindowsShown(self.kind, (window,)))


def draw_limit(kind: str, ctx: Context) -> UsesUp:
    chance, until = ctx.chooser.chance, ctx.now + ctx.chooser.between(MINUTE, 3 * HOUR)
    if chance(0.15):
        return UsesUp(0, needs_credits=True, kind=kind)
    return UsesUp(until, tells_when=not chance(0.3), goes_on=chance(0.3), kind=kind)
