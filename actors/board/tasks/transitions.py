"""Moves a task that is no ticket. The first check that fails is the one that is reported."""

from msgspec.structs import replace

from actors.base.phases import Phase, TriggerName
from actors.board import leases, triggers
from actors.board.gates import EVERY_PHASE
from actors.board.graph import held_up_by
from actors.board.ledger import Ledger
from actors.board.messages import Transition, Trigger
from actors.board.refusals import GateViolation
from actors.board.task import Task
from actors.board.tasks import cascades, claims, guards
from actors.board.tasks.guards import Call


def apply(
    ledger: Ledger, request: Trigger, call: Call | None = None, summary: str = ""
) -> Transition:
    """With no `call` it is one of huntaway's own roles that asks, which no claim or seat binds."""
    task, trigger = ledger[request.task], request.trigger
    ledger.ctx.rule("board.triggers")
    block = triggers.requested_block(ledger, task, request)
    if call:
        claims.require_no_other(ledger, task.id, call.caller.principal)
        guards.require_may_trigger(call, task, trigger)
    target = triggers.checked_target(ledger, task, trigger)
    waiting = held_up_by(ledger.tasks, task)
    warnings: tuple[GateViolation, ...] = ()

    if block:
        ledger.ctx.rule("board.block")
        leases.give_back(ledger, task)
        ledger.put(replace(task, block=block), trigger, summary)
    else:
        if trigger != "cancel":
            warnings = cascades.pass_gates(ledger, task, target, _gated(task, trigger))
        cascades.enter(ledger, task, target, trigger, summary)

    moved = ledger[task.id]
    followed = cascades.after_trigger(ledger, call, moved, trigger)
    return Transition(
        task.phase,
        target,
        followed,
        triggers.unblocked_of(ledger, waiting),
        task=task.id,
        trigger=trigger,
        expected_notes=triggers.expected_notes(ledger, moved),
        guidance_key=cascades.gate_of(ledger, moved, (target,)).guidance_key,
        warnings=warnings,
    )


def _gated(task: Task, trigger: TriggerName) -> tuple[Phase, ...]:
    if trigger == "complete":
        return EVERY_PHASE
    return (task.phase,) if trigger == "start" else ()
