"""When a handoff is due: how worn a session is, and the check that asks for one."""

import attrs

from actors.base import names
from actors.base.config import HandoffSettings
from actors.messages.session import SuggestHandoff
from actors.ports.assistant import ReadUsage, Usage
from actors.ports.request import request
from actors.session.tabs import Seat
from actors.session.usage import pass_on_reading
from runtime import (
    MINUTE,
    Context,
    Done,
    Message,
    Procedure,
    Step,
    actor,
)

# In percent of the context window. A handoff that would free less is not worth a new session, and
# one that starts out full would otherwise be handed off again and again.
LEAST_GAIN = 10

GO_WITHIN = MINUTE


@attrs.define
class Wear:
    """How much a session has used up, and whether that calls for a handoff."""

    instructions: int = 0
    context: int = 0  # as last measured
    floor: int | None = 0  # what a handoff would not free; None until a successor is measured
    is_gauged: bool = True  # False once there is something new to look at

    @classmethod
    def of_successor(cls) -> "Wear":
        return cls(floor=None, is_gauged=False)

    def count_instruction(self) -> None:
        self.instructions += 1
        self.is_gauged = False

    def measure(self, context: int) -> None:
        if context:  # 0 is not known
            self.context = context
            self.floor = context if self.floor is None else min(self.floor, context)

    def has_done_enough(self, limits: HandoffSettings) -> bool:
        return 0 < limits.after <= self.instructions

    def is_full(self, limits: HandoffSettings) -> bool:
        gain = 0 if self.floor is None else self.context - self.floor
        return 0 < limits.context <= self.context and gain >= min(LEAST_GAIN, limits.context)

    def put_off(self) -> None:
        """After a handoff that failed, the next one has to be earned anew."""
        self.instructions, self.floor, self.is_gauged = 0, self.context, True


class WearChecked(Message, tag="gauge.gauged"):
    context: int
    hands_off: bool


class Measuring(Step, tag="gauge.measuring"):
    pass


class AwaitGo(Step, tag="gauge.await-go"):
    pass


@actor("gauge")
class CheckWear(Procedure):
    """Asks the operator for a handoff if one is due. Finishes with `WearChecked`."""

    seat: Seat
    limits: HandoffSettings
    wear: Wear  # a copy

    def start(self, ctx: Context) -> None:
        if self.wear.has_done_enough(self.limits):
            self._suggest(ctx)
        else:
            request(ctx, ReadUsage(self.seat.name), then=Measuring())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        if self.seat.role == "operator" and isinstance(outcome, Usage):
            pass_on_reading(self.seat, outcome, ctx)  # it has no instructions to be read after
        match step, outcome:
            case Measuring(), Usage(context) if context:
                self.wear.measure(context)
                if self.wear.is_full(self.limits):
                    self._suggest(ctx)
                else:
                    ctx.finish(WearChecked(context, hands_off=False))
            case AwaitGo(), Done():
                ctx.finish(WearChecked(self.wear.context, hands_off=True))
            case _:
                ctx.finish(WearChecked(self.wear.context, hands_off=False))

    def _suggest(self, ctx: Context) -> None:
        ctx.rule("handoff.suggest")
        suggestion = SuggestHandoff(names.role_of(self.seat.name))
        ctx.ask(names.operator(self.seat.voice.slug), suggestion, then=AwaitGo(), within=GO_WITHIN)
