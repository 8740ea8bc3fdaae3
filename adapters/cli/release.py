"""`huntaway release`."""

import click

from adapters.cli.arguments import here, ticket_argument
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command()
@ticket_argument
def release(ticket: int) -> None:
    """End TICKET's hold. If its milestone has no orchestrator, one starts."""
    echo_wrapped(client.say(here(), api.Steer("release", ticket)))
