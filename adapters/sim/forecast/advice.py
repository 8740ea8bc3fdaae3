"""A quick look at a plan: what limits it, and one change that the simulator shows to help."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import attrs

from adapters.project.plans.model import Plan
from adapters.sim.forecast.remedies import Remedy, remedies
from adapters.sim.forecast.summary import Summary
from adapters.sim.forecast.trials import run_trial
from adapters.sim.report.limits import Limit
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import Faults
from adapters.sim.twins.twin import World
from adapters.sim.twins.usage import has_windows
from runtime.chooser import Chooser
from runtime.kernel import Record

MOST_TICKETS = 150
# Luck evens out over many tickets, so a large plan needs fewer seeds than a small one.
TICKETS_RUN, MOST_SEEDS = 20, 3
MOST_TRIES = 3
MOST_STEPS = 250_000  # over all runs
LEAST_GAIN = 0.1  # less may be luck


class Advice(NamedTuple):
    tickets: int  # that were simulated
    seconds: float
    limit: Limit
    change: str = ""  # empty if none helped
    seconds_after: float = 0.0


class _OutOfStepsError(Exception):
    pass


def advise(plan: Plan) -> Advice | None:
    """None if the plan has nothing to run, does not finish, or takes too long to simulate."""
    plan = _runnable(plan)
    if not (tickets := sum(len(milestone.tickets) for milestone in plan.milestones)):
        return None
    bench = _Bench(min(math.ceil(TICKETS_RUN / tickets), MOST_SEEDS))
    if not (found := bench.measure(plan)):
        return None
    seconds, limits = found
    for remedy in islice(_worth_a_try(plan, limits), MOST_TRIES):
        if (after := bench.measure(remedy.plan)) and after[0] <= seconds * (1 - LEAST_GAIN):
            return Advice(tickets, seconds, limits[0], remedy.words, after[0])
    return Advice(tickets, seconds, limits[0])


def _worth_a_try(plan: Plan, limits: tuple[Limit, ...]) -> Iterator[Remedy]:
    for limit in limits:
        if limit.share >= LEAST_GAIN:
            yield from remedies(plan, limit)


def _runnable(plan: Plan) -> Plan:
    """At most so many tickets, the first of each milestone, and no blockers but among them."""
    total = sum(len(milestone.tickets) for milestone in plan.milestones)
    kept = [
        (each, each.tickets[: math.ceil(len(each.tickets) * MOST_TICKETS / total)])
        for each in plan.milestones[:MOST_TICKETS]
        if each.tickets
    ]
    numbers = {ticket.number for _, tickets in kept for ticket in tickets}
    milestones = (
        attrs.evolve(
            milestone,
            tickets=tuple(
                attrs.evolve(each, blocked_by=tuple(n for n in each.blocked_by if n in numbers))
                for each in tickets
            ),
        )
        for milestone, tickets in kept
    )
    return attrs.evolve(plan, milestones=tuple(milestones))


@attrs.define
class _Bench:
    """Runs with no faults and with median durations, so that few seeds say much."""

    seeds: int
    steps: int = 0

    def measure(self, plan: Plan) -> tuple[float, tuple[Limit, ...]] | None:
        # An exact session uses the least that any does, which would hide a usage limit.
        exact = not has_windows(plan.simulation)
        world, trials = World(plan.simulation, Faults(), exact), []
        try:
            for seed in range(self.seeds):
                simulation = Simulation(plan, world, Chooser(seed))
                simulation.simulator.observers.append(self._count)
                trials.append(run_trial(simulation, seed))
        except _OutOfStepsError:
            return None
        summary = Summary.of(trials)
        if summary.unfinished or summary.broken or not summary.limits:
            return None
        return sum(trial.seconds or 0 for trial in trials) / self.seeds, summary.limits

    def _count(self, _: Record) -> None:
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise _OutOfStepsError
