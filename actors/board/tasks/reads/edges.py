"""The selects of `deps_read`."""

from collections import deque

from msgspec import field

from actors.base.phases import Phase
from actors.board.graph import is_met
from actors.board.limits import MAX_GRAPH
from actors.board.rows import RELATIONS, RELATIONS_OF, BoardReader
from actors.board.task import DEPENDENTS, TASKS, Blocker, Task, Tasks
from actors.board.tasks.lookup import resolve
from actors.board.tasks.ops import EdgeKind
from actors.board.tasks.reads.views import Brief, Listing, Shown, brief, whole


class EdgeView(Shown, frozen=True):
    source: str = field(name="from")
    to: str
    type: EdgeKind
    unblock_at: Phase | None = None
    satisfied: bool | None = None


class Graph(Shown, frozen=True):
    nodes: tuple[Brief, ...]  # the nearest first
    edges: tuple[EdgeView, ...]
    truncated: bool


def listing(board: BoardReader, item: str) -> Listing[EdgeView]:
    return whole(_edges_at(board, resolve(board.read(TASKS), item, "item")))


def graph(board: BoardReader, item: str) -> Graph:
    """All that edges connect with a task, in either direction."""
    tasks = board.read(TASKS)
    start = resolve(tasks, item, "item")
    nodes, edges, unvisited = {start.id: start}, dict[EdgeView, None](), deque([start])
    truncated = False
    while unvisited:
        task = unvisited.popleft()
        for edge in _edges_at(board, task):
            other = edge.to if edge.source == task.id else edge.source
            if other not in nodes:
                if len(nodes) == MAX_GRAPH:
                    truncated = True
                    continue
                nodes[other] = tasks[other]
                unvisited.append(tasks[other])
            edges[edge] = None
    return Graph(tuple(map(brief, nodes.values())), tuple(edges), truncated)


def is_satisfied(tasks: Tasks, task: Task, blocker: Blocker) -> bool:
    """A ticket goes on waiting for a blocker that was cancelled."""
    return tasks[blocker.task].is_done if task.number else is_met(tasks, blocker)


def _edges_at(board: BoardReader, task: Task) -> list[EdgeView]:
    tasks = board.read(TASKS)
    blocking = [
        EdgeView(each.task, target.id, "blocks", each.until, is_satisfied(tasks, target, each))
        for target in (task, *tasks.scan(DEPENDENTS, task.id))
        for each in target.blocked_by
        if task.id in (each.task, target.id)
    ]
    relations = board.read(RELATIONS).scan(RELATIONS_OF, task.id)
    return blocking + [EdgeView(each.source, each.target, "relates_to") for each in relations]
