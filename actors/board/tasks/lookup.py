"""Finds tasks by what callers call them, and their kin."""

import re
from collections.abc import Iterator
from itertools import islice

from actors.board.limits import MAX_TREE
from actors.board.refusals import RefusalError, invalid
from actors.board.task import BY_PREFIX, CHILDREN, SHORT_ID, Task, Tasks

_PREFIX = re.compile(rf"[0-9a-f]{{{SHORT_ID},32}}")
_NUMBERED = re.compile(r"(#|T-)\d{1,18}")  # a ticket or an assignment
_MAX_CANDIDATES = 10


def resolve(tasks: Tasks, name: str, field: str = "itemId") -> Task:
    """Takes an id, `#12` for a ticket, or the first 8 to 32 hex digits of a UUID."""
    if task := tasks.get(name):
        return task
    digits = name.lower().replace("-", "")
    if not _PREFIX.fullmatch(digits):
        if _NUMBERED.fullmatch(name):
            raise RefusalError("not_found", f"the board has no task {name}")
        forms = "a UUID, its first 8 to 32 hex digits, or a ticket such as #12"
        raise invalid(field, f"{name[:40]!r} is no id: give {forms}")
    near = tasks.scan(BY_PREFIX, digits[:SHORT_ID])
    match [task for task in near if task.id.replace("-", "").startswith(digits)]:
        case []:
            raise RefusalError("not_found", f"the board has no task {name}")
        case [task]:
            return task
        case several:
            candidates = tuple(task.id for task in several[:_MAX_CANDIDATES])
            reason = f"{len(several)} ids begin with {name}"
            raise RefusalError("ambiguous_id", reason, candidates=candidates)


def subtree(tasks: Tasks, root: Task) -> Iterator[Task]:
    """The root, and each task after its parent."""
    yield root
    for child in tasks.scan(CHILDREN, root.id):
        yield from subtree(tasks, child)


def bounded_subtree(tasks: Tasks, root: Task) -> list[Task]:
    """For an op, which must fit into one step."""
    tree = list(islice(subtree(tasks, root), MAX_TREE + 1))
    if len(tree) > MAX_TREE:
        reason = f"the tree of {root.id} has more than {MAX_TREE} tasks: go part by part"
        raise RefusalError("payload_too_large", reason, limit=MAX_TREE)
    return tree
