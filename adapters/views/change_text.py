"""How a change reads, the same in `show`, `review` and the console. Nothing here is escaped yet."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from adapters.support.text import counted
from adapters.views import shapes

Tone = Literal["plain", "faint", "yours"]

_STATES = {
    "open": "Open",
    "fixed": "Fixed",
    "disputed": "Disputed",
    "withdrawn": "Withdrawn by the reviewer",
    "upheld": "Upheld by the reviewer",
    "contested": "Disputed",
    "ordered": "To be fixed, on your word",
    "waived": "Waived by you",
}


class Paragraph(NamedTuple):
    text: str
    lead: str = ""  # the text hangs from it
    tone: Tone = "plain"


Sections = dict[str, list[Paragraph]]  # by heading


def reasons(change: shapes.Change) -> list[str]:
    """Why it waits, the weightiest first."""
    findings = counted(len(change.waives), "finding")
    first = {
        "dispute": f"author and reviewer disagree on {findings}",
        "review-loops": f"{findings} left after the last review loop",
    }
    holds = [f"{each.path} {each.why}".strip() for each in change.holds]
    merge = [f"its pull request is ready: {change.pull_url}"] if change.pull_url else []
    return [first[change.kind]] if change.kind in first else [*holds, *merge] or ["your word"]


def stakes(change: shapes.Change) -> Sections:
    """What an approval would let pass."""
    return _filled(
        {
            "Why it waits": [Paragraph(why, "• ", "yours") for why in reasons(change)],
            "Findings that an approval waives": [
                line for each in change.waives for line in _finding(each, each.text, "yours")
            ],
        }
    )


def background(change: shapes.Change) -> Sections:
    summary = _filled({"Summary": [Paragraph(change.summary)] if change.summary else []})
    others = [each for each in change.findings if each not in change.waives]
    told = account(change.decisions, others, change.untested)
    if not change.findings:
        told["Findings"] = [Paragraph("The review found nothing.", tone="faint")]
    return summary | told


def account(
    decisions: Sequence[str], findings: Sequence[shapes.Finding], untested: Sequence[str]
) -> Sections:
    """What the agent and its reviewer say of the work."""
    return _filled(
        {
            "Decisions": [Paragraph(each, "• ") for each in decisions],
            "Untested": [Paragraph(each, "• ") for each in untested],
            "Findings": [
                line
                for each in findings
                for line in _finding(each, f"{_STATES[each.state]}: {each.text}", "plain")
            ],
        }
    )


def guarded(change: shapes.Change) -> set[str]:
    return {hold.path for hold in change.holds if hold.path}


def _finding(finding: shapes.Finding, text: str, tone: Tone) -> Iterator[Paragraph]:
    yield Paragraph(text, "• ", tone)
    if finding.reason:
        yield Paragraph(finding.reason, "  Author:   ")
    if finding.reply:
        yield Paragraph(finding.reply, "  Reviewer: ")


def _filled(sections: Sections) -> Sections:
    return {heading: paragraphs for heading, paragraphs in sections.items() if paragraphs}
