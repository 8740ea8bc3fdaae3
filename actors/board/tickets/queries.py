"""Where the tickets of a milestone stand."""

from typing import NamedTuple

from actors.base.phases import PROGRESS
from actors.board.task import BY_PHASE, Task, Tasks
from actors.board.tickets.delay import Reason
from actors.board.tickets.readiness import blockers_of
from actors.board.tickets.waiting import set_aside


class Waiting(NamedTuple):
    task: str
    reason: str
    on: tuple[str, ...]


class Frontier(NamedTuple):
    ready: tuple[str, ...]
    in_flight: tuple[str, ...]
    waiting: tuple[Waiting, ...]


def frontier(tasks: Tasks, slug: str) -> Frontier:
    ready, in_flight, waiting = [], [], []
    for phase in (*PROGRESS[:-1], "blocked"):
        for task in tasks.scan(BY_PHASE, phase):
            if task.slug != slug:
                continue
            if reason := _waiting(tasks, task):
                waiting.append(reason)
            elif task.agent or (not task.number and phase != "queue"):
                in_flight.append(task.id)
            else:
                ready.append(task.id)
    return Frontier(tuple(ready), tuple(in_flight), tuple(waiting))


def _waiting(tasks: Tasks, task: Task) -> Waiting | None:
    if task.block:
        decisions = (task.block.decision,) if task.block.decision else ()
        return Waiting(task.id, task.block.reason, decisions)
    if aside := set_aside(task):
        return Waiting(task.id, aside.reason.value, ())
    blockers = blockers_of(tasks, task)
    return Waiting(task.id, Reason.BLOCKERS.value, blockers) if blockers else None
