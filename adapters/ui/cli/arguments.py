"""What many commands take: the repository that they run in, numbers and words."""

import re
from pathlib import Path

import click

from adapters.project.home import Home
from adapters.support.text import one_line

_NUMBER = re.compile(r"#?([0-9]{1,15})")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def here() -> Home:
    return Home.find(Path.cwd())


def number_in(text: str) -> int | None:
    return int(found[1]) if (found := _NUMBER.fullmatch(text)) else None


def ticket_in(text: str) -> int | None:
    """A ticket's number, or the id that its task has in a list. `#12` is always a number."""
    from adapters.ports.trackers.registry import PLANS

    if text.startswith("#"):
        return number_in(text)
    home = here()
    if not any((home.state / name).exists() for name in PLANS.records):
        return number_in(text)
    from adapters.ports.plan_tracker import PlanTracker

    match PlanTracker(home).named(text):
        case []:
            return number_in(text)
        case [issue]:
            return issue.number
        case several:
            choices = " or ".join(f"'#{each.number}' ({one_line(each.title)})" for each in several)
            raise click.UsageError(f"{text} may mean more than one ticket; write {choices}")


def _sentence(ctx: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> str:
    if not (said := " ".join(words)).strip():
        raise click.BadParameter("it needs words")
    return said


words_argument = click.argument("words", nargs=-1, required=True, callback=_sentence)

# Whatever follows the first argument is the user's words, even with a leading dash.
WITH_WORDS = {"allow_interspersed_args": False}
