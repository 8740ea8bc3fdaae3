"""Each ticket's times, cost and last trains, which the board does not keep."""

from collections.abc import Callable, MutableMapping
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from actors.base import names
from actors.board.task import TASKS, Task
from adapters.support.observer import Observer
from adapters.views.trains import EndedTrain, Ride, watch_ends

RIDES_KEPT = 5


class Usage(Protocol):
    @property
    def context_percent(self) -> float | None: ...
    @property
    def cost_usd(self) -> float | None: ...


UsageOf = Callable[[str], Usage | None]  # by the name of a session


class Tally(Struct, frozen=True):
    started: int
    ended: int | None = None
    cost_usd: float | None = None
    stage_since: int | None = None
    rides: tuple[Ride, ...] = ()


def keep_tallies(watch: Observer, usage: UsageOf, tallies: MutableMapping[str, Tally]) -> None:
    """From now on, each new stage or train of a ticket brings its entry up to date."""

    def task_changed(old: Task | None, task: Task | None) -> None:
        if not (old and task and task.started) or old.stage == task.stage:
            return
        now, known = watch.record.at, tallies.get(task.id)
        started, ended = known.started if known else now, now if task.has_ended else None
        rides = known.rides if known else ()
        tallies[task.id] = Tally(started, ended, cost_of(task, usage, known), now, rides)

    def train_ended(train: EndedTrain) -> None:
        for task, ride in train.rides.items():
            if known := tallies.get(task):
                tallies[task] = replace(known, rides=(*known.rides, ride)[-RIDES_KEPT:])

    watch.on_write(TASKS, task_changed)
    watch_ends(watch, train_ended)


def cost_of(task: Task, usage: UsageOf, tally: Tally | None) -> float | None:
    """Of its author and its reviewers. A cost that was once known is not forgotten."""
    reviews = range(1, task.work.reviews + 2)
    reviewers = (names.reviewer(task.slug, task.number, review) for review in reviews)
    usages = filter(None, map(usage, (names.agent(task.slug, task.number), *reviewers)))
    costs = [each.cost_usd for each in usages if each.cost_usd is not None]
    known = (sum(costs) if costs else None, tally.cost_usd if tally else None)
    return max((cost for cost in known if cost is not None), default=None)
