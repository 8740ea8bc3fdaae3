"""Sets a ticket's priority on the tracker, from which every later read of it comes."""

from actors.base import names
from actors.base.words import Declined, Heard
from actors.board.messages import Sync
from actors.board.task import TASKS
from actors.consult import describe
from actors.messages.orchestrator import TicketsChanged
from actors.ports.issues import Issue, Priority, ReadIssue, SetPriority
from actors.ports.request import read_once, request
from runtime import Context, Message, Procedure, Step, Trouble, actor


class Read(Step, tag="prioritizing.read"):
    pass


class Write(Step, tag="prioritizing.write"):
    pass


class TellBoard(Step, tag="prioritizing.tell-board"):
    pass


class TellOrchestrator(Step, tag="prioritizing.tell-orchestrator"):
    pass


@actor("prioritizing")
class Prioritizing(Procedure):
    """Finishes with `Heard` or `Declined`. The board need not have the ticket yet."""

    number: int
    priority: Priority

    def start(self, ctx: Context) -> None:
        read_once(ctx, ReadIssue(self.number), then=Read())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        key = names.ticket_id(self.number)
        ticket = ctx.read(TASKS).get(key)
        match step, outcome:
            case Read(), Issue(state="open"):
                request(ctx, SetPriority(self.number, self.priority), then=Write())
            case Read(), Issue():
                ctx.finish(Declined(f"{key} is closed."))
            case Read() | Write(), Trouble():
                ctx.rule("failure.tell")
                ctx.finish(Declined(f"Could not set the priority of {key}: {describe(outcome)}"))
            case Write(), Issue() if ticket and ticket.slug:
                ctx.ask(names.BOARD, Sync(None, (outcome,)), then=TellBoard())
            case TellBoard(), _ if ticket:
                # A list of the issues that is older than the change may be on its way to the board.
                ctx.ask(names.orchestrator(ticket.slug), TicketsChanged(), then=TellOrchestrator())
            case _:
                runs = " It has started already, so nothing moves." * bool(ticket and ticket.agent)
                ctx.finish(Heard(f"The priority of {key} is {self.priority}.{runs}"))
