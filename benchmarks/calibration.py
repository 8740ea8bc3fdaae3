"""Measures how often the forecast's 10-90% band, made at half time, holds the true finish.

    python benchmarks/calibration.py [--first SEED] [--worlds N] [--runs N]

Each world's tickets, durations and rates are drawn at random. The forecaster gets the state and
the journal that a live store would hold, and the user's hours. It assumes the defaults.
"""

import math
import time
from collections import Counter
from random import Random
from statistics import median

import click
from msgspec.structs import asdict, replace

from actors.base.config import Config, Landing, Limits
from adapters.project.plans.model import Plan, PlannedMilestone, PlannedTicket
from adapters.project.plans.simulation import Chances, Durations, SimulationSettings, UserHours
from adapters.sim.forecast.forward import outset_of, run_forward, sum_up
from adapters.sim.forecast.history import read_history
from adapters.sim.simulation import Simulation
from adapters.sim.stored import journal_of, stored_state
from adapters.sim.twins.faults import PROFILES
from adapters.views.saved_forecasts import Band
from adapters.views.timesheet import Timesheet

FACTOR = 3  # each true median is up to so many times the default, or as many times less
# A crash takes no time here, and would keep a run from being repeated up to a moment.
FAULTS = replace(PROFILES["default"], steps_between_crashes=0)


def draw_plan(random: Random) -> Plan:
    count = random.randint(6, 14)
    files = [f"src/{number}.py" for number in range(random.randint(count, 4 * count))]
    tickets = tuple(
        PlannedTicket(
            number,
            f"Ticket {number}",
            files=tuple(random.sample(files, random.randint(1, 3))),
            blocked_by=(random.randrange(1, number),)
            if number > 1 and random.random() < 0.25
            else (),
        )
        for number in range(1, count + 1)
    )
    medians = asdict(Durations()).items()
    truth = SimulationSettings(
        Durations(
            **{name: round(each * FACTOR ** random.uniform(-1, 1)) for name, each in medians}
        ),
        Chances(
            question=random.uniform(0, 0.4),
            extra_file=random.uniform(0, 0.3),
            failed_verify=random.uniform(0, 0.3),
            finding=random.uniform(0.05, 0.5),
            false_finding=random.uniform(0, 0.6),
            conflict=random.uniform(0, 0.7),
        ),
        UserHours(9, 17, start_hour=random.uniform(9, 17))
        if random.random() < 0.25
        else UserHours(),
    )
    by_pull_request = random.random() < 0.25
    landing = Landing("pull-request", "huntaway") if by_pull_request else Landing()
    config = Config(limits=Limits(agents=random.randint(2, 5)), landing=landing)
    return Plan((PlannedMilestone("M1", tickets),), config, truth)


def true_finish(plan: Plan, seed: int) -> int | None:
    simulation = Simulation.of(plan, FAULTS, seed)
    timesheet = Timesheet(simulation.watch)
    simulation.run()
    ends = [times.ended for times in timesheet.tickets.values()]
    return None if None in ends else max(filter(None, ends))


def forecast_at(moment: int, plan: Plan, seed: int, runs: int) -> Band | None:
    """The same seed gives the same run, so this is the first part of the true one."""
    simulation = Simulation.of(plan, FAULTS, seed)
    entries = journal_of(simulation.simulator)
    simulation.simulator.run(until=moment)
    history = read_history(entries)
    known = SimulationSettings(user=plan.simulation.user)
    outset = outset_of(stored_state(simulation.simulator), history, known, now=moment)
    seeds = range(seed * runs + 1_000_000, (seed + 1) * runs + 1_000_000)
    return sum_up(outset, history, list(run_forward(outset, seeds))).finish


@click.command(help=__doc__)
@click.option("--first", default=1000, show_default=True, help="The seed of the first world.")
@click.option("--worlds", default=120, show_default=True, type=click.IntRange(1))
@click.option("--runs", default=19, show_default=True, type=click.IntRange(9))
def main(first: int, worlds: int, runs: int) -> None:
    verdicts: Counter[str] = Counter()
    errors, widths = [], []
    for seed in range(first, first + worlds):
        plan = draw_plan(Random(seed))
        if (finish := true_finish(plan, seed)) is None:
            verdicts["never finished"] += 1
        elif (band := forecast_at(finish // 2, plan, seed, runs)) is None:
            verdicts["had no band"] += 1
        else:
            side = "earlier" if finish < band.p10 else "later" if finish > band.p90 else "within"
            verdicts[side] += 1
            errors.append(abs(band.p50 - finish) / (finish / 2))
            widths.append((band.p90 - band.p10) / (finish / 2))
    share = verdicts["within"] / worlds
    error = math.sqrt(share * (1 - share) / worlds)
    click.echo(f"The band held the finish in {share:.0%} of {worlds} worlds (± {error:.0%}).")
    click.echo(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    click.echo(
        f"Of the time that was left, the median typically missed by {median(errors):.0%},"
        f" and the band spanned {median(widths):.0%}. {time.process_time():.0f} s of CPU."
    )


if __name__ == "__main__":
    main()
