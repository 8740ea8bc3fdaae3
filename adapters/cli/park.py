"""`huntaway park`."""

import click

from adapters.cli.arguments import here, ticket_argument
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command()
@ticket_argument
def park(ticket: int) -> None:
    """Set TICKET aside. Its work is kept, and its slot and files go to others."""
    echo_wrapped(client.say(here(), api.Steer("park", ticket)))
