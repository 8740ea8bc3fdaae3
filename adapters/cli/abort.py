"""`huntaway abort`."""

import click

from adapters.cli.common import echo_wrapped, here, ticket_argument
from adapters.daemon import api, client


@click.command()
@ticket_argument
def abort(ticket: int) -> None:
    """Cancel TICKET. Its worktree and branch are kept."""
    echo_wrapped(client.say(here(), api.Steer("abort", ticket)))
