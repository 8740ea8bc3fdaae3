"""Where each ticket's time went, and how often the user was needed."""

from collections import Counter
from typing import Literal

import attrs

from actors.board.stages import HALTED, Stage
from actors.board.task import TASKS, Task
from actors.items import ITEMS, Item
from adapters.sim.watching import Watch

Activity = Literal["queued", "working", "landing", "user"]


@attrs.define
class Times:
    since: int
    activity: Activity | None = None
    spent: Counter[Activity] = attrs.Factory(Counter)
    started: int | None = None
    landed: int | None = None
    ended: int | None = None


class Timesheet:
    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self.tickets: dict[str, Times] = {}
        self.questions: Counter[str] = Counter()  # by slug
        self.reports = 0
        watch.on_write(TASKS, self._task_changed)
        watch.on_write(ITEMS, self._item_changed)

    def total(self) -> Counter[Activity]:
        return sum((times.spent for times in self.tickets.values()), Counter[Activity]())

    def _task_changed(self, _: Task | None, task: Task | None) -> None:
        if task is None or not (task.number and task.slug):
            return
        now = self._watch.record.at
        times = self.tickets.get(task.id) or self.tickets.setdefault(task.id, Times(now))
        if times.activity:
            times.spent[times.activity] += now - times.since
        times.since, times.activity = now, activity_of(task)
        if times.started is None and task.agent:
            times.started = now
        if times.landed is None and task.has_landed:
            times.landed = now
        times.ended = (times.ended or now) if task.has_ended else None

    def _item_changed(self, old: Item | None, item: Item | None) -> None:
        if old and item and (old.arrival, item.arrival) == ("held", "due"):
            self.questions[item.slug] += len(item.numbers("open"))
            self.reports += item.is_report


def activity_of(task: Task) -> Activity | None:
    if task.has_ended or task.on_hold:
        return None
    if task.stage == Stage.QUOTA_BLOCKED and not (task.parked or task.taken):
        return "working"  # it needs nobody, like CI
    if task.block or task.parked or task.taken or task.stage in HALTED:
        return "user"
    if not task.agent:
        return "queued"
    # A ticket rests in `executed` only while it waits for a repair to land.
    waits = task.is_ready_to_land or task.stage in (Stage.EXECUTED, Stage.ACCEPTED)
    return "landing" if waits else "working"
