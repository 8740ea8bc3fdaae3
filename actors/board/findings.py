"""What a review has found, and what has become of it. No author clears a finding."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from msgspec.structs import replace

from runtime import Data

State = Literal[
    "open",  # the author is to fix it or dispute it
    "fixed",  # so the author says; the next review raises it anew if it is not
    "disputed",  # the reviewer has yet to hear why
    "withdrawn",  # by the reviewer
    "upheld",  # against a dispute, and back with the author
    "contested",  # for the user to decide
    "ordered",  # by the user to be fixed
    "waived",  # by the user
]

ANSWERABLE: tuple[State, ...] = ("open", "upheld")
WITH_THE_AUTHOR: tuple[State, ...] = (*ANSWERABLE, "ordered")
DISMISSED: tuple[State, ...] = ("disputed", "withdrawn", "waived")
UNSETTLED: tuple[State, ...] = (*WITH_THE_AUTHOR, "disputed", "contested")

_ENDINGS: dict[State, str] = {
    "withdrawn": "The reviewer has withdrawn it.",
    "ordered": "The user wants it fixed.",
    "waived": "The user has waived it.",
}


class Finding(Data, tag="finding"):
    text: str
    state: State = "open"
    reason: str = ""  # the author's, for disputing it
    reply: str = ""  # the reviewer's, for upholding it
    is_checked: bool = False  # a review has followed its fix

    @property
    def in_full(self) -> str:
        """With both sides, and how it ended."""
        lines = (
            self.text,
            self.reason and f"The author disputes it: {self.reason}",
            self.reply and f"The reviewer upholds it: {self.reply}",
            _ENDINGS.get(self.state, ""),
        )
        return "\n".join(filter(None, lines))


Findings: TypeAlias = tuple[Finding, ...]


def those(findings: Findings, *states: State) -> Findings:
    return tuple(each for each in findings if each.state in states) if findings else ()


def in_full(findings: Findings, *states: State) -> tuple[str, ...]:
    return tuple(each.in_full for each in those(findings, *states))


def moved(findings: Findings, states: Iterable[State], to: State) -> Findings:
    return tuple(replace(each, state=to) if each.state in states else each for each in findings)
