"""Listens for denials in a session that talks with the user, and so has no errand to hear them."""

import attrs

from actors import names
from actors.ports.assistant import AwaitReport, Denied, Spoken
from actors.ports.instructions import Notice
from actors.session.denial import Denial, GoOn, may_retry
from actors.session.messages import Inform
from actors.session.standby import PAUSE_AFTER_TROUBLE
from actors.session.tabs import Seat
from runtime import Context, Done, Elapsed, Message, Procedure, Step, Trouble, actor

_NO_MESSAGE = 0  # no report can answer it


class Listen(Step, tag="vigil.listen"):
    pass


class Held(Step, tag="vigil.held"):
    command: str


class Lifting(Step, tag="vigil.lifting"):
    pass


class Pause(Step, tag="vigil.pause"):
    pass


@actor("vigil")
class Vigil(Procedure):
    seat: Seat
    retried: list[str] = attrs.Factory(list)  # commands, after a failed permission check

    def start(self, ctx: Context) -> None:
        ctx.ask(names.ASSISTANT, AwaitReport(self.seat.name, _NO_MESSAGE), then=Listen())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        seat = self.seat
        match step, outcome:
            case Listen(), Denied(command=command):
                retries = may_retry(command, self.retried)
                denial = Denial(seat.name, seat.voice, outcome, "its talk with you", retries)
                ctx.call(denial, then=Held(command))
            case Held(command), GoOn(notes, lift, on_users_word):
                self.retried = [] if on_users_word else [*self.retried, command]
                inform = Inform(Notice(notes), lift)
                ctx.ask(names.session_actor(seat.name), inform, then=Lifting())
            case Held(), Spoken():
                self.retried = []
                self.start(ctx)
            case (Lifting(), Done()) | (Pause(), Elapsed()):
                self.start(ctx)
            case Lifting(), Trouble(error):
                ctx.rule("failure.tell")
                topic = f"could not tell {seat.name} how to go on"
                seat.voice.report(ctx, topic, error)
                ctx.after(PAUSE_AFTER_TROUBLE, then=Pause())
            case _, Trouble():
                ctx.after(PAUSE_AFTER_TROUBLE, then=Pause())  # a denial that holds is heard again
            case _:
                ctx.finish()


@attrs.define
class Post:
    """The part of a session's actor that has at most one vigil."""

    vigil: str = ""

    def keep(self, seat: Seat, ctx: Context) -> None:
        if not ctx.is_alive(self.vigil):
            self.vigil = f"{ctx.name}/vigil-{ctx.next_id()}"
            ctx.spawn(self.vigil, Vigil(seat))

    def leave(self, ctx: Context) -> None:
        """An errand hears of a denial that still holds, and asks anew."""
        if ctx.is_alive(self.vigil):
            ctx.stop(self.vigil)
        self.vigil = ""
