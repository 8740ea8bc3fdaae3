"""`huntaway correct`."""

import click

from adapters.cli.arguments import WITH_WORDS, here, ticket_argument, words_argument
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command(context_settings=WITH_WORDS)
@click.option("--new", "is_new", is_flag=True, help="It is a new requirement: file an issue.")
@ticket_argument
@words_argument
def correct(ticket: int, words: str, is_new: bool) -> None:
    """Change what TICKET is to build, by a comment on its issue that its agent gets."""
    if not is_new and "--new" in (words.split()[0], words.split()[-1]):
        raise click.UsageError("--new goes before the ticket, or it would be taken for your words")
    echo_wrapped(client.say(here(), api.Correct(ticket, words, is_new)))
