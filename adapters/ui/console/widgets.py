"""Widgets that repaint only when what they show has changed, and their work in the background."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from textual import events
from textual.content import Content
from textual.dom import DOMNode
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from adapters.ui.console import styled

Painter = Callable[[int], Content]  # of one row, by the width that it has

WHEEL_ROWS = 3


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

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._rows: list[Painter] = []
        self._cursor: int | None = None
        self._first = 0
        self._painted = styled.NOTHING

    @property
    def page(self) -> int:
        return max(self.size.height, 1)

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
        self._first += WHEEL_ROWS
        self._repaint()

    def on_mouse_scroll_up(self) -> None:
        self._first -= WHEEL_ROWS
        self._repaint()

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


def in_background(
    owner: DOMNode, job: Callable[..., Awaitable[object]], *arguments: object, group: str = ""
) -> None:
    """Leaves the keys free. The job ends with its owner, or when another of its `group` starts."""
    work: Any = partial(job, *arguments)  # no coroutine fits the annotation of `run_worker`
    owner.run_worker(work, group=group, exclusive=bool(group))
