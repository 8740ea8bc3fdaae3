"""`huntaway swap`."""

import click

from adapters.cli.arguments import here, ticket_number
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command()
@click.argument("later", callback=ticket_number)
@click.argument("earlier", callback=ticket_number)
def swap(later: int, earlier: int) -> None:
    """Let ticket LATER land before ticket EARLIER."""
    if later == earlier:
        raise click.UsageError("a swap takes two different tickets")
    echo_wrapped(client.say(here(), api.Swap(later, earlier)))
