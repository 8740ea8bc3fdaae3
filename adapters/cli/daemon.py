"""`huntaway daemon`."""

import os
import sys

import click

from adapters.cli.arguments import here
from adapters.cli.printing import echo
from adapters.daemon.layout import Layout
from adapters.daemon.process import serve


@click.command(hidden=True)
@click.option("--detach", is_flag=True, hidden=True)
def daemon(detach: bool) -> None:
    """Run the daemon in the foreground, until Ctrl-C or `huntaway down`."""
    home = here()

    def on_ready() -> None:
        if detach:
            # The command that started it stops reading now.
            os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
        else:
            echo(f"The daemon runs. Its log is {Layout(home).log}", err=True)

    serve(home, on_ready)
