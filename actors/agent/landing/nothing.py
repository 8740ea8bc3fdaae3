"""A ticket whose branch holds no change lands nothing. Only the user may call it done."""

from actors.agent.work.clean_verify import verify_clean
from actors.agent.work.job import ABORT, PARK, Job
from actors.agent.work.verify_queue import VERIFY_QUEUE, GoAhead, JoinVerifies
from actors.base import names
from actors.base.items import Choice, Question
from actors.board.messages import FileRepair
from actors.board.task import base_of
from actors.consult import Decided
from actors.ports.forge import Pull, ReadPull
from actors.ports.repo import Passed, VerifyBase
from actors.ports.request import read_once
from runtime import Context, Done, Message, Step, Trouble, actor

_CLOSE = Choice("close", "Close it as done", "Nothing lands, and the tickets that it blocks go on.")
_REFINE = Choice("refine", "Refine it", "The agent looks again, with whatever you say here.")
_VERIFY = Choice(
    "retry", "Try again", "The base is verified again. If it passes, the others go on."
)


class LookAtPull(Step, tag="nothing.look-at-pull"):
    pass


class InQueue(Step, tag="nothing.in-queue"):
    interrupts = (GoAhead,)


class LookAtBase(Step, tag="nothing.look-at-base"):
    place: int


class EndBreak(Step, tag="nothing.end-break"):
    pass


class AskUser(Step, tag="nothing.ask-user"):
    pass


@actor("nothing-to-land")
class NothingToLand(Job):
    def start(self, ctx: Context) -> None:
        ctx.rule("land.nothing")
        task = self.task(ctx)
        if task.work.pull:
            read_once(ctx, ReadPull(task.work.pull), then=LookAtPull())
        elif base_of(ctx).repair == task.id:  # what broke the base may have been an outage
            join = JoinVerifies(task.id, self.charge.config.limits.verifies)
            ctx.ask(VERIFY_QUEUE, join, then=InQueue())
        else:
            self._ask(ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = self.task(ctx)
        match step, outcome:
            case LookAtPull(), Pull(state="merged", head=head, merged_as=commit):
                self.end(ctx, "mark-landed", merged=commit, merged_head=head)
            case InQueue(), GoAhead():
                verify_clean(ctx, VerifyBase(self.charge.config.verify), then=LookAtBase(ctx.asked))
            case LookAtBase(place), Passed() if base_of(ctx).repair == task.id:
                ctx.reply(Done(), to=place)
                ctx.ask(names.BOARD, FileRepair(task.slug, None), then=EndBreak())
            case LookAtBase(place), _:
                ctx.reply(Done(), to=place)
                self._ask(ctx)
            case AskUser(), Decided("close"):
                self.end(ctx, "close")
            case AskUser(), Decided("retry"):
                self.start(ctx)
            case AskUser(), Decided("refine", [answer]):
                ctx.rule("word.relay")
                self.end(ctx, "fail", feedback=("The branch holds no change.", *answer.relayed))
            case AskUser(), Decided():
                ctx.finish(outcome)
            case _, Trouble():
                self.halt(ctx, "settle a ticket that has no change", outcome)
            case _:
                self._ask(ctx)

    def _ask(self, ctx: Context) -> None:
        task = self.task(ctx)
        work = task.work
        # Such a change has passed its review, and an update found it on the base.
        is_on_base = bool(work.reviewed)
        if is_on_base:
            why = "The base holds it already."
        else:
            why = (
                f"Its agent says: {work.decisions[-1]}"
                if work.decisions
                else "Its agent gives no reason."
            )
        choices: tuple[Choice, ...] = (_CLOSE, _REFINE, PARK, ABORT)
        # An agent's word alone is worth one more look.
        recommended = _CLOSE if is_on_base or task.repair or work.plans > 1 else _REFINE
        if base_of(ctx).repair == task.id:
            choices = (_VERIFY, *choices)
            recommended = _REFINE
        event = f"{task.id} has no change to land. {why}"
        question = Question("user-only", event, choices, recommended.key, on_words="refine")
        self.charge.voice.ask(ctx, f"has nothing to land for {task.id}", question, then=AskUser())
