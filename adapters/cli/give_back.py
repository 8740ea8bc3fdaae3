"""`huntaway give-back`."""

import click

from adapters.cli.arguments import here, ticket_argument
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command("give-back")
@ticket_argument
def give_back(ticket: int) -> None:
    """Give TICKET back after `take`, or after you stepped into its tab."""
    echo_wrapped(client.say(here(), api.Steer("give-back", ticket)))
