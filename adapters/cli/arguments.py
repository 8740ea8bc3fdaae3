"""What many commands take: the repository that they run in, tickets, sessions and words."""

import re
from pathlib import Path

import click

from adapters.project.home import Home

_NUMBER = re.compile(r"#?([0-9]{1,15})")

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
