"""The screen of `huntaway review`, which the console opens too."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import ClassVar

import anyio
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Input

from adapters.daemon import api
from adapters.support.errors import SetupError
from adapters.support.text import ticket_list
from adapters.ui.console import review_text, styled
from adapters.ui.console.backend import Backend, Request
from adapters.ui.console.dialogs import Confirm, Reader, help_page
from adapters.ui.console.jobs import ScreenWithJobs, in_background, send_in_background
from adapters.ui.console.review_pane import ChangePane
from adapters.ui.console.review_state import ReviewState
from adapters.ui.console.run_client import explained
from adapters.ui.console.themes import switch_theme
from adapters.ui.console.widgets import (
    TOO_SOON,
    WIDE_COLUMNS,
    Rows,
    Said,
    TextBlock,
    WordsLine,
    key_line,
)
from adapters.views import shapes

_FAR = 1_000_000


class Review(ScreenWithJobs):
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE_COLUMNS, "-wide")]  # noqa: RUF012
    # With priority, a key is dealt with before the next is looked at.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(keys, action, priority=True)
        for keys, action in {
            "a": "approve",
            "s": "write",
            "n,right": "skip",
            "p,left": "back",
            "x": "mark",
            "X": "mark_all",
            "A": "approve_marked",
            "up,k": "move(-1)",
            "down,j": "move(1)",
            "home,g": f"move(-{_FAR})",
            "end,G": f"move({_FAR})",
            "pageup,b": "turn(-1)",
            "pagedown,space": "turn(1)",
            "left_square_bracket": "file(-1)",
            "d,right_square_bracket": "file(1)",
            "enter,v": "read",
            "escape": "escape",
            "t": "theme",
            "question_mark,f1": "help",
            "q,ctrl+c": "leave",
        }.items()
    ]

    def __init__(
        self,
        backend: Backend,
        clock: Callable[[], float] = time.monotonic,
        *,
        only: Collection[int] = (),
        first: str = "",
    ) -> None:
        """It lists `only` these tickets, if any are given, and begins at the question `first`."""
        super().__init__()
        self.state = ReviewState(clock)
        self._backend, self._only, self._first = backend, only, first
        self._looking = anyio.Lock()  # so that an older picture never follows a newer one
        self._is_writing = False
        self._unfinished: dict[int, str] = {}  # words, by ticket
        self._sending: set[str] = set()

        self._headline = Rows(id="headline")
        self._banner = TextBlock(id="banner")
        self._list = Rows(id="changes")
        self._pane = ChangePane(backend, self.state.steadiness.unsettle)
        self._at_rest = TextBlock(id="at-rest")
        self._line = WordsLine("What is to change?")
        self._said = Said(id="said")
        self._keys = Rows(id="keys")

    @property
    def _is_reading(self) -> bool:
        """The page has the whole screen, and the arrows."""
        return self.has_class("-reading")

    def compose(self) -> ComposeResult:
        yield from (self._headline, self._banner)
        yield Vertical(self._list, self._pane, self._at_rest, id="review")
        yield from (self._line, self._said, self._keys)

    def on_mount(self) -> None:
        self._paint()
        in_background(self, self._watch)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self._is_writing or action == "escape"

    async def look(self) -> None:
        async with self._looking:
            try:
                found = await self._backend.call(api.ReadChanges(), shapes.Changes)
            except SetupError as error:
                self._banner.show(styled.line(explained(error), styled.BAD))
            else:
                self._banner.show(styled.NOTHING)
                self._pane.try_again()
                self._take_in(
                    [c for c in found.changes if not self._only or c.ticket in self._only]
                )

    # Moving

    def on_rows_clicked(self, click: Rows.Clicked) -> None:
        change = click.row.change if isinstance(click.row, review_text.ChangeRow) else None
        if change in self.state.listed and not self._is_writing:
            self.state.go_to(change)
            self._paint()

    def action_move(self, by: int) -> None:
        if self._is_reading:
            self._pane.scroll_rows(by)
        else:
            self.state.move(by)
            self._paint()

    def action_skip(self) -> None:
        self.state.go_on()
        self._paint()

    def action_back(self) -> None:
        self.state.move(-1)
        self._paint()

    def action_read(self) -> None:
        self.add_class("-reading")
        self._paint()

    def action_turn(self, pages: int) -> None:
        self._pane.turn(pages)
        self.action_read()

    def action_file(self, by: int) -> None:
        self._pane.go_to_file(by)
        self.action_read()

    async def action_escape(self) -> None:
        if self._is_writing:
            self._stop_writing()
        elif self._is_reading:
            self.remove_class("-reading")
            self._paint()
        elif self._is_in_the_console:
            await self.action_leave()

    def action_theme(self) -> None:
        switch_theme(self.app)

    def action_help(self) -> None:
        self.app.push_screen(Reader("Keys", help_page(review_text.HELP)))

    async def action_leave(self) -> None:
        await self.finish_sending()
        if self._is_in_the_console:
            self.dismiss()
        else:
            self.app.exit()

    # Deciding

    def on_key(self) -> None:
        """A key with no meaning: the user may be typing words, with no line open for them."""
        self.state.steadiness.unsettle()

    def action_approve(self) -> None:
        if (change := self._open_change()) and self._is_meant(change):
            self._decide(api.Approve((change.question,)))

    def action_mark(self) -> None:
        if not (change := self._open_change()):
            return
        if self.state.is_marked(change):
            self.state.mark([change], on=False)
        elif not change.waives or self._is_meant(change):
            self.state.mark([change], on=True)
            self.state.move(1)
        self._paint()

    def action_mark_all(self) -> None:
        """Or none, if all are. One that has findings to waive is only ever marked by itself."""
        plain = [each for each in self.state.waiting if not each.waives]
        if all(map(self.state.is_marked, plain)):
            self.state.mark(self.state.listed, on=False)
        else:
            self.state.mark(plain, on=True)
        left = [each.ticket for each in self.state.waiting if not self.state.is_marked(each)]
        if left and (self.state.marked or not plain):
            self._say(f"Not marked, since there are findings to read: {ticket_list(left)}.")
        self._paint()

    def action_approve_marked(self) -> None:
        if marked := self.state.marked:
            self.app.push_screen(Confirm(review_text.approval_of(marked)), self._decide)
        else:
            self._say("Nothing is marked. x marks this change, and X all of them.")

    def action_write(self) -> None:
        if change := self._open_change():
            self._is_writing = True
            title = f"Send #{change.ticket} back to its agent"
            self._line.open(title, self._unfinished.get(change.ticket, ""))
            self.set_focus(self._line)
            self._paint()

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        if self._is_writing and submitted.value.strip() and (change := self._open_change()):
            self._stop_writing()
            self._decide(api.SendBack(change.question, submitted.value))

    def _stop_writing(self) -> None:
        if self.state.selected:
            self._unfinished[self.state.selected.ticket] = self._line.value
        self._is_writing = self._line.display = False
        self.set_focus(None)
        self.state.steadiness.unsettle()
        self._paint()

    def _open_change(self) -> shapes.Change | None:
        """The selected one, if it can take a word now. If not, the user hears why."""
        if not (change := self.state.selected):
            self._say("No change waits for you.")
        elif not self.state.is_open(change):
            self._say("This change no longer waits, so nothing was sent.")
        elif change.question in self._sending:
            self._say("Your word on this change is on its way.")
        else:
            return change
        return None

    def _is_meant(self, change: shapes.Change) -> bool:
        """Whether a key can stand for its approval. If not, the user hears why."""
        was_steady = self.state.steadiness.is_steady
        self.state.steadiness.unsettle()
        if change.waives and not self._pane.has_shown_the_stakes:
            self._say("First read the findings that this would waive. Space shows the rest.")
            return False
        if not was_steady:
            self._say(TOO_SOON)
        return was_steady

    def _decide(self, request: api.Approve | api.SendBack | None) -> None:
        if request:
            questions = (
                request.questions if isinstance(request, api.Approve) else [request.question]
            )
            self._sending.update(questions)
            send_in_background(self, self._send, request, questions)

    async def _send(self, request: Request, questions: Sequence[str]) -> None:
        """Nothing is sent again, since it may have had its effect."""
        decided = [each for each in self.state.listed if each.question in questions]
        try:
            said = await self._backend.call(request, api.Said)
        except SetupError as error:
            self._said.say(styled.line(explained(error), styled.BAD))
            decided = []
        else:
            self._said.say(styled.line(said.text, styled.GOOD))
        for change in decided:
            self._unfinished.pop(change.ticket, None)
        await self.look()
        self._sending.difference_update(questions)
        if self.state.selected in decided and not self._is_writing:
            self.action_skip()

    # Showing

    @property
    def _is_in_the_console(self) -> bool:
        return self.app.screen_stack[0] is not self

    async def _watch(self) -> None:
        while True:
            await self.look()
            await anyio.sleep(self._backend.look_seconds)

    def _take_in(self, changes: Sequence[shapes.Change]) -> None:
        marked = self.state.marked
        self.state.update(changes)
        gone = (each for each in marked if not self.state.is_open(each))
        if lost := [each.ticket for each in gone if each.question not in self._sending]:
            self._say(f"No longer as you saw it, and so no longer marked: {ticket_list(lost)}.")
        if first := [each for each in self.state.listed if each.question == self._first]:
            self.state.go_to(first[0])
        self._first = ""
        self._at_rest.show(review_text.at_rest(self._only))  # only now is it known
        self._paint()

    def _paint(self) -> None:
        state, change = self.state, self.state.selected
        rows = [
            review_text.ChangeRow(each, state.is_open(each), state.is_marked(each))
            for each in state.listed
        ]
        self._list.show([*rows], state.listed.index(change) if change else None)
        if not change:
            self.remove_class("-reading")
        self._list.styles.max_height = len(rows)
        self._list.display = self._pane.display = bool(change)
        self._at_rest.display = not change
        self._headline.show([partial(review_text.headline, state)], None)
        is_late = change and not state.is_open(change) and change.question not in self._sending
        self._pane.show(change, is_late=bool(is_late))
        self._keys.show([partial(key_line, [*self._key_hints()], styled.NOTHING)], None)

    def _key_hints(self) -> Iterator[tuple[str, str]]:
        if self._is_writing:
            yield from (("enter", "send"), ("esc", "put aside"))
            return
        if marked := self.state.marked:
            yield "A", f"approve {len(marked)}"
        if change := self.state.selected:
            if self.state.is_open(change):
                yield from (("a", "waive" if change.waives else "approve"), ("s", "send back"))
            yield from (("n", "skip"), ("x", "mark"))
            yield "d", "next file" if self._is_reading else "diff"
            yield "space", "more"
        leave = "q", "back" if self._is_in_the_console else "quit"
        yield from (("esc", "list") if change and self._is_reading else leave, ("?", "help"))

    def _say(self, words: str) -> None:
        self._said.say(styled.line(words))
