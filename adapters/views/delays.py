"""Follows why each ticket waits, step by step through a run."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from actors.agent.work.verify_queue import TIMES
from actors.base.items import ITEMS, Item
from actors.board.stages import ENDED, FROM_WORK_REVIEW, ON_BASE
from actors.board.task import ALL, BASES, IN_FLIGHT, TASKS, Task
from actors.board.tickets.delay import Delay, Line, Reason
from actors.session.troubles import SUFFERERS
from actors.session.visits import PROMPTS, VISITS, Visit
from adapters.support.observer import Observer
from adapters.views.snapshot import RunSnapshot
from adapters.views.trains import watch_line

FOR_THE_LANDER = (Reason.BASE_QUEUE, Reason.LANDER_VERIFY, Reason.PULL_UPDATE)
_ENDINGS = ON_BASE | ENDED

Listener = Callable[[Task, Delay | None], None]


class Delays:
    """Tells its listeners of each change of a ticket, and of each new delay of one in flight.

    They do not hear of a mere move from one command to the next, which most changes are. A
    ticket in the queue is looked at only when it changes itself, or each step would cost more with
    a longer queue. So its reason may be an earlier one of those that come before a start.
    """

    def __init__(self, watch: Observer) -> None:
        self._watch = watch
        self._listeners: list[Listener] = []
        self._waiting: dict[str, Delay] = {}  # of the tickets in flight
        self._told: dict[str, Task] = {}  # likewise
        watch.on_write(TASKS, self._task_changed)
        watch.on_write(ITEMS, self._concerned)
        watch.on_write(VISITS, self._concerned)
        watch.on_write(PROMPTS, self._look_at_all)
        watch.on_write(SUFFERERS, self._look_at_all)
        watch.on_write(BASES, self._look_at_all)
        watch.on_write(TIMES, self._look_at_all)
        watch_line(watch, self._line_changed)

    def listen(self, listener: Listener) -> None:
        self._listeners.append(listener)

    def _task_changed(self, _: Task | None, task: Task | None) -> None:
        if task is None or not (task.number and task.slug):
            return
        delay, told = RunSnapshot(self._watch.state()).delay_of(task), self._told.get(task.id)
        if not (told and delay == self._waiting.get(task.id) and _has_only_moved_on(told, task)):
            self._tell(task, delay)
        if behind := [key for key, each in self._waiting.items() if task.id in each.on]:
            self._look_at(behind)

    def _concerned(self, old: Item | Visit | None, new: Item | Visit | None) -> None:
        if row := new or old:
            self._look_at([row.task])

    def _line_changed(self, line: Line) -> None:
        held = (key for key, delay in self._waiting.items() if delay.reason in FOR_THE_LANDER)
        self._look_at(dict.fromkeys((*held, *line.offered)))

    def _look_at_all(self, *_: object) -> None:
        self._look_at([task.id for task in self._watch.read(TASKS).scan(IN_FLIGHT, ALL)])

    def _look_at(self, keys: Iterable[str]) -> None:
        snapshot = RunSnapshot(self._watch.state())
        for ticket in filter(None, map(snapshot.tasks.get, keys)):
            if ticket.agent and (delay := snapshot.delay_of(ticket)) != self._waiting.get(
                ticket.id
            ):
                self._tell(ticket, delay)

    def _tell(self, ticket: Task, delay: Delay | None) -> None:
        if delay and ticket.agent:
            self._waiting[ticket.id] = delay
        else:
            self._waiting.pop(ticket.id, None)
        if ticket.agent:
            self._told[ticket.id] = ticket
        else:
            self._told.pop(ticket.id, None)
        for listener in self._listeners:
            listener(ticket, delay)


def _has_only_moved_on(old: Task, new: Task) -> bool:
    """In nothing that other tickets wait for."""
    return (
        _ENDINGS.isdisjoint((old.stage, new.stage))
        and (old.stage in FROM_WORK_REVIEW) == (new.stage in FROM_WORK_REVIEW)
        and old.work.conflicts == new.work.conflicts
        and replace(new, stage=old.stage, origin=old.origin, work=old.work, revision=old.revision)
        == old
    )
