"""Pull requests in a train: which may go together, and their merges on the forge."""

import attrs

from actors.base import names
from actors.base.config import Landing
from actors.board.messages import Merged, Returned
from actors.board.paths import shared
from actors.board.task import TASKS
from actors.consult import describe
from actors.ports.forge import MergePull, Method, Protection, Pull
from actors.ports.repo import BaseTip, Car, CompareTrees, LandedFiles, ReadBase, ReadLanded
from actors.ports.request import request
from runtime import Context, Done, Message, Procedure, Step, Trouble, actor


class Chosen(Message, tag="pulls.chosen"):
    tip: str
    tickets: tuple[str, ...]
    must_update: bool  # the one ticket may not merge until it holds the tip


class FindTip(Step, tag="pulls.find-tip"):
    pass


class Compare(Step, tag="pulls.compare"):
    pass


@actor("choose-pulls")
class ChoosePulls(Procedure):
    """Takes them in order, up to the first that needs an update. Finishes with `Chosen`."""

    waiting: tuple[str, ...]
    landing: Landing
    protection: Protection
    tip: str = ""
    count: int = 0  # of those that may go

    def start(self, ctx: Context) -> None:
        request(ctx, ReadBase(), then=FindTip())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match outcome:
            case BaseTip(commit):
                self.tip = commit
                self._choose(ctx)
            case LandedFiles(landed):
                tickets = (ctx.read(TASKS)[task] for task in self.waiting[: self.count + 1])
                *ahead, own = (ticket.work.changed_files for ticket in tickets)
                if shared(own, sum(ahead, landed), ()):
                    self._end(ctx)
                else:
                    self.count += 1
                    self._choose(ctx)
            case _:
                ctx.finish(outcome)

    def _choose(self, ctx: Context) -> None:
        tasks = ctx.read(TASKS)
        if self.protection.strict or self.landing.update == "always":
            self.count = int(tasks[self.waiting[0]].work.base == self.tip)
        elif self.landing.update == "auto":
            self.count = len(self.waiting)
        elif self.count < len(self.waiting):
            ctx.rule("week.protected")
            request(ctx, ReadLanded(tasks[self.waiting[self.count]].work.base), then=Compare())
            return
        self._end(ctx)

    def _end(self, ctx: Context) -> None:
        ctx.finish(Chosen(self.tip, self.waiting[: self.count or 1], must_update=not self.count))


class PullsMerged(Message, tag="pulls.merged"):
    verdicts: tuple[Merged | Returned, ...]
    has_raced: bool  # somebody else moved the base, so some were not merged
    is_unproved: bool  # the base has moved, and not to the tree that was verified


class Merging(Step, tag="pulls.merging"):
    pass


class CheckTree(Step, tag="pulls.check-tree"):
    pass


@actor("merge-pulls")
class MergePulls(Procedure):
    """Merges in order, each guarded by its head and the base's tip. Finishes with `PullsMerged`."""

    cars: tuple[Car, ...]
    method: Method
    merged: list[Merged] = attrs.Factory(list)

    def start(self, ctx: Context) -> None:
        ctx.rule("ticket.pull-request")
        car = self.cars[len(self.merged)]
        work = ctx.read(TASKS)[names.ticket_id(car.ticket)].work
        tip = self.merged[-1].commit if self.merged else car.onto
        request(ctx, MergePull(work.pull, work.pull_head, self.method, tip), then=Merging())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Merging(), Pull(state="merged", head=head, merged_as=commit):
                car = self.cars[len(self.merged)]
                self.merged.append(Merged(names.ticket_id(car.ticket), commit, pull_head=head))
                if len(self.merged) < len(self.cars):
                    self.start(ctx)
                else:
                    request(ctx, CompareTrees(car.commit, commit), then=CheckTree())
            case Merging(), Trouble():
                ctx.rule("failure.tell")
                self._stop_short(f"Could not merge: {describe(outcome)}", ctx)
            case Merging(), _:
                self._stop_short("", ctx)
            case CheckTree(), _:
                is_unproved = not isinstance(outcome, Done)
                ctx.finish(PullsMerged(tuple(self.merged), False, is_unproved))

    def _stop_short(self, trouble: str, ctx: Context) -> None:
        tasks = ctx.read(TASKS)
        first, *rest = (tasks[names.ticket_id(c.ticket)] for c in self.cars[len(self.merged) :])
        verdicts: tuple[Merged | Returned, ...] = (
            *self.merged,
            Returned(first.id, first.work.head, trouble=trouble),
            *(Returned(each.id, each.work.head) for each in rest),
        )
        ctx.finish(PullsMerged(verdicts, has_raced=not trouble, is_unproved=bool(self.merged)))
