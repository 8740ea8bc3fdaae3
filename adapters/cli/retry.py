"""`huntaway retry`."""

import click

from adapters.cli.arguments import here, ticket_argument
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command()
@ticket_argument
def retry(ticket: int) -> None:
    """Take up a parked, halted or cancelled TICKET again."""
    echo_wrapped(client.say(here(), api.Steer("retry", ticket)))
