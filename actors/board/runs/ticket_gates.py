"""A ticket's plan, verify and review as gate notes. The board writes them as the ticket moves."""

from actors.board import gates
from actors.board.ledger import Ledger
from actors.board.notes import drop, put
from actors.board.rows import Author, Reader, Schema, notes_of
from actors.board.runs.rows import SEATS, SEATS_OF_TASK
from actors.board.settings import NoteSpec, SeatSpec
from actors.board.stages import Stage
from actors.board.task import Task, Work

AGENT, REVIEWER = "agent", "reviewer"

_PLAN = NoteSpec("plan", "work", True, "How the agent builds the ticket.", seat=AGENT)
_VERIFY = NoteSpec("verify", "work", True, "The verify commands pass on its head.", seat=AGENT)
_REVIEW = NoteSpec(
    "review",
    "review",
    True,
    "A review of its head has no finding left.",
    seat=REVIEWER,
    independent_of=(AGENT,),
)
TICKET_SCHEMA = Schema(
    notes=(_PLAN, _VERIFY, _REVIEW),
    seats=(SeatSpec(AGENT, "work", enters=True), SeatSpec(REVIEWER, "review")),
    independence="reject",
)


def write_notes(ledger: Ledger, ticket: Task, work: Work) -> None:
    """For a move that records `work`. A review that no review stage gave is the agent's own."""
    old = ticket.work
    if work.plans != old.plans:
        _write(ledger, ticket, _PLAN, AGENT, work.plan.strip() or "The plan has no text.")
    if work.verified != old.verified:
        _write(ledger, ticket, _VERIFY, AGENT, _about(work.verified, "passes the verify commands."))
    if work.reviewed != old.reviewed:
        seat = REVIEWER if ticket.stage in (Stage.REVIEWING, Stage.REVIEWED) else AGENT
        lines = ("has no finding left.", *(f"Dismissed: {each}" for each in work.dismissed))
        _write(ledger, ticket, _REVIEW, seat, _about(work.reviewed, "\n".join(lines)))


def gate_of(ticket: Task, notes: gates.Notes) -> gates.Gate:
    """A verify or a review of another commit counts as missing."""
    lead = _about(ticket.work.head, "")
    current = {
        key: note
        for key, note in notes.items()
        if key == _PLAN.key or (TICKET_SCHEMA.note(key) and lead and note.body.startswith(lead))
    }
    return gates.check(TICKET_SCHEMA, current, gates.EVERY_PHASE, waive=False)


def next_gate(board: Reader, ticket: Task) -> gates.Gate:
    """Its one gate is before its landing, whatever its phase."""
    return gates.Gate() if ticket.has_ended else gate_of(ticket, notes_of(board, ticket.id))


def require_open_gate(ledger: Ledger, ticket: Task) -> None:
    gates.require_open(ledger.ctx, ticket.id, gate_of(ticket, notes_of(ledger, ticket.id)))


def _about(commit: str, text: str) -> str:
    return commit and f"Commit {commit} {text}"


def _write(ledger: Ledger, ticket: Task, spec: NoteSpec, seat: str, body: str) -> None:
    if not body:
        drop(ledger, ticket.id, spec.key)
        return
    seats = ledger.read(SEATS).scan(SEATS_OF_TASK, ticket.id)
    holder = next((each.holder for each in seats if each.name == seat), "")
    put(ledger, ticket.id, spec.key, spec.role, body, Author(holder, seat))
