"""`huntaway hold`."""

import click

from adapters.cli.arguments import here, ticket_argument
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command()
@ticket_argument
def hold(ticket: int) -> None:
    """Put TICKET's issue on hold. If it is in flight, it is set aside with its work."""
    echo_wrapped(client.say(here(), api.Steer("hold", ticket)))
