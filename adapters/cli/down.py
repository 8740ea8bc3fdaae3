"""`huntaway down`."""

import click

from adapters.cli.arguments import here
from adapters.cli.printing import echo
from adapters.daemon import control, last_words


@click.command()
def down() -> None:
    """Stop the daemon, and leave the sessions running."""
    home = here()
    if control.stop(home):
        echo("The daemon has stopped. Its sessions go on, and `huntaway run` adopts them.")
    else:
        echo("The daemon is not running.")
    if words := last_words.read(home):
        echo(words, err=True)
