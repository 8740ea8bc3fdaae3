"""Lets only so many verifies run at once: the lander's first, then the oldest ticket's."""

import attrs

from actors.base import names
from actors.board.task import TASKS
from actors.ports.rate_limit import unlimited_time
from runtime import Actor, Context, Data, Message, Step, Table, actor

VERIFY_QUEUE = "verify-queue"


class JoinVerifies(Message, tag="verify-queue.join"):
    """It gets no reply: `GoAhead` interrupts the wait for one."""

    task: str  # or the lander's name
    limit: int


class GoAhead(Message, tag="verify-queue.go-ahead"):
    """The reply gives the place back, and so does the end of whoever was asked."""


class Waiter(Data, tag="verify-queue.waiter"):
    name: str
    ask: int
    join: JoinVerifies


class TimeInQueue(Data, tag="verify-queue.time"):
    total: int = 0  # of the waits that are over
    since: int | None = None


TIMES = Table("verify-queue-times", TimeInQueue, writers=["verify-queue"])


def clock_of(ctx: Context, task: str) -> int:
    """The time for a limit on a ticket's progress. The queue and a rate limit both stop it."""
    time = ctx.read(TIMES).get(task) or TimeInQueue()
    return (unlimited_time(ctx) if time.since is None else time.since) - time.total


class Running(Step, tag="verify-queue.running"):
    pass


@actor("verify-queue")
class VerifyQueue(Actor):
    waiting: list[Waiter] = attrs.Factory(list)
    running: int = 0

    def receive(self, message: Message, ctx: Context) -> None:
        if isinstance(message, JoinVerifies):
            self.waiting.append(Waiter(ctx.sender, ctx.asked, message))
            self._admit(ctx)
            if any(waiter.ask == ctx.asked for waiter in self.waiting):
                ctx.rule("week.worktree")
                _set_clock(ctx, message.task, is_stopped=True)
        else:
            super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        self.running -= 1
        self._admit(ctx)

    def _admit(self, ctx: Context) -> None:
        for gone in [waiter for waiter in self.waiting if not ctx.is_open(waiter.ask)]:
            self._leave(gone, ctx)
        while self.waiting:
            first = min(self.waiting, key=lambda waiter: _place(waiter.join.task, ctx))
            if self.running >= first.join.limit:
                return
            self._leave(first, ctx)
            self.running += 1
            ctx.ask(first.name, GoAhead(), then=Running())

    def _leave(self, waiter: Waiter, ctx: Context) -> None:
        self.waiting.remove(waiter)
        _set_clock(ctx, waiter.join.task, is_stopped=False)


def _place(task: str, ctx: Context) -> int:
    """One that comes back from a conflict has others behind it, and should not queue anew."""
    return 0 if task == names.LANDER else ctx.read(TASKS)[task].started


def _set_clock(ctx: Context, task: str, *, is_stopped: bool) -> None:
    if is_stopped or task in ctx.read(TIMES):
        now = unlimited_time(ctx)
        total = now - clock_of(ctx, task)
        ctx.write(TIMES).put(task, TimeInQueue(total, now if is_stopped else None))
