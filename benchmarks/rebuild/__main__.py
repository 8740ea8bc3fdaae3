"""Has scripted agents rebuild RANGE of the repository REPO, in real git and the herdr on the PATH.

It fails unless the final tree is the range's own, but for the order of a changelog's lines.
"""

import shutil
import signal
from pathlib import Path

import click

from adapters.support.errors import SetupError
from adapters.support.reading.place import InputError
from benchmarks.rebuild import live
from benchmarks.rebuild.agent import Seconds
from benchmarks.rebuild.figures import Figures
from benchmarks.rebuild.git import RebuildError
from benchmarks.rebuild.history import History, read_history
from benchmarks.rebuild.simulated import simulate
from tests.soak.fleet import new_fleet

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_SECONDS = click.FloatRange(0)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("repo", type=_FOLDER)
@click.argument("revisions", metavar="RANGE")
@click.option("--agents", type=click.IntRange(1), default=8)
@click.option("--build", type=_SECONDS, default=20, help="Seconds to make a change.")
@click.option("--review", type=_SECONDS, default=4, help="Seconds to review one.")
@click.option("--verify", type=_SECONDS, default=2, help="Seconds to verify one.")
@click.option(
    "--resolve",
    type=_SECONDS,
    show_default="a third of --build, as in the simulator",
    help="Seconds to resolve a conflict.",
)
@click.option(
    "--alone",
    type=click.IntRange(2),
    default=4,
    help="How many of the tickets a single agent rebuilds first. Its pace stands for the rest.",
)
@click.option(
    "--folder",
    type=_FOLDER,
    default="/tmp",
    help="Chooses the disk. Its path must be short, for the sockets.",
)
@click.option("--keep", is_flag=True, help="Keep the runs' folders.")
def main(
    repo: Path,
    revisions: str,
    agents: int,
    build: float,
    review: float,
    verify: float,
    resolve: float | None,
    alone: int,
    folder: Path,
    keep: bool,
) -> None:
    if not shutil.which("herdr"):
        raise click.ClickException("herdr is not on the PATH")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so herdr and the daemon end too
    seconds = Seconds(build, review, verify, build / 3 if resolve is None else resolve)

    def rebuild(history: History, count: int, agents: int) -> Figures:
        with new_fleet(keep=keep, under=folder) as fleet:
            if keep:
                click.echo(f"In {fleet.root}")
            return live.rebuild(fleet, history, count, agents, seconds)

    try:
        history = read_history(repo, revisions)
        count = len(history.tickets)
        simulated = simulate(history.plan, agents, seconds)
        single = rebuild(history, min(alone, count), 1)
        together = rebuild(history, count, agents)
    except (InputError, RebuildError, SetupError) as error:
        raise click.ClickException(str(error)) from error
    _print_tickets(history, together)
    _print_totals(history, agents, single, together, simulated)


def _print_tickets(history: History, figures: Figures) -> None:
    click.echo("Ticket  Landed, s  Reviews  Conflicts  Blocked by")
    for ticket in history.tickets:
        number, blockers = ticket.number, " ".join(map(str, ticket.blocked_by))
        counts = f"{figures.reviews[number]:8} {figures.conflicts[number]:10}"
        click.echo(f"{number:6} {figures.landed_after[number]:10.1f} {counts}  {blockers}".rstrip())


def _print_totals(
    history: History, agents: int, single: Figures, together: Figures, simulated: Figures
) -> None:
    count, measured = len(history.tickets), len(single.landed_after)
    click.echo(
        f"\nThe final tree is the range's own. The longest chain is {history.longest_chain} of"
        f" {count} tickets, and the guard asked about {together.questions}."
    )
    if together.too_early:
        click.echo(f"Started without a blocker's change, and waited for it: {together.too_early}")
    click.echo(f"\n{'':22} Seconds  Reviews  Conflicts  (for each ticket)")
    for name, each in {"live": together, "simulated": simulated}.items():
        counts = f"{each.reviews.total() / count:8.2f} {each.conflicts.total() / count:10.2f}"
        click.echo(f"{f'{agents} agents, {name}':22} {each.seconds:7.1f} {counts}")
    baseline = single.seconds_for(count)
    how = "measured" if measured == count else f"from its measured pace over the first {measured}"
    click.echo(f"{'1 agent, live':22} {baseline:7.1f}  {how}\n")
    click.echo(f"Speed-up over one ticket at a time: {baseline / together.seconds:.1f}×")
    click.echo(f"The simulator against live: {simulated.seconds / together.seconds - 1:+.0%}")


if __name__ == "__main__":
    main()
