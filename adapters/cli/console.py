"""`huntaway console`."""

import os
import sys
from typing import TYPE_CHECKING

import click

from adapters.cli.arguments import here
from adapters.cli.errors import BadInputError
from adapters.cli.forecast import hours_option

if TYPE_CHECKING:
    from adapters.console.app import Overview

theme_option = click.option(
    "--theme",
    type=click.Choice(["dark", "light"]),
    envvar="HUNTAWAY_THEME",
    show_envvar=True,
    help="The colours. The key t changes them.",
)


@click.command()
@hours_option
@theme_option
def console(hours: tuple[int, int] | None, theme: str | None) -> None:
    """Answer the inbox, watch the board and steer, on one screen."""
    from adapters.console.app import Overview
    from adapters.console.remote import Remote

    show(Overview(Remote(here(), hours)), theme)


def show(overview: "Overview", theme: str | None) -> None:
    from adapters.console.app import Console
    from adapters.console.themes import fitting

    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadInputError("this needs a terminal. `status`, `inbox` and `simulate` print text")
    app = Console(overview, theme or fitting(os.environ))
    app.run()
    sys.exit(app.return_code)
