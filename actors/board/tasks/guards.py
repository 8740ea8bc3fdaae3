"""Who makes an op, and what they may do: seats, a pause, and the director's place."""

from typing import NamedTuple

from actors.base.board_settings import COORDINATOR, SeatSpec
from actors.base.config import Config
from actors.base.phases import TRIGGERS, TriggerName
from actors.board.ledger import Ledger
from actors.board.refusals import RefusalError
from actors.board.rows import Author, BoardReader, Schema
from actors.board.runs import pauses
from actors.board.runs.lookup import run_of
from actors.board.runs.rows import SEATS, SEATS_OF_TASK, Run, Seat
from actors.board.schemas import schema_of
from actors.board.task import Task
from actors.board.tasks import tokens
from actors.board.tasks.ops import Caller


class Call(NamedTuple):
    """What an op of a batch works with."""

    ledger: Ledger
    caller: Caller
    config: Config
    atomic: bool = False


# What the ops on tasks and notes ask of runs: seats, a pause, and the director's place.


def bearer(board: BoardReader, caller: Caller) -> Run | Seat | None:
    """What the caller's token stands for. Refuses one that is of no use any more."""
    held = tokens.bearer(board, caller)
    if isinstance(held, Run):
        tokens.require_unclosed(held)
    return held


def require_may_act(call: Call, deed: str, task: Task | None = None) -> None:
    """For each op that moves, claims or notes a task."""
    if call.caller.profile == "director":
        call.ledger.ctx.rule("board.director")
    require_no_director(call.ledger, call.caller, deed, task)


def require_no_director(
    board: BoardReader, caller: Caller, deed: str, task: Task | None = None
) -> None:
    """`deed` follows "does not", as in "read a task's context"."""
    if caller.profile != "director":
        return
    run = run_of(board, task) if task else None
    delegate = f"the coordinator of the run {run.id}" if run else "one background agent"
    reason = f"the director reads and answers, and does not {deed}: delegate it to {delegate}"
    raise RefusalError("forbidden", reason, moved_by=delegate)


def require_may_trigger(call: Call, task: Task, trigger: TriggerName) -> None:
    """For a transition, and for a parent with seats that its cascade would move."""
    require_may_act(call, "move tasks", task)
    board, schema = call.ledger, schema_of(call.ledger, task)
    held, run = bearer(board, call.caller), run_of(board, task)
    specs = schema.seats if run else ()
    allowed = tuple(spec.name for spec in specs if _allows(spec, schema, task, trigger))
    if specs:
        board.ctx.rule("board.seats")
    if isinstance(held, Seat):
        may = held.task == task.id and (not specs or held.name in allowed)
    else:
        may = not (run and specs) or tokens.coordinates(board, call.caller, run.id)
    if not may:
        tokens.require_own_task(board.ctx, held, task.id)
        seats = (COORDINATOR, *allowed)
        reason = f"in its run, only {' or '.join(seats)} may send {trigger} to {task.id}"
        raise RefusalError("seat_forbidden", reason, allowed_seats=seats)
    if held and run and run.is_on_a_limit and trigger == "start":
        raise pauses.refusal(board, run)


def author_of_note(call: Call, task: Task, key: str) -> Author:
    """Who the caller is as the writer of a note. Refuses one who may not write or delete it."""
    require_may_act(call, "write notes", task)
    board, caller = call.ledger, call.caller
    held = bearer(board, caller) or _seat_of_session(board, caller)
    tokens.require_own_task(board.ctx, held, task.id)
    run, spec = run_of(board, task), schema_of(board, task).note(key)
    seat = held.name if isinstance(held, Seat) else COORDINATOR if held and held == run else ""
    owner = spec.seat if run and spec and not spec.shared else ""
    if owner not in ("", seat) and caller.profile != "human":
        board.ctx.rule("board.seats")
        reason = f"the note {key} of {task.id} belongs to the seat {owner}"
        raise RefusalError("note_owned_by_other", reason, allowed_seats=(owner,))
    return Author(caller.principal, seat, caller.verified or bool(seat))


def _allows(spec: SeatSpec, schema: Schema, task: Task, trigger: TriggerName) -> bool:
    if trigger != "start":
        return trigger in spec.transitions
    target = TRIGGERS[task.phase].get("start")
    return spec.enters and spec.phase == target and (target != "review" or schema.has_review)


def _seat_of_session(board: BoardReader, caller: Caller) -> Seat | None:
    """A ticket's session bears no token: its name is its seat's."""
    seats = board.read(SEATS).scan(SEATS_OF_TASK, caller.task)
    return next((seat for seat in seats if seat.holder == caller.principal), None)
