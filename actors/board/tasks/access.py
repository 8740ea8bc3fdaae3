"""Which tasks a caller's ops may touch."""

from actors.base.board_settings import COORDINATOR
from actors.board.refusals import RefusalError
from actors.board.runs.lookup import run_of
from actors.board.schemas import schema_of
from actors.board.task import Task
from actors.board.tasks import guards, tokens
from actors.board.tasks.guards import Call
from actors.board.tasks.lookup import resolve


def reachable(call: Call, name: str, field: str = "itemId") -> Task:
    """The named task, if the caller may write anything on it."""
    held = guards.bearer(call.ledger, call.caller)  # refuses a dead token
    task = resolve(call.ledger.tasks, name, field)
    if task.id != call.caller.task:
        require_unconfined(call)
    tokens.require_own_task(call.ledger.ctx, held, task.id)
    return task


def editable(call: Call, name: str, field: str = "itemId") -> Task:
    """The named task, if the caller may also change it and move it."""
    task = reachable(call, name, field)
    guards.require_may_act(call, "change tasks", task)
    if mover := task.moved_by:
        reason = f"only {mover} may change {task.id}; you may read it, note it and depend on it"
        raise RefusalError("forbidden", reason, item_id=task.id, moved_by=mover)
    return task


def require_may_reshape(call: Call, task: Task, deed: str) -> None:
    """Seats would not bind a task if anyone could change what holds it back."""
    ledger = call.ledger
    run = run_of(ledger, task) if schema_of(ledger, task).seats else None
    if run and not tokens.coordinates(ledger, call.caller, run.id):
        ledger.ctx.rule("board.seats")
        reason = f"in its run, only the {COORDINATOR} may {deed} of {task.id}"
        raise RefusalError("seat_forbidden", reason, allowed_seats=(COORDINATOR,))


def require_unconfined(call: Call) -> None:
    if own := call.caller.task:
        raise RefusalError("forbidden", f"this session may write only on {own}", item_id=own)
