"""Text for the screen. Nothing here reads markup, and what a terminal would obey is shown."""

from collections.abc import Iterable

from textual.content import Content

from adapters.support.text import lines, one_line, unlinked

FAINT = "$faint"
ACCENT = "$primary"
GOOD = "$success"
YOURS = "$warning"
BAD = "$error"

NOTHING = Content()
BRAND = Content.styled(" huntaway ", f"bold $background on {ACCENT}") + " "

GAP = 2  # the least between two things on one line that do not belong together


def line(text: str, style: str = "") -> Content:
    return _content(one_line(unlinked(text)), style)


def block(text: str, style: str = "") -> Content:
    return verbatim(unlinked(text), style)


def verbatim(text: str, style: str = "") -> Content:
    return _content(lines(text.replace("\r\n", "\n")).rstrip("\n"), style)


def joined(separator: str, parts: Iterable[Content]) -> Content:
    """Leaves out those that are empty."""
    return _content(separator, FAINT).join([part for part in parts if part])


def cell(content: Content, width: int, *, right: bool = False) -> Content:
    """Exactly so wide."""
    content = content.truncate(max(width, 1), ellipsis=True)
    room = max(width - content.cell_length, 0)
    return content.pad_left(room) if right else content.pad_right(room)


def spread(left: Content, right: Content, width: int) -> Content:
    return cell(left, width - right.cell_length - 1) + " " + right if right else cell(left, width)


def hints(keys: Iterable[tuple[str, str]]) -> Content:
    return joined(
        "  ", (line(key, f"bold {ACCENT}") + " " + line(what, FAINT) for key, what in keys)
    )


def brief_span(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    if hours >= 24:
        return f"{hours // 24}d{hours % 24:02}h"
    return f"{hours}h{minutes:02}" if hours else f"{minutes or '<1'}m"


def _content(text: str, style: str) -> Content:
    return Content.styled(text, style) if style else Content(text)
