"""One wait for an earlier ticket, with its clock."""

from typing import Literal

from actors import names
from actors.agent.verify_queue import clock_of
from actors.board.graph import comes_first
from actors.board.messages import Changed, Subscribe
from actors.board.stages import HALTED, LIMITED
from actors.board.task import TASKS, Task
from actors.lookout import WatchIssue
from runtime import Context, Elapsed, Message, Procedure, Step, actor

Reason = Literal["over", "landed", "limit", "stopped", "fell-back"]


class StoppedWaiting(Message, tag="wait.stopped-waiting"):
    reason: Reason


class Subscribing(Step, tag="wait.subscribing"):
    pass


class Waiting(Step, tag="wait.waiting"):
    interrupts = (Changed,)


def has_stopped(task: Task) -> bool:
    """Its agent goes no further without the user, or before the usage limit resets."""
    halted = task.stage in LIMITED or (task.stage in HALTED and bool(task.work.trouble))
    return halted or task.block is not None


@actor("landing-wait")
class LandingWait(Procedure):
    later: str
    earlier: str
    deadline: int
    poll: int
    for_close: bool  # the earlier ticket had landed already, so only its issue matters
    may_fall_back: bool
    was_stopped: bool

    def start(self, ctx: Context) -> None:
        ctx.rule("wait.poll")
        ctx.send(names.LOOKOUT, WatchIssue(self.earlier, self.poll))
        ctx.ask(names.BOARD, Subscribe((self.later, self.earlier)), then=Subscribing())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        left = self.deadline - clock_of(ctx, self.earlier)
        if reason := self._reason(ctx, at_limit=isinstance(outcome, Elapsed) and left <= 0):
            ctx.finish(StoppedWaiting(reason))
        elif isinstance(step, Subscribing):
            ctx.after(left, then=Waiting())
        elif isinstance(outcome, Elapsed):  # the earlier ticket has queued for a verify
            ctx.after(max(left, self.poll), then=Waiting())

    def _reason(self, ctx: Context, *, at_limit: bool) -> Reason | None:
        tasks = ctx.read(TASKS)
        earlier = tasks[self.earlier]
        if not comes_first(tasks, self.earlier, self.later):
            return "over"
        if earlier.has_landed and not self.for_close:
            return "landed"
        if self.may_fall_back and not earlier.is_near_landing:
            return "fell-back"
        if has_stopped(earlier) and not self.was_stopped:
            return "stopped"
        self.was_stopped = has_stopped(earlier)
        return "limit" if at_limit else None
