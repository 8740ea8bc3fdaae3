"""`huntaway answer`."""

import click

from adapters.cli.arguments import WITH_WORDS, here, number_in
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client
from adapters.daemon.layout import Layout
from adapters.project.durable import load_json
from adapters.project.errors import SetupError


@click.command(context_settings=WITH_WORDS)
@click.argument("question", metavar="NUMBER|ID")
@click.argument("words", nargs=-1, required=True)
def answer(question: str, words: tuple[str, ...]) -> None:
    """Answer a question with a letter, or in your own words.

    NUMBER is the one that `huntaway inbox` last showed. ID is the question's permanent id.
    """
    home, said = here(), " ".join(words)
    number = None if question.startswith("#") else number_in(question)  # that would be a ticket
    if number is None:
        request = api.Answer(question, said)
    elif listing := load_json(Layout(home).listing, int, 0):
        request = api.Answer(number, said, listing)
    else:
        raise SetupError("no list has given that number a meaning yet", "`huntaway inbox`")
    echo_wrapped(client.say(home, request))
