"""Widgets that repaint only when what they show has changed."""

from collections.abc import Callable
from functools import partial
from typing import Any

from textual import events
from textual.content import Content
from textual.message import Message
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Input, Static

from adapters.ui.console import styled

Painter = Callable[[int], Content]  # of one row, by the width that it has

WHEEL_ROWS = 3
SAID_SECONDS = 12
WIDE_COLUMNS = 130  # from here on, a list stands beside what is selected in it

TOO_SOON = "That key came too soon to count. Look, then press it again."


class TextBlock(Static):
    """Takes no room while it is empty."""

    def __init__(self, content: Content = styled.NOTHING, **options: Any) -> None:
        super().__init__(content, markup=False, **options)
        self._shown = content
        self.display = bool(content)

    def show(self, content: Content) -> None:
        if not content.is_same(self._shown):
            self._shown = content
            self.display = bool(content)
            self.update(content)


class FittedTextBlock(TextBlock):
    """Keeps its scrolling parent from being much higher than it is."""

    def on_resize(self, resize: events.Resize) -> None:
        if isinstance(self.parent, Widget):
            self.parent.styles.max_height = resize.size.height + 1


class Said(TextBlock):
    """What came of the user's last key, for a while."""

    _fading: Timer | None = None

    def say(self, words: Content) -> None:
        self.show(words)
        if self._fading:
            self._fading.stop()
        self._fading = self.set_timer(SAID_SECONDS, partial(self.show, styled.NOTHING))


class WordsLine(Input):
    """For the user's own words. It is hidden until it is opened."""

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholder=placeholder, select_on_focus=False)
        self.cursor_blink = self.display = False

    def open(self, title: str, words: str) -> None:
        self.value = words
        self.cursor_position = len(words)
        self.border_title = styled.line(title)
        self.display = True

    def _on_paste(self, event: events.Paste) -> None:
        """Takes it whole. `Input` would drop all but its first line."""
        event.prevent_default().stop()
        self.replace(styled.verbatim(" ".join(event.text.splitlines())).plain, *self.selection)


class Rows(Widget):
    """A list that paints only the rows in sight. Its owner keeps the selection.

    Textual's own lists select by position and say so by message, so that an arrival could come
    between a key and its meaning.
    """

    ALLOW_SELECT = False

    class Clicked(Message):
        def __init__(self, row: Painter) -> None:
            super().__init__()
            self.row = row

    def __init__(self, on_paint: Callable[[], None] = lambda: None, **options: Any) -> None:
        super().__init__(**options)
        self._on_paint = on_paint
        self._rows: list[Painter] = []
        self._cursor: int | None = None
        self._first = 0
        self._painted = styled.NOTHING

    @property
    def page(self) -> int:
        return max(self.size.height, 1)

    @property
    def first(self) -> int:
        """Of the rows in sight."""
        return self._first

    def scroll_to_row(self, first: int) -> None:
        self._first = first
        self._repaint()

    def show(self, rows: list[Painter], cursor: int | None) -> None:
        if cursor is not None and cursor != self._cursor:
            self._bring_into_sight(cursor)
        self._rows, self._cursor = rows, cursor
        self._repaint()

    def render(self) -> Content:
        return self._painted

    def on_resize(self) -> None:
        if self._cursor is not None:
            self._bring_into_sight(self._cursor)
        self._repaint()

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) and self._first + at.y < len(self._rows):
            self.post_message(self.Clicked(self._rows[self._first + at.y]))

    def on_mouse_scroll_down(self) -> None:
        self.scroll_to_row(self._first + WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_to_row(self._first - WHEEL_ROWS)

    def _bring_into_sight(self, row: int) -> None:
        """With the row above it, which may be its heading."""
        self._first = max(min(self._first, row - 1), row - self.page + 1)

    def _repaint(self) -> None:
        width, count = self.size.width, len(self._rows)
        self._first = first = max(min(self._first, count - self.page), 0)
        places = range(first, min(first + self.page, count))
        painted = Content("\n").join([self._row(place, width) for place in places])
        if not painted.is_same(self._painted):
            self._painted = painted
            self.refresh()
        self._on_paint()

    def _row(self, place: int, width: int) -> Content:
        is_selected = place == self._cursor
        mark = Content.styled("▌" if is_selected else " ", styled.ACCENT)
        row = mark + styled.cell(self._rows[place](width - 2), width - 2) + self._thumb(place)
        return row.stylize_before("on $selection") if is_selected else row

    def _thumb(self, place: int) -> Content:
        count, page = len(self._rows), self.page
        if count <= page:
            return Content(" ")
        length = max(page * page // count, 1)
        start = self._first + self._first * (page - length) // (count - page)
        return Content.styled("▐" if start <= place < start + length else " ", styled.FAINT)


def key_line(keys: list[tuple[str, str]], corner: Content, width: int) -> Content:
    """Where room is short, the last two keys stay: they lead to all the others."""
    while (
        len(keys) > 2 and styled.hints(keys).cell_length + corner.cell_length + styled.GAP > width
    ):
        keys = [*keys[:-3], *keys[-2:]]
    return styled.spread(styled.hints(keys), corner, width)
