"""An agent that ends in a failure of its own keeps its slot until the user has been asked."""

from actors.agent.work.job import PARK
from actors.base import names
from actors.base.items import Question
from actors.board.messages import Changed, Park, Refused, Subscribe
from actors.board.task import TASKS
from actors.consult import RETRY, Decided, Voice
from runtime import AnyMessage, Context, Message, Procedure, Step, Trouble, actor


class Subscribing(Step, tag="recover.subscribing"):
    pass


class AskUser(Step, tag="recover.ask-user"):
    interrupts = (Changed,)


class Parking(Step, tag="recover.parking"):
    pass


@actor("recover")
class Recover(Procedure):
    """Finishes once the user has answered, or the ticket was set aside or cancelled."""

    voice: Voice
    failure: AnyMessage

    def start(self, ctx: Context) -> None:
        ctx.rule("failure.tell")
        ctx.ask(names.BOARD, Subscribe((self.voice.task,)), then=Subscribing())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        ticket = ctx.read(TASKS)[self.voice.task]
        match step, outcome:
            case Subscribing(), _ if ticket.is_active:
                self._ask(ctx)
            case AskUser(), Changed() if ticket.is_active:
                pass
            case AskUser(), Decided("park"):
                ctx.ask(names.BOARD, Park(ticket.id), then=Parking())
            case _:
                ctx.finish()

    def _ask(self, ctx: Context) -> None:
        ticket = self.voice.task
        match self.failure:
            case Trouble(error) | Refused(_, error):
                event = f"The agent of {ticket} ended early: {error}. Its work is kept."
            case _:
                event = f"The agent of {ticket} ended early. Its work is kept."
        question = Question("user-only", event, (RETRY, PARK), "retry")
        self.voice.ask(ctx, f"has lost the agent of {ticket}", question, then=AskUser())
