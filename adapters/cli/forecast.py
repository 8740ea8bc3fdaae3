"""`huntaway forecast`."""

import re
from functools import partial

import click

from adapters.cli.arguments import here, json_option
from adapters.cli.printing import echo_json

RUNS_AT_MOST = 10_000

_HOURS = re.compile(r"([0-9]{1,2})-([0-9]{1,2})")


def _hours(
    ctx: click.Context, parameter: click.Parameter, text: str | None
) -> tuple[int, int] | None:
    if text is None:
        return None
    if found := _HOURS.fullmatch(text):
        first, last = map(int, found.groups())
        if first != last and max(first, last) <= 24:
            return first, last
    raise click.BadParameter(f"{text!r} is not two different hours of the day, such as 9-18")


hours_option = click.option(
    "--hours",
    metavar="FROM-TO",
    callback=_hours,
    envvar="HUNTAWAY_HOURS",
    show_envvar=True,
    help="When you answer, such as 9-18. The forecast counts it.",
)


@click.command()
@hours_option
@click.option("--runs", type=click.IntRange(9, RUNS_AT_MOST), help="How often to run the copy.")
@json_option
def forecast(hours: tuple[int, int] | None, runs: int | None, as_json: bool) -> None:
    """Say when the work will be done.

    A copy of the board runs forward in the simulator, at the pace that the journal shows. The live
    run is not touched, and the daemon may be up or down.
    """
    from adapters.cli.output import open_console
    from adapters.forecast import live
    from adapters.forecast.forward import RUNS
    from adapters.forecast.printing_live import print_forecast
    from adapters.forecast.progress import with_progress

    runs = runs or RUNS
    collect = partial(with_progress, total=runs)
    made = live.forecast(here(), runs=runs, hours=hours, jobs=None, collect=collect)
    if as_json:
        echo_json(made)
    else:
        print_forecast(open_console(), made)
