"""What opens above the console: a choice that must be confirmed, words to type, a page to read."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Generic, TypeVar

import attrs
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input

from adapters.ui.console import styled
from adapters.ui.console.widgets import TextBlock, WordsLine

HelpSections = Mapping[str, Mapping[str, str]]

W = TypeVar("W")

_KEY_WIDTH = 12

HELP: HelpSections = {
    "Inbox": {
        "a b c …": "Answer with that choice",
        "enter": "Answer in your own words. esc puts them aside",
        "pgup pgdn": "Scroll the question, and what is beside it",
        "m": "Mark every report as read",
    },
    "Board": {
        "s": "Swap: let the ticket land before one that it waits for",
        "p  r  u": "Park the ticket; retry it; undo it once it has landed",
        "A  !": "Ask the ticket's agent a question; set its priority",
        "x  X": "Stop the ticket; stop a role of its milestone",
    },
    "Both": {
        "tab": "Go between the inbox and the board",
        "↑ ↓  k j": "Move",
        "R": "Review the changes that wait for you",
        "v": "View it whole, with its draft, plan and diff",
        "o": "Open the ticket's tab in herdr",
        "P": "Pause the run, or let it go on",
        "t  q": "Light or dark; quit, which stops nothing",
    },
    "Signs": {
        "■■■■■": "Plan, build, verify, review, land",
        "for  ctx": "Time in the stage; how full the agent's context is",
        "after": "#4 is a blocker; ↑4 lands first by a landing order",
        "done ~": "The median forecast, and its 10–90% band",
    },
}


@attrs.frozen
class Option(Generic[W]):
    key: str
    label: str
    word: W


@attrs.frozen
class Proposal(Generic[W]):
    """Its words name their subject, so nothing that changes meanwhile can redirect them."""

    question: str
    consequence: str
    options: Sequence[Option[W]]


class Confirm(ModalScreen[W | None]):
    def __init__(self, proposal: Proposal[W]) -> None:
        super().__init__()
        self._proposal = proposal

    def compose(self) -> ComposeResult:
        keys = (*((each.key, each.label) for each in self._proposal.options), ("n", "Leave it"))
        options = (
            styled.line(key, f"bold {styled.ACCENT}") + "  " + styled.line(to) for key, to in keys
        )
        with Vertical():
            yield TextBlock(styled.line(self._proposal.question, "bold"))
            yield TextBlock(styled.line(self._proposal.consequence, styled.FAINT), classes="spaced")
            yield TextBlock(styled.joined("\n", options))

    def on_key(self, event: events.Key) -> None:
        words = {each.key: each.word for each in self._proposal.options}
        if event.key in (*words, "n", "escape") and self.is_active:
            event.stop()
            self.dismiss(words.get(event.key))


class Prompt(ModalScreen[str]):
    """Gives the words that were typed, or none after `esc`."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss('')", priority=True)]

    def __init__(self, title: str, placeholder: str) -> None:
        super().__init__()
        self._line = WordsLine(placeholder)
        self._line.open(title, "")

    def compose(self) -> ComposeResult:
        yield self._line

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        if self.is_active:
            self.dismiss(submitted.value.strip())


class Reader(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,v,enter,question_mark", "close", priority=True)
    ]

    def __init__(self, title: str, page: Content) -> None:
        super().__init__()
        self._title, self._page = title, page

    def compose(self) -> ComposeResult:
        with VerticalScroll() as frame:
            frame.border_title = styled.line(self._title)
            frame.border_subtitle = styled.hints((("↑↓", "scroll"), ("esc", "close")))
            yield TextBlock(self._page)

    def action_close(self) -> None:
        self.dismiss()


def help_page(sections: HelpSections) -> Content:
    return styled.joined("\n\n", (_help_section(title, keys) for title, keys in sections.items()))


def _help_section(title: str, keys: Mapping[str, str]) -> Content:
    rows = (
        Content.assemble((key.ljust(_KEY_WIDTH), f"bold {styled.ACCENT}"), what)
        for key, what in keys.items()
    )
    return styled.joined("\n", (styled.line(title, "bold"), *rows))
