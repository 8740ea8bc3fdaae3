"""The selected change: a line that says where in it the user is, and its page below."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from adapters.daemon import api
from adapters.support.errors import SetupError
from adapters.ui.console import styled
from adapters.ui.console.backend import Backend
from adapters.ui.console.jobs import in_background
from adapters.ui.console.review_page import Page
from adapters.ui.console.widgets import Rows
from adapters.views import shapes
from adapters.views.diffs import FileDiff, files_of

_MARGINS = 2  # of `Rows`
_READING = "Reading the diff…"


class ChangePane(Vertical):
    def __init__(self, backend: Backend, on_new_page: Callable[[], None]) -> None:
        super().__init__()
        self._backend, self._on_new_page = backend, on_new_page
        self._change: shapes.Change | None = None
        self._is_late = False
        self._files: list[FileDiff] | str = []
        self._is_diff_wanted = False  # by a key that came before the diff did
        self._page: Page | None = None
        self._width = 0  # that the page has
        self._seen: set[int] = set()  # those of its rows that have been in sight
        self._title = Rows(id="change-title")
        self._rows = Rows(id="change-page", on_paint=self._note_the_place)

    @property
    def has_shown_the_stakes(self) -> bool:
        return self._page is not None and self._seen.issuperset(range(self._page.stakes_end))

    def compose(self) -> ComposeResult:
        yield from (self._title, self._rows)

    def on_resize(self) -> None:
        if self.size.width != self._width:
            had_shown_them = self.has_shown_the_stakes
            self._seen.clear()
            self._lay_out()
            if self._page and had_shown_them:
                self._seen.update(range(self._page.stakes_end))

    def show(self, change: shapes.Change | None, *, is_late: bool) -> None:
        self._is_late = is_late
        if change is not self._change:
            self._change, self._files, self._page = change, _READING, None
            self._is_diff_wanted = False
            self._rows.scroll_to_row(0)
            self._seen.clear()
            self._lay_out()
            in_background(self, self._fetch, change, group="diff")
        self._show_title()

    def try_again(self) -> None:
        """If the diff could not be read."""
        if isinstance(self._files, str) and self._files != _READING:
            in_background(self, self._fetch, self._change, group="diff")

    def scroll_rows(self, by: int) -> None:
        self._rows.scroll_to_row(self._rows.first + by)

    def turn(self, pages: int) -> None:
        self.scroll_rows(pages * max(self._rows.page - 1, 1))

    def go_to_file(self, by: int) -> None:
        self._is_diff_wanted = by > 0 and self._files == _READING
        starts, row = self._page.file_starts if self._page else [], self._rows.first
        earlier = max((start for start in starts if start < row), default=0)
        later = min((start for start in starts if start > row), default=row)
        self._rows.scroll_to_row(later if by > 0 else earlier)

    async def _fetch(self, change: shapes.Change | None) -> None:
        if change:
            try:
                diff = await self._backend.call(api.ReadDiff(change.question), api.Said)
            except SetupError as error:
                self._files = f"The diff cannot be shown: {error.cause}"
            else:
                self._files = files_of(diff.text)
                self._on_new_page()
            self._lay_out()
            if self._is_diff_wanted:
                self.go_to_file(1)

    def _lay_out(self) -> None:
        self._width = self.size.width
        if self._change and self._width:
            self._page = Page(self._change, self._files, self._width - _MARGINS)
            self._rows.show(self._page.rows, None)

    def _note_the_place(self) -> None:
        if self._page and self._rows.size.height:
            first = self._rows.first
            self._seen.update(range(first, min(first + self._rows.page, self._page.stakes_end)))
            self._show_title()

    def _show_title(self) -> None:
        if self._change:
            self._title.show([partial(self._title_row, self._change)], None)

    def _title_row(self, change: shapes.Change, width: int) -> Content:
        title = styled.line(f"#{change.ticket} {change.label}", f"bold {styled.ACCENT}")
        if self._is_late:
            return styled.spread(title, styled.line("no longer waits", styled.YOURS), width)
        page, first = self._page, self._rows.first
        if not page or (count := len(page.rows)) <= self._rows.page:
            return title
        path = styled.line(page.path_at(first)).plain
        path = path if len(path) <= width // 2 else f"…{path[-(width // 2) :]}"
        place = f"{path} {min(100 * (first + self._rows.page) // count, 100)}%"
        return styled.spread(title, styled.line(place, styled.FAINT), width)
