"""`huntaway hand-off`."""

import click

from adapters.cli.arguments import here, session_argument
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command("hand-off")
@session_argument
def hand_off(session: str | int) -> None:
    """Replace SESSION by a fresh one. A ticket's number stands for its agent."""
    echo_wrapped(client.say(here(), api.HandOff(session)))
