"""Where each ticket's time went, and how often the user was needed."""

from collections import Counter
from typing import Literal

import attrs

from actors.base.items import ITEMS, Item
from actors.board.task import Task
from actors.board.tickets.delay import Delay, Reason
from actors.board.tickets.waiting import set_aside
from adapters.support.observer import Observer
from adapters.views.delays import Delays

Activity = Literal["queued", "working", "landing", "user"]

_ACTIVITIES: dict[Reason, Activity | None] = {
    Reason.TAKEN: "user",
    Reason.PARKED: "user",
    Reason.ON_HOLD: None,
    Reason.VISITED: "user",
    Reason.PROMPT: "user",
    Reason.ANSWER: "user",
    Reason.BLOCK: "user",
    Reason.PAUSE: "user",
    Reason.CREDITS: "user",
    Reason.TROUBLE: "user",
    Reason.BROKEN_BASE: "landing",
    Reason.PARENT: "landing",
    Reason.BLOCKER_TO_LAND: "landing",
    Reason.LANDING_ORDER: "landing",
    Reason.CORRECTION: "landing",
    Reason.BASE_QUEUE: "landing",
    Reason.LANDER_VERIFY: "landing",
    Reason.PULL_UPDATE: "landing",
    # These need nobody, and no other ticket's landing.
    Reason.USAGE_LIMIT: "working",
    Reason.GIVING_WAY: "working",
    Reason.VERIFY_QUEUE: "working",
    Reason.PULL_REQUEST: "working",
    Reason.BASE_CI: "working",
    Reason.NOT_RUNNING: "queued",
    Reason.BUDGET: "queued",
    Reason.RESERVE: "queued",
    Reason.BOUND: "queued",
    Reason.BLOCKERS: "queued",
    Reason.FILES: "queued",
    Reason.SLOT: "queued",
}


@attrs.define
class Times:
    since: int
    activity: Activity | None = None
    spent: Counter[Activity] = attrs.Factory(Counter)
    started: int | None = None
    landed: int | None = None
    ended: int | None = None


class Timesheet:
    def __init__(self, watch: Observer) -> None:
        self._watch = watch
        self.tickets: dict[str, Times] = {}
        self.questions: Counter[str] = Counter()  # by slug
        self.reports = 0
        self.delays = Delays(watch)
        self.delays.listen(self._ticket_changed)
        watch.on_write(ITEMS, self._item_changed)

    def total(self) -> Counter[Activity]:
        return sum((times.spent for times in self.tickets.values()), Counter[Activity]())

    def _ticket_changed(self, task: Task, delay: Delay | None) -> None:
        now = self._watch.record.at
        times = self.tickets.get(task.id) or self.tickets.setdefault(task.id, Times(now))
        if times.activity:
            times.spent[times.activity] += now - times.since
        times.since, times.activity = now, activity_of(task, delay)
        if times.started is None and task.agent:
            times.started = now
        if times.landed is None and task.has_landed:
            times.landed = now
        times.ended = (times.ended or now) if task.has_ended else None

    def _item_changed(self, old: Item | None, item: Item | None) -> None:
        if old and item and (old.arrival, item.arrival) == ("held", "due"):
            self.questions[item.slug] += len(item.numbers("open"))
            self.reports += item.is_report


def activity_of(task: Task, delay: Delay | None) -> Activity | None:
    """None for time that counts for nothing."""
    if task.has_ended:
        return None
    if not (task.agent or set_aside(task)):
        return "queued"
    return _ACTIVITIES[delay.reason] if delay else "working"
