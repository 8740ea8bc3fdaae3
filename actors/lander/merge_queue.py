"""Puts the checked head in the merge queue, and follows it until it is out again."""

from msgspec.structs import replace

from actors.agent.landing.pull import needs_a_look
from actors.base.config import Waits
from actors.board.messages import Merged, Returned
from actors.board.task import TASKS, Task, base_of
from actors.consult import describe
from actors.ports.forge import Dequeue, Ejection, Enqueue, Pull, ReadStanding, Standing
from actors.ports.rate_limit import unlimited_time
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
        request(ctx, Enqueue(work.pull, work.pull_head, self.after), then=Enter())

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
                ctx.poll(self.waits.poll, then=Pause(unlimited_time(ctx) + self.waits.landing))
            case Enter(), Trouble():
                self._withdraw(describe(outcome), ctx)

            case Pause(until), Elapsed():
                request(ctx, ReadStanding(work.pull), then=Read(until))
            case Read(until), _ if unlimited_time(ctx) < until:
                ctx.poll(self.waits.poll, then=Pause(until))
            case Read(), _:
                self._withdraw("the merge queue did not merge it within `waits.landing`", ctx)

    def _withdraw(self, why: str, ctx: Context) -> None:
        request(ctx, Dequeue(ctx.read(TASKS)[self.task].work.pull), then=Withdraw(why))


def verdict_of(outcome: Message, task: Task, tries: int, ctx: Context) -> Merged | Returned:
    """What the end of `FollowQueue` means for its ticket."""
    work = task.work
    match outcome:
        case Pull(state="merged", head=head, merged_as=commit):
            return Merged(task.id, commit, pull_head=head)
        case Ejected(ejection):
            return _after_ejection(ejection, task, tries, ctx)
        case Trouble():
            return Returned(task.id, work.head, trouble=f"Could not merge: {describe(outcome)}")
    return Returned(task.id, work.head, look_at="pull")


def _after_ejection(ejection: Ejection, task: Task, tries: int, ctx: Context) -> Returned:
    ctx.rule("week.protected")
    work, back = task.work, Returned(task.id, task.work.head)
    news = f"The merge queue put the pull request out: {ejection.detail}"
    if ejection.cause == "other":  # perhaps on somebody's word, which stands
        return replace(back, trouble=f"{news}\n{work.pull_url}")
    if base_of(ctx).broken and not task.repair:
        return replace(back, stale=True)
    # A verify on the newest base shows a clash, and another try shows a flaky check.
    mark = f"ejected {work.head if ejection.cause == 'conflict' else work.patch}"
    if mark not in work.heard:
        return replace(back, stale=True, heard=mark)
    if ejection.cause == "checks" and work.returns < tries:
        return replace(back, feedback=news)
    return replace(back, trouble=f"{news}\nThe agent has had its tries: {work.pull_url}")
