"""`huntaway tell`."""

import click

from adapters.cli.arguments import WITH_WORDS, here, session_argument, words_argument
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command(context_settings=WITH_WORDS)
@session_argument
@words_argument
def tell(session: str | int, words: str) -> None:
    """Pass WORDS to SESSION. A ticket's number stands for its agent."""
    echo_wrapped(client.say(here(), api.Tell(session, words)))
