"""A plan in the protocol's terms: its tickets as issues and back, its milestones as words."""

from actors.base.words import Begin
from actors.planner.drafts import as_text
from actors.ports.instructions import IssueDraft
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
        listing=ticket.listing,
    )


def ticket_of(issue: Issue) -> PlannedTicket:
    """Only open issues still block it, and a plan knows no other repository."""
    awaited = (each for each in issue.waits_for if each.state == "open" and not each.elsewhere)
    blockers = tuple(each.number for each in awaited)
    return PlannedTicket(
        issue.number,
        issue.title,
        issue.body,
        issue.files,
        blockers,
        issue.priority,
        issue.on_hold,
        issue.listing,
    )


def drafts_of(milestone: PlannedMilestone) -> tuple[IssueDraft, ...]:
    places = {ticket.number: place for place, ticket in enumerate(milestone.tickets, 1)}
    return tuple(
        IssueDraft(
            ticket.title,
            ticket.body,
            ticket.files,
            after=tuple(places[number] for number in ticket.blocked_by if number in places),
            blocked_by=tuple(number for number in ticket.blocked_by if number not in places),
            priority=ticket.priority,
        )
        for ticket in milestone.tickets
    )


def first_word(milestone: PlannedMilestone) -> Begin:
    """The tickets of a draft are on no tracker, so the word itself takes them to the planner."""
    slug, title, description = milestone.slug, milestone.title, milestone.description
    if milestone.draft:
        return Begin(slug, title, description, outline=as_text(drafts_of(milestone)))
    return Begin(slug, title, description, skip_planning=True)
