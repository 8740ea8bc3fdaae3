"""Brings the records up to date with a plan file, unless that would confuse two tickets."""

from msgspec.structs import replace

from actors.ports.issues import Issue
from adapters.ports.plan_tracker.records import FIRST_POSTED, PlanRecords, TicketEntry
from adapters.project.plans.conversions import issue_of
from adapters.project.plans.model import Plan, PlannedMilestone
from adapters.project.plans.titles import are_related
from adapters.support.reading.place import Place
from adapters.support.reading.values import describe


def take_in(records: PlanRecords, plan: Plan, source: str, *, is_added: bool) -> None:
    """`is_added` tells a plan that is handed over from an edit of one that is running.

    Raises `InputError`, and the records are then half changed.
    """
    present: set[int] = set()
    for milestone in plan.milestones:
        # A milestone belongs to the file that last brought it.
        if is_added or records.entry(milestone.title).source in ("", source):
            number = take_milestone(records, milestone, source)
            records.lists.pop(milestone.slug, None)
            for planned in () if milestone.draft else milestone.tickets:
                issue = issue_of(planned, number)
                _check_number(records, issue, source, is_added)
                take_ticket(records, issue, source)
                present.add(planned.number)
    ours = {each.number for each in records.milestones.values() if each.source == source}
    for number, ticket in records.tickets.items():
        if ticket.source and ticket.issue.milestone in ours and number not in present:
            records.tickets[number] = replace(ticket, is_removed=True)


def take_milestone(records: PlanRecords, milestone: PlannedMilestone, source: str) -> int:
    entry = replace(records.entry(milestone.title), source=source)
    if not entry.is_posted:
        title, description = milestone.title, milestone.description
        entry = replace(entry, title=title, description=description, is_draft=milestone.draft)
    if not milestone.draft and any(t.number not in records.tickets for t in milestone.tickets):
        entry = replace(entry, is_open=True)
    records.milestones[milestone.slug] = entry
    return entry.number


def _check_number(records: PlanRecords, issue: Issue, source: str, is_added: bool) -> None:
    known = records.tickets.get(issue.number)
    if known and not _is_same_ticket(known, issue, source, is_added):
        free = max((each for each in records.tickets if each < FIRST_POSTED), default=0) + 1
        place = Place(source).ticket(issue.number)
        raise place.error(
            f"this repository has already run that number, as {describe(known.issue.title)} in "
            f"{records.slug(known.issue.milestone)}\n"
            f"Fix: give {describe(issue.title)} a new number "
            f"(they are free from {free} up), or restore its title and milestone"
        )


def take_ticket(records: PlanRecords, issue: Issue, source: str) -> None:
    entry = records.tickets.get(issue.number) or TicketEntry(issue)
    hold = entry.hold if entry.issue.on_hold == issue.on_hold else None
    priority = entry.priority if entry.issue.priority == issue.priority else None
    records.tickets[issue.number] = replace(
        entry,
        issue=issue,
        source=source,
        is_removed=False,
        is_ticked=False,
        hold=hold,
        priority=priority,
    )


def _is_same_ticket(known: TicketEntry, issue: Issue, source: str, is_added: bool) -> bool:
    old = known.issue
    stays = old.milestone == issue.milestone
    resembles = are_related(old.title, issue.title) or (bool(old.body) and old.body == issue.body)
    if not is_added and known.source == source and known.state == "open":
        return stays or resembles  # the user may move an open ticket, or rewrite it
    return bool(known.source) and stays and resembles
