"""The ops of `deps_write`. One refused edge undoes its whole pattern."""

from collections.abc import Sequence
from itertools import pairwise

from actors.board.graph import arrows, freed, held_up_by, is_blocked_by, path
from actors.board.ledger import Ledger
from actors.board.limits import MAX_EDGES
from actors.board.refusals import RefusalError, invalid, require_at_most
from actors.board.rows import RELATIONS, RELATIONS_OF, Relation, relation_key
from actors.board.task import DEPENDENTS, Blocker, Task
from actors.board.tasks import guards
from actors.board.tasks.access import editable, reachable, require_may_reshape
from actors.board.tasks.guards import Call
from actors.board.tasks.lookup import resolve
from actors.board.tasks.ops import AddEdge, DeleteEdge, Edge, Edges, FanIn, FanOut, Linear


def create(op: AddEdge, call: Call) -> Edges:
    return Edges((add(call, Edge(op.source, op.target, op.kind, op.until)),))


def linear(op: Linear, call: Call) -> Edges:
    return _pattern(call, op, list(pairwise(op.tasks)), "ids")


def fan_out(op: FanOut, call: Call) -> Edges:
    return _pattern(call, op, [(op.source, target) for target in op.targets], "toIds")


def fan_in(op: FanIn, call: Call) -> Edges:
    return _pattern(call, op, [(source, op.target) for source in op.sources], "fromIds")


def delete(op: DeleteEdge, call: Call) -> Edges:
    ledger = call.ledger
    ledger.ctx.rule("board.dependencies")
    source, target = (
        resolve(ledger.tasks, op.source, "from"),
        resolve(ledger.tasks, op.target, "to"),
    )
    waiting, deleted = held_up_by(ledger.tasks, source), []
    for blocker in target.blocked_by:
        if blocker.task == source.id and op.kind != "relates_to":
            require_may_reshape(call, editable(call, target.id, "to"), "delete a blocker")
            unblock(ledger, target, source.id)
            deleted.append(Edge(source.id, target.id, "blocks", blocker.until))
    key = relation_key(source.id, target.id)
    if op.kind != "blocks" and key in ledger.read(RELATIONS):
        _require_may_relate(call, source)
        ledger.store(RELATIONS, key, None)
        deleted.append(Edge(source.id, target.id, "relates_to"))
    if not deleted:
        raise RefusalError("not_found", f"no such edge leads from {source.id} to {target.id}")
    return Edges(tuple(deleted), freed(ledger.tasks, waiting))


def add(call: Call, edge: Edge) -> Edge:
    """Gives the edge with whole ids."""
    ledger = call.ledger
    ledger.ctx.rule("board.dependencies")
    source = resolve(ledger.tasks, edge.source, "from")
    target = resolve(ledger.tasks, edge.target, "to")
    if source.id == target.id:
        raise invalid("to", "an edge leads to another task")
    if edge.kind == "relates_to":
        if edge.until:
            raise invalid("unblockAt", "an edge that only relates has no threshold")
        _require_may_relate(call, source)
        _relate(ledger, source, target)
        return Edge(source.id, target.id, "relates_to")
    if edge.until == "blocked":
        raise invalid("unblockAt", "a threshold is queue, work, review or terminal")
    blocker = Blocker(source.id, edge.until or "terminal")
    _block(ledger, editable(call, target.id, "to"), blocker)
    return Edge(source.id, target.id, "blocks", blocker.until)


def unblock(ledger: Ledger, task: Task, blocker_id: str) -> None:
    others = tuple(each for each in task.blocked_by if each.task != blocker_id)
    ledger.change(task.id, blocked_by=others)


def _pattern(
    call: Call, op: Linear | FanOut | FanIn, pairs: Sequence[tuple[str, str]], field: str
) -> Edges:
    call.ledger.ctx.rule("board.dependencies")
    if not pairs:
        raise invalid(field, "these ids make no edge")
    require_at_most(MAX_EDGES, len(pairs), field, "edges")
    return Edges(tuple(add(call, Edge(*pair, op.kind, op.until)) for pair in pairs))


def _block(ledger: Ledger, task: Task, blocker: Blocker) -> None:
    tasks = ledger.tasks
    for field, end in (("from", tasks[blocker.task]), ("to", task)):
        if end.lifecycle == "none":
            raise invalid(field, f"{end.id} has no lifecycle, so it can only relate")
    if is_blocked_by(task, blocker.task):
        raise RefusalError("duplicate", f"{blocker.task} already blocks {task.id}")
    require_at_most(MAX_EDGES, len(task.blocked_by) + 1, "to", "blockers")
    require_at_most(MAX_EDGES, tasks.count(DEPENDENTS, blocker.task) + 1, "from", "dependents")
    if tasks.count(DEPENDENTS, task.id) and (chain := path(tasks, blocker.task, task.id)):
        cycle = (blocker.task, *reversed(chain))  # each blocks the next
        raise RefusalError("cycle_detected", f"that would close {arrows(cycle)}", path=cycle)
    ledger.change(task.id, blocked_by=(*task.blocked_by, blocker))


def _require_may_relate(call: Call, source: Task) -> None:
    guards.require_may_act(call, "change tasks", reachable(call, source.id, "from"))


def _relate(ledger: Ledger, source: Task, target: Task) -> None:
    relations, key = ledger.read(RELATIONS), relation_key(source.id, target.id)
    if key in relations:
        raise RefusalError("duplicate", f"{source.id} already relates to {target.id}")
    for field, end in (("from", source), ("to", target)):
        require_at_most(MAX_EDGES, relations.count(RELATIONS_OF, end.id) + 1, field, "relations")
    ledger.store(RELATIONS, key, Relation(source.id, target.id))
