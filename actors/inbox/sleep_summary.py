"""After a sleep, looks round and gives the user one summary. The polls ring by themselves."""

import attrs

from actors.board.task import ALL, IN_FLIGHT, TASKS
from actors.consult import Voice, describe
from actors.ports.repo import BaseTip, ReadBase
from actors.ports.request import Request
from actors.ports.terminal import FindBlocked, Rows
from actors.session.tabs import TABS
from runtime import MINUTE, Actor, Context, Message, Slept, Step, Trouble, actor

# For the network and the polls. A closed laptop also wakes for moments, which count as one sleep.
SETTLES_IN = 2 * MINUTE


class Settle(Step, tag="waking.settle"):
    pass


class LookAtBase(Step, tag="waking.look-at-base"):
    pass


class LookAtSessions(Step, tag="waking.look-at-sessions"):
    lines: tuple[str, ...]


@actor("waking")
class Waking(Actor):
    minds_sleep = True

    slept: int = 0  # since the last summary
    stages: dict[str, str] = attrs.Factory(dict)  # of the tickets that were in flight then
    slug: str = ""  # whose operator tells it; empty if the sleep met no work
    wait: int = 0

    def receive(self, message: Message, ctx: Context) -> None:
        if not isinstance(message, Slept):
            super().receive(message, ctx)
            return
        tasks = ctx.read(TASKS).find(IN_FLIGHT, ALL)
        slugs = [task.slug for task in tasks]
        slugs += (listed.seat.voice.slug for _, listed in ctx.read(TABS).items())
        self.slug = self.slug or next(iter(slugs), "")
        if self.slug:
            ctx.rule("week.sleep")
            self.slept += message.lasted
            self.stages = {task.id: task.stage for task in tasks} | self.stages
            ctx.cancel(self.wait)
            self.wait = ctx.after(SETTLES_IN, then=Settle())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step:
            case Settle():
                self._read(ReadBase(), LookAtBase(), ctx)
            case LookAtBase():
                self._read(FindBlocked(), LookAtSessions(_of_base(outcome)), ctx)
            case LookAtSessions(lines):
                self._sum_up((*lines, *_of_sessions(outcome)), ctx)

    def _read(self, read: Request, then: Step, ctx: Context) -> None:
        self.wait = ctx.ask(read.port, read, then=then, within=MINUTE, retry=read.retry)

    def _sum_up(self, lines: tuple[str, ...], ctx: Context) -> None:
        tasks = ctx.read(TASKS)
        tickets = (
            f"{key} is still {was}."
            if task.stage == was
            else f"{key} was {was}, and is {task.stage}."
            for key, was in self.stages.items()
            if (task := tasks.get(key))
        )
        hours, minutes = divmod(max(1, round(self.slept / MINUTE)), 60)
        topic = f"says that the machine slept for {hours}h {minutes:02}m"
        text = "\n".join(("No timeout or retry counted that time.", *tickets, *lines))
        Voice.of_operator(self.slug).report(ctx, topic, text)
        self.slept, self.stages, self.slug = 0, {}, ""


def _of_base(outcome: Message) -> tuple[str, ...]:
    match outcome:
        case BaseTip(commit):
            return (f"The base is at {commit[:12]}.",)
        case Trouble():
            return (f"The base could not be read: {describe(outcome)}",)
    return ()


def _of_sessions(outcome: Message) -> tuple[str, ...]:
    match outcome:
        case Rows(rows):
            return tuple(f"{row.title} shows a prompt." for row in rows)
        case Trouble():
            return (f"The sessions could not be seen: {describe(outcome)}",)
    return ()
