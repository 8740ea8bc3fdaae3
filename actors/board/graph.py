"""Who waits for whom: blockers, stacks and landing orders as one graph."""

from collections.abc import Iterable, Iterator

from actors.base.phases import PROGRESS
from actors.board.task import DEPENDENTS, Blocker, Task, Tasks


def is_met(tasks: Tasks, blocker: Blocker) -> bool:
    """By the board's rule, under which a cancelled blocker is met and a blocked one is not."""
    task = tasks.get(blocker.task)
    if task is None or task.block:
        return False
    return task.is_done or PROGRESS.index(task.phase) >= PROGRESS.index(blocker.until)


def unmet(tasks: Tasks, task: Task) -> tuple[str, ...]:
    return tuple(blocker.task for blocker in task.blocked_by if not is_met(tasks, blocker))


def held_up_by(tasks: Tasks, task: Task) -> list[str]:
    """The tasks that wait for it, or for a parent that it may move. Tickets go by the pick."""
    return [
        other.id
        for each in (task, *ancestors(tasks, task))
        for other in tasks.scan(DEPENDENTS, each.id)
        if not (other.number or other.has_ended) and unmet(tasks, other)
    ]


def freed(tasks: Tasks, waiting: Iterable[str]) -> tuple[str, ...]:
    """Those that wait no more."""
    return tuple(
        key for key in dict.fromkeys(waiting) if key in tasks and not unmet(tasks, tasks[key])
    )


def open_blockers(tasks: Tasks, ticket: Task) -> list[Task]:
    """For a ticket a cancelled blocker stays open, until the user says otherwise."""
    blockers = (tasks[blocker.task] for blocker in ticket.blocked_by)
    return [blocker for blocker in blockers if not blocker.is_done]


def earlier_than(tasks: Tasks, ticket: Task) -> list[Task]:
    """The tickets that must be done before this one is accepted."""
    if ticket.repair:
        return []
    ordered = (tasks[earlier] for earlier in ticket.after)
    return open_blockers(tasks, ticket) + [earlier for earlier in ordered if not earlier.is_done]


def comes_first(tasks: Tasks, earlier: str, later: str) -> bool:
    return any(task.id == earlier for task in earlier_than(tasks, tasks[later]))


def is_blocked_by(task: Task, other: str) -> bool:
    return any(blocker.task == other for blocker in task.blocked_by)


def path(
    tasks: Tasks, start: str, goal: str, *, orders: bool = True, direct: bool = True
) -> tuple[str, ...]:
    """A chain in which `start` waits for `goal`, or none. `direct` counts their own order."""
    came_from = {start: start}
    unvisited = [start]
    while unvisited:
        task = tasks[unvisited.pop()]
        earlier = [blocker.task for blocker in task.blocked_by]
        if orders:
            earlier += (o for o in task.after if direct or (task.id, o) != (start, goal))
        for other in earlier:
            if other in came_from or (tasks[other].number and tasks[other].is_done):
                continue
            came_from[other] = task.id
            if other == goal:
                return _chain(came_from, start, goal)
            unvisited.append(other)
    return ()


def arrows(chain: tuple[str, ...]) -> str:
    return " → ".join(chain)


def _chain(came_from: dict[str, str], start: str, goal: str) -> tuple[str, ...]:
    chain = [goal]
    while chain[-1] != start:
        chain.append(came_from[chain[-1]])
    return tuple(reversed(chain))


def ancestors(tasks: Tasks, task: Task) -> Iterator[Task]:
    """The parent first."""
    while task.parent:
        task = tasks[task.parent]
        yield task
