"""The ops on a run's seats, and the usage that their heartbeats report."""

from msgspec.structs import replace

from actors.base.board_settings import COORDINATOR, MAX_NAME
from actors.board.refusals import RefusalError, invalid, require_at_most
from actors.board.runs import amounts, lifecycle, pauses
from actors.board.runs.lookup import find_seat
from actors.board.runs.rows import (
    ACTIVE_IN_RUN,
    MEMBERS,
    MICRODOLLARS,
    RUNS,
    SEATS,
    Seat,
    Spend,
    member_key,
)
from actors.board.schemas import schema_of
from actors.board.task import Task
from actors.board.tasks import run_ops, tokens
from actors.board.tasks.guards import Call
from actors.board.tasks.lookup import resolve
from actors.board.tasks.ops import Usage
from actors.board.tasks.writes.runs import steered
from runtime import Message

MAX_ATTEMPTS = 1_000  # at one seat, whatever its run allows


def assign(op: run_ops.Assign, call: Call) -> Message:
    ledger, run = call.ledger, steered(call, op.run)
    task = resolve(ledger.tasks, op.task)
    member = ledger.read(MEMBERS).get(member_key(run.id, task.id))
    if member is None or member.is_skipped:
        raise invalid("itemId", f"{task.id} is {'skipped in' if member else 'not in'} the run")
    _require_seat(op, task, call)
    if run.pause:
        raise pauses.refusal(call.ledger, run)
    earlier, budget = lifecycle.attempts_at(ledger, run.id, task.id, op.seat), run.budget
    require_at_most(MAX_ATTEMPTS, len(earlier) + 1, "seat", "attempts")
    if 0 < budget.attempts_per_seat <= len(earlier) - member.extra_attempts.count(op.seat):
        if call.atomic:
            reason = "the seat has no attempt left, and an atomic batch cannot ask for another"
            raise RefusalError("invalid_run_state", reason, limit=budget.attempts_per_seat)
        # Given and not raised, since the pause must outlast the refusal.
        run = pauses.pause_on_attempts(ledger, run, task, op.seat, len(earlier))
        return pauses.refusal(call.ledger, run).refused
    replaces = bool(earlier) and not earlier[0].outcome
    if 0 < budget.max_active_seats <= ledger.read(SEATS).count(ACTIVE_IN_RUN, run.id) - replaces:
        reason = f"the run allows {budget.max_active_seats} active seats, and has them"
        raise RefusalError("run_at_capacity", reason, limit=budget.max_active_seats)
    ledger.ctx.rule("board.seats")
    holder = op.principal or call.caller.principal
    return run_ops.Seated(
        lifecycle.fill_seat(
            ledger, run.id, task.id, op.seat, holder, key=op.id, token=op.token_hash
        )
    )


def end(op: run_ops.EndSeat, call: Call) -> run_ops.Seated:
    ledger, held = call.ledger, tokens.bearer(call.ledger, call.caller)
    if not op.outcome.strip():
        raise invalid("outcome", "a seat ends with an outcome, such as done or failed")
    require_at_most(MAX_NAME, len(op.outcome), "outcome", "characters")
    seat = find_seat(ledger, op.assignment) if op.assignment else held
    if not isinstance(seat, Seat):
        raise invalid("assignmentId", "name an assignment, or send its seat's token")
    if seat != held:
        steered(call, seat.run)
    if seat.outcome:
        raise RefusalError("invalid_run_state", f"that seat has ended already: {seat.outcome}")
    return run_ops.Seated(lifecycle.end_seat(ledger, seat, op.outcome))


def hear(call: Call, task: str, usage: Usage | None) -> Seat | None:
    """Takes a heartbeat for the seat whose token the caller bears. Gives that seat, if any."""
    ledger, seat = call.ledger, tokens.bearer(call.ledger, call.caller)
    if not isinstance(seat, Seat):
        if usage:
            raise invalid("usage", "usage counts for a seat, so it needs that seat's token")
        return None
    if task:
        tokens.require_own_task(ledger.ctx, seat, resolve(ledger.tasks, task).id)
    added = _spend(usage or Usage()).beyond(seat.used)
    ledger.store(SEATS, seat.id, replace(seat, heard_at=ledger.now, used=seat.used + added))
    pauses.charge(ledger, ledger.read(RUNS)[seat.run], added)
    return seat


def _spend(usage: Usage) -> Spend:
    if not all(0 <= n <= amounts.MAX_AMOUNT for n in (usage.tokens, usage.dollars * MICRODOLLARS)):
        raise invalid("usage", "an amount is negative, or too large to be true")
    return Spend(usage.tokens, amounts.in_units(usage.dollars, "microdollars"))


def _require_seat(op: run_ops.Assign, task: Task, call: Call) -> None:
    require_at_most(MAX_NAME, len(op.seat), "seat", "characters")
    require_at_most(MAX_NAME, len(op.principal), "principal", "characters")
    declared = [spec.name for spec in schema_of(call.ledger, task).seats]
    if declared and op.seat not in declared:
        raise invalid("seat", f"the seats of {task.id} are {', '.join(declared)}")
    if op.seat.strip() in ("", COORDINATOR):
        raise invalid("seat", f"a seat needs a name, which cannot be {COORDINATOR}")
    if task.has_ended or task.lifecycle == "none":
        raise invalid("itemId", f"{task.id} has no work left for a seat")
    if op.id in call.ledger.read(SEATS):
        raise RefusalError("duplicate", f"the assignment {op.id} exists")
