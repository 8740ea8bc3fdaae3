"""Everything that decides one run, and how a seed draws it."""

import random
from typing import get_args

from msgspec import Struct
from msgspec.structs import asdict, replace

from adapters.project.plans.model import Plan
from adapters.sim.explore.scripts import with_a_crew, with_people
from adapters.sim.explore.upsets import Upset
from adapters.sim.explore.worlds import quick_world, with_protection, without_ticket
from adapters.sim.twins.faults import PROFILES, Faults
from adapters.sim.twins.pulls import Protect
from adapters.sim.workloads.script import ScriptMove

STORM_STEPS_FOR_A_TICKET = 600
STORM_STEPS_FOR_A_CREW_MOVE, STORM_STEPS_FOR_A_PEOPLE_MOVE = 10, 60
# The share of the seeds with each mix of workloads. The others have milestones alone.
MIXES = {("crew",): 0.08, ("people",): 0.14, ("crew", "people"): 0.06}
TICKETS_BESIDE_A_WORKLOAD = (0, 0, 1, 3)

_UPSETS: tuple[Upset, ...] = get_args(Upset)
# Parks, pauses and crashes come as upsets here.
_USUAL_RATES = replace(
    PROFILES["heavy"],
    failed_start=0.1,
    parent_issue=0.6,
    late_answer=0.15,
    skipped_answer=0.5,
    contrary_answer=0.3,
    park=0.0,
    pause=0.0,
    steps_between_crashes=0,
)


class Case(Struct, frozen=True, forbid_unknown_fields=True):
    seed: int
    plan: Plan
    faults: Faults
    upsets: tuple[Upset, ...]
    storm: int  # the steps after which faults and upsets stop
    choices: tuple[int, ...] | None = None  # recorded ones, which then stand in for the seed
    crew: tuple[ScriptMove, ...] = ()
    people: tuple[ScriptMove, ...] = ()
    protection: Protect | None = None


def draw_case(seed: int, plan: Plan | None = None) -> Case:
    """Most kinds of trouble are left out of any one run, so that the others get far."""
    is_drawn, protection = plan is None, None
    plan, crew, people = (plan, (), ()) if plan else _draw_work(seed)
    if is_drawn:
        plan, protection = with_protection(plan, seed)
    draw = random.Random(f"swarm {seed}")
    share = draw.choice([0.1, 0.3, 0.6])
    rates = {
        name: min(1.0, rate * lot.choice([0.5, 1, 2]))
        for name, rate in rates_of(_USUAL_RATES).items()
        if (lot := _lot(seed, name)).random() < share
    }
    upsets = tuple(upset for upset in _UPSETS if _lot(seed, upset).random() < share)
    storm = draw.randint(1, STORM_STEPS_FOR_A_TICKET * (count_tickets(plan) + 1))
    storm += STORM_STEPS_FOR_A_CREW_MOVE * len(crew) + STORM_STEPS_FOR_A_PEOPLE_MOVE * len(people)
    if (crew or people) and "crash" not in upsets and draw.random() < 0.3:
        upsets = ("crash", *upsets)
    faults = replace(Faults(), **rates)
    return Case(seed, plan, faults, upsets, storm, None, crew, people, protection)


def _lot(seed: int, trouble: str) -> random.Random:
    """Each kind has its own, so that a seed keeps its troubles when a kind is added."""
    return random.Random(f"{trouble} {seed}")


def _draw_work(seed: int) -> tuple[Plan, tuple[ScriptMove, ...], tuple[ScriptMove, ...]]:
    """A workload takes the place of most tickets, so its seed is no longer than the others."""
    plan, draw = quick_world(seed), random.Random(f"workloads {seed}")
    [mix] = draw.choices([*MIXES, ()], [*MIXES.values(), 1 - sum(MIXES.values())])
    if mix:
        for number in range(count_tickets(plan), draw.choice(TICKETS_BESIDE_A_WORKLOAD), -1):
            plan = without_ticket(plan, number)
    plan, crew = with_a_crew(plan, draw) if "crew" in mix else (plan, ())
    plan, people = with_people(plan, draw) if "people" in mix else (plan, ())
    return plan, crew, people


def rates_of(faults: Faults) -> dict[str, float]:
    """The faults that can happen at all."""
    return {name: rate for name, rate in asdict(faults).items() if rate}


def count_tickets(plan: Plan) -> int:
    return sum(len(milestone.tickets) for milestone in plan.milestones)
