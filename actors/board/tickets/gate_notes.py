"""A ticket's plan, verify and review as gate notes, and the seats of those who write them."""

from actors.base import names
from actors.base.board_settings import NoteSpec
from actors.board import gates
from actors.board.findings import DISMISSED, in_full, those
from actors.board.gates import drop, put
from actors.board.ledger import Ledger
from actors.board.rows import Author, BoardReader, notes_of
from actors.board.runs import lifecycle
from actors.board.runs.lookup import milestone_run
from actors.board.runs.rows import SEATS, SEATS_OF_TASK
from actors.board.schemas import AGENT, PLAN_NOTE, REVIEW_NOTE, REVIEWER, TICKET_SCHEMA, VERIFY_NOTE
from actors.board.stages import Stage
from actors.board.task import Task, Work

_CLEAN = "has no finding left."


# A ticket's plan, verify and review as gate notes. The board writes them as the ticket moves.


def write_notes(ledger: Ledger, ticket: Task, work: Work) -> None:
    """For a move that records `work`. A review that no review stage gave is the agent's own."""
    old = ticket.work
    if work.plans != old.plans:
        _write(ledger, ticket, PLAN_NOTE, AGENT, work.plan.strip() or "The plan has no text.")
    if work.verified != old.verified:
        _write(
            ledger, ticket, VERIFY_NOTE, AGENT, _about(work.verified, "passes the verify commands.")
        )
    if work.reviewed != old.reviewed:
        _write_review(ledger, ticket, work)


def gate_of(ticket: Task, notes: gates.Notes) -> gates.Gate:
    """A verify or a review of another commit counts as missing."""
    lead = _about(ticket.work.head, "")
    current = {
        key: note
        for key, note in notes.items()
        if key == PLAN_NOTE.key or (TICKET_SCHEMA.note(key) and lead and note.body.startswith(lead))
    }
    return gates.check(TICKET_SCHEMA, current, gates.EVERY_PHASE, waive=False)


def next_gate(board: BoardReader, ticket: Task) -> gates.Gate:
    """Its one gate is before its landing, whatever its phase."""
    return gates.Gate() if ticket.has_ended else gate_of(ticket, notes_of(board, ticket.id))


def require_open_gate(ledger: Ledger, ticket: Task) -> None:
    gates.require_open(ledger.ctx, ticket.id, gate_of(ticket, notes_of(ledger, ticket.id)))


def _write_review(ledger: Ledger, ticket: Task, work: Work) -> None:
    old, earlier = ticket.work, notes_of(ledger, ticket.id).get(REVIEW_NOTE.key)
    dismissed = (f"Dismissed: {each}" for each in in_full(work.findings, *DISMISSED))
    verdict = "has findings that the user waived." if those(work.findings, "waived") else _CLEAN
    lines = (verdict, *dismissed)
    body = _about(work.reviewed, "\n".join(lines))
    if body and earlier and old.holds_review and work.patch == old.patch:
        put(ledger, ticket.id, REVIEW_NOTE.key, REVIEW_NOTE.role, body, earlier.author)
    elif body and ticket.reverts and ticket.stage == Stage.WORKSPACE_READY:
        body = _about(work.reviewed, f"is a clean revert of {ticket.reverts}.")
        put(
            ledger,
            ticket.id,
            REVIEW_NOTE.key,
            REVIEW_NOTE.role,
            body,
            Author(names.LANDER, REVIEWER),
        )
    else:
        seat = REVIEWER if ticket.stage in (Stage.REVIEWING, Stage.REVIEWED) else AGENT
        _write(ledger, ticket, REVIEW_NOTE, seat, body)


def _about(commit: str, text: str) -> str:
    return commit and f"Commit {commit} {text}"


def _write(ledger: Ledger, ticket: Task, spec: NoteSpec, seat: str, body: str) -> None:
    if not body:
        drop(ledger, ticket.id, spec.key)
        return
    seats = ledger.read(SEATS).scan(SEATS_OF_TASK, ticket.id)
    holder = next((each.holder for each in seats if each.name == seat), "")
    put(ledger, ticket.id, spec.key, spec.role, body, Author(holder, seat))


# The seats of a ticket: its agent's while it has a slot, and one for each review.


def seat_agent(ledger: Ledger, ticket: Task) -> None:
    _fill(ledger, ticket, AGENT, ticket.agent)


def follow_review(ledger: Ledger, ticket: Task, stage: Stage) -> None:
    """For a ticket that is about to move to this stage."""
    if stage == ticket.stage:
        return
    if stage == Stage.REVIEWING:
        _fill(ledger, ticket, REVIEWER, ticket.reviewer)
    elif ticket.stage == Stage.REVIEWING:
        has_reported = stage in (Stage.AWAITING_WORK_REVIEW, Stage.REVIEWED)
        lifecycle.end_seats_of(ledger, ticket.id, "done" if has_reported else stage.value, REVIEWER)


def _fill(ledger: Ledger, ticket: Task, seat: str, holder: str) -> None:
    run = milestone_run(ledger, ticket.slug)
    lifecycle.fill_seat(ledger, run.id if run else "", ticket.id, seat, holder)
