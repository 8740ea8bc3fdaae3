"""`huntaway console`, and `demo`, which is the console on a simulated run."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from adapters.ui.cli.arguments import here
from adapters.ui.cli.errors import BadInputError
from adapters.ui.cli.reports import hours_option

if TYPE_CHECKING:
    from textual.screen import Screen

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
    from adapters.ui.console.app import Overview
    from adapters.ui.console.remote import Remote

    show_screen(Overview(Remote(here(), hours)), theme)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def show_screen(screen: "Screen[None]", theme: str | None) -> None:
    from adapters.ui.console.app import Console
    from adapters.ui.console.themes import fitting

    if not has_terminal():
        raise BadInputError("this needs a terminal. `status`, `inbox` and `simulate` print text")
    app = Console(screen, theme or fitting(os.environ))
    app.run()
    sys.exit(app.return_code)


@click.command()
@click.argument("source", metavar="[PLAN]", type=click.Path(path_type=Path), required=False)
@click.option(
    "--seed",
    type=click.IntRange(-(2**63), 2**63 - 1),
    metavar="N",
    default=0,
    help="Picks the world: what goes wrong, and how long things take.  [default: 0]",
)
@click.option(
    "--speed",
    type=click.IntRange(1, 10_000),
    metavar="N",
    default=120,
    show_default=True,
    help="How many times as fast as real time it runs.",
)
@theme_option
def demo(source: Path | None, seed: int, speed: int, theme: str | None) -> None:
    """Try the console on a simulated run, with you as its user.

    It needs no herdr, model or repository, and writes nothing. PLAN is a plan file; with none, a
    bundled example runs.
    """
    from adapters.project.plans.examples import DEMO
    from adapters.project.plans.read import read_plan
    from adapters.support.reading.place import InputError
    from adapters.ui.console.demo import DemoOverview
    from adapters.ui.console.simulated import Simulated

    try:
        plan = read_plan(source or DEMO)
    except InputError as error:
        raise BadInputError(str(error)) from error
    show_screen(DemoOverview(Simulated(plan, seed, speed)), theme)
