"""Stops the surplus session beside its actor's work, so a question about it holds nothing."""

from actors import names
from actors.session.ending import Ending
from actors.session.handoff import Stopping, Surplus
from runtime import Context, Cue, Message, Procedure, Step, actor


class Retired(Cue, tag="handoff.retired"):
    pass


@actor("retirement")
class Retirement(Procedure):
    surplus: Surplus

    def start(self, ctx: Context) -> None:
        ctx.call(Ending(self.surplus.seat, self.surplus.terms), then=Stopping())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        ctx.send(names.session_actor(self.surplus.seat.name), Retired())
        ctx.finish()
