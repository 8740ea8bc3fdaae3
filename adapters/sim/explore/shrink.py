"""Makes a failure as small as it can be made while it keeps its symptom."""

from collections.abc import Iterator
from typing import Literal

import attrs
from msgspec.structs import replace

from adapters.sim.explore.case import Case, rates_of
from adapters.sim.explore.failure import FailingCase, symptom
from adapters.sim.explore.trial import Trial
from adapters.sim.explore.worlds import without_ticket

# Effort is counted in steps, not seconds, so that one failure always shrinks to one file.
EFFORT = 400_000
# A smaller world uses its choices differently, so the failure may need other luck there.
SEEDS_FOR_A_CANDIDATE = 4
SMALLEST_BLOCK = 8


def shrink(failure: FailingCase, effort: int = EFFORT) -> FailingCase:
    """The result holds recorded choices, and the seed only as its name."""
    shrinker = _Shrinker(failure)
    shrinker.attempt(failure.case)
    if failure.case.crew or failure.case.people:
        shrinker.shrink_world(until=effort // 4)
        shrinker.drop_moves("crew", until=effort // 2)
        shrinker.drop_moves("people", until=effort * 2 // 3)
    shrinker.shrink_world(until=effort * 3 // 4)
    shrinker.tame_choices(until=effort)
    return shrinker.best


@attrs.define
class _Shrinker:
    best: FailingCase
    spent: int = 0

    def attempt(self, case: Case) -> bool:
        trial = Trial(case)
        violation = trial.run()
        self.spent += trial.steps
        if violation is None or symptom(violation) != symptom(self.best.violation):
            return False
        choices = trial.chooser.choices
        while choices and not choices[-1]:
            choices.pop()
        recorded = replace(case, seed=self.best.case.seed, choices=tuple(choices))
        self.best = FailingCase(violation, recorded)
        return True

    def shrink_world(self, until: int) -> None:
        place = misses = 0
        while self.spent < until:
            candidates = list(_smaller_cases(self.best.case))
            if misses >= len(candidates):
                return
            if any(map(self.attempt, _with_other_luck(candidates[place % len(candidates)]))):
                misses = 0
            else:
                place, misses = place + 1, misses + 1

    def drop_moves(self, script: Literal["crew", "people"], until: int) -> None:
        """Drops ever smaller blocks of a workload's moves."""
        size = len(getattr(self.best.case, script)) // 2
        while size and self.spent < until:
            before = len(getattr(self.best.case, script))
            for start in reversed(range(0, before, size)):
                moves = getattr(self.best.case, script)
                case = replace(self.best.case, **{script: moves[:start] + moves[start + size :]})
                if self.spent < until and not self.attempt(case) and case.choices:
                    self.attempt(replace(case, choices=()))
            if size > 1 or len(getattr(self.best.case, script)) == before:
                size //= 2

    def tame_choices(self, until: int) -> None:
        """Sets ever smaller blocks of choices to 0, which is no fault and no delay."""
        size = len(self.best.case.choices or ())
        while size >= SMALLEST_BLOCK:
            for start in reversed(range(0, len(self.best.case.choices or ()), size)):
                choices = self.best.case.choices or ()
                if self.spent < until and any(choices[start : start + size]):
                    tamed = (*choices[:start], *(0,) * size, *choices[start + size :])
                    self.attempt(replace(self.best.case, choices=tamed))
            size //= 2


def _with_other_luck(case: Case) -> Iterator[Case]:
    yield case
    for offset in range(SEEDS_FOR_A_CANDIDATE):
        yield replace(case, seed=case.seed + offset, choices=None)


def _smaller_cases(case: Case) -> Iterator[Case]:
    rates = rates_of(case.faults)
    if len(rates) > 1:
        yield replace(case, faults=replace(case.faults, **dict.fromkeys(rates, 0.0)))
    if len(case.upsets) > 1:
        yield replace(case, upsets=())
    tickets = [ticket.number for each in case.plan.milestones for ticket in each.tickets]
    if case.crew and (tickets or case.people):
        yield replace(case, crew=())
    if case.people and (tickets or case.crew):
        yield replace(case, people=())
    if tickets and (case.crew or case.people):
        yield replace(case, plan=attrs.evolve(case.plan, milestones=()))
    if len(tickets) > 1:
        for number in reversed(tickets):
            yield replace(case, plan=without_ticket(case.plan, number))
    for upset in case.upsets:
        yield replace(case, upsets=tuple(other for other in case.upsets if other != upset))
    for name in rates:
        yield replace(case, faults=replace(case.faults, **{name: 0.0}))
