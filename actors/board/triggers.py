"""Moves a task between phases. The first check that fails is the one that is reported."""

from msgspec.structs import replace

from actors.board import cascades, claims, entry, leases, tickets
from actors.board.gates import EVERY_PHASE
from actors.board.graph import freed, held_up_by
from actors.board.ledger import Ledger
from actors.board.messages import Transition, Trigger
from actors.board.phases import PHASE_OF, TRIGGERS, Phase, TriggerName
from actors.board.refusals import RefusalError, Violation, invalid
from actors.board.registry import Call
from actors.board.rows import Reader
from actors.board.runs import guards
from actors.board.schemas import schema_of
from actors.board.task import Block, Task
from actors.items import ITEMS, find_question, is_pending

# A ticket's other moves are its agent's.
_FOR_TICKETS: tuple[TriggerName, ...] = ("block", "resume", "cancel")


def apply(
    ledger: Ledger, request: Trigger, call: Call | None = None, summary: str = ""
) -> Transition:
    """With no `call` it is one of huntaway's own roles that asks, which no claim or seat binds."""
    task, trigger = ledger[request.task], request.trigger
    ledger.ctx.rule("board.triggers")
    block = _requested_block(ledger, task, request)
    if call:
        claims.require_no_other(ledger, task.id, call.caller.principal)
        guards.require_may_trigger(call, task, trigger)
    target = target_of(ledger, task, trigger)
    if target is None:
        raise _not_in_the_table(task, trigger)
    if trigger == "resume":
        _require_resumable(ledger, task)
    waiting = held_up_by(ledger.tasks, task)
    warnings: tuple[Violation, ...] = ()

    if block:
        ledger.ctx.rule("board.block")
        leases.give_back(ledger, task)
        ledger.put(replace(task, block=block, turn=0), trigger, summary)
    elif task.number and trigger == "cancel":
        tickets.cancel(ledger, task)
    elif task.number:
        ledger.put(replace(task, block=None), trigger)
    else:
        if trigger != "cancel":
            warnings = entry.pass_gates(ledger, task, target, _gated(task, trigger))
        entry.enter(ledger, task, target, trigger, summary)

    moved = ledger[task.id]
    followed = cascades.after_trigger(ledger, call, moved, trigger)
    if unblocked := freed(ledger.tasks, waiting):
        ledger.ctx.rule("board.dependencies")
    return Transition(
        task.phase,
        target,
        followed,
        unblocked,
        task=task.id,
        trigger=trigger,
        expected_notes=entry.expected_notes(ledger, moved),
        guidance_key=entry.gate_of(ledger, moved, (target,)).guidance_key,
        warnings=warnings,
    )


def allowed(task: Task) -> tuple[TriggerName, ...]:
    if task.lifecycle == "none":
        return ()
    return tuple(name for name in TRIGGERS[task.phase] if not task.number or name in _FOR_TICKETS)


def target_of(board: Reader, task: Task, trigger: TriggerName) -> Phase | None:
    if trigger not in allowed(task):
        return None
    target = TRIGGERS[task.phase][trigger] or PHASE_OF[task.stage]
    skips = trigger == "start" and target == "review" and not schema_of(board, task).has_review
    return "terminal" if skips else target


def _gated(task: Task, trigger: TriggerName) -> tuple[Phase, ...]:
    if trigger == "complete":
        return EVERY_PHASE
    return (task.phase,) if trigger == "start" else ()


def _not_in_the_table(task: Task, trigger: TriggerName) -> RefusalError:
    if task.lifecycle == "none":
        reason = f"{task.id} has no lifecycle, so it takes no trigger"
    else:
        reason = f"{task.id} is in {task.phase}, which takes no {trigger}"
    return RefusalError("invalid_transition", reason, from_role=task.role, allowed=allowed(task))


def _requested_block(ledger: Ledger, task: Task, request: Trigger) -> Block | None:
    if request.trigger not in ("block", "hold"):
        if request.reason or request.decision:
            field = "reason" if request.reason else "decisionId"
            raise invalid(field, "only a block takes a reason or a decision")
        return None
    if request.reason != "awaiting_decision":
        if request.decision:
            raise invalid("decisionId", "only awaiting_decision takes a decision")
        if task.number:
            raise invalid("reason", "a ticket blocks only on a decision: park it")
        return Block(request.reason or "manual")
    items = ledger.read(ITEMS)
    found = find_question(items, request.decision)
    if not (found and found.item.task == task.id and is_pending(items, request.decision)):
        raise invalid("decisionId", f"{task.id} has no such pending decision")
    return Block("awaiting_decision", request.decision)


def _require_resumable(ledger: Ledger, task: Task) -> None:
    ledger.ctx.rule("board.resume")
    if task.block and is_pending(ledger.read(ITEMS), task.block.decision):
        raise RefusalError("decision_pending", f"{task.block.decision} has no answer yet")
