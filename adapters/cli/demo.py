"""`huntaway demo`."""

from pathlib import Path

import click

from adapters.cli.console import show, theme_option
from adapters.cli.errors import BadInputError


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
    from adapters.console.demo import DemoOverview
    from adapters.console.simulated import Simulated
    from adapters.plans.examples import DEMO
    from adapters.plans.model import PlanError
    from adapters.plans.read import read_plan

    try:
        plan = read_plan(source or DEMO)
    except PlanError as error:
        raise BadInputError(str(error)) from error
    show(DemoOverview(Simulated(plan, seed, speed)), theme)
