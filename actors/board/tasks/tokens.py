"""What a caller's token stands for."""

from actors.base.board_settings import COORDINATOR
from actors.board.refusals import RefusalError
from actors.board.rows import BoardReader
from actors.board.runs.rows import RUN_BY_TOKEN, RUNS, SEAT_BY_TOKEN, SEATS, Run, Seat
from actors.board.tasks.ops import Caller
from runtime import Context


def bearer(board: BoardReader, caller: Caller) -> Run | Seat | None:
    """The run that the caller's token coordinates, or the seat that it holds."""
    if not caller.seat_token:
        return None
    run = board.read(RUNS).first(RUN_BY_TOKEN, caller.seat_token)
    if run and run.coordinator == caller.principal:
        return run
    seat = board.read(SEATS).first(SEAT_BY_TOKEN, caller.seat_token)
    if seat and seat.holder == caller.principal:
        return seat
    reason = "the token is unknown, is another principal's, or its seat has ended"
    raise RefusalError("unauthenticated", reason)


def coordinates(board: BoardReader, caller: Caller, run: str) -> bool:
    held = bearer(board, caller)
    return caller.profile == "human" or (isinstance(held, Run) and held.id == run)


def require_own_task(ctx: Context, held: Run | Seat | None, task: str) -> None:
    if isinstance(held, Seat) and held.task != task:
        ctx.rule("board.seats")
        reason = f"the token's seat is on {held.task}, and cannot act on {task}"
        raise RefusalError("seat_forbidden", reason, allowed_seats=(COORDINATOR,))


def require_unclosed(run: Run) -> None:
    if run.close_reason:
        raise RefusalError("run_closed", f"the run {run.id} is closed: {run.close_reason}")
