"""`huntaway take`."""

import click

from adapters.cli.arguments import here, ticket_argument
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command()
@ticket_argument
def take(ticket: int) -> None:
    """Take TICKET over, with its worktree and session."""
    echo_wrapped(client.say(here(), api.Steer("take", ticket)))
