"""The tickets in a run's preview, and what the user must know of their issues."""

from collections.abc import Iterable, Iterator

from actors.base.wording import and_more
from actors.base.words import ApproveText
from actors.ports.issues import BlockingIssue, Issue
from adapters.project.plans.conversions import issue_of
from adapters.project.plans.model import PlannedMilestone
from adapters.support.text import counted, one_line
from adapters.ui.cli.printing import echo, echo_wrapped, width

TICKETS_SHOWN = 20
ROWS_SHOWN = 200  # of strangers' texts together. More would scroll away unread


def print_tickets(milestones: Iterable[PlannedMilestone], issues: tuple[Issue, ...]) -> None:
    """`issues` are those that the tickets were made of. A plan file's have none."""
    known = {issue.number: issue for issue in issues}
    for milestone in milestones:
        count = counted(len(milestone.tickets), "open ticket")
        planned = "the planner drafts its tickets, and you approve them"
        title = one_line(milestone.title)
        echo_wrapped(f"{title}: {planned if milestone.draft else count}", bold=True)
        for ticket in milestone.tickets[:TICKETS_SHOWN]:
            notes = _notes(known.get(ticket.number) or issue_of(ticket, 0))
            line = "".join((one_line(ticket.label), *(f" ({note})" for note in notes)))
            echo_wrapped(line, f"  #{ticket.number} ")
        if len(milestone.tickets) > TICKETS_SHOWN:
            echo(f"  {and_more(len(milestone.tickets) - TICKETS_SHOWN)}")
    if unclear := [(issue.number, each) for issue in issues for each in issue.unclear]:
        echo()
        echo_wrapped("Not understood, so no blocker, priority or hold:", bold=True)
        for number, text in unclear:
            echo_wrapped(one_line(text), f"  #{number} ")


def print_strangers(issues: Iterable[Issue], *, is_read: bool) -> list[ApproveText]:
    """Shows texts whole or not at all, and gives the approval of each one shown."""
    approvals, room = [], ROWS_SHOWN if is_read else 0
    for issue in (each for each in issues if each.stranger):
        whose = f"#{issue.number} is by @{one_line(issue.stranger)}, who has no write access."
        text = f"{issue.title}\n\n{issue.body}".strip().splitlines()
        rows = sum(len(line) // width() + 1 for line in text)
        echo()
        if rows > room:
            echo_wrapped(f"{whose} Your inbox will ask about its text.", bold=True)
            continue
        room -= rows
        echo_wrapped(f"{whose} A yes approves this text:", bold=True)
        for line in text:
            echo(f"  > {line}".rstrip())
        approvals.append(ApproveText(issue.number, issue.wording))
    return approvals


def _notes(issue: Issue) -> Iterator[str]:
    if parts := _open(issue.sub_issues):
        yield f"waits for its sub-issues {parts}"
    if blockers := _open(issue.blocked_by):
        yield f"after {blockers}"
    if issue.on_hold:
        yield "on hold"
    if issue.comments:
        yield counted(len(issue.comments), "comment")
    if issue.stranger:
        yield f"by @{one_line(issue.stranger)}, without write access"


def _open(links: Iterable[BlockingIssue]) -> str:
    return ", ".join(one_line(each.key) for each in links if each.state == "open")
