"""`huntaway end-planning`."""

import click

from adapters.cli.arguments import WITH_WORDS, here
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command("end-planning", context_settings=WITH_WORDS)
@click.argument("slug")
@click.argument("words", nargs=-1)
def end_planning(slug: str, words: tuple[str, ...]) -> None:
    """End a milestone's initial planning, and start on its issues."""
    # What is relayed as the user's must be what they typed, if only the command.
    said = " ".join(words) or f"end-planning {slug}"
    echo_wrapped(client.say(here(), api.EndPlanning(slug, said)))
