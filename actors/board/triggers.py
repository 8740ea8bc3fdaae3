"""Which triggers a task takes, and where each leads. This holds for tickets and other tasks."""

from actors.base.items import ITEMS, find_question, is_pending
from actors.base.phases import TRIGGERS, Phase, TriggerName
from actors.board.graph import freed
from actors.board.ledger import Ledger
from actors.board.messages import Trigger
from actors.board.refusals import RefusalError, invalid
from actors.board.rows import BoardReader
from actors.board.schemas import schema_of
from actors.board.stages import PHASE_OF
from actors.board.task import Block, Task

# A ticket's other moves are its agent's.
_FOR_TICKETS: tuple[TriggerName, ...] = ("block", "resume", "cancel")


def allowed(task: Task) -> tuple[TriggerName, ...]:
    if task.lifecycle == "none":
        return ()
    return tuple(name for name in TRIGGERS[task.phase] if not task.number or name in _FOR_TICKETS)


def target_of(board: BoardReader, task: Task, trigger: TriggerName) -> Phase | None:
    if trigger not in allowed(task):
        return None
    target = TRIGGERS[task.phase][trigger] or PHASE_OF[task.stage]
    skips = trigger == "start" and target == "review" and not schema_of(board, task).has_review
    return "terminal" if skips else target


def checked_target(ledger: Ledger, task: Task, trigger: TriggerName) -> Phase:
    target = target_of(ledger, task, trigger)
    if target is None:
        raise _not_in_the_table(task, trigger)
    if trigger == "resume":
        _require_resumable(ledger, task)
    return target


def unblocked_of(ledger: Ledger, waiting: list[str]) -> tuple[str, ...]:
    """Those that a trigger has freed, of the tasks that waited before it."""
    if unblocked := freed(ledger.tasks, waiting):
        ledger.ctx.rule("board.dependencies")
    return unblocked


def expected_notes(board: BoardReader, task: Task) -> tuple[str, ...]:
    return tuple(note.key for note in schema_of(board, task).notes if note.role == task.phase)


def _not_in_the_table(task: Task, trigger: TriggerName) -> RefusalError:
    if task.lifecycle == "none":
        reason = f"{task.id} has no lifecycle, so it takes no trigger"
    else:
        reason = f"{task.id} is in {task.phase}, which takes no {trigger}"
    return RefusalError("invalid_transition", reason, from_role=task.role, allowed=allowed(task))


def requested_block(ledger: Ledger, task: Task, request: Trigger) -> Block | None:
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
