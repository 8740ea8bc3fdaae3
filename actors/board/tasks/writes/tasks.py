"""The ops of `items_write` that make or change one task."""

import re

from msgspec.structs import replace

from actors.base.board_settings import ASSIGNMENT, TICKET
from actors.board import leases
from actors.board.graph import ancestors, arrows, freed, held_up_by
from actors.board.limits import MAX_BODY, MAX_COMPLEXITY, MAX_DEPTH, MAX_LABELS, MAX_TITLE
from actors.board.refusals import (
    RefusalError,
    invalid,
    require_at_most,
    require_name,
    require_version,
)
from actors.board.rows import Schema
from actors.board.schemas import schema_of
from actors.board.stages import PHASE_OF
from actors.board.task import DEPENDENTS, Task
from actors.board.tasks import cascades, compose, guards
from actors.board.tasks.access import editable, require_may_reshape, require_unconfined
from actors.board.tasks.guards import Call
from actors.board.tasks.lookup import bounded_subtree
from actors.board.tasks.ops import CreateTask, Repin, Saved, UpdateTask
from actors.board.triggers import expected_notes

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_UPDATABLE = ("title", "kind", "body", "priority", "complexity", "tags", "traits")


def create(op: CreateTask, call: Call) -> Saved:
    ledger = call.ledger
    require_unconfined(call)
    guards.require_may_act(call, "create tasks")
    if not _UUID.fullmatch(op.id):
        raise invalid("id", "a new task's id is a UUID in lower case")
    if op.id in ledger.tasks:
        raise RefusalError("duplicate", f"{op.id} exists")
    task = _checked(Task(op.id, **{name: getattr(op, name) for name in _UPDATABLE}))
    if op.parent:
        task = replace(task, parent=_parent(call, op.parent, levels=1).id)
    schema = compose.compose(call.config.board, task.kind, task.traits)
    return _saved(call, ledger.put(compose.pinned(ledger, task, schema), "created"))


def update(op: UpdateTask, call: Call) -> Saved:
    ledger, old = call.ledger, editable(call, op.task, "id")
    require_version(op.expected_version, old.version, old.id)
    given = {name: value for name in _UPDATABLE if (value := getattr(op, name)) is not None}
    task = _checked(replace(old, **given))
    if op.parent is not None:
        task = replace(task, parent=op.parent and _new_parent(call, old, op.parent))
    if (task.kind, task.traits) != (old.kind, old.traits):
        task = _repinned(call, task)
        _require_no_check_lost(call, old, task)
    changed = [
        name for name in (*_UPDATABLE, "parent") if getattr(task, name) != getattr(old, name)
    ]
    waiting = held_up_by(ledger.tasks, old)
    saved = _saved(call, ledger.put(task, "updated", ", ".join(changed)))
    compose.drop_if_unused(ledger, old.schema)
    if task.parent == old.parent:
        return saved
    followed = cascades.end_if_done(ledger, call, old.parent)
    return replace(saved, cascades=followed, unblocked=freed(ledger.tasks, waiting))


def repin(op: Repin, call: Call) -> Saved:
    old = editable(call, op.task, "id")
    require_version(op.expected_version, old.version, old.id)
    task = call.ledger.put(_repinned(call, old), "repinned")
    compose.drop_if_unused(call.ledger, old.schema)
    return _saved(call, task)


def _saved(call: Call, task: Task) -> Saved:
    return Saved(task.id, task.version, task.role, task.schema, expected_notes(call.ledger, task))


def _checked(task: Task) -> Task:
    if not task.title.strip():
        raise invalid("title", "a task needs a title")
    require_at_most(MAX_TITLE, len(task.title), "title", "characters")
    require_at_most(MAX_BODY, len(task.body), "description", "characters")
    if task.kind in (TICKET, ASSIGNMENT):
        raise invalid("type", "tickets come from the tracker, and assignments from the desk")
    if task.kind:
        require_name(task.kind, "type")
    if not 0 <= task.complexity <= MAX_COMPLEXITY:
        raise invalid("complexity", f"complexity is from 1 to {MAX_COMPLEXITY}, or 0 for unrated")
    for field, labels in (("tags", task.tags), ("traits", task.traits)):
        require_at_most(MAX_LABELS, len(labels), field, field)
        for label in labels:
            require_name(label, field)
    tags, traits = tuple(dict.fromkeys(task.tags)), tuple(dict.fromkeys(task.traits))
    return replace(task, tags=tags, traits=traits)


def _parent(call: Call, name: str, levels: int) -> Task:
    """The named task, if it can take a tree of so many levels."""
    parent = editable(call, name, "parentId")
    if parent.has_ended and parent.lifecycle == "auto":
        raise invalid("parentId", f"{parent.id} has ended: reopen it to give it a child")
    depth = 1 + len(list(ancestors(call.ledger.tasks, parent)))
    require_at_most(MAX_DEPTH, depth + levels, "parentId", "levels")
    return parent


def _new_parent(call: Call, task: Task, name: str) -> str:
    tasks, parent = call.ledger.tasks, editable(call, name, "parentId")
    if parent.id == task.parent:
        return parent.id
    lineage = [parent.id, *(each.id for each in ancestors(tasks, parent))]
    if task.id in lineage:
        cycle = (task.id, *lineage[: lineage.index(task.id) + 1])
        reason = f"{task.id} would be its own ancestor: {arrows(cycle)}"
        raise RefusalError("cycle_detected", reason, path=cycle)
    levels = {task.parent: 0}
    for each in bounded_subtree(tasks, task):
        levels[each.id] = levels[each.parent] + 1
    return _parent(call, parent.id, max(levels.values())).id


def _repinned(call: Call, task: Task) -> Task:
    ledger = call.ledger
    require_may_reshape(call, task, "change the schema")
    schema = compose.compose(call.config.board, task.kind, task.traits)
    if conflict := _conflict(call, task, schema):
        raise RefusalError("schema_pinned_conflict", f"{task.id} {conflict}")
    repinned = compose.pinned(ledger, task, schema)
    if task.phase == "work" and schema.resources != schema_of(ledger, task).resources:
        leases.give_back(ledger, task)
        leases.take(ledger, repinned)
    return repinned


def _require_no_check_lost(call: Call, old: Task, new: Task) -> None:
    """Otherwise whoever met a shut gate or a held lease could give the task a type without it."""
    if PHASE_OF[old.stage] == "queue" or call.caller.profile == "human":
        return
    before, after = (_checks(schema_of(call.ledger, task)) for task in (old, new))
    if lost := sorted(before - after):
        call.ledger.ctx.rule("board.gates")
        reason = f"{old.id} has begun, so only the user may rid it of {', '.join(lost)}"
        raise RefusalError("schema_pinned_conflict", reason)


def _checks(schema: Schema) -> set[str]:
    return {
        *(f"the note {note.key} in {note.role}" for note in schema.notes if note.required),
        *(
            f"the independence of {note.key} from {seat}"
            for note in schema.notes
            for seat in note.independent_of
        ),
        *(f"the lease on {each.key}" for each in schema.resources if each.mode == "exclusive"),
    }


def _conflict(call: Call, task: Task, schema: Schema) -> str:
    if PHASE_OF[task.stage] == "review" and not schema.has_review:
        return "is in review, which the new schema does not have"
    has_edges = task.blocked_by or call.ledger.tasks.count(DEPENDENTS, task.id)
    if schema.lifecycle == "none" and (task.phase != "queue" or has_edges):
        return "has begun, blocks or is blocked, and the new schema has no lifecycle"
    return ""
