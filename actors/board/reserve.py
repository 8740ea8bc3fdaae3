"""Who may use the model while the account is into the reserve of its usage limit."""

from actors.board.graph import earlier_than
from actors.board.stages import FROM_WORK_REVIEW, Stage
from actors.board.task import ALL, IN_FLIGHT, Task, Tasks

_NEARNESS = {Stage.APPROVED: 1, Stage.EXECUTED: 2} | dict.fromkeys(FROM_WORK_REVIEW, 2)


def nearer_than(tasks: Tasks, ticket: Task) -> list[Task]:
    """Those that finish first. One that waits for the user or for a ticket holds nobody up."""
    if ticket.repair:
        return []
    return [
        other
        for other in tasks.scan(IN_FLIGHT, ALL)
        if _nearness(other) > _nearness(ticket) and _moves(other)
        if not earlier_than(tasks, other)
    ]


def _nearness(ticket: Task) -> int:
    # The refine of work that is built is no step back.
    return 2 if ticket.work.changed_files else _NEARNESS.get(ticket.resting_stage, 0)


def _moves(ticket: Task) -> bool:
    needs_no_model = ticket.has_landed or ticket.stage == Stage.IN_PEER_REVIEW
    return ticket.is_active and not (needs_no_model or ticket.block or ticket.work.trouble)
