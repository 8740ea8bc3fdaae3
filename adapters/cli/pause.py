"""`huntaway pause`."""

import click

from adapters.cli.arguments import here
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command()
def pause() -> None:
    """Start nothing new. What is running goes on to its end."""
    echo_wrapped(client.say(here(), api.Pause(on=True)))
