"""Runs a milestone with scripted agents on real git and real herdr, under kills and restarts.

Run it as `python -m tests.soak`, with herdr on the PATH. It exits with 1 unless all counts are 0.
At full size it also does if it had no train, no rest, or no push of or conflict with the teammate.
"""

import signal
import time

import click

from tests.soak.fleet import new_fleet
from tests.soak.run import soak

EXAMPLES = 10
AGENTS, TICKETS = 30, 200  # the full size


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--agents", type=click.IntRange(1), default=AGENTS)
@click.option("--tickets", type=click.IntRange(2), default=TICKETS)
@click.option("--seed", default=1, help="For the kinds and times of the harms.")
@click.option(
    "--calm", type=click.FloatRange(0), default=45, help="Mean seconds between harms; 0 for none."
)
@click.option("--sabotage", is_flag=True, help="Cause each kind of fault, to see it counted.")
@click.option("--keep", is_flag=True, help="Keep the run's folder.")
def main(agents, tickets, seed, calm, sabotage, keep):
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so herdr and the daemon end too
    began = time.monotonic()
    with new_fleet(keep=keep) as fleet:
        if keep:
            click.echo(f"In {fleet.root}")
        sizes = {"agents": agents, "tickets": tickets}
        result = soak(fleet, **sizes, seed=seed, calm_seconds=calm, is_sabotaged=sabotage)
    ending = "ended" if result.has_ended else "STALLED"
    seconds = time.monotonic() - began
    click.echo(f"{agents} agents, {tickets} tickets, seed {seed}: {ending} after {seconds:.0f} s")
    for name, figure in result.figures.items():
        click.echo(f"{figure:>6}  {name}")
    failures = {"scripted sessions that crashed": result.crashes, **result.faults}
    if agents >= AGENTS and tickets >= TICKETS:
        failures["things that never happened"] = result.untried
    for name, cases in {"questions of huntaway's own": result.surprises, **failures}.items():
        click.echo(f"{len(cases):>6}  {name}")
        for case in cases[:EXAMPLES]:
            click.echo(f"          {' '.join(case.split())}")
    raise SystemExit(not result.has_ended or any(failures.values()))


if __name__ == "__main__":
    main()
