"""What all twins share: their world, and the faults that any call can meet."""

import attrs

from adapters.project.plans.simulation import SimulationSettings
from adapters.sim.twins.faults import Faults
from runtime import (
    SECOND,
    Actor,
    AnyMessage,
    Context,
    Data,
    Done,
    Failed,
    Message,
    Step,
    Unknown,
    actor,
)


class World(Data, tag="sim.world"):
    settings: SimulationSettings
    faults: Faults
    exact: bool = False  # everything takes just its median

    def duration(self, median: int, ctx: Context) -> int:
        if self.exact:
            return median
        percent = ctx.chooser.between(100, 200)
        return median * 100 // percent if ctx.chooser.chance(0.5) else median * percent // 100


class Happening(Message):
    """Something that happens in the world by itself. It is no call, so it meets no fault."""


class Outage(Happening, tag="sim.outage"):
    """For so long, no call gets through. Retries soon give up on it."""

    lasts: int


class ReplyLater(Step, tag="twin.reply-later"):
    ask: int
    reply: AnyMessage


@actor("sim-twin")
class Twin(Actor):
    outside = True

    world: World
    down_until: int = attrs.field(default=0, kw_only=True)

    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        """Gives the reply, or None if the twin replies to `ask` later."""
        raise NotImplementedError

    def receive(self, message: Message, ctx: Context) -> None:
        faults = self.world.faults
        if not isinstance(message, Happening) and (self.down_until or faults.spoil_calls):
            self._risk(message, faults, ctx)
        elif type(message) is Outage:
            self.down_until = ctx.now + message.lasts
            ctx.reply(Done())
        elif reply := self.serve(message, ctx.asked, ctx):
            ctx.reply(reply)

    def _risk(self, message: Message, faults: Faults, ctx: Context) -> None:
        chance = ctx.chooser.chance
        if ctx.now < self.down_until:
            ctx.reply(Unknown(f"{ctx.name} does not answer"))
        elif chance(faults.passing):
            ctx.reply(Failed(f"{ctx.name} is unavailable", "unavailable", transient=True))
        elif chance(faults.lasting):
            ctx.reply(Failed(f"{ctx.name} refused the call", "refused"))
        elif chance(faults.doubtful):
            reply = self.serve(message, 0, ctx)
            if reply is None or chance(0.5):
                ctx.reply(Unknown(f"the connection to {ctx.name} broke"))
        elif reply := self.serve(message, ctx.asked, ctx):
            if chance(faults.slow):
                self.reply_after(ctx.chooser.between(SECOND, 90 * SECOND), reply, ctx.asked, ctx)
            else:
                ctx.reply(reply)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        if isinstance(step, ReplyLater):
            ctx.reply(step.reply, to=step.ask)
        else:
            super().on(step, outcome, ctx)

    def reply_after(self, delay: int, reply: Message, ask: int, ctx: Context) -> None:
        ctx.after(delay, then=ReplyLater(ask, reply))

    def unknown(self, request: Message, ctx: Context) -> Message:
        raise TypeError(f"{ctx.name} takes no {request!r}")
