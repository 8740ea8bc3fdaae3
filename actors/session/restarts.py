"""Hears of each restart of herdr, so that idle sessions come back as well as busy ones."""

from actors.base import names
from actors.ports.terminal import AwaitRestart, Incarnation
from actors.session.start import Revive
from actors.session.tabs import TABS
from runtime import MINUTE, Context, Message, Procedure, Step, Trouble, actor

PAUSE_AFTER_TROUBLE = MINUTE


class Listen(Step, tag="restarts.listen"):
    pass


class Pause(Step, tag="restarts.pause"):
    pass


@actor("restarts")
class Restarts(Procedure):
    known: str = ""

    def start(self, ctx: Context) -> None:
        ctx.ask(names.TERMINAL, AwaitRestart(self.known), then=Listen())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        if isinstance(outcome, Trouble):
            ctx.after(PAUSE_AFTER_TROUBLE, then=Pause())
            return
        if isinstance(outcome, Incarnation):
            self.known = outcome.id
            for session, _ in ctx.read(TABS).items():
                ctx.send(names.session_actor(session), Revive())
        self.start(ctx)
