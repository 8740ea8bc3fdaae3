"""The ops of `items_write` that make, end or delete a task with all that is below it."""

from graphlib import CycleError, TopologicalSorter

from msgspec.structs import replace

from actors.board import gates, leases
from actors.board.graph import freed, held_up_by
from actors.board.ledger import Ledger
from actors.board.limits import MAX_SUMMARY, MAX_TREE
from actors.board.messages import Trigger
from actors.board.refusals import RefusalError, invalid, require_at_most, require_version
from actors.board.rows import HISTORIES, RELATIONS, RELATIONS_OF, notes_of, relation_key
from actors.board.runs.lookup import run_of
from actors.board.task import CHILDREN, DEPENDENTS, TASKS, Task
from actors.board.tasks import cascades, claims, compose, transitions
from actors.board.tasks.access import editable
from actors.board.tasks.guards import Call
from actors.board.tasks.lookup import bounded_subtree
from actors.board.tasks.ops import (
    Completed,
    CompleteTree,
    CreateTree,
    Deleted,
    DeleteTask,
    Planted,
    Skipped,
)
from actors.board.tasks.reads.runs import decisions_of_task
from actors.board.tasks.writes import edges
from actors.board.tasks.writes.notes import upsert
from actors.board.tasks.writes.tasks import create


def create_tree(op: CreateTree, call: Call) -> Planted:
    if not op.nodes:
        raise invalid("root", "a tree needs a root")
    for field, parts in (("children", op.nodes), ("deps", op.edges), ("notes", op.notes)):
        require_at_most(MAX_TREE, len(parts), field, field)
    root, ids = op.nodes[0].task.id, dict[str, str]()

    def named(ref: str) -> str:
        return ids.get(ref, ref)

    for node in op.nodes:
        if not node.ref or node.ref in ids:
            raise invalid("ref", f"each task of a tree needs a ref of its own, unlike {node.ref!r}")
        parent = named(node.task.parent) or (root if ids else "")
        create(replace(node.task, parent=parent), call)
        ids[node.ref] = node.task.id
    added = tuple(
        edges.add(call, replace(edge, source=named(edge.source), target=named(edge.target)))
        for edge in op.edges
    )
    for note in op.notes:
        upsert(replace(note, task=named(note.task)), call)
    return Planted(ids, added)


def complete_tree(op: CompleteTree, call: Call) -> Completed:
    ledger = call.ledger
    require_at_most(MAX_SUMMARY, len(op.summary), "summary", "characters")
    root = editable(call, op.task, "id")
    tree = bounded_subtree(ledger.tasks, root)
    live = {task.id: task for task in tree if task.role not in ("terminal", "none")}
    # A parent is cancelled first, or its last child would leave it finished.
    order = list(live) if op.trigger == "cancel" else _children_and_blockers_first(live)
    skipped = []
    for task_id in order:
        try:
            with ledger.attempt():
                _end(call, ledger[task_id], op)
        except RefusalError as refusal:
            skipped.append(Skipped(task_id, refusal.refused))
    ended = tuple(task_id for task_id in order if ledger[task_id].has_ended)
    return Completed(ended, tuple(each for each in skipped if each.task not in ended))


def delete(op: DeleteTask, call: Call) -> Deleted:
    ledger, root = call.ledger, editable(call, op.task, "id")
    require_version(op.expected_version, root.version, root.id)
    if not op.recursive and ledger.tasks.count(CHILDREN, root.id):
        raise invalid("recursive", f"{root.id} has children, which only `recursive` deletes too")
    tree = bounded_subtree(ledger.tasks, root)
    waiting = [other for task in tree for other in held_up_by(ledger.tasks, task)]
    for task in reversed(tree):
        claims.require_no_other(ledger, task.id, call.caller.principal)
        _require_unbound(ledger, task)
        _remove(ledger, task)
    followed = cascades.end_if_done(ledger, call, root.parent)
    return Deleted(tuple(task.id for task in tree), followed, freed(ledger.tasks, waiting))


def _children_and_blockers_first(live: dict[str, Task]) -> list[str]:
    sorter = TopologicalSorter[str]()
    for task in live.values():
        sorter.add(task.id, *(each.task for each in task.blocked_by if each.task in live))
        if task.parent in live:
            sorter.add(task.parent, task.id)
    try:
        return list(sorter.static_order())
    except CycleError:  # a task waits for its own ancestor
        return list(reversed(live))


def _end(call: Call, task: Task, op: CompleteTree) -> None:
    if task.has_ended:  # by a cascade
        return
    left = tuple(child.id for child in call.ledger.tasks.scan(CHILDREN, (task.id, "live")))
    if left and op.trigger == "complete":
        reason = f"{task.id} has children that have not ended"
        raise RefusalError("dependency_unmet", reason, blockers=left)
    transitions.apply(call.ledger, Trigger(task.id, op.trigger), call, op.summary)


def _require_unbound(ledger: Ledger, task: Task) -> None:
    if run := run_of(ledger, task):
        reason = f"{task.id} is in the run {run.id}: cancel the task, or close the run first"
        raise RefusalError("invalid_run_state", reason, item_id=task.id)
    for other in ledger.tasks.scan(DEPENDENTS, task.id):
        if other.moved_by:
            reason = f"{other.id} was queued after {task.id}, so cancel the task instead"
            raise RefusalError("forbidden", reason, item_id=other.id, moved_by=other.moved_by)
    if pending := [each.id for each in decisions_of_task(ledger, task.id) if each.is_pending]:
        raise invalid("id", f"{task.id} waits on {pending[0]}: answer or withdraw that first")


def _remove(ledger: Ledger, task: Task) -> None:
    for dependent in ledger.tasks.find(DEPENDENTS, task.id):
        edges.unblock(ledger, dependent, task.id)
    for relation in ledger.read(RELATIONS).find(RELATIONS_OF, task.id):
        ledger.store(RELATIONS, relation_key(relation.source, relation.target), None)
    for key in notes_of(ledger, task.id):
        gates.drop(ledger, task.id, key)
    leases.give_back(ledger, task)
    claims.drop(ledger, task.id)
    ledger.store(HISTORIES, task.id, None)
    ledger.store(TASKS, task.id, None)
    compose.drop_if_unused(ledger, task.schema)
