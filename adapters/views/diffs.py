"""Reads git's diff as its files, and numbers their lines."""

import codecs
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

Kind = Literal["added", "removed", "kept", "hunk", "note"]

_FILE = re.compile(r"^(?=diff --git )", re.MULTILINE)
_HUNK = re.compile(r"@@ -[0-9,]+ \+([0-9]{1,15})")
_KINDS: dict[str, Kind] = {"+": "added", "-": "removed", " ": "kept"}
_SAYS_NOTHING_NEW = ("diff --git ", "index ", "--- ", "+++ ")


class Line(NamedTuple):
    kind: Kind
    text: str  # with its sign
    number: int = 0  # in the new file, if it is there


class FileDiff(NamedTuple):
    path: str
    lines: tuple[Line, ...]

    def lines_that_are(self, kind: Kind) -> int:
        return sum(line.kind == kind for line in self.lines)


def files_of(diff: str) -> list[FileDiff]:
    """What it cannot read is kept as a note, so that no part of a change goes unshown."""
    parts = (part.removesuffix("\n").split("\n") for part in _FILE.split(diff) if part.strip())
    return [FileDiff(_path(part), tuple(_lines(part))) for part in parts]


def _path(part: list[str]) -> str:
    """The new one, if the file has moved."""
    for line in part:
        if _HUNK.match(line):
            break
        if line.startswith("rename to "):
            return _unquoted(line.removeprefix("rename to "))
    if not part[0].startswith("diff --git "):
        return ""
    both = part[0].removeprefix("diff --git ")  # "a/PATH b/PATH", and PATH may hold spaces
    return _unquoted(both[len(both) // 2 + 1 :]).removeprefix("b/")


def _unquoted(path: str) -> str:
    if not (path.startswith('"') and path.endswith('"')):
        return path
    try:
        return codecs.decode(path[1:-1].encode(), "unicode_escape").encode("latin-1").decode()
    except UnicodeError:
        return path


def _lines(part: list[str]) -> Iterator[Line]:
    number: int | None = None  # until the first hunk
    for text in part:
        if hunk := _HUNK.match(text):
            number = int(hunk[1])
            yield Line("hunk", text)
        elif number is None:
            if not text.startswith(_SAYS_NOTHING_NEW):
                yield Line("note", text)
        elif (kind := _KINDS.get(text[:1], "note")) in ("added", "kept"):
            yield Line(kind, text, number)
            number += 1
        elif text:
            yield Line(kind, text)
