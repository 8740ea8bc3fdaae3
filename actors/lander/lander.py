"""Runs one train at a time, and decides which tickets the next one may take."""

import attrs

from actors.base import names
from actors.board.graph import earlier_than
from actors.board.messages import BASE_HEALTH, Changed, Returned, Settle, Subscribe
from actors.board.stages import HALTED
from actors.board.task import TASKS, Task, base_of
from actors.consult import describe
from actors.lander import merge_queue
from actors.lander.boarding import BOARDING_TIME, on_their_way
from actors.lander.fault import tell_of_flake
from actors.lander.merge_queue import FollowQueue
from actors.lander.queue import CURRENT, QUEUE, TRAINS, Offered, ready_tickets
from actors.lander.train import (
    BaseStrayed,
    BuildAgain,
    ForMergeQueue,
    Raced,
    SentToUpdate,
    Split,
    Train,
)
from actors.messages.lander import Offer
from actors.session.ref_watch import AwaitSoundBase
from runtime import Actor, Context, Message, Step, Trouble, actor


class Running(Step, tag="lander.running"):
    pass


class Boarding(Step, tag="lander.boarding"):
    pass


class AwaitBase(Step, tag="lander.await-base"):
    pass


class Halting(Step, tag="lander.halting"):
    pass


class InMergeQueue(Step, tag="lander.in-merge-queue"):
    task: str
    tries: int


@actor("lander")
class Lander(Actor):
    is_busy: bool = False
    trains: int = 0
    races: int = 0  # that were lost in a row
    # The parts of red trains, which go before any newcomer. The first is under way.
    parts: list[tuple[str, ...]] = attrs.Factory(list)
    red: list[Split] = attrs.Factory(list)
    # A pull request that must hold the base's tip. If others landed meanwhile, it never would.
    awaited: str = ""
    # Approved tickets for which the next train waits, until the timer rings.
    boarding: tuple[str, ...] = ()
    timer: int = 0
    late: tuple[str, ...] = ()  # no train waits for these a second time

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case Offer(task, landing):
                ctx.rule("ticket.lease")
                known = ctx.read(QUEUE).get(task)
                order = known.order if known else ctx.next_id()
                ctx.write(QUEUE).put(task, Offered(task, order, landing))
                self._go_on(ctx)
            case Changed():
                self._go_on(ctx)
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case InMergeQueue(task, tries), _:
                verdict = merge_queue.verdict_of(outcome, ctx.read(TASKS)[task], tries, ctx)
                ctx.send(names.BOARD, Settle((verdict,)))
            case Boarding(), _:
                self.late = on_their_way([ticket.id for ticket in ready_tickets(ctx)], ctx)
                self._go_on(ctx)
            case Running() | AwaitBase(), Trouble():
                self._halt_all(outcome, ctx)
            case Running(), BaseStrayed(slug):
                ctx.write(TRAINS).delete(CURRENT)
                ctx.ask(names.REFS, AwaitSoundBase(slug), then=AwaitBase())
            case AwaitBase(), _:
                self.is_busy = False
                self._go_on(ctx)
            case _:
                self._take_in(outcome, ctx)
                ctx.write(TRAINS).delete(CURRENT)
                self.is_busy = False
                self._go_on(ctx)

    def _take_in(self, outcome: Message, ctx: Context) -> None:
        """What the end of a train means for the next."""
        self.races = self.races + 1 if isinstance(outcome, Raced) else 0
        if isinstance(outcome, Raced | BuildAgain):
            return
        del self.parts[:1]
        match outcome:
            case Split(tickets, failure):
                ctx.rule("land.split")
                half = len(tickets) // 2
                self.parts[:0] = tickets[:half], tickets[half:]
                self.red += [outcome] if failure else []
            case SentToUpdate(task):
                self.awaited = task
                ctx.send(names.BOARD, Subscribe((task, BASE_HEALTH)))
            case ForMergeQueue(after, config):
                for task, ejection in after.items():
                    follow = FollowQueue(task, config.waits, ejection)
                    ctx.call(follow, then=InMergeQueue(task, config.limits.review_loops))

    def _halt_all(self, trouble: Trouble, ctx: Context) -> None:
        """The train itself has failed, and no ticket may be left to wait for it."""
        tasks, train = ctx.read(TASKS), ctx.read(TRAINS).get(CURRENT)
        tickets = [tasks[task] for task in train.tickets] if train else ready_tickets(ctx)
        why = f"Could not land it: {describe(trouble)}"
        halts = tuple(Returned(each.id, each.work.head, trouble=why) for each in tickets)
        ctx.ask(names.BOARD, Settle(halts), then=Halting())

    def _go_on(self, ctx: Context) -> None:
        if self.is_busy:
            return
        ready = [ticket.id for ticket in ready_tickets(ctx)]
        if self._holds_for_update(ready, ctx):
            return
        if not (base_of(ctx).paused or base_of(ctx).broken):  # then all keep their places
            for task in [task for task, _ in ctx.read(QUEUE).items() if task not in ready]:
                ctx.write(QUEUE).delete(task)
        while self.parts and not any(task in ready for task in self.parts[0]):
            del self.parts[0]
        if not self.parts:
            self._tell_of_flakes(ctx)
        if not self._holds_for_boarding(ready, ctx) and ready:
            self.is_busy, self.trains = True, self.trains + 1
            part = self.parts[0] if self.parts else ()
            ctx.call(Train(self.trains, part, self.races), then=Running())

    def _holds_for_update(self, ready: list[str], ctx: Context) -> bool:
        if not self.awaited:
            return False
        if self.awaited not in ready and _is_coming_back(ctx.read(TASKS)[self.awaited], ctx):
            return True
        # Its row was never dropped, so it is still the first in the queue.
        self.awaited = ""
        ctx.send(names.BOARD, Subscribe(()))
        return False

    def _holds_for_boarding(self, ready: list[str], ctx: Context) -> bool:
        coming: tuple[str, ...] = ()
        if ready and not self.parts:  # a part of a red train takes no newcomer
            coming = on_their_way(ready, ctx)
            self.late = tuple(task for task in self.late if task in coming)
        boarding = tuple(task for task in coming if task not in self.late)
        if boarding == self.boarding:
            return bool(boarding)
        if not self.boarding:
            ctx.rule("land.together")
            self.timer = ctx.after(BOARDING_TIME, then=Boarding())
        elif not boarding:
            ctx.cancel(self.timer)
        self.boarding = boarding
        ctx.send(names.BOARD, Subscribe(boarding))
        return bool(boarding)

    def _tell_of_flakes(self, ctx: Context) -> None:
        tasks = ctx.read(TASKS)
        for split in self.red:
            if split.failure and all(tasks[task].has_landed for task in split.tickets):
                tell_of_flake(split.tickets, split.failure, ctx)
                break  # the later ones are parts of this one
        self.red = []


def _is_coming_back(ticket: Task, ctx: Context) -> bool:
    """Whether only machines stand between it and its next offer."""
    work = ticket.work
    is_on_its_way = ticket.is_near_landing and work.holds_review and not ticket.has_landed
    has_a_setback = ticket.block or work.feedback or ticket.owes_work or ticket.stage in HALTED
    is_held = base_of(ctx).broken or earlier_than(ctx.read(TASKS), ticket)
    return ticket.is_active and is_on_its_way and not (has_a_setback or is_held)
