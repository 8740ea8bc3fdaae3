"""A plan's ticket as a tracker's issue, and back."""

from actors.ports.tracker import BlockingIssue, Issue
from adapters.plans.model import PlannedTicket


def issue_of(ticket: PlannedTicket, milestone: int) -> Issue:
    return Issue(
        ticket.number,
        milestone,
        ticket.title,
        ticket.body,
        ticket.files,
        tuple(BlockingIssue(number, "open") for number in ticket.blocked_by),
        ticket.priority,
        ticket.on_hold,
    )


def ticket_of(issue: Issue) -> PlannedTicket:
    """Only the open issues among its blockers still block it."""
    blockers = tuple(each.number for each in issue.blocked_by if each.state == "open")
    return PlannedTicket(
        issue.number, issue.title, issue.body, issue.files, blockers, issue.priority, issue.on_hold
    )
