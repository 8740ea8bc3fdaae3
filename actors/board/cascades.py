"""How a parent follows its children."""

from msgspec.structs import replace

from actors.board import entry
from actors.board.call import Call
from actors.board.gates import EVERY_PHASE
from actors.board.ledger import Ledger
from actors.board.messages import Cascade
from actors.board.phases import PHASE_OF, Phase, TriggerName
from actors.board.refusals import RefusalError, Violation
from actors.board.runs import guards
from actors.board.runs.lookup import run_of
from actors.board.schemas import schema_of
from actors.board.task import CHILDREN, Task

Cascades = tuple[Cascade, ...]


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
        violations = (Violation("review-pending"),)
        return replace(cascade, stopped_by="review-pending", violations=violations)
    try:
        with ledger.attempt():
            entry.pass_gates(ledger, parent, target, gated)
            entry.enter(ledger, parent, target, "cascade")
    except RefusalError as refusal:
        code, facts = refusal.refused.code, refusal.refused.facts
        return replace(cascade, stopped_by=code, missing=facts.missing, violations=facts.violations)
    return cascade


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
