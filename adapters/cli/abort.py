"""`huntaway abort`."""

import click

from adapters.cli.arguments import here, ticket_argument
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command()
@ticket_argument
def abort(ticket: int) -> None:
    """Cancel TICKET. Its worktree and branch are kept."""
    echo_wrapped(client.say(here(), api.Steer("abort", ticket)))
