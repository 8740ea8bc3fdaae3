"""What both workloads share: a finite script, whose moves are worked out when they are due."""

from collections.abc import Sequence
from typing import TypeVar

import attrs

from runtime import AnyMessage, Context, Cue, Data, Message, Procedure, Step, Trouble, actor
from runtime.chooser import Chooser

T = TypeVar("T")

# A request, with whom it is for.
Deed = tuple[str, Message]


class ScriptMove(Data, tag="sim.move", array_like=True):
    """Its details come from its own luck, so a shrinker can drop the moves around it."""

    at: int
    kind: str
    luck: int


class Hurry(Cue, tag="sim.hurry"):
    """The next move comes now. That gets it between two steps that are milliseconds apart."""


class Rest(Step, tag="sim.rest"):
    interrupts = (Hurry,)


class Act(Step, tag="sim.act"):
    to: str
    request: AnyMessage


class Luck(Chooser):
    def mostly(self, usual: T, *others: T) -> T:
        return self.pick(others) if self.chance(0.2) else usual

    def recent(self, options: Sequence[T]) -> T:
        """Mostly one of the last three, so that moves meet."""
        return self.pick(self.mostly(options[-3:], options))


@actor("sim-workload")
class Workload(Procedure):
    outside = True

    moves: list[ScriptMove]
    last: Act | None = attrs.field(default=None, kw_only=True)

    def make(self, kind: str, luck: Luck, ctx: Context) -> Deed | None:
        """None if there is nothing to make such a move on."""
        raise NotImplementedError

    def hear(self, request: Message, reply: Message) -> None:
        """For what a later move needs, and no table shows."""

    def start(self, ctx: Context) -> None:
        if self.moves:
            ctx.after(self.moves[0].at - ctx.now, then=Rest())
        else:
            ctx.finish()

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Rest(), _:
                self._move(self.moves.pop(0), ctx)
            case Act(to, request), Trouble():  # huntaway was restarting
                ctx.ask(to, request, then=step)
            case Act(_, request), _:
                self.hear(request, outcome)
                self.start(ctx)

    def _move(self, move: ScriptMove, ctx: Context) -> None:
        if move.kind == "again":
            act = self.last
        else:
            deed = self.make(move.kind, Luck(move.luck), ctx)
            act = Act(*deed) if deed else None
        if act:
            self.last = act
            ctx.ask(act.to, act.request, then=act)
        else:
            self.start(ctx)
