"""An orchestrator's part in the close: its report, and the stop of its session."""

from actors.base import names
from actors.base.items import Choice, Question
from actors.board.task import TASKS
from actors.board.tickets.queries import frontier
from actors.consult import RETRY, Decided, Voice
from actors.messages.planner import HandleFindings
from actors.messages.session import Ended, EndSession, RoundsReport, RunRounds
from actors.session.tabs import TABS
from runtime import Context, Message, Procedure, Step, Trouble, actor

GO_ON = Choice("go-on", "Go on without it", "The close takes its next step.")


def tell_of_unsorted(voice: Voice, findings: tuple[str, ...], ctx: Context) -> None:
    """What several roles offer and tell the user when a part of the close is missing."""
    ctx.rule("close.absent")
    if findings:
        voice.report(ctx, "has findings, and no planner runs", "\n".join(findings))


# An orchestrator's report that its milestone is done, after the rounds of its session.


class InRounds(Step, tag="final-report.in-rounds"):
    pass


class AskUser(Step, tag="final-report.ask-user"):
    pass


@actor("final-report")
class FinalReport(Procedure):
    """Finishes with `RoundsReport`."""

    voice: Voice

    def start(self, ctx: Context) -> None:
        ctx.rule("rounds.repeat")
        if ctx.is_alive(session := names.session_actor(self.voice.name)):
            ctx.ask(session, RunRounds(), then=InRounds())
        else:
            self._report(RoundsReport(), ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case InRounds(), RoundsReport():
                self._report(outcome, ctx)
            case InRounds(), Trouble(error):
                ctx.rule("close.silence")
                event = f"The close lacks the report of the orchestrator's rounds: {error}"
                question = Question("user-only", event, (GO_ON, RETRY), "go-on")
                self.voice.ask(ctx, "has no report from its session", question, then=AskUser())
            case AskUser(), Decided("retry"):
                self.start(ctx)
            case AskUser(), _:
                self._report(RoundsReport(), ctx)

    def _report(self, rounds: RoundsReport, ctx: Context) -> None:
        waiting = frontier(ctx.read(TASKS), self.voice.slug).waiting
        left = "\n".join(f"{ticket.task} is left: {ticket.reason}" for ticket in waiting)
        self.voice.report(ctx, "says that the milestone is done", left)
        ctx.finish(rounds)


# Stops an orchestrator's session, and hands its last findings to the planner.


class Stopping(Step, tag="farewell.stopping"):
    pass


class HandingOver(Step, tag="farewell.handing-over"):
    findings: tuple[str, ...]


@actor("farewell")
class StopOwnSession(Procedure):
    """Ends the session's actor, also if the user leaves the tab open."""

    voice: Voice

    def start(self, ctx: Context) -> None:
        name = self.voice.name
        stop = EndSession(announce=name in ctx.read(TABS))
        ctx.ask(names.session_actor(name), stop, then=Stopping())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Stopping(), Ended(findings=findings) if findings:
                planner = names.planner(self.voice.slug)
                ctx.ask(planner, HandleFindings(findings), then=HandingOver(findings))
                return
            case Stopping(), Trouble(error):
                self.voice.report(ctx, "could not stop its session", error)
            case HandingOver(findings), Trouble():
                tell_of_unsorted(self.voice, findings, ctx)
        ctx.stop(names.session_actor(self.voice.name))
        ctx.finish()
