"""`huntaway close`."""

import click

from adapters.cli.arguments import here
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command()
@click.argument("slug")
@click.option("--begin", is_flag=True, help="Begin the close, if no orchestrator will by itself.")
def close(slug: str, begin: bool) -> None:
    """Close a milestone on the tracker, once its work has ended."""
    request = api.BeginClose(slug) if begin else api.CloseOnTracker(slug)
    echo_wrapped(client.say(here(), request))
