"""The way into a phase, and how a parent follows its children there."""

from msgspec.structs import replace

from actors.base.phases import Phase, TriggerName
from actors.board import gates, leases
from actors.board.gates import EVERY_PHASE
from actors.board.graph import unmet
from actors.board.ledger import Ledger
from actors.board.messages import Cascade
from actors.board.refusals import GateViolation, RefusalError
from actors.board.rows import BoardReader, notes_of
from actors.board.runs.lookup import run_of
from actors.board.schemas import schema_of
from actors.board.stages import PHASE_OF, STAGE_OF, Stage
from actors.board.task import CHILDREN, Task
from actors.board.tasks import claims, guards
from actors.board.tasks.guards import Call
from actors.board.tickets import gate_notes

Cascades = tuple[Cascade, ...]


# The way into a phase, which is the same for a trigger and for a cascade.


def gate_of(board: BoardReader, task: Task, phases: tuple[Phase, ...]) -> gates.Gate:
    if task.number:
        return gate_notes.next_gate(board, task)
    return gates.check(schema_of(board, task), notes_of(board, task.id), phases)


def pass_gates(
    ledger: Ledger, task: Task, target: Phase, gated: tuple[Phase, ...]
) -> tuple[GateViolation, ...]:
    """Checks its blockers, then the notes of the `gated` phases. Gives what it only warns of."""
    if target != "queue" and (blockers := unmet(ledger.tasks, task)):
        ledger.ctx.rule("board.dependencies")
        reason = f"{task.id} waits for {', '.join(blockers)}"
        raise RefusalError("dependency_unmet", reason, blockers=blockers)
    gate = gate_of(ledger, task, gated)
    gates.require_open(ledger.ctx, task.id, gate)
    return gate.warnings


def enter(ledger: Ledger, task: Task, phase: Phase, event: str, summary: str = "") -> None:
    if phase == "work":
        leases.take(ledger, task)
    else:
        leases.give_back(ledger, task)
    if phase == "terminal":
        claims.drop(ledger, task.id)
    stage = Stage.CANCELLED if event == "cancel" else STAGE_OF[phase]
    ledger.put(replace(task, stage=stage, block=None), event, summary)


# How a parent follows its children.


def after_trigger(ledger: Ledger, call: Call | None, child: Task, trigger: TriggerName) -> Cascades:
    """`child` is as the trigger has left it."""
    if child.has_ended:
        return end_if_done(ledger, call, child.parent, cancelled=trigger == "cancel")
    parent = ledger.tasks.get(child.parent)
    if parent is None or parent.lifecycle != "auto":
        return ()
    if child.phase == "work" and PHASE_OF[parent.stage] == "queue":
        return (_move(ledger, call, parent, "work", ("queue",)),)
    if trigger == "reopen" and parent.has_ended:
        return (_move(ledger, call, parent, "work", ()),)
    return ()


def end_if_done(
    ledger: Ledger, call: Call | None, parent_id: str, *, cancelled: bool = False
) -> Cascades:
    """Ends a parent whose children have all ended, and then looks at its own parent."""
    tasks = ledger.tasks
    parent = tasks.get(parent_id)
    if parent is None or parent.lifecycle != "auto" or parent.has_ended:
        return ()
    live, ended = (tasks.count(CHILDREN, (parent.id, state)) for state in ("live", "ended"))
    if live or not ended:
        return ()
    cascade = _move(ledger, call, parent, "terminal", () if cancelled else EVERY_PHASE)
    if cascade.stopped_by:
        return (cascade,)
    return (cascade, *end_if_done(ledger, call, parent.parent, cancelled=cancelled))


def _move(
    ledger: Ledger, call: Call | None, parent: Task, target: Phase, gated: tuple[Phase, ...]
) -> Cascade:
    ledger.ctx.rule("board.cascade")
    cascade = Cascade(parent.id, target, before=parent.phase)
    if call and (code := _forbidden(call, parent, target)):
        return replace(cascade, stopped_by=code)
    if parent.block:
        return replace(cascade, stopped_by="blocked")
    if parent.phase == "review":
        violations = (GateViolation("review-pending"),)
        return replace(cascade, stopped_by="review-pending", violations=violations)
    try:
        with ledger.attempt():
            warnings = pass_gates(ledger, parent, target, gated)
            enter(ledger, parent, target, "cascade")
    except RefusalError as refusal:
        refused, facts = refusal.refused, refusal.refused.facts
        return replace(
            cascade,
            stopped_by=refused.code,
            missing=facts.missing,
            violations=facts.violations,
            blockers=facts.blockers,
            resources=facts.resources,
            retry_after=refused.retry_after,
        )
    return replace(cascade, warnings=warnings)


def _forbidden(call: Call, parent: Task, target: Phase) -> str:
    """Seats bind a cascade only where they bind the parent itself."""
    if run_of(call.ledger, parent) and schema_of(call.ledger, parent).seats:
        trigger: TriggerName = (
            "complete" if target == "terminal" else "reopen" if parent.has_ended else "start"
        )
        try:
            guards.require_may_trigger(call, parent, trigger)
        except RefusalError as refusal:
            return refusal.refused.code
    return ""
