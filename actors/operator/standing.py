"""The standing slug has no planner and no close: its orchestrator runs while it has tickets."""

from actors.base import names, words
from actors.base.words import Declined, Heard
from actors.board.task import STARTABLE, TASKS
from actors.messages.operator import HoldEnded
from actors.messages.orchestrator import AwaitLastTicket, Busy, Retire, TicketsChanged
from actors.operator.dismissal import dismissal_of
from actors.operator.loose import Admission
from actors.operator.operator import Operator
from actors.operator.stops import StopInTurn
from actors.operator.undo import FilingUndo
from actors.orchestrator.orchestrator import Orchestrator
from actors.ports.issues import NO_MILESTONE
from runtime import Context, Done, Message, Step, Trouble, actor


class Admitting(Step, tag="standing.admitting"):
    ask: int


class TellOrchestrator(Step, tag="standing.tell-orchestrator"):
    pass


class AwaitTickets(Step, tag="standing.await-tickets"):
    pass


class StopOrchestrator(Step, tag="standing.stop-orchestrator"):
    pass


@actor("standing-operator")
class StandingOperator(Operator):
    returns: bool = False  # tickets came while the user was having the orchestrator stopped

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case words.RunLoose():
                ctx.call(Admission(message), then=Admitting(ctx.asked))
            case words.Undo(task):
                ctx.call(FilingUndo(task), then=Admitting(ctx.asked))
            case words.Begin() | words.EndPlanning() | words.BeginClose() | words.CloseOnTracker():
                why = "is the slug of loose tickets, and has no milestone, planning or close"
                ctx.reply(Declined(f"{self.slug} {why}."))
            case HoldEnded():
                ctx.rule("hold.release")
                ctx.reply(Heard(f"{self.orchestrator} starts for it."))
                self._run_again_if_needed(ctx)
            case TicketsChanged():
                self._run_again_if_needed(ctx)
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Admitting(ask), _:
                ctx.reply(outcome, to=ask)
                self._run_again_if_needed(ctx)
            case AwaitTickets(), Done():
                stop = StopInTurn(self.slug, self.orchestrator, Retire())
                ctx.call(stop, then=StopOrchestrator())
            case StopOrchestrator(), Busy():
                ctx.ask(self.orchestrator, AwaitLastTicket(), then=AwaitTickets())
            case AwaitTickets(), Trouble() if not self.returns:
                self.life = "idle"
                if left := " ".join(map(str, self._left(ctx))):
                    text = f"{self.orchestrator} has stopped. `huntaway run {left}` takes them up."
                    self.voice.report(ctx, "leaves loose tickets that have not run", text)
            case AwaitTickets() | StopOrchestrator(), _:
                self.life = "idle"
                self._run_again_if_needed(ctx)
            case _:
                super().on(step, outcome, ctx)

    def _run_again_if_needed(self, ctx: Context) -> None:
        if self.life == "running":
            self.returns = ctx.is_alive(dismissal_of(self.slug, self.orchestrator))
            ctx.ask(self.orchestrator, TicketsChanged(), then=TellOrchestrator())
        elif self._left(ctx):
            ctx.rule("week.loose")
            self.life, self.returns = "running", False
            if not ctx.is_alive(self.orchestrator):
                ctx.spawn(self.orchestrator, Orchestrator(self.slug, NO_MILESTONE.number))
            ctx.ask(self.orchestrator, AwaitLastTicket(), then=AwaitTickets())

    def _left(self, ctx: Context) -> list[int]:
        return [ticket.number for ticket in ctx.read(TASKS).scan(STARTABLE, names.GENERAL)]
