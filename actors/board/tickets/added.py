"""Work that is added to a ticket. It stays on the board, out of the reach of the agent's moves."""

from actors.base.names import ticket_id
from actors.board.ledger import Ledger
from actors.board.messages import AddDoubt, Amend
from actors.board.refusals import RefusalError
from actors.board.stages import FROM_ACCEPT, Stage
from actors.board.task import CORRECTIONS, Correction, Corrections, Task
from actors.messages.endings import await_end
from runtime import Done, Step

MAX_LINES = 200
MAX_CHARACTERS = 100_000  # all of it goes into each instruction

_BEFORE_A_PLAN = (Stage.QUEUED, Stage.PROVISIONING, Stage.WORKSPACE_READY)

MAX_UNDER_WAY = 20


def amend(ledger: Ledger, request: Amend) -> None:
    if request.number and request.task not in ledger.tasks:
        ticket = Task(request.task, request.task, number=request.number)
    else:
        ticket = ledger[request.task]
    lines = tuple(line for line in request.lines if line.strip())
    if not ticket.number:
        raise RefusalError("invalid_request", f"{ticket.id} is not a ticket")
    if not lines:
        raise RefusalError("invalid_request", f"there are no words to add to {ticket.id}")
    if reason := why_too_late(ticket):
        raise RefusalError("too_late", f"{ticket.id} {reason}")
    added = (*ticket.added, *lines)
    _require_room(ticket, added, "added work")
    ledger.put(ticket)
    ledger.change(ticket.id, added=added)


def add_doubt(ledger: Ledger, request: AddDoubt) -> None:
    key = ticket_id(request.number)
    ticket = ledger.tasks.get(key) or Task(key, key, number=request.number)
    if ticket.stage not in _BEFORE_A_PLAN:
        raise RefusalError("too_late", f"{key} is already {ticket.stage}")
    doubts = tuple(dict.fromkeys((*ticket.doubts, request.doubt)))
    _require_room(ticket, doubts, "notes")
    ledger.put(ticket)
    ledger.change(key, doubts=doubts)


def awaits_a_correction(ticket: Task) -> bool:
    """One that comes too late to be taken holds nothing up."""
    return ticket.being_corrected and not why_too_late(ticket)


def require_nothing_owed(ticket: Task) -> None:
    if ticket.owes_work:
        raise RefusalError("work_added", f"{ticket.id} has work that is not built yet")
    if awaits_a_correction(ticket):
        raise RefusalError("work_added", f"a correction of {ticket.id} is on its way")


def _require_room(ticket: Task, entries: tuple[str, ...], what: str) -> None:
    if len(entries) > MAX_LINES or sum(map(len, entries)) > MAX_CHARACTERS:
        limit = f"{MAX_LINES} entries or {MAX_CHARACTERS} characters"
        raise RefusalError("too_large", f"{ticket.id} takes no more {what} than {limit}")


def why_too_late(ticket: Task) -> str:
    work = ticket.work
    if ticket.has_ended or ticket.has_landed:
        return f"is already {ticket.stage}"
    if ticket.closed:
        return "is closed"
    if work.own_heads:
        # Even while the agent has it back, somebody may merge the head that was pushed.
        way = f". A comment there goes to its agent: {work.pull_url}" if work.pull_url else ""
        return f"is already pushed for a pull request{way}"
    if work.trouble and work.failure and ticket.resting_stage in FROM_ACCEPT:
        return "is already accepted. Answer its question to give it back to its agent"
    return "is already accepted" if ticket.resting_stage in FROM_ACCEPT else ""


# Corrections that are on their way to a ticket. They go one at a time, and its accept waits.


class Correcting(Step, tag="board.correcting"):
    task: str
    correction: Correction


def begin(ledger: Ledger, task: str) -> None:
    ctx, earlier = ledger.ctx, _queue(ledger, task)
    if len(earlier) >= MAX_UNDER_WAY:
        raise RefusalError("too_large", f"{task} has {MAX_UNDER_WAY} corrections under way")
    correction = Correction(ctx.sender, ctx.asked)
    # The board watches for the sender's end, so no failure of the sender can leave the mark.
    await_end(ctx, ctx.sender, then=Correcting(task, correction))
    _store(ledger, task, (*earlier, correction))
    if not earlier:
        ctx.reply(Done())


def end(ledger: Ledger, ended: Correcting) -> None:
    queue = _queue(ledger, ended.task)
    rest = tuple(each for each in queue if each != ended.correction)
    _store(ledger, ended.task, rest)
    if rest and rest[0] != queue[0]:
        ledger.ctx.reply(Done(), to=rest[0].ask)


def _queue(ledger: Ledger, task: str) -> tuple[Correction, ...]:
    corrections = ledger.ctx.read(CORRECTIONS).get(task)
    return corrections.queue if corrections else ()


def _store(ledger: Ledger, task: str, queue: tuple[Correction, ...]) -> None:
    if queue:
        ledger.ctx.write(CORRECTIONS).put(task, Corrections(queue))
    else:
        ledger.ctx.write(CORRECTIONS).delete(task)
    if task in ledger.tasks:  # or else its claim marks it
        ledger.change(task, being_corrected=bool(queue))
