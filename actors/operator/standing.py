"""The standing slug has no planner and no close: its orchestrator runs while it has tickets."""

from typing import Literal

import attrs

from actors import names
from actors.board.task import STARTABLE, TASKS
from actors.consult import Voice
from actors.operator.dismissal import dismissal_of
from actors.operator.steps import Life
from actors.operator.stops import StopInTurn
from actors.orchestrator.messages import AwaitLastTicket, Busy, Retire, TicketsChanged
from actors.orchestrator.orchestrator import Orchestrator
from actors.ports.tracker import NO_MILESTONE
from runtime import Context, Done, Message, Step, Trouble

_ORCHESTRATOR = names.orchestrator(names.GENERAL)


class Tending(Step, tag="operator.tending"):
    waits_for: Literal["receipt", "last-ticket", "end"]


@attrs.define
class Standing:
    """A part of the operator, which passes it the outcome of each `Tending`."""

    is_running: bool = False
    returns: bool = False  # tickets came while the user was having the orchestrator stopped

    @property
    def life(self) -> Life:
        return "running" if self.is_running else "idle"

    def wake(self, ctx: Context) -> None:
        """There may be new tickets on the board."""
        if self.is_running:
            self.returns = ctx.is_alive(dismissal_of(names.GENERAL, _ORCHESTRATOR))
            ctx.ask(_ORCHESTRATOR, TicketsChanged(), then=Tending("receipt"))
        elif _left(ctx):
            ctx.rule("week.loose")
            self.is_running, self.returns = True, False
            if not ctx.is_alive(_ORCHESTRATOR):
                ctx.spawn(_ORCHESTRATOR, Orchestrator(names.GENERAL, NO_MILESTONE.number))
            ctx.ask(_ORCHESTRATOR, AwaitLastTicket(), then=Tending("last-ticket"))

    def on(self, step: Tending, outcome: Message, voice: Voice, ctx: Context) -> None:
        match step.waits_for, outcome:
            case "receipt", _:
                pass
            case "last-ticket", Done():
                ctx.call(StopInTurn(names.GENERAL, _ORCHESTRATOR, Retire()), then=Tending("end"))
            case "end", Busy():
                ctx.ask(_ORCHESTRATOR, AwaitLastTicket(), then=Tending("last-ticket"))
            case "last-ticket", Trouble() if not self.returns:
                self.is_running = False
                if left := " ".join(map(str, _left(ctx))):
                    text = f"{_ORCHESTRATOR} has stopped. `huntaway run {left}` takes them up."
                    voice.report(ctx, "leaves loose tickets that have not run", text)
            case _:
                self.is_running = False
                self.wake(ctx)


def _left(ctx: Context) -> list[int]:
    return [ticket.number for ticket in ctx.read(TASKS).scan(STARTABLE, names.GENERAL)]
