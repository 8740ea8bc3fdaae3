"""The schema that each task follows. A ticket's is built in."""

from actors.base.board_settings import NoteSpec, SeatSpec
from actors.board.rows import SCHEMAS, BoardReader, Schema
from actors.board.task import Task

AGENT, REVIEWER = "agent", "reviewer"


PLAN_NOTE = NoteSpec("plan", "work", True, "How the agent builds the ticket.", seat=AGENT)
VERIFY_NOTE = NoteSpec("verify", "work", True, "The verify commands pass on its head.", seat=AGENT)
REVIEW_NOTE = NoteSpec(
    "review",
    "review",
    True,
    "A review of its head has no finding left.",
    seat=REVIEWER,
    independent_of=(AGENT,),
)
TICKET_SCHEMA = Schema(
    notes=(PLAN_NOTE, VERIFY_NOTE, REVIEW_NOTE),
    seats=(SeatSpec(AGENT, "work", enters=True), SeatSpec(REVIEWER, "review")),
    independence="reject",
)


FREE = Schema()  # of a task that pins none


def schema_of(board: BoardReader, task: Task) -> Schema:
    if task.number:
        return TICKET_SCHEMA
    return board.read(SCHEMAS)[task.schema] if task.schema else FREE
