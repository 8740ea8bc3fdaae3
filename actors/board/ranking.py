"""What is ready next."""

from collections.abc import Hashable, Iterator
from typing import Literal

from actors.board import claims
from actors.board.graph import open_blockers, unmet
from actors.board.lookup import ancestors, resolve, subtree
from actors.board.ops import Order, Selection
from actors.board.readiness import stack_parent
from actors.board.rows import Reader
from actors.board.settings import ASSIGNMENT
from actors.board.task import BY_PHASE, NEWEST, OLDEST, TASKS, Task, Tasks
from runtime import Index

Obstacle = Literal["claim_held", "dependency_unmet"]

_INDEX: dict[Order, Index[Task]] = {"priority": BY_PHASE, "oldest": OLDEST, "newest": NEWEST}


def matching(board: Reader, selection: Selection) -> Iterator[Task]:
    """In the selection's order, whether they are ready or not."""
    return _on_offer(board, selection, selection.phase)


def claimable(board: Reader, selection: Selection) -> Iterator[Task]:
    """Those of `matching` that any caller may move."""
    return _on_offer(board, selection, (selection.phase, "claimable"))


def obstacle(board: Reader, task: Task) -> Obstacle | None:
    tasks = board.read(TASKS)
    if task.agent or any(claims.live(board, each.id) for each in (task, *ancestors(tasks, task))):
        return "claim_held"
    return "dependency_unmet" if blockers_of(tasks, task) else None


def why_none(board: Reader, waiting: list[Task]) -> str:
    """A claim goes first, since it ends by itself."""
    obstacles = {obstacle(board, task) for task in waiting}
    return next((each for each in ("claim_held", "dependency_unmet") if each in obstacles), "")


def blockers_of(tasks: Tasks, task: Task) -> tuple[str, ...]:
    """Those that keep it from starting. A ticket may start on top of one that is in review."""
    if not task.number:
        return unmet(tasks, task)
    if task.agent or stack_parent(tasks, task):
        return ()
    return tuple(blocker.id for blocker in open_blockers(tasks, task))


def _on_offer(board: Reader, selection: Selection, group: Hashable) -> Iterator[Task]:
    tasks = board.read(TASKS)
    index = _INDEX[selection.order]
    if not selection.ancestor:
        return filter(_is_on_offer, tasks.scan(index, group))
    _, *below = subtree(tasks, resolve(tasks, selection.ancestor, "ancestorId"))
    in_group = (task for task in below if group in index.groups(task))
    return filter(_is_on_offer, sorted(in_group, key=lambda task: (index.order(task), task.id)))


def _is_on_offer(task: Task) -> bool:
    is_stray = task.number and not task.slug
    return not (task.parked or task.taken or task.on_hold or is_stray or task.kind == ASSIGNMENT)
