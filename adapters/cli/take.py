"""`huntaway take`."""

import click

from adapters.cli.common import echo_wrapped, here, ticket_argument
from adapters.daemon import api, client


@click.command()
@ticket_argument
def take(ticket: int) -> None:
    """Take TICKET over, with its worktree and session."""
    echo_wrapped(client.say(here(), api.Steer("take", ticket)))
