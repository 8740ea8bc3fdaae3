"""Forecasts plans that have not begun."""

from collections.abc import Sequence
from functools import partial

from adapters.project.plans.model import Plan
from adapters.sim.forecast.printing import with_progress
from adapters.sim.forecast.summary import Summary
from adapters.sim.forecast.trials import ForecastRun, run_trial
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import Faults
from adapters.support.parallel import cores, in_order


def summarise(
    plans: Sequence[Plan], faults: Faults, seeds: Sequence[int], jobs: int | None = None
) -> list[Summary]:
    """Each plan on the same seeds."""
    each, total = len(seeds), len(plans) * len(seeds)
    cases = ((plan, seed) for plan in plans for seed in seeds)
    running = in_order(partial(_try, faults), cases, min(jobs or cores(), total))
    trials = with_progress(running, total)
    return [Summary.of(trials[first : first + each]) for first in range(0, total, each)]


def _try(faults: Faults, case: tuple[Plan, int]) -> ForecastRun:
    plan, seed = case
    return run_trial(Simulation.of(plan, faults, seed), seed)


def files_unnamed(plan: Plan) -> int:
    """How many tickets name no files. No simulated ticket waits for one of these."""
    return sum(not ticket.files for each in plan.milestones for ticket in each.tickets)
