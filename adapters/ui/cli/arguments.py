"""What many commands take: the repository that they run in, numbers and words."""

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


def _sentence(ctx: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> str:
    if not (said := " ".join(words)).strip():
        raise click.BadParameter("it needs words")
    return said


words_argument = click.argument("words", nargs=-1, required=True, callback=_sentence)

# Whatever follows the first argument is the user's words, even with a leading dash.
WITH_WORDS = {"allow_interspersed_args": False}
