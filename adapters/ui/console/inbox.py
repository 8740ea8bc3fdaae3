"""The inbox: the list, the selected question with its choices, and its documents beside it."""

from collections.abc import Callable, Iterator
from string import ascii_lowercase
from typing import ClassVar

import attrs
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input

from actors.base.words import Say
from adapters.daemon import api
from adapters.ui.console import documents, inbox_text, styled
from adapters.ui.console.dialogs import Reader
from adapters.ui.console.inbox_state import Entry, InboxState
from adapters.ui.console.jobs import in_background, send_in_background
from adapters.ui.console.run_client import RunClient
from adapters.ui.console.widgets import TOO_SOON, FittedTextBlock, Rows, TextBlock, WordsLine
from adapters.views import shapes

# No command has one of these keys, here or on the board. A later choice is typed as words.
ANSWER_KEYS = "abcdefghi"

_COMMAND_KEYS = "jkmoqtv"
_WHILE_WRITING = ("stop_writing", "scroll")


@attrs.frozen
class _EntryRow:
    entry: Entry

    def __call__(self, width: int) -> Content:
        return inbox_text.entry_row(self.entry, width)


class Choices(VerticalScroll, can_focus=False):
    _shown: object = None

    def show(self, entry: Entry | None) -> None:
        question = entry.question if entry and entry.is_open else None
        shown = question and (question.choices, question.recommended)
        if shown == self._shown:
            return
        self._shown = shown
        self.remove_children()
        if entry and question:
            self.mount_all(
                Horizontal(
                    TextBlock(inbox_text.choice_key(choice, entry), classes="key"),
                    TextBlock(inbox_text.choice_text(choice, entry)),
                )
                for choice in question.choices
            )


class InboxPane(Vertical, can_focus=True):
    # With priority, a key is dealt with before the next is looked at.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", priority=True),
        Binding("down,j", "move(1)", priority=True),
        Binding("pageup", "scroll(-1)", priority=True),
        Binding("pagedown", "scroll(1)", priority=True),
        Binding("enter", "write", priority=True),
        Binding("escape", "stop_writing"),
        Binding("v", "read", priority=True),
        Binding("o", "open_tab", priority=True),
        Binding("m", "mark_reports", priority=True),
        *(
            Binding(letter, f"pick('{letter}')", priority=True)
            for letter in ascii_lowercase
            if letter not in _COMMAND_KEYS
        ),
    ]

    def __init__(self, client: RunClient, clock: Callable[[], float]) -> None:
        super().__init__()
        self.state = InboxState(clock)
        self._client = client
        self._writing_to = ""  # a question's id
        self._unfinished: dict[str, str] = {}  # words, by question
        self._sending: set[str] = set()
        self._documents: documents.Documents = {}
        self._documents_for: object = None

        self._alerts = TextBlock(id="alerts")
        self._list = Rows(id="list")
        self._list.border_title = "Inbox"
        self._story = FittedTextBlock()
        self._choices = Choices()
        self._document = TextBlock()
        self._line = WordsLine("Your own words")

    @property
    def is_writing(self) -> bool:
        return bool(self._writing_to)

    def compose(self) -> ComposeResult:
        yield self._alerts
        with Vertical(id="desk"):
            yield self._list
            with Horizontal(id="reading"):
                with Vertical(id="card"):
                    yield VerticalScroll(self._story, id="story", can_focus=False)
                    yield self._choices
                yield VerticalScroll(self._document, id="documents", can_focus=False)
        yield self._line

    def keys(self) -> Iterator[tuple[str, str]]:
        if self.is_writing:
            yield from (("enter", "send"), ("esc", "put aside"))
            return
        entry = self.state.selected
        if entry and entry.question and entry.is_open:
            if letters := ANSWER_KEYS[: len(entry.question.choices)]:
                yield f"a-{letters[-1]}" if letters[1:] else letters, "answer"
            yield "enter", "own words"
        elif any(not each.question for each in self.state.entries):
            yield "m", "mark reports read"
        if self.state.entries:
            yield "↑↓", "move"
        if entry:
            yield "v", "view"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self.is_writing or action in _WHILE_WRITING

    def take_news(self) -> None:
        self.state.update(self._client.inbox)
        self._alerts.show(inbox_text.alerts(self._client.inbox))
        self._paint()

    async def catch_up(self) -> None:
        """The user has been answering on another screen."""
        await self._client.look()
        if self.state.selected and not self.state.selected.is_open and not self.is_writing:
            self.state.go_on()
            self._paint()

    def take_keys(self) -> None:
        self.state.steadiness.unsettle()
        self.screen.set_focus(self._line if self.is_writing else self)

    def on_focus(self) -> None:
        if self.screen.focused is self:
            self.take_keys()

    def on_rows_clicked(self, click: Rows.Clicked) -> None:
        entry = click.row.entry if isinstance(click.row, _EntryRow) else None
        if entry in self.state.entries and not self.is_writing:
            self.state.go_to(self.state.entries[self.state.entries.index(entry)])
            self._show_selected()

    def action_move(self, by: int) -> None:
        self.state.move(by)
        self._show_selected()

    def action_scroll(self, pages: int) -> None:
        for view in self.query(VerticalScroll):
            view.scroll_relative(y=pages * max(view.size.height - 1, 1), animate=False)

    def action_pick(self, letter: str) -> None:
        """A letter that comes on the heels of another key or of a change may be meant for else."""
        was_steady = self.state.steadiness.is_steady
        self.state.steadiness.unsettle()
        if not (question := self._open_question()):
            return
        if letter not in ANSWER_KEYS[: len(question.choices)]:
            self._client.say(
                styled.line(f"No choice has the key {letter}. Enter takes your own words.")
            )
        elif not was_steady:
            self._client.say(styled.line(TOO_SOON))
        else:
            self._answer(question.id, letter)

    def action_write(self) -> None:
        if question := self._open_question():
            self._writing_to = question.id
            self._line.open(f"Your answer to {question.id}", self._unfinished.get(question.id, ""))
            self.take_keys()

    def action_stop_writing(self) -> None:
        if self.is_writing:
            self._unfinished[self._writing_to], self._writing_to = self._line.value, ""
            self.take_keys()
            self._line.display = False

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        if self.is_writing and submitted.value.strip() and (question := self._open_question()):
            self.action_stop_writing()
            self._answer(question.id, submitted.value, is_typed=True)

    def action_read(self) -> None:
        if entry := self.state.selected:
            whole = {"Question" if entry.question else "Report": inbox_text.in_full(entry)}
            self.app.push_screen(Reader(entry.id, documents.joined(whole | self._documents)))

    def action_open_tab(self) -> None:
        if self.state.selected and (ticket := self.state.selected.item.ticket):
            send_in_background(self, self._client.send, api.Focus(ticket))
        else:
            self._client.say(styled.line("This is about no ticket, so it has no tab."))

    def action_mark_reports(self) -> None:
        if self.state.selected and not self.state.selected.question:
            self.state.go_on()
        reports = tuple(report.id for report in self._client.inbox.reports)
        send_in_background(self, self._client.send, api.MarkSeen(reports))

    def _open_question(self) -> shapes.Question | None:
        """The selected one, if it can take an answer now. If not, the user hears why."""
        entry = self.state.selected
        if not (entry and entry.question):
            why = "That key found no question to answer."
        elif not entry.is_open:
            why = "This question is no longer open, so nothing was sent."
        elif entry.id in self._sending:
            why = "Your answer to this question is on its way."
        else:
            return entry.question
        self._client.say(styled.line(why))
        return None

    def _answer(self, question: str, words: str, *, is_typed: bool = False) -> None:
        async def send() -> None:
            is_taken = await self._client.send(api.Word(Say(question, words)))
            self._sending.remove(question)
            if is_taken and is_typed:
                del self._unfinished[question]
            entry = self.state.selected
            if is_taken and entry and entry.id == question and not entry.is_open:
                self.state.go_on()
                self._paint()

        self._sending.add(question)
        send_in_background(self, send)

    def _show_selected(self) -> None:
        """Only what the user goes to counts as seen: the room may be empty."""
        self._paint()
        if (entry := self.state.selected) and entry.is_open:
            send_in_background(self, self._client.send, api.MarkSeen((entry.item.id,)))

    def _paint(self) -> None:
        entries, entry = self.state.entries, self.state.selected
        self._list.show([*map(_EntryRow, entries)], entries.index(entry) if entry else None)
        has_prompt = bool(self._client.inbox.blocked or self._client.status.prompting)
        at_rest = inbox_text.at_rest(len(entries), has_prompt=has_prompt)
        self._story.show(inbox_text.story(entry) if entry else at_rest)
        self._choices.show(entry)
        self.set_class(not entry, "-at-rest")
        if (wording := entry and entry.wording) != self._documents_for:
            self._documents_for = wording
            self._show_documents({})
            self.query_one("#story").scroll_home(animate=False)
            in_background(self, self._fetch_documents, entry, group="documents")
        self.refresh_bindings()

    async def _fetch_documents(self, entry: Entry | None) -> None:
        if entry:
            self._show_documents(
                await documents.fetch(self._client.backend, entry.item.ticket, entry.item)
            )

    def _show_documents(self, found: documents.Documents) -> None:
        self._documents = found
        self._document.show(documents.joined(found))
        frame = self.query_one("#documents")
        frame.border_title = styled.joined(" · ", map(styled.line, found))
        frame.display = bool(found)
        frame.scroll_home(animate=False)
