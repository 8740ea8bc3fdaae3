"""The selects of `items_read` that list tasks."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from functools import partial
from typing import Literal, NamedTuple

from msgspec.structs import replace

from actors.base.phases import BlockReason, Phase
from actors.board.limits import MAX_TITLE
from actors.board.refusals import invalid, require_at_most
from actors.board.rows import NOTES, NOTES_OF, BoardReader, Note
from actors.board.task import ALL, CHILDREN, LEASES, LISTED, OLDEST, TASKS, Task, Tasks
from actors.board.tasks import ranking
from actors.board.tasks.lookup import resolve, subtree
from actors.board.tasks.ops import Selection
from actors.board.tasks.reads.edges import is_satisfied
from actors.board.tasks.reads.items import LeaseView, is_resumable
from actors.board.tasks.reads.views import (
    PAGE,
    Brief,
    Listing,
    Shown,
    brief,
    page_from,
    page_of,
    type_of,
    whole,
)
from actors.board.tickets.readiness import blockers_of
from actors.ports.issues import Priority
from runtime import Index

HitKind = Literal["item", "note"]

_SNIPPET = 160  # characters


class Filter(NamedTuple):
    """An empty field lets everything through."""

    role: str = ""
    kind: str = ""
    parent: str = ""
    ancestor: str = ""
    tag: str = ""
    priority: Priority | None = None


class Hit(Shown, frozen=True):
    kind: HitKind
    item_id: str
    title: str
    role: str
    snippet: str = ""
    key: str = ""  # of a note


class BlockerView(Shown, frozen=True):
    item_id: str
    title: str
    role: str
    threshold: Phase
    satisfied: bool


class Blocked(Shown, frozen=True):
    item_id: str
    title: str
    role: str
    block_type: Literal["explicit", "dependency"]
    blockers: tuple[BlockerView, ...]
    reason: BlockReason | None = None
    decision_id: str = ""
    resumable: bool | None = None


class Branch(Shown, frozen=True):
    item: Brief
    counts: dict[str, int]  # of all that is below it, by role


class Overview(Listing[Branch], frozen=True, kw_only=True):
    counts: dict[str, int]


def listing(
    board: BoardReader, wanted: Filter, limit: int = PAGE, cursor: str = ""
) -> Listing[Brief]:
    tasks = board.read(TASKS)
    parent = wanted.parent and resolve(tasks, wanted.parent, "parentId").id
    groups = _groups_of(wanted, parent)
    narrowest = min(groups, key=lambda each: tasks.count(*each), default=(LISTED, ALL))
    candidates = _below(tasks, wanted.ancestor) if wanted.ancestor else tasks.scan(*narrowest)
    if len(groups) <= 1 and not wanted.ancestor:
        return page_from(candidates, tasks.count(*narrowest), brief, limit, cursor)
    found = [
        task
        for task in candidates
        if wanted.role in ("", task.role)
        and wanted.kind in ("", type_of(task))
        and parent in ("", task.parent)
        and wanted.tag in ("", *task.tags)
        and wanted.priority in (None, task.priority)
    ]
    return page_of(found, brief, limit, cursor)


def next_up(board: BoardReader, selection: Selection, limit: int = 1) -> Listing[Brief]:
    matches = list(ranking.matching(board, selection))
    ready = [task for task in matches if not ranking.obstacle(board, task)]
    found = page_of(ready, brief, limit, "")
    reason = "" if ready else ranking.why_none(board, matches)
    return Listing(found.items, replace(found.page, next=""), reason)


def blocked(
    board: BoardReader, ancestor: str = "", limit: int = PAGE, cursor: str = ""
) -> Listing[Blocked]:
    tasks = board.read(TASKS)
    found = [
        task
        for task in _below(tasks, ancestor)
        if task.block or (not task.has_ended and blockers_of(tasks, task))
    ]
    return page_of(found, partial(_blocked, board), limit, cursor)


def overview(
    board: BoardReader, ancestor: str = "", limit: int = PAGE, cursor: str = ""
) -> Overview:
    """The roots, or the children of `ancestor`, each with how things stand below it."""
    tasks = board.read(TASKS)
    scope = _below(tasks, ancestor)
    top = ancestor and resolve(tasks, ancestor, "ancestorId").id
    branches = page_of(
        [task for task in scope if task.parent == top],
        lambda task: Branch(brief(task), _counts(_below(tasks, task.id))),
        limit,
        cursor,
    )
    return Overview(branches.items, branches.page, counts=_counts(scope))


def search(
    board: BoardReader,
    query: str,
    kinds: Collection[HitKind] = (),
    limit: int = PAGE,
    cursor: str = "",
) -> Listing[Hit]:
    """Finds what holds every word, in any case: titles first, then other text, then notes."""
    require_at_most(MAX_TITLE, len(query), "query", "characters")
    words = query.casefold().split()
    if not words:
        raise invalid("query", "a search needs a word")
    tasks = _below(board.read(TASKS), "")
    found: list[tuple[Task, Note | None]] = []
    if not kinds or "item" in kinds:
        found += ((task, None) for task in _holding(tasks, words))
    if not kinds or "note" in kinds:
        notes = board.read(NOTES)
        found += (
            (task, note)
            for task in tasks
            for note in notes.find(NOTES_OF, task.id)
            if _holds(f"{note.key} {note.body}", words)
        )
    return page_of(found, lambda each: _hit(*each, words), limit, cursor)


def leases(board: BoardReader) -> Listing[LeaseView]:
    held = [(key, lease) for key, lease in board.read(LEASES).items() if lease.expires > board.now]
    return whole([LeaseView(key, lease.holder, lease.expires) for key, lease in held])


def _groups_of(wanted: Filter, parent: str) -> list[tuple[Index[Task], Hashable]]:
    """For each field that narrows the list, where the tasks that pass it are filed."""
    groups = (
        (wanted.role, OLDEST, wanted.role),
        (parent, CHILDREN, parent),
        (wanted.kind, LISTED, ("kind", wanted.kind)),
        (wanted.tag, LISTED, ("tag", wanted.tag)),
        (wanted.priority, LISTED, ("priority", wanted.priority)),
    )
    return [(index, group) for given, index, group in groups if given]


def _below(tasks: Tasks, ancestor: str) -> list[Task]:
    """With no ancestor, all tasks: tickets by number, then the others by age."""
    if not ancestor:
        return tasks.find(LISTED, ALL)
    children = tasks.scan(CHILDREN, resolve(tasks, ancestor, "ancestorId").id)
    return [task for child in children for task in subtree(tasks, child)]


def _counts(tasks: Iterable[Task]) -> dict[str, int]:
    return dict(Counter(task.role for task in tasks))


def _blocked(board: BoardReader, task: Task) -> Blocked:
    tasks, block = board.read(TASKS), task.block
    blockers = tuple(
        BlockerView(
            each.task,
            tasks[each.task].title,
            tasks[each.task].role,
            each.until,
            is_satisfied(tasks, task, each),
        )
        for each in task.blocked_by
    )
    if block is None:
        return Blocked(task.id, task.title, task.role, "dependency", blockers)
    resumable = is_resumable(board, task)
    return Blocked(
        task.id,
        task.title,
        task.role,
        "explicit",
        blockers,
        block.reason,
        block.decision,
        resumable,
    )


def _holding(tasks: list[Task], words: list[str]) -> list[Task]:
    found = (task for task in tasks if _holds(" ".join((task.title, task.body, *task.tags)), words))
    return sorted(found, key=lambda task: not _holds(task.title, words))


def _hit(task: Task, note: Note | None, words: list[str]) -> Hit:
    if note is None:
        return Hit("item", task.id, task.title, task.role, _snippet(task.body, words))
    return Hit("note", task.id, task.title, task.role, _snippet(note.body, words), note.key)


def _holds(text: str, words: list[str]) -> bool:
    folded = text.casefold()
    return all(word in folded for word in words)


def _snippet(text: str, words: list[str]) -> str:
    folded = text.casefold()
    first = min((folded.find(word) for word in words if word in folded), default=0)
    start = max(first - _SNIPPET // 4, 0)
    return " ".join(text[start : start + _SNIPPET].split())
