"""The time and memory of a simulated run, and of one with ten times the tickets.

Both take their tickets' files from one plan, round and round, so the same share of all pairs of
tickets overlap. Memory is the peak that Python allocates for the run, in a turn of its own.
"""

import argparse
import tracemalloc
from itertools import cycle, islice
from pathlib import Path

import attrs

from adapters.project.plans.model import Plan, PlannedMilestone, PlannedTicket
from adapters.project.plans.read import read_plan
from benchmarks.measuring import best_of, print_versions
from benchmarks.release import seconds_to_simulate, simulate


def stretched(plan: Plan, tickets: int) -> Plan:
    models = cycle(ticket for milestone in plan.milestones for ticket in milestone.tickets)
    copies = tuple(
        PlannedTicket(number, model.title, model.body, model.files)
        for number, model in enumerate(islice(models, tickets), 1)
    )
    return attrs.evolve(plan, milestones=(PlannedMilestone("M1", copies),))


def steps_and_peak(plan: Plan) -> tuple[int, int]:
    tracemalloc.start()
    steps = simulate(plan).simulator.state.steps
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return steps, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plan", type=Path)
    parser.add_argument("--tickets", type=int, default=200, help="of the smaller run")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    model = read_plan(options.plan)
    small, large = stretched(model, options.tickets), stretched(model, 10 * options.tickets)
    sides = {
        "small": lambda: seconds_to_simulate(small),
        "large": lambda: seconds_to_simulate(large),
    }
    short, long = best_of(options.rounds, sides).values()
    (few, low), (many, high) = steps_and_peak(small), steps_and_peak(large)
    print_versions()
    print(f"{'Tickets':8} {options.tickets:10,} {10 * options.tickets:10,}")
    print(f"{'Steps':8} {few:10,} {many:10,}  {many / few:.1f}×")
    print(f"{'Seconds':8} {short:10.2f} {long:10.2f}  {long / short:.1f}×")
    print(f"{'MB':8} {low / 1e6:10.1f} {high / 1e6:10.1f}  {high / low:.1f}×")


if __name__ == "__main__":
    main()
