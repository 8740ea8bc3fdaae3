"""From a session's report to the arrival of its next instruction, with a whole fleet at work.

Run it as `python -m tests.soak.latency`, with herdr on the PATH.
"""

import statistics
import time

import click

from tests.live.machine import wait_until
from tests.soak import rote
from tests.soak.fleet import new_fleet

TARGET_MILLISECONDS = 100


def gaps(diary):
    """In seconds, by the agents' own clocks. Neither git nor a model is at work in these."""
    reported_at = {}
    for entry in diary:
        if entry.event == "reported" and entry.kind == "plan" and not entry.words:
            reported_at[entry.session] = entry.began
        elif entry.event == "heard" and entry.session in reported_at:
            began = reported_at.pop(entry.session)
            if entry.kind == "implement":
                yield entry.arrived - began


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--agents", type=click.IntRange(2), default=30)
@click.option("--rounds", type=click.IntRange(1), default=4, help="Each gives a sample an agent.")
def main(agents, rounds):
    samples = [gap * 1000 for _ in range(rounds) for gap in _round(agents)]
    cuts = statistics.quantiles(samples, n=100, method="inclusive")
    click.echo(f"{len(samples)} reports, {agents} sessions")
    click.echo(f"median {cuts[49]:.0f} ms, longest {max(samples):.0f} ms")
    click.echo(f"95% under {cuts[94]:.0f} ms; the target is {TARGET_MILLISECONDS} ms")


def _round(agents):
    """The plans come in over a second for each agent, once all have started."""
    with new_fleet() as fleet:
        fleet.configure(agents, (agents, 2 * agents), endless=["Carry out the plan"])
        fleet.run_plan(rote.plain_tickets(agents))

        def all_gaps():
            time.sleep(2)
            found = list(gaps(fleet.diary()))
            return found if len(found) == agents else None

        return wait_until(all_gaps, 120 + 4 * agents, fleet.checkout.account)


if __name__ == "__main__":
    main()
