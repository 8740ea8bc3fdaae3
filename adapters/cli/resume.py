"""`huntaway resume`."""

import click

from adapters.cli.arguments import here
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command()
def resume() -> None:
    """End the pause, or try again now under a usage limit."""
    echo_wrapped(client.say(here(), api.Pause(on=False)))
