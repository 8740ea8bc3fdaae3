"""How the review's list, headline and help read."""

from collections.abc import Collection, Sequence

import attrs
from textual.content import Content

from adapters.daemon import api
from adapters.support.text import counted, ticket_list
from adapters.ui.console import styled
from adapters.ui.console.dialogs import HelpSections, Option, Proposal
from adapters.ui.console.review_state import ReviewState
from adapters.views import change_text, shapes

HELP: HelpSections = {
    "Decide": {
        "a": "Approve this change, and waive the findings that it names",
        "s": "Send it back to its agent, with your words",
        "n  p": "Skip to the next; go back. So do → and ←",
        "x  X": "Mark this one; mark all that have no finding to waive",
        "A": "Approve those that are marked. They land as a train",
    },
    "Read": {
        "↑ ↓  k j": "Move in the list, or in the change while you read it",
        "enter  esc": "Read the change on the whole screen; return to the list",
        "space  b": "A page on; a page back. So do pgdn and pgup",
        "d  ]  [": "The diff's next file; the one before",
        "g  G": "The top; the end",
        "t  q": "Light or dark; leave",
    },
}


@attrs.frozen
class ChangeRow:
    change: shapes.Change
    is_open: bool
    is_marked: bool

    def __call__(self, width: int) -> Content:
        change = self.change
        if not self.is_open:
            return styled.line(f"· #{change.ticket} {change.label}", styled.FAINT)
        mark = (
            styled.line("✓", f"bold {styled.GOOD}") if self.is_marked else styled.line("○", "$rule")
        )
        lead = (mark, styled.line(f"#{change.ticket}", "bold"), styled.line(change.label))
        is_pointed = change.waives or change_text.guarded(change)
        why = styled.line(_gist(change), styled.YOURS if is_pointed else styled.FAINT)
        return styled.spread(styled.joined(" ", lead), why, width)


def headline(state: ReviewState, width: int) -> Content:
    waiting, marked = len(state.waiting), len(state.marked)
    facts = (
        styled.line("Review", "bold"),
        styled.line(counted(waiting, "change"), styled.YOURS if waiting else styled.FAINT),
        styled.line(f"{marked} marked" if marked else "", styled.GOOD),
    )
    change = state.selected
    place = f"{state.listed.index(change) + 1} of {len(state.listed)}" if change else ""
    lead = styled.BRAND + styled.joined(" · ", facts)
    return styled.spread(lead, styled.line(place, styled.FAINT), width)


def at_rest(only: Collection[int]) -> Content:
    whose = f" of {ticket_list(sorted(only))}" if only else ""
    hint = styled.line("One that needs your word shows here as it comes.", styled.FAINT)
    return styled.line(f"No change{whose} waits for you.", styled.GOOD) + "\n" + hint


def approval_of(marked: Sequence[shapes.Change]) -> Proposal[api.Approve]:
    guarded = [each.ticket for each in marked if change_text.guarded(each)]
    waiving = [each.ticket for each in marked if each.waives]
    consequences = (
        f"Guarded files change in {ticket_list(guarded)}." if guarded else "",
        f"It waives findings of {ticket_list(waiving)}." if waiving else "",
        "Those that nothing else holds up land as one train.",
    )
    return Proposal(
        f"Approve {counted(len(marked), 'change')}: {ticket_list([c.ticket for c in marked])}?",
        " ".join(filter(None, consequences)),
        [Option("y", "Approve", api.Approve(tuple(each.question for each in marked)))],
    )


def _gist(change: shapes.Change) -> str:
    if change.waives:
        return "disputed" if change.kind == "dispute" else "findings left"
    return "guarded" if change_text.guarded(change) else counted(len(change.files), "file")
