"""A plan in the protocol's terms: its tickets as issues and back, its milestones as words."""

from actors.base.words import Begin
from actors.ports.issues import BlockingIssue, Issue
from adapters.project.plans.model import PlannedMilestone, PlannedTicket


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


def first_word(milestone: PlannedMilestone) -> Begin:
    return Begin(milestone.slug, milestone.title, milestone.description, not milestone.draft)
