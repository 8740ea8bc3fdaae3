"""What is ready next."""

from collections.abc import Hashable, Iterator
from typing import Literal

from actors.base.board_settings import ASSIGNMENT
from actors.board.graph import ancestors
from actors.board.rows import BoardReader
from actors.board.task import BY_PHASE, NEWEST, OLDEST, TASKS, Task
from actors.board.tasks import claims
from actors.board.tasks.lookup import resolve, subtree
from actors.board.tasks.ops import Order, Selection
from actors.board.tickets.readiness import blockers_of
from runtime import Index

Obstacle = Literal["claim_held", "dependency_unmet"]

_INDEX: dict[Order, Index[Task]] = {"priority": BY_PHASE, "oldest": OLDEST, "newest": NEWEST}


def matching(board: BoardReader, selection: Selection) -> Iterator[Task]:
    """In the selection's order, whether they are ready or not."""
    return _on_offer(board, selection, selection.phase)


def claimable(board: BoardReader, selection: Selection) -> Iterator[Task]:
    """Those of `matching` that any caller may move."""
    return _on_offer(board, selection, (selection.phase, "claimable"))


def obstacle(board: BoardReader, task: Task) -> Obstacle | None:
    tasks = board.read(TASKS)
    if task.agent or any(claims.live(board, each.id) for each in (task, *ancestors(tasks, task))):
        return "claim_held"
    return "dependency_unmet" if blockers_of(tasks, task) else None


def why_none(board: BoardReader, waiting: list[Task]) -> str:
    """A claim goes first, since it ends by itself."""
    obstacles = {obstacle(board, task) for task in waiting}
    return next((each for each in ("claim_held", "dependency_unmet") if each in obstacles), "")


def _on_offer(board: BoardReader, selection: Selection, group: Hashable) -> Iterator[Task]:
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
