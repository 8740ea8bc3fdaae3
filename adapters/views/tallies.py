"""Times, costs and last trains, which the board does not keep.

There is a tally for each ticket, for each session that has shown a cost, and for each role's sum.
"""

from collections.abc import Callable, MutableMapping
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from actors.base import names
from actors.board.task import TASKS, Task
from actors.session.tabs import INCUMBENTS, TABS, ListedTab
from adapters.support.observer import Observer
from adapters.views.trains import EndedTrain, Ride, watch_ends
from runtime import Message
from runtime.state import Envelope

RIDES_KEPT = 5
READINGS_KEPT = 200  # of one session. What it cost before them counts at the first


class Usage(Protocol):
    @property
    def context_percent(self) -> float | None: ...
    @property
    def cost_usd(self) -> float | None: ...


UsageOf = Callable[[str], Usage | None]  # by the name of a session


class Tally(Struct, frozen=True, omit_defaults=True):
    started: int
    ended: int | None = None
    cost_usd: float | None = None
    stage_since: int | None = None
    rides: tuple[Ride, ...] = ()
    role: str = ""  # only of a session
    readings: tuple[tuple[int, float], ...] = ()  # of a session: when its cost rose, and to what


def keep_tallies(watch: Observer, usage: UsageOf, tallies: MutableMapping[str, Tally]) -> None:
    """From now on, each stage or train of a ticket, and each turn of a session, is counted."""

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

    def read_meter(tab: ListedTab | None) -> None:
        if tab and (shown := usage(tab.seat.name)):
            charge(tallies, tab.seat.name, tab.seat.role, shown.cost_usd, watch.record.at)

    def heard(_: Message, envelope: Envelope) -> None:
        if envelope.sender == names.ASSISTANT:
            role = envelope.to.partition("/")[0]
            incumbent = watch.read(INCUMBENTS).get(role)
            read_meter(watch.read(TABS).get(incumbent.session if incumbent else role))

    watch.on_write(TASKS, task_changed)
    watch.on_write(TABS, lambda old, new: read_meter(old or new))
    watch.on_message(Message, heard)
    watch_ends(watch, train_ended)


def charge(
    tallies: MutableMapping[str, Tally], session: str, role: str, so_far: float | None, at: int
) -> None:
    """Raises the session's cost to `so_far`, and its role's by as much. Neither ever falls."""
    own, shared = (tallies.get(key) or Tally(at) for key in (session, role))
    if so_far is None or (rise := so_far - (own.cost_usd or 0)) <= 0:
        return
    readings = (*own.readings, (at, so_far))[-READINGS_KEPT:]
    tallies[session] = Tally(own.started, at, so_far, role=role, readings=readings)
    tallies[role] = Tally(shared.started, at, (shared.cost_usd or 0) + rise)


def cost_of(task: Task, usage: UsageOf, tally: Tally | None) -> float | None:
    """Of its author and its reviewers. A cost that was once known is not forgotten."""
    reviews = range(1, task.work.reviews + 2)
    reviewers = (names.reviewer(task.slug, task.number, review) for review in reviews)
    usages = filter(None, map(usage, (names.agent(task.slug, task.number), *reviewers)))
    costs = [each.cost_usd for each in usages if each.cost_usd is not None]
    known = (sum(costs) if costs else None, tally.cost_usd if tally else None)
    return max((cost for cost in known if cost is not None), default=None)
