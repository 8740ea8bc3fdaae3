"""Makes a plan of the GitHub issues that `gh` saved as JSON."""

from collections import defaultdict
from collections.abc import Iterator

import attrs

from actors.base.names import slug_of
from adapters.project.plans.issue import SavedIssue, SavedMilestone, read_issue
from adapters.project.plans.model import Plan, PlannedMilestone, PlannedTicket
from adapters.support.reading.place import Place
from adapters.support.reading.values import describe

_BACKLOG = SavedMilestone("Backlog")


def are_issues(value: object) -> bool:
    """Or were meant to be: an empty page, or an error from GitHub."""
    match value:
        case {"number": _} | {"message": str()} | {"title": _} | [[]]:
            return True
        case [*page] | {"items": [*page]}:
            return any(map(are_issues, page))
    return False


def parse_saved_issues(values: list[object], place: Place) -> Plan:
    issues = _read_issues(values, place)
    # gh lists the newest first, but work begins with the oldest.
    work = [issue for _, issue in sorted(issues.items()) if issue.is_open_work]
    if not work:
        raise place.error("the plan is empty: the file holds no open issue")
    milestones = _milestones_of(work)
    backlog = next((each for each in milestones if _is_backlog(each)), _BACKLOG)
    if backlog is _BACKLOG:
        milestones.append(backlog)
    tickets: defaultdict[str, list[PlannedTicket]] = defaultdict(list)
    for issue in work:
        tickets[(issue.milestone or backlog).title].append(_ticket_of(issue, issues, place))
    return Plan(
        tuple(
            PlannedMilestone(each.title, tuple(tickets[each.title]), each.description)
            for each in milestones
            if each.title in tickets
        )
    )


def _read_issues(values: list[object], place: Place) -> dict[int, SavedIssue]:
    issues: dict[int, SavedIssue] = {}
    for position, entry in enumerate(_entries(values, place), 1):
        issue = read_issue(entry, place.part(f"entry {position}"), place)
        number = issue.ticket.number
        # Pages overlap when an issue is filed between two requests, so an exact repeat is fine.
        if issues.setdefault(number, issue) != issue:
            raise place.part(f"entry {position}").error(
                f"the number #{number} is repeated, for an issue that differs from the first"
            )
    return issues


def _entries(value: object, place: Place) -> Iterator[object]:
    """The issues in any arrangement of pages."""
    match value:
        case {"number": _}:
            yield value
        case [*page] | {"items": [*page]}:
            for entry in page:
                yield from _entries(entry, place)
        case {"message": str(message)}:
            raise place.error(f"this is an error from GitHub, not issues: {describe(message)}")
        case _:
            yield value


def _milestones_of(issues: list[SavedIssue]) -> list[SavedMilestone]:
    by_title = {issue.milestone.title: issue.milestone for issue in issues if issue.milestone}
    return sorted(by_title.values(), key=lambda milestone: (milestone.number, milestone.title))


def _is_backlog(milestone: SavedMilestone) -> bool:
    return slug_of(milestone.title) == slug_of(_BACKLOG.title)


def _ticket_of(issue: SavedIssue, issues: dict[int, SavedIssue], place: Place) -> PlannedTicket:
    """The issue's ticket, blocked only by open work."""
    ticket = issue.ticket
    for blocker in issue.open_blockers:
        if blocker not in issues:
            raise place.part(f"issue #{ticket.number}").error(
                f"its blocker #{blocker} is open but is not in the file; save that issue too "
                "(`gh issue list` stops at 30 issues unless you give --limit)"
            )
    # gh leaves closed issues out by default, so any other absent blocker counts as closed.
    blockers = (each for each in ticket.blocked_by if each in issues and issues[each].is_open_work)
    return attrs.evolve(ticket, blocked_by=tuple(blockers))
