"""The passes of a milestone's close."""

from actors.base import names
from actors.base.config import Waits
from actors.base.items import Choice, Question
from actors.base.names import front_of
from actors.consult import Decided, Voice
from actors.messages.orchestrator import AwaitLastTicket, Busy, ReportDone, Retire
from actors.messages.planner import CloseBegan, ClosePass, HandleFindings, PassReport
from actors.messages.session import RoundsReport, RunRounds
from actors.operator.stops import StopInTurn
from actors.orchestrator.closing import GO_ON, tell_of_unsorted
from actors.ports.files import Configured
from runtime import Actor, AnyMessage, Context, Done, Message, Procedure, Step, Trouble, actor

_WAIT = Choice("wait", "Wait on", "You are asked again after as long.")

_AGAIN = Choice("again", "Run another pass", "After these tickets the planner looks once more.")
_LAST = Choice("last", "End the close", "These tickets still run, and no pass follows.")
_ASK_AGAIN = Choice("ask-again", "Ask for it again", "The planner's session is told once more.")


# Waits for one report of the close. If it does not come, the user decides.


class AwaitReport(Message, tag="silence.await-report"):
    """Gives the outcome of the request, or `Waived`.

    Asked of the operator, since a report that was waived may come after the close has ended.
    """

    role: str
    request: AnyMessage
    patience: int


class Waived(Message, tag="silence.waived"):
    """The user lets the close go on without the report."""


class Listening(Step, tag="silence.listening"):
    pass


class Overdue(Step, tag="silence.overdue"):
    pass


class AskUser(Step, tag="silence.ask-user"):
    pass


class HandingOver(Step, tag="silence.handing-over"):
    findings: tuple[str, ...]


@actor("close-report")
class ReportWait(Actor):
    """Replies to an `AwaitReport`.

    It is no procedure, since it listens on while it asks: a late report withdraws the question.
    The findings of a report that comes later still go to the planner.
    """

    voice: Voice
    wait: AwaitReport
    ask: int
    is_waived: bool = False

    def start(self, ctx: Context) -> None:
        ctx.ask(self.wait.role, self.wait.request, then=Listening())
        ctx.after(self.wait.patience, then=Overdue())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Listening(), _ if not self.is_waived:
                ctx.reply(outcome, to=self.ask)
                ctx.finish()
            case Listening(), RoundsReport(new_findings=findings) if findings:
                planner = names.planner(self.voice.slug)
                ctx.ask(planner, HandleFindings(findings), then=HandingOver(findings))
            case HandingOver(findings), Trouble():
                tell_of_unsorted(self.voice, findings, ctx)
                ctx.finish()
            case Listening() | HandingOver(), _:
                ctx.finish()

            case Overdue(), _:
                ctx.rule("close.silence")
                role = self.wait.role
                event = f"The close waits for the report of {role}, which has not come."
                question = Question("user-only", event, (_WAIT, GO_ON), "wait")
                self.voice.ask(ctx, f"has no report from {role}", question, then=AskUser())
            case AskUser(), Decided("go-on"):
                self.is_waived = True
                ctx.reply(Waived(), to=self.ask)
            case AskUser(), _:
                ctx.after(self.wait.patience, then=Overdue())


def close_of(slug: str) -> str:
    return f"{names.operator(slug)}/close"


def is_closing(slug: str, ctx: Context) -> bool:
    return ctx.is_alive(close_of(slug))


class EndedAlone(Message, tag="close.ended-alone"):
    """The close has ended with no orchestrator, so whatever tickets are left do not run."""


class AwaitTickets(Step, tag="close.await-tickets"):
    last: bool


class ReadLimit(Step, tag="close.read-limit"):
    pass


class TellPlanner(Step, tag="close.tell-planner"):
    limit: int


class AwaitDone(Step, tag="close.await-done"):
    limit: int


class AwaitOwnRounds(Step, tag="close.await-own-rounds"):
    limit: int
    findings: tuple[str, ...]


class AwaitPass(Step, tag="close.await-pass"):
    limit: int
    findings: tuple[str, ...]


class AskAboutRounds(Step, tag="close.ask-about-rounds"):
    limit: int
    added: tuple[int, ...]


class AskAboutPasses(Step, tag="close.ask-about-passes"):
    pass


class StopOrchestrator(Step, tag="close.stop-orchestrator"):
    last: bool


@actor("close")
class Close(Procedure):
    """Finishes with `Done` or `EndedAlone`, or with trouble if the orchestrator ends too soon."""

    voice: Voice
    passes: int = 0
    on_word: bool = False  # no orchestrator runs, and the user's word stands for its reports
    keeps_orchestrator: bool = False
    patience: int = Waits().close

    @property
    def planner(self) -> str:
        return names.planner(self.voice.slug)

    @property
    def orchestrator(self) -> str:
        return names.orchestrator(self.voice.slug)

    def start(self, ctx: Context) -> None:
        if self.on_word:
            ctx.rule("close.absent")
        self.voice.read_config(ctx, then=ReadLimit())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case AwaitTickets(last=True), Done():
                self._retire(ctx, last=True)
            case AwaitTickets(), Done():
                self.voice.read_config(ctx, then=ReadLimit())
            case ReadLimit(), Configured(config):
                self.patience = config.waits.close
                ctx.ask(self.planner, CloseBegan(), then=TellPlanner(config.limits.close_passes))
            case ReadLimit(), _:
                ctx.ask(self.planner, CloseBegan(), then=TellPlanner(limit=1))
            case TellPlanner(limit), _ if self.on_word:
                self._run_rounds(limit, (), ctx)
            case TellPlanner(limit), _:
                self._await_report(self.orchestrator, ReportDone(), AwaitDone(limit), ctx)
            case AwaitDone(limit), RoundsReport(new_findings=findings):
                self._run_rounds(limit, findings, ctx)
            case AwaitDone(limit), Waived():
                self._run_rounds(limit, (), ctx)
            case AwaitOwnRounds(limit, findings), RoundsReport(new_findings=own):
                self._begin_pass(limit, (*findings, *own), ctx)
            case AwaitOwnRounds(limit, findings), _:
                self._begin_pass(limit, findings, ctx)

            case AwaitPass(limit), PassReport(added, ""):
                self._end_pass(limit, added, ctx)
            case AwaitPass(limit), PassReport(added, silence):
                self._ask_about_rounds(AskAboutRounds(limit, added), silence, ctx)
            case AskAboutRounds(limit), Decided("ask-again"):
                self._await_report(self.planner, ClosePass(()), AwaitPass(limit, ()), ctx)
            case AskAboutRounds(limit, added), _:
                self._end_pass(limit, added, ctx)
            case AwaitPass(limit), Waived():
                self._end_pass(limit, (), ctx)
            case AwaitPass(limit, findings), _:
                tell_of_unsorted(self.voice, findings, ctx)
                self._end_pass(limit, (), ctx)

            case AskAboutPasses(), Decided(choice):
                self._await_tickets(ctx, last=choice == "last")
            case StopOrchestrator(last), Busy():
                self._await_tickets(ctx, last=last)
            case StopOrchestrator(), Trouble() if not ctx.is_alive(self.orchestrator):
                self._end_alone(ctx)
            case _:
                ctx.finish(outcome)

    def _await_tickets(self, ctx: Context, *, last: bool) -> None:
        ctx.ask(self.orchestrator, AwaitLastTicket(), then=AwaitTickets(last))

    def _await_report(self, role: str, request: Message, step: Step, ctx: Context) -> None:
        wait = AwaitReport(role, request, self.patience)
        ctx.ask(names.operator(self.voice.slug), wait, then=step)

    def _run_rounds(self, limit: int, findings: tuple[str, ...], ctx: Context) -> None:
        if ctx.is_alive(front := front_of(self.voice.slug)):
            ctx.ask(front, RunRounds(), then=AwaitOwnRounds(limit, findings))
        else:
            self._begin_pass(limit, findings, ctx)

    def _begin_pass(self, limit: int, findings: tuple[str, ...], ctx: Context) -> None:
        ctx.rule("close.pass")
        self.passes += 1
        self._await_report(self.planner, ClosePass(findings), AwaitPass(limit, findings), ctx)

    def _ask_about_rounds(self, step: AskAboutRounds, silence: str, ctx: Context) -> None:
        ctx.rule("close.silence")
        event = f"The close lacks the report of the planner's rounds: {silence}"
        question = Question("user-only", event, (GO_ON, _ASK_AGAIN), "go-on")
        self.voice.ask(ctx, f"has no report from {self.planner}", question, then=step)

    def _end_pass(self, limit: int, added: tuple[int, ...], ctx: Context) -> None:
        if not ctx.is_alive(self.orchestrator):
            self._end_alone(ctx)
            return
        ctx.rule("close.again")
        if not added:
            self._retire(ctx, last=False)
        elif self.passes < limit:
            self._await_tickets(ctx, last=False)
        else:
            issues = ", ".join(map(names.ticket_id, added))
            event = f"Pass {self.passes} of the close has again added issues: {issues}."
            question = Question("user-only", event, (_LAST, _AGAIN), "last")
            self.voice.ask(ctx, "asks whether the close goes on", question, then=AskAboutPasses())

    def _retire(self, ctx: Context, *, last: bool) -> None:
        if self.keeps_orchestrator:
            ctx.rule("close.long-running")
            ctx.finish()
        else:
            stop = StopInTurn(self.voice.slug, self.orchestrator, Retire())
            ctx.call(stop, then=StopOrchestrator(last))

    def _end_alone(self, ctx: Context) -> None:
        ctx.rule("close.absent")
        ctx.finish(EndedAlone())
