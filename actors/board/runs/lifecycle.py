"""What every run does, a milestone's too: its decisions, its seats and its close."""

from msgspec.structs import replace

from actors.base import names
from actors.base.items import (
    ITEMS,
    Answer,
    ItemWritten,
    Raise,
    change_question,
    file_item,
    find_question,
    question_id,
)
from actors.board import leases
from actors.board.ledger import Ledger
from actors.board.messages import PICKING
from actors.board.rows import CLAIMS
from actors.board.runs.lookup import as_it_stands
from actors.board.runs.rows import (
    ACTIVE_IN_RUN,
    DECISIONS,
    MEMBERS,
    MEMBERS_OF_RUN,
    RUNS,
    SEATS,
    SEATS_OF_TASK,
    CloseReason,
    Decision,
    DecisionAnswer,
    Run,
    Seat,
)

# Keeps a decision and its item in the inbox alike. Both change in the same step.


def pose(ledger: Ledger, draft: Decision, slug: str, topic: str) -> Decision:
    """Gives the decision its id and its item."""
    raised = Raise(names.BOARD, topic, questions=(draft.question,), task=draft.task)
    item = file_item(raised, slug or names.GENERAL, ledger.ctx, reply_to=names.BOARD)
    decision = replace(draft, id=question_id(item.id, 1), order=item.order, raised_at=ledger.now)
    ledger.store(DECISIONS, decision.id, decision)
    ledger.ctx.send(names.BOARD, ItemWritten(item.id))
    return decision


def answer(ledger: Ledger, decision: Decision, ruling: DecisionAnswer) -> Decision:
    _close_item(ledger, decision, state="sent", answer=Answer(1, ruling.option, (), "board"))
    decision = replace(decision, ruling=ruling)
    ledger.store(DECISIONS, decision.id, decision)
    return decision


def withdraw(ledger: Ledger, decision: Decision) -> Decision:
    """One that the user has just answered stays answered."""
    if as_it_stands(ledger, decision).is_pending:
        _close_item(ledger, decision, state="withdrawn")
        decision = replace(decision, is_withdrawn=True)
        ledger.store(DECISIONS, decision.id, decision)
    return decision


def _close_item(ledger: Ledger, decision: Decision, **fields: object) -> None:
    found = find_question(ledger.read(ITEMS), decision.id)
    if found and found.posed.state == "open":
        change_question(found.item, found.number, ledger.ctx, **fields)


# What every run does, a milestone's too: it is saved, fills and ends its seats, and closes.


def save(ledger: Ledger, run: Run) -> Run:
    old = ledger.read(RUNS).get(run.id)
    if run != old:
        ledger.store(RUNS, run.id, run)
    if run.slug and old and (old.holds_starts or run.holds_starts) and old.state != run.state:
        ledger.changed[PICKING] = None
    return run


def unpause(ledger: Ledger, run: Run) -> Run:
    """Withdraws the decision that the run waits on, and gives the run as it is to be saved."""
    if run.pause and run.pause.decision:
        withdraw(ledger, ledger.read(DECISIONS)[run.pause.decision])
    return replace(run, pause=None)


def close(ledger: Ledger, run: Run, reason: CloseReason) -> Run:
    """A milestone's tickets keep their seats, so that those in flight finish."""
    for seat in () if run.slug else ledger.read(SEATS).find(ACTIVE_IN_RUN, run.id):
        end_seat(ledger, seat, "run_closed")
        if task := ledger.tasks.get(seat.task):
            leases.give_back(ledger, task)
    for member in ledger.read(MEMBERS).find(MEMBERS_OF_RUN, run.id):
        ledger.store(MEMBERS, member.key, replace(member, is_live=False))
    return save(ledger, replace(unpause(ledger, run), close_reason=reason, closed_at=ledger.now))


def attempts_at(ledger: Ledger, run: str, task: str, name: str) -> list[Seat]:
    """The latest first."""
    seats = ledger.read(SEATS).scan(SEATS_OF_TASK, task)
    return [seat for seat in seats if (seat.run, seat.name) == (run, name)]


def fill_seat(
    ledger: Ledger, run: str, task: str, name: str, holder: str, *, key: str = "", token: str = ""
) -> Seat:
    """Ends the attempt before it, if that is still active."""
    earlier = attempts_at(ledger, run, task, name)
    if earlier and not earlier[0].outcome:
        end_seat(ledger, earlier[0], "reassigned")
    order, now, attempt = ledger.ctx.next_id(), ledger.now, len(earlier) + 1
    seat = Seat(key or f"{order}-{name}", order, run, task, name, attempt, holder, now, now, token)
    ledger.store(SEATS, seat.id, seat)
    return seat


def end_seat(ledger: Ledger, seat: Seat, outcome: str) -> Seat:
    seat = replace(seat, outcome=outcome, ended_at=ledger.now, token_hash="")
    ledger.store(SEATS, seat.id, seat)
    if (claim := ledger.read(CLAIMS).get(seat.task)) and claim.holder == seat.holder:
        ledger.store(CLAIMS, seat.task, None)
    return seat


def end_seats_of(ledger: Ledger, task: str, outcome: str, name: str = "") -> None:
    for seat in ledger.read(SEATS).find(SEATS_OF_TASK, task):
        if not seat.outcome and name in ("", seat.name):
            end_seat(ledger, seat, outcome)
