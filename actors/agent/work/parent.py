"""An issue whose sub-issues have closed is mostly done with them. Only the user may say so."""

from actors.agent.work.job import ABORT, PARK, Job
from actors.base.items import Choice, Question
from actors.base.wording import MAX_LISTED, some_of
from actors.consult import Decided
from runtime import Context, Message, Step, Trouble, actor

_CLOSE = Choice("close", "Close it as done", "Nothing lands, and the tickets that it blocks go on.")
_BUILD = Choice("build", "Build what is left", "An agent plans it, with whatever you say here.")


class AskUser(Step, tag="parent.ask-user"):
    pass


@actor("ask-about-parent")
class AskAboutParent(Job):
    def start(self, ctx: Context) -> None:
        ctx.rule("forge.parent")
        task = self.task(ctx)
        event = f"{task.id} has no sub-issue left to wait for. It had {self._parts(ctx)}."
        question = Question("user-only", event, (_CLOSE, _BUILD, PARK, ABORT), "close", "build")
        self.charge.voice.ask(ctx, f"asks whether {task.id} is done", question, then=AskUser())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match outcome:
            case Decided("close"):
                self.end(ctx, "close")
            case Decided("build", [answer]):
                ctx.rule("word.relay")
                rest = f"Build only what its sub-issues have left: {self._parts(ctx)}."
                self.end(ctx, None, settled=(rest, *answer.relayed))
            case Decided():
                ctx.finish(outcome)
            case Trouble():
                self.halt(ctx, "ask what is left of it", outcome)

    def _parts(self, ctx: Context) -> str:
        return some_of(self.task(ctx).sub_issues, MAX_LISTED)
