"""Prints text and JSON, with nothing in them that a terminal would obey."""

import io
import re
import shutil
import sys
import textwrap
from typing import Any

import click
import msgspec

from adapters.support.text import lines, unlinked

WIDEST = 100
SHORTEST_TITLE = 12

_OUTPUT_MARK = "╎"  # that of actors.base.output, which a quick command does not import

# JSON escapes the other control characters by itself.
_OBEYED_IN_JSON = "[\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def width() -> int:
    return max(min(shutil.get_terminal_size((WIDEST, 0)).columns, WIDEST), 40)


def clipped(title: str, taken: int) -> str:
    """To fit the rest of a line, of which `taken` columns are full."""
    room = max(width() - taken, SHORTEST_TITLE)
    return title if len(title) <= room else f"{title[: room - 1]}…"


def echo(text: str = "", *, err: bool = False, **style: Any) -> None:
    """Prints what a terminal would obey as its escape."""
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="replace")
    click.echo(click.style(lines(text), **style) if style else lines(text), err=err)


def echo_wrapped(text: str, lead: str = "", **style: Any) -> None:
    """Hangs the text from `lead`. A link to an issue shows as the issue's key."""
    hanging = " " * len(lead)
    for line in lines(unlinked(text)).split("\n"):
        mark = f"{_OUTPUT_MARK} " if line.startswith(_OUTPUT_MARK) else ""
        wrapped = textwrap.fill(
            line,
            width(),
            initial_indent=lead,
            subsequent_indent=hanging + mark,
            break_long_words=False,
            break_on_hyphens=False,
        )
        echo(wrapped or lead.rstrip(), **style)
        lead = hanging


def echo_json(value: object, *, indent: int = 2) -> None:
    text = msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()
    click.echo(re.sub(_OBEYED_IN_JSON, lambda found: f"\\u{ord(found[0]):04x}", text).encode())
