"""Puts a ticket on hold or ends its hold: on the tracker first, and then on the board."""

from actors.base import names
from actors.base.words import Declined, Heard
from actors.board.messages import Sync
from actors.board.task import Task
from actors.board.tickets.moves import is_past_stopping
from actors.consult import describe
from actors.messages.operator import HoldEnded
from actors.messages.orchestrator import TicketsChanged
from actors.ports.issues import NO_MILESTONE, Issue, ListMilestones, Milestone, Milestones, SetHold
from actors.ports.request import request
from runtime import Context, Done, Message, Procedure, Step, Trouble, actor


class Search(Step, tag="holding.search"):
    pass


class Unlabel(Step, tag="holding.unlabel"):
    open_milestones: tuple[Milestone, ...]


class Label(Step, tag="holding.label"):
    pass


class TellBoard(Step, tag="holding.tell-board"):
    to_run: Milestone | None  # the one that needs an orchestrator now
    had_orchestrator: bool


class TellOrchestrator(Step, tag="holding.tell-orchestrator"):
    to_run: Milestone | None


class TellOperator(Step, tag="holding.tell-operator"):
    pass


@actor("holding")
class Holding(Procedure):
    """Finishes with `Heard` or `Declined`."""

    ticket: Task
    hold: bool

    def start(self, ctx: Context) -> None:
        ticket = self.ticket
        if ticket.has_ended or ticket.is_done:
            ctx.finish(Declined(f"{ticket.id} has ended."))
        elif not self.hold:
            request(ctx, ListMilestones(), then=Search())
        elif is_past_stopping(ticket):
            ctx.finish(Declined(f"It is too late to hold {ticket.id}: it is {ticket.stage}."))
        else:
            request(ctx, SetHold(ticket.number, on=True), then=Label())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        ticket = self.ticket
        match step, outcome:
            case Search(), Milestones(milestones):
                ours = (each for each in milestones if names.slug_of(each.title) == ticket.slug)
                unlabel = Unlabel(tuple(each for each in ours if each.is_open))
                request(ctx, SetHold(ticket.number, on=False), then=unlabel)
            case Unlabel(milestones), Issue():
                milestone = next((m for m in milestones if m.number == outcome.milestone), None)
                if ticket.slug == names.GENERAL:
                    milestone = NO_MILESTONE
                # With no open milestone it leaves its slug, or the operator would take it up.
                slug = "" if ticket.slug and not milestone else None
                self._tell_board(slug, outcome, milestone if outcome.state == "open" else None, ctx)
            case Label(), Issue():
                self._tell_board(None, outcome, None, ctx)  # a milestone may just have taken it in

            case TellOrchestrator(), Done():
                self._confirm("", ctx)
            case Search() | Label() | Unlabel() | TellBoard(), Trouble():
                ctx.rule("failure.tell")
                deed = f"put {ticket.id} on hold" if self.hold else f"release {ticket.id}"
                ctx.finish(Declined(f"Could not {deed}: {describe(outcome)}"))
            case TellBoard(to_run, had_orchestrator=True), _:
                # A list of the issues that is older than the label may be on its way to the board.
                orchestrator = names.orchestrator(ticket.slug)
                ctx.ask(orchestrator, TicketsChanged(), then=TellOrchestrator(to_run))
            case TellBoard(Milestone() as to_run) | TellOrchestrator(Milestone() as to_run), _:
                ctx.ask(names.INBOX, HoldEnded(ticket.slug, to_run), then=TellOperator())
            case TellOperator(), Heard(reply):
                self._confirm(reply, ctx)
            case TellOperator(), Trouble():
                self._confirm(f"No orchestrator starts: {describe(outcome)}", ctx)
            case _:
                idle = "Nothing starts, since it is no open issue of a milestone that has begun."
                self._confirm("" if self.hold else idle, ctx)

    def _tell_board(
        self, slug: str | None, issue: Issue, to_run: Milestone | None, ctx: Context
    ) -> None:
        step = TellBoard(to_run, ctx.is_alive(names.orchestrator(self.ticket.slug)))
        ctx.ask(names.BOARD, Sync(slug, (issue,)), then=step)

    def _confirm(self, reply: str, ctx: Context) -> None:
        state = "on hold" if self.hold else "no longer on hold"
        ctx.finish(Heard(f"{self.ticket.id} is {state}. {reply}".rstrip()))
