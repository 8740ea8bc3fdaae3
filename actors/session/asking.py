"""A session's questions. The user may answer them in the inbox, or settle them in its tab."""

from actors.base import names
from actors.base.items import Question
from actors.board.messages import Refused, Trigger
from actors.board.task import TASKS
from actors.consult import Voice
from actors.ports.assistant import TabState
from actors.ports.instructions import Asked, Plan
from actors.session.visits import PAUSE_AFTER_TROUBLE, await_scene
from runtime import SECOND, Actor, AnyMessage, Context, Message, Step, actor

RESUME_TRIES = 10  # the board refuses until the keeper has withdrawn the questions


class Revised(Message, tag="asking.revised"):
    """After a talk with the user, the session has reported again, with fewer questions."""

    report: AnyMessage


class AwaitAnswers(Step, tag="asking.await-answers"):
    pass


class Watching(Step, tag="asking.watching"):
    pass


class Pause(Step, tag="asking.pause"):
    pass


class Withdrawing(Step, tag="asking.withdrawing"):
    revised: Revised
    tries: int


class Resuming(Step, tag="asking.resuming"):
    revised: Revised
    tries: int


def settled_by(report: Message, questions: tuple[Question, ...]) -> tuple[Question, ...]:
    left = {each.event for each in report.questions} if isinstance(report, Asked | Plan) else set()
    return tuple(each for each in questions if each.event not in left)


@actor("asking")
class Asking(Actor):
    """Finishes with `Decided`, `Revised` or trouble. It waits for both, so is no `Procedure`."""

    session: str
    voice: Voice
    topic: str
    questions: tuple[Question, ...]
    ask: int = 0

    def start(self, ctx: Context) -> None:
        self.ask = self.voice.ask(ctx, self.topic, *self.questions, then=AwaitAnswers())
        await_scene(self.session, TabState(), ctx, then=Watching())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case AwaitAnswers(), _:
                ctx.finish(outcome)
            case Watching(), TabState(revision=Message() as new) if settled_by(new, self.questions):
                ctx.rule("week.step-in")
                ctx.cancel(self.ask)
                ctx.after(SECOND, then=Withdrawing(Revised(new), 1))
            case Watching(), TabState():
                await_scene(self.session, outcome, ctx, then=Watching())
            case Watching(), _:
                ctx.after(PAUSE_AFTER_TROUBLE, then=Pause())
            case Pause(), _:
                await_scene(self.session, TabState(), ctx, then=Watching())

            case Withdrawing(revised, tries), _ if self._blocks_its_task(ctx):
                ctx.ask(
                    names.BOARD, Trigger(self.voice.task, "resume"), then=Resuming(revised, tries)
                )
            case Resuming(revised, tries), Refused() if tries < RESUME_TRIES:
                ctx.after(SECOND, then=Withdrawing(revised, tries + 1))
            case Withdrawing(revised) | Resuming(revised), _:
                ctx.finish(revised)

    def _blocks_its_task(self, ctx: Context) -> bool:
        task = ctx.read(TASKS).get(self.voice.task) if self.voice.blocks else None
        return bool(task and task.block and task.block.reason == "awaiting_decision")
