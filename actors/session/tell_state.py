"""Looks at a session for the user, while the stop that spawned it waits on."""

from actors.ports.request import request
from actors.ports.terminal import FindRows, Rows
from actors.words import Declined, Heard
from runtime import Context, Message, Procedure, Step, Trouble, actor


class Peek(Step, tag="stop.peek"):
    pass


@actor("tell-state")
class TellState(Procedure):
    session: str
    ask: int

    def start(self, ctx: Context) -> None:
        request(ctx, FindRows(self.session), then=Peek())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match outcome:
            case Rows(rows):
                state = ", ".join(row.state for row in rows) or "not running"
                ctx.reply(Heard(f"{self.session} is {state}, and has not reported."), to=self.ask)
            case Trouble(error):
                ctx.reply(Declined(f"Could not look at {self.session}: {error}"), to=self.ask)
        ctx.finish()
