"""One simulated run of a plan, with every promise checked, beside SimPy's token ring."""

import argparse
import time
from pathlib import Path

from adapters.project.plans.model import Plan
from adapters.project.plans.read import read_plan
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import Faults
from benchmarks.measuring import best_of, print_versions
from benchmarks.token_ring import on_simpy

RING_MESSAGES = 100_000


def simulate(plan: Plan) -> Simulation:
    simulation = Simulation.of(plan, Faults(), seed=1)
    simulation.run()
    if simulation.violations:
        raise SystemExit(f"a promise broke: {simulation.violations[0]}")
    return simulation


def seconds_to_simulate(plan: Plan) -> float:
    began = time.process_time()
    simulate(plan)
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plan", type=Path)
    parser.add_argument("--rounds", type=int, default=10)
    options = parser.parse_args()
    plan = read_plan(options.plan)
    tickets = sum(len(milestone.tickets) for milestone in plan.milestones)
    ring = f"SimPy, {RING_MESSAGES:,} messages"
    run = f"{tickets} tickets, {simulate(plan).simulator.state.steps:,} steps"
    sides = {ring: lambda: on_simpy(RING_MESSAGES), run: lambda: seconds_to_simulate(plan)}
    best = best_of(options.rounds, sides)
    print_versions()
    for name, seconds in best.items():
        print(f"{name:30} {seconds:6.3f} s  {seconds / best[ring]:.2f}×")


if __name__ == "__main__":
    main()
