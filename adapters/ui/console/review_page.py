"""One change as a page: why it waits, what is said of it, its files and its diff."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

import attrs
from rich.cells import chop_cells
from textual.content import Content

from adapters.support.text import lines
from adapters.ui.console import styled
from adapters.ui.console.widgets import Painter
from adapters.views import change_text, shapes
from adapters.views.diffs import FileDiff, Kind, Line

_DIGITS = 3  # of a line's number, at the least
_NARROWEST = 30
_TONES = {"plain": "", "faint": styled.FAINT, "yours": styled.YOURS}
_STYLES: dict[Kind, str] = {
    "added": styled.GOOD,
    "removed": styled.BAD,
    "kept": "",
    "hunk": styled.ACCENT,
    "note": styled.FAINT,
}


@attrs.frozen
class _Prose:
    content: Content = styled.NOTHING

    def __call__(self, width: int) -> Content:
        return self.content


@attrs.frozen
class _Code:
    """Styled only once it is in sight, since a diff may have a hundred thousand."""

    gutter: str
    text: str
    kind: Kind

    def __call__(self, width: int) -> Content:
        return Content.assemble((self.gutter, styled.FAINT), (self.text, _STYLES[self.kind]))


class Page:
    """Long lines are folded and never cut: an approval is of all that they hold."""

    def __init__(self, change: shapes.Change, files: Sequence[FileDiff] | str, width: int) -> None:
        """In place of `files` it takes the reason why there are none."""
        self.rows: list[Painter] = []
        self.file_starts: list[int] = []
        self._paths: list[str] = []
        self._width = max(width, _NARROWEST)
        self._guarded = change_text.guarded(change)

        self._add_sections(change_text.stakes(change))
        self.stakes_end = len(self.rows) - 1
        self._add_sections(change_text.background(change))
        self._add(styled.line("Files", "bold"))
        if isinstance(files, str):
            for path in change.files:
                self._add(self._name(path))
            self._add(styled.line(files, styled.FAINT))
            return
        guarded_first = sorted(files, key=lambda file: file.path not in self._guarded)
        for file in guarded_first:
            self._add(styled.joined("  ", (self._name(file.path), _counts(file))))
        for file in guarded_first:
            self._add_file(file)

    def path_at(self, row: int) -> str:
        place = bisect_right(self.file_starts, row)
        return self._paths[place - 1] if place else ""

    def _add(self, content: Content, lead: Content = styled.NOTHING) -> None:
        hanging = Content(" " * lead.cell_length)
        for row in content.wrap(self._width - lead.cell_length):
            self.rows.append(_Prose(lead + row))
            lead = hanging

    def _add_sections(self, sections: change_text.Sections) -> None:
        for heading, paragraphs in sections.items():
            self._add(styled.line(heading, "bold"))
            for text, lead, tone in paragraphs:
                self._add(styled.block(text, _TONES[tone]), Content.styled(lead, styled.FAINT))
            self.rows.append(_Prose())

    def _add_file(self, file: FileDiff) -> None:
        self.rows.append(_Prose())
        self.file_starts.append(len(self.rows))
        self._paths.append(file.path)
        for row in self._name(file.path).wrap(self._width):
            self.rows.append(_Prose(styled.cell(row, self._width).stylize_before("bold on $panel")))
        digits = max(len(str(max((line.number for line in file.lines), default=0))), _DIGITS)
        for line in file.lines:
            self.rows += _rows_of(line, digits, self._width)

    def _name(self, path: str) -> Content:
        if path in self._guarded:
            return styled.line(f"{path} (guarded)", styled.YOURS)
        return styled.line(path)


def _counts(file: FileDiff) -> Content:
    added, removed = file.lines_that_are("added"), file.lines_that_are("removed")
    counts = (
        styled.line(f"+{added:,}" if added else "", styled.GOOD),
        styled.line(f"-{removed:,}" if removed else "", styled.BAD),
    )
    return styled.joined(" ", counts)


def _rows_of(line: Line, digits: int, width: int) -> Iterator[_Code]:
    """The sign is repeated, so that the rest of a line cannot pass for a line of its own."""
    sign = line.text[:1] if line.kind in ("added", "removed", "kept") else ""
    text, gutter = lines(line.text[len(sign) :].removesuffix("\r")), str(line.number or "")
    for part in _folded(text, width - digits - 1 - len(sign)):
        yield _Code(f"{gutter:>{digits}} ", sign + part, line.kind)
        gutter = "↪"


def _folded(text: str, width: int) -> Iterator[str]:
    """After a space, if one is near the end. Every character is kept."""
    start = 0
    while True:
        part = text[start : start + width]
        if not part.isascii():
            part = chop_cells(part, width)[0]
        if start + len(part) == len(text):
            yield part
            return
        part = part[: part.rfind(" ", width // 2) + 1] or part
        start += len(part)
        yield part
