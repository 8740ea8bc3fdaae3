"""Puts the checked head in the merge queue, and follows it until it is out again."""

from actors.agent.landing.pull import needs_a_look
from actors.base import names
from actors.base.config import Waits
from actors.board.messages import LeaveQueue
from actors.board.task import TASKS
from actors.consult import describe
from actors.ports.forge import Dequeue, Ejection, Enqueue, Pull, ReadStanding, Standing
from actors.ports.request import request
from runtime import Context, Elapsed, Failed, Message, Procedure, Step, Trouble, actor


class Ejected(Message, tag="merge-queue.ejected"):
    ejection: Ejection


class Enter(Step, tag="merge-queue.enter"):
    pass


class Pause(Step, tag="merge-queue.pause"):
    until: int


class Read(Step, tag="merge-queue.read"):
    until: int


class Withdraw(Step, tag="merge-queue.withdraw"):
    why: str


@actor("follow-queue")
class FollowQueue(Procedure):
    """Finishes with `Ejected`, or with a `Pull` that is merged or needs a look.

    It takes the entry out before it gives up, or a ticket that was then aborted could still land.
    """

    task: str
    waits: Waits
    after: str  # the last ejection of an earlier try

    def start(self, ctx: Context) -> None:
        ctx.rule("week.protected")
        work = ctx.read(TASKS)[self.task].work
        request(ctx, Enqueue(work.pull, work.head, self.after), then=Enter())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        work = ctx.read(TASKS)[self.task].work
        match step, outcome:
            case _, Standing(Pull(state="merged") as pull):
                ctx.finish(pull)
            case Withdraw(why), Standing(pull, queued=False):
                ctx.finish(pull if needs_a_look(pull, work) else Failed(why))
            case Withdraw(why), _:
                ctx.finish(Failed(f"{why}. It may still be in the merge queue: {work.pull_url}"))

            case _, Standing(pull) if needs_a_look(pull, work):
                self._withdraw("somebody changed or remarked on the pull request", ctx)
            case _, Standing(queued=False, ejection=Ejection() as last) if last.id != self.after:
                ctx.finish(Ejected(last))
            case Enter(), Standing():
                ctx.send(names.BOARD, LeaveQueue(self.task))  # the merge queue keeps the order now
                ctx.poll(self.waits.poll, then=Pause(ctx.awake + self.waits.landing))
            case Enter(), Trouble():
                self._withdraw(describe(outcome), ctx)

            case Pause(until), Elapsed():
                request(ctx, ReadStanding(work.pull), then=Read(until))
            case Read(until), _ if ctx.awake < until:
                ctx.poll(self.waits.poll, then=Pause(until))
            case Read(), _:
                self._withdraw("the merge queue did not merge it within `waits.landing`", ctx)

    def _withdraw(self, why: str, ctx: Context) -> None:
        request(ctx, Dequeue(ctx.read(TASKS)[self.task].work.pull), then=Withdraw(why))
