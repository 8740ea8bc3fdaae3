"""Issue drafts as text, and the order in which they can be posted."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from msgspec.structs import replace

from actors.base.names import ticket_id
from actors.ports.instructions import IssueDraft, Proposal
from actors.ports.issues import Issue

REDRAFTS = 3  # tries at a draft that can be posted
ISSUES_SHOWN = 100  # to the planner. The search for duplicates covers the rest
BODY_SHOWN = 500  # characters of each


class DraftError(Exception):
    """The drafts cannot be posted as they are."""


def posting_order(drafts: tuple[IssueDraft, ...]) -> list[int]:
    """Their numbers, each after those that block it, and otherwise as drafted."""
    graph = {number: draft.after for number, draft in enumerate(drafts, 1)}
    for number, draft in enumerate(drafts, 1):
        if not draft.title.strip():
            raise DraftError(f"Draft {number} has no title.")
        if unknown := [other for other in draft.after if other not in graph]:
            raise DraftError(
                f"Draft {number} comes after draft {unknown[0]}, which does not exist."
            )
    if all(other < number for number, after in graph.items() for other in after):
        return list(graph)
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = " → ".join(map(str, error.args[1]))
        raise DraftError(f"These drafts block each other: {cycle}.") from None


def in_brief(issues: Iterable[Issue]) -> tuple[Issue, ...]:
    """As much of the issues as an instruction has room for, the open ones first."""
    ranked = sorted(issues, key=lambda issue: (issue.state != "open", issue.number))
    return tuple(replace(each, body=_gist(each), comments=()) for each in ranked[:ISSUES_SHOWN])


def without_strangers_text(issue: Issue) -> Issue:
    """For one straight from the tracker. Only the board knows which text the user has approved."""
    if not issue.stranger:
        return issue
    return replace(issue, title="(its text is left out)", body="", files=(), unclear=())


def _gist(issue: Issue) -> str:
    return f"{issue.body[:BODY_SHOWN]}…" if issue.body[BODY_SHOWN:] else issue.body


def failed_check(problems: str) -> str:
    return f"The draft check found this:\n{problems}"


def as_finding(proposal: Proposal) -> str:
    return f"{proposal.draft.title}\n{proposal.draft.body}"


def as_text(drafts: tuple[IssueDraft, ...]) -> str:
    return "\n\n".join(_section(number, draft) for number, draft in enumerate(drafts, 1))


def _section(number: int, draft: IssueDraft) -> str:
    blockers = [f"draft {other}" for other in draft.after] + list(map(ticket_id, draft.blocked_by))
    lines = (
        f"## {number}. {draft.title}",
        draft.body,
        f"Files: {', '.join(draft.files)}" if draft.files else "",
        f"Blocked by: {', '.join(blockers)}" if blockers else "",
    )
    return "\n\n".join(filter(None, lines))
