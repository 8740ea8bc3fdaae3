"""The one way in which an assignment is written, so that its task and its news always follow."""

from msgspec.structs import replace

from actors.assignments import news
from actors.assignments.messages import Moved
from actors.assignments.news import labels
from actors.assignments.rows import (
    ASSIGNMENTS,
    ENTRIES,
    Assignment,
    EntryKind,
    HistoryEntry,
    Speaker,
    entry_key,
)
from actors.assignments.verbs import Recorded
from actors.base import names
from actors.base.board_settings import ASSIGNMENT
from actors.board.ledger import Ledger
from actors.board.stages import STAGE_OF, Stage
from actors.board.task import Block, Blocker, Task
from runtime import Message


def save(ledger: Ledger, assignment: Assignment) -> Assignment:
    old = ledger.read(ASSIGNMENTS).get(assignment.id)
    if assignment != old:
        ledger.store(ASSIGNMENTS, assignment.id, assignment)
        ledger.put(_task_of(assignment, ledger.tasks.get(assignment.id)))
        if announcement := news.of_change(old, assignment):
            tell_desk(ledger, announcement)
        tell_desk(ledger, Moved(assignment.id))
    return assignment


def tell_desk(ledger: Ledger, message: Message) -> None:
    ledger.ctx.send(names.DESK, message)


def noted(
    ledger: Ledger, assignment: Assignment, kind: EntryKind, text: str, by: Speaker | None = None
) -> Assignment:
    """Adds an entry, and gives the assignment as it is then to be saved."""
    number = assignment.entries + 1
    entry = HistoryEntry(number, ledger.now, kind, text, by)
    ledger.store(ENTRIES, entry_key(assignment.id, number), entry)
    steered = number if kind == "steer" else assignment.steered
    return replace(assignment, entries=number, steered=steered)


def _task_of(assignment: Assignment, old: Task | None) -> Task:
    decision = assignment.decision
    is_blocked = decision is not None and decision.purpose != "result"
    return replace(
        old or Task(assignment.id, assignment.title, slug=names.GENERAL, kind=ASSIGNMENT),
        body=assignment.done,
        tags=assignment.tags,
        blocked_by=(Blocker(assignment.after),) if assignment.after else (),
        stage=_stage_of(assignment),
        block=Block("awaiting_decision", decision.question) if decision and is_blocked else None,
    )


def _stage_of(assignment: Assignment) -> Stage:
    if assignment.closure:
        return Stage.CANCELLED if assignment.closure.by == "cancelled" else STAGE_OF["terminal"]
    if assignment.result:
        return STAGE_OF["review"]
    return STAGE_OF["work" if assignment.workspace else "queue"]


def recorded(ledger: Ledger, assignment: Assignment, text: str) -> Recorded:
    """What a verb that has worked says back."""
    standing = labels(assignment, ledger.now)
    return Recorded(assignment.id, assignment.handle, assignment.revision, standing, text)
