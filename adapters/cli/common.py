"""What the commands of a live run share: arguments, and safe printing."""

import io
import re
import shutil
import sys
import textwrap
from pathlib import Path
from typing import Any

import click
import msgspec

from adapters.project.home import Home
from adapters.report.text import lines, unlinked

WIDEST = 100

_NUMBER = re.compile(r"#?([0-9]{1,15})")
# JSON escapes the other control characters by itself.
_OBEYED_IN_JSON = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def here() -> Home:
    return Home.find(Path.cwd())


def number_in(text: str) -> int | None:
    return int(found[1]) if (found := _NUMBER.fullmatch(text)) else None


def ticket_number(ctx: click.Context, parameter: click.Parameter, text: str) -> int:
    if (number := number_in(text)) is None:
        raise click.BadParameter(f"{text!r} is not a ticket's number, such as 12 or '#12'")
    return number


def _number_or_name(ctx: click.Context, parameter: click.Parameter, text: str) -> int | str:
    return number_in(text) or text


def _sentence(ctx: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> str:
    if not (said := " ".join(words)).strip():
        raise click.BadParameter("it needs words")
    return said


ticket_argument = click.argument("ticket", callback=ticket_number)
session_argument = click.argument("session", callback=_number_or_name)
words_argument = click.argument("words", nargs=-1, required=True, callback=_sentence)

# Whatever follows the first argument is the user's words, even with a leading dash.
WITH_WORDS = {"allow_interspersed_args": False}


def width() -> int:
    return max(min(shutil.get_terminal_size((WIDEST, 0)).columns, WIDEST), 40)


def echo(text: str = "", *, err: bool = False, **style: Any) -> None:
    """Prints what a terminal would obey as its escape."""
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="replace")
    click.echo(click.style(lines(text), **style) if style else lines(text), err=err)


def echo_wrapped(text: str, lead: str = "", **style: Any) -> None:
    """Hangs the text from `lead`. A link to an issue shows as the issue's key."""
    hanging = " " * len(lead)
    for line in lines(unlinked(text)).split("\n"):
        wrapped = textwrap.fill(
            line,
            width(),
            initial_indent=lead,
            subsequent_indent=hanging,
            break_long_words=False,
            break_on_hyphens=False,
        )
        echo(wrapped or lead.rstrip(), **style)
        lead = hanging


def echo_json(value: object, *, indent: int = 2) -> None:
    text = msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()
    click.echo(_OBEYED_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode())
