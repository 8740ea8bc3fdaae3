"""`huntaway recommend`."""

import click

from adapters.cli.arguments import here
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command()
@click.argument("slug")
@click.argument("mode", type=click.Choice(["on", "off"]))
def recommend(slug: str, mode: str) -> None:
    """Let a milestone's roles take their own recommendations."""
    echo_wrapped(client.say(here(), api.Recommend(slug, on=mode == "on")))
