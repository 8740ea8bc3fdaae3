"""What opens above the console: a choice that must be confirmed, and a page to read."""

from collections.abc import Sequence
from typing import ClassVar

import attrs
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen

from actors.words import UserWord
from adapters.console import ink
from adapters.console.widgets import Words


@attrs.frozen
class Option:
    key: str
    label: str
    word: UserWord


@attrs.frozen
class Proposal:
    """Its words name their subject, so nothing that changes meanwhile can redirect them."""

    question: str
    consequence: str
    options: Sequence[Option]


class Confirm(ModalScreen[UserWord | None]):
    def __init__(self, proposal: Proposal) -> None:
        super().__init__()
        self._proposal = proposal

    def compose(self) -> ComposeResult:
        keys = (*((each.key, each.label) for each in self._proposal.options), ("n", "Leave it"))
        options = (ink.line(key, f"bold {ink.ACCENT}") + "  " + ink.line(to) for key, to in keys)
        with Vertical():
            yield Words(ink.line(self._proposal.question, "bold"))
            yield Words(ink.line(self._proposal.consequence, ink.FAINT), classes="spaced")
            yield Words(ink.joined("\n", options))

    def on_key(self, event: events.Key) -> None:
        words = {each.key: each.word for each in self._proposal.options}
        if event.key in (*words, "n", "escape") and self.is_active:
            event.stop()
            self.dismiss(words.get(event.key))


class Reader(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,v,enter,question_mark", "close", priority=True)
    ]

    def __init__(self, title: str, page: Content) -> None:
        super().__init__()
        self._title, self._page = title, page

    def compose(self) -> ComposeResult:
        with VerticalScroll() as frame:
            frame.border_title = ink.line(self._title)
            frame.border_subtitle = ink.hints((("↑↓", "scroll"), ("esc", "close")))
            yield Words(self._page)

    def action_close(self) -> None:
        self.dismiss()
