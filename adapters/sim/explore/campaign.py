"""Runs many seeds, on many cores, and sums up what they found."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import attrs
from msgspec import Struct

from actors.base.rules import RULES
from adapters.project.plans.model import Plan
from adapters.sim.explore.case import draw_case
from adapters.sim.explore.failure import FailingCase
from adapters.sim.explore.trial import Trial
from adapters.sim.promises.violations import Violation
from adapters.support.parallel import in_order

EARLY_SEEDS = 1000
RERUN_ONE_IN, LATER_ONE_IN = 20, 200


class SeedResult(Struct, frozen=True):
    seed: int
    steps: int
    digest: str
    rules: dict[str, int]
    violation: Violation | None


@attrs.define
class Campaign:
    """With no `plan`, each seed draws its own."""

    plan: Plan | None = None
    stops_at_a_failure: bool = False
    seeds: int = 0
    steps: int = 0
    seconds: float = 0.0
    reruns: int = 0
    unrepeatable: list[int] = attrs.Factory(list)
    failures: list[FailingCase] = attrs.Factory(list)
    rules: dict[str, int] = attrs.Factory(lambda: dict.fromkeys(RULES, 0))

    def run(
        self, seeds: Iterable[int], jobs: int = 1, on_seed: Callable[[], None] = lambda: None
    ) -> None:
        began = time.monotonic()
        for verdict in in_order(partial(try_seed, plan=self.plan), seeds, jobs):
            if self.seeds % (RERUN_ONE_IN if self.seeds < EARLY_SEEDS else LATER_ONE_IN) == 0:
                self._rerun(verdict)
            self._count(verdict)
            self.seconds = time.monotonic() - began
            on_seed()
            if self.stops_at_a_failure and (self.failures or self.unrepeatable):
                return

    def _rerun(self, verdict: SeedResult) -> None:
        """In this process, whose strings hash otherwise than those of its workers, if any."""
        self.reruns += 1
        if try_seed(verdict.seed, self.plan) != verdict:
            self.unrepeatable.append(verdict.seed)

    def _count(self, verdict: SeedResult) -> None:
        self.seeds += 1
        self.steps += verdict.steps
        for rule, count in verdict.rules.items():
            self.rules[rule] = self.rules.get(rule, 0) + count
        if verdict.violation:
            self.failures.append(FailingCase(verdict.violation, draw_case(verdict.seed, self.plan)))


def try_seed(seed: int, plan: Plan | None = None) -> SeedResult:
    trial = Trial(draw_case(seed, plan))
    violation, simulation = trial.run(), trial.simulation
    return SeedResult(
        seed, trial.steps, simulation.simulator.digest, dict(simulation.rules), violation
    )


def seeds_for(seconds: float, first: int) -> Iterator[int]:
    """At least one."""
    deadline, seed = time.monotonic() + seconds, first
    while seed == first or time.monotonic() < deadline:
        yield seed
        seed += 1
