"""Wraps a commit's message, since git shows its lines as they are."""

import re
import textwrap

WIDTH = 72

_BULLET = re.compile(r" {0,3}([-*+]|\d+[.)]) +")
# Code, quotes, tables and trailers mean something else once they are broken.
_VERBATIM = re.compile(r"\t| {4}|[>|]|\w+(-\w+)+: ")


def wrapped(message: str) -> str:
    """The subject stays one line, and so does a long word such as an address."""
    subject, *body = message.split("\n")
    lines, is_code = [subject], False
    for line in body:
        is_code ^= line.lstrip().startswith("```")
        stays = is_code or len(line) <= WIDTH or _VERBATIM.match(line)
        lines += [line] if stays else _broken(line)
    return "\n".join(lines)


def _broken(line: str) -> list[str]:
    indent = " " * bullet.end() if (bullet := _BULLET.match(line)) else ""
    return textwrap.wrap(
        line, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
