"""The console's main screen, and the keys that work all over it."""

import time
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen

from actors.base.words import Pause
from adapters.daemon import api
from adapters.ui.console import styled
from adapters.ui.console.backend import Backend
from adapters.ui.console.board import BoardPane
from adapters.ui.console.dialogs import HELP, HelpSections, Reader, help_page
from adapters.ui.console.headline import banner, headline
from adapters.ui.console.inbox import InboxPane
from adapters.ui.console.jobs import ScreenWithJobs, in_background, send_in_background
from adapters.ui.console.review import Review
from adapters.ui.console.run_client import RunClient
from adapters.ui.console.themes import DARK, THEMES, switch_theme
from adapters.ui.console.widgets import WIDE_COLUMNS, Rows, Said, TextBlock, key_line

TALL_ROWS = 34  # from here on, the board stands below the inbox


class Overview(ScreenWithJobs):
    AUTO_FOCUS = "InboxPane"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE_COLUMNS, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (TALL_ROWS, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab,shift+tab", "switch", priority=True),
        Binding("R", "review", priority=True),
        Binding("P", "pause", priority=True),
        Binding("t", "theme", priority=True),
        Binding("question_mark,f1", "help", priority=True),
        Binding("q,ctrl+c", "leave", priority=True),
    ]
    help_sections: ClassVar[HelpSections] = HELP

    def __init__(self, backend: Backend, clock: Callable[[], float] = time.monotonic) -> None:
        super().__init__()
        self._clock = clock
        self._said = Said(id="said")
        self.client = RunClient(backend, self.take_news, self._said.say)
        self.inbox = InboxPane(self.client, clock)
        self.board = BoardPane(self.client)
        self._pane: InboxPane | BoardPane = self.inbox
        self._headline = Rows(id="headline")
        self._banner = TextBlock(id="banner")
        self._keys = Rows(id="keys")

    def compose(self) -> ComposeResult:
        yield from (self._headline, self._banner, self.inbox, self.board, self._said, self._keys)

    def on_mount(self) -> None:
        self.inbox.add_class("-active")
        self.bindings_updated_signal.subscribe(self, lambda _: self._show_keys())
        in_background(self, self.client.watch)
        in_background(self, self.client.keep_forecasting)

    def on_screen_resume(self) -> None:
        self._pane.take_keys()

    def on_descendant_focus(self) -> None:
        """A click moves the focus too."""
        if self.focused and self._pane not in self.focused.ancestors_with_self:
            self.action_switch()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (self._pane is self.inbox and self.inbox.is_writing)

    def take_news(self) -> None:
        self._headline.show([partial(headline, self.client)], None)
        self._banner.show(banner(self.client))
        self.set_class(self.client.away is not None, "-away")
        if self.client.is_known:
            self.inbox.take_news()
            self.board.take_news()
        self._show_keys()

    def corner(self) -> Content:
        """What stands at the end of the line of keys."""
        return styled.NOTHING

    def action_switch(self) -> None:
        self._pane.remove_class("-active")
        self._pane = self.board if self._pane is self.inbox else self.inbox
        self._pane.add_class("-active")
        self._pane.take_keys()

    def action_review(self) -> None:
        first = self.inbox.state.selected.id if self.inbox.state.selected else ""
        review = Review(self.client.backend, self._clock, first=first)
        self.app.push_screen(review, lambda _: in_background(self, self.inbox.catch_up))

    def action_pause(self) -> None:
        pause = Pause(on=not self.client.status.paused)
        send_in_background(self, self.client.send, api.Word(pause))

    def action_theme(self) -> None:
        switch_theme(self.app)

    def action_help(self) -> None:
        self.app.push_screen(Reader("Keys", help_page(self.help_sections)))

    async def action_leave(self) -> None:
        await self.finish_sending()
        self.app.exit()

    def _show_keys(self) -> None:
        keys = [*self._pane.keys()]
        if self.check_action("switch", ()):
            if any(each.is_review for each in self.client.inbox.questions):
                keys.insert(0, ("R", "review"))
            keys += ("tab", "board" if self._pane is self.inbox else "inbox"), ("?", "help")
        self._keys.show([partial(key_line, keys, self.corner())], None)


class Console(App[None]):
    TITLE = "huntaway"
    CSS_PATH = "console.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, first_screen: Screen[None], theme: str = "dark") -> None:
        super().__init__()
        self.first_screen = first_screen
        self.animation_level = "none"
        for each in THEMES.values():
            self.register_theme(each)
        self.theme = THEMES[theme].name

    def get_default_screen(self) -> Screen[None]:
        return self.first_screen

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return DARK.variables
