"""The statements of source code in any language, told apart by their indentation alone."""

import re
from collections.abc import Iterable, Iterator

import attrs

_DECORATOR = re.compile(r"@|#\[")
_DECORATED = re.compile(r"\b(fn|fun|void|class|mod) \w")  # on the decorator's own line
_CONTINUATION = re.compile(r"[)\]{}]|end\b")
# What is never closed still matches, or the search would begin again at each character.
_QUOTED = r""""(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""

# The text of strings is matched too, since what looks like a comment in one is none.
HASHES = re.compile(
    rf"""(?P<comment>\#[^\n]*|^=begin.*?(?:^=end|\Z))|\"\"\".*?\"\"\"|'''.*?'''|{_QUOTED}""",
    re.DOTALL | re.MULTILINE,
)
SLASHES = re.compile(
    r"(?P<comment>//(?!go:build)[^\n]*|/\*.*?(?:\*/|\Z))"
    rf"""|\\.|\"\"\".*?\"\"\"|r\#".*?(?:"\#|\Z)|`[^`]*+`|{_QUOTED}""",
    re.DOTALL,
)


@attrs.frozen
class Block:
    """A statement, with its decorators and all that is indented below it."""

    lines: list[str]

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def head(self) -> str:
        depth = _depth(self.lines[0])
        return "\n".join(line.strip() for line in self.lines if _depth(line) <= depth)

    @property
    def body(self) -> list[str]:
        depth = _depth(self.lines[0])
        return [line for line in self.lines if _depth(line) > depth]


def code_lines(text: str, syntax: re.Pattern[str]) -> list[str]:
    """With no comment and no empty line, and with each string on one line."""
    code = syntax.sub(lambda found: "" if found["comment"] else found[0].replace("\n", " "), text)
    return [line for line in code.split("\n") if line.strip()]


def blocks(lines: Iterable[str]) -> Iterator[Block]:
    current: list[str] = []
    depth, is_complete = 0, False
    for line in lines:
        code = line.lstrip()
        if not current or (len(line) - len(code) <= depth and not _CONTINUATION.match(code)):
            if is_complete:
                yield Block(current)
                current = []
            depth = depth if current else _depth(line)
            is_complete = not _DECORATOR.match(code) or bool(_DECORATED.search(code))
        current.append(line)
    if current:
        yield Block(current)


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
