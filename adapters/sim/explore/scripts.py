"""Draws the workloads of a seed, and the settings that they need."""

import random

import attrs
from msgspec.structs import replace

from adapters.project.plans.model import Plan
from adapters.sim.workloads.crew import CREW_MOVES
from adapters.sim.workloads.crew_tasks import board_settings
from adapters.sim.workloads.people import PEOPLE_MOVES
from adapters.sim.workloads.people_chat import desk_settings
from adapters.sim.workloads.script import ScriptMove
from runtime import HOUR, MINUTE, SECOND

MOST_CREW_MOVES, MOST_PEOPLE_MOVES = 150, 60

_PAUSES = (0, SECOND, 20 * SECOND, 2 * MINUTE, 6 * MINUTE, 15 * MINUTE)


def with_a_crew(plan: Plan, draw: random.Random) -> tuple[Plan, tuple[ScriptMove, ...]]:
    board = board_settings(draw.choice(["warn", "reject"]), draw.choice([5 * MINUTE, HOUR]))
    plan = attrs.evolve(plan, config=replace(plan.config, board=board))
    return _with_a_slower_user(plan, draw), _script(CREW_MOVES, MOST_CREW_MOVES, draw)


def with_people(plan: Plan, draw: random.Random) -> tuple[Plan, tuple[ScriptMove, ...]]:
    desk = desk_settings(draw.choice([1, 2, 5]), relays=draw.random() < 0.6)
    plan = attrs.evolve(plan, config=replace(plan.config, desk=desk))
    return _with_a_slower_user(plan, draw), _script(PEOPLE_MOVES, MOST_PEOPLE_MOVES, draw)


def _with_a_slower_user(plan: Plan, draw: random.Random) -> Plan:
    """Or they would settle every question before anybody else could."""
    durations = replace(plan.simulation.durations, answer=draw.choice([5, 30, 120]) * MINUTE)
    return attrs.evolve(plan, simulation=replace(plan.simulation, durations=durations))


def _script(usual: dict[str, int], most: int, draw: random.Random) -> tuple[ScriptMove, ...]:
    """Each seed leans on some kinds of move, and leaves others out."""
    weights = [weight * draw.choice([0, 1, 1, 1, 3]) for weight in usual.values()]
    moves, at = [], 0
    for kind in draw.choices([*usual], weights, k=draw.randint(most // 3, most)):
        at += draw.choice(_PAUSES)
        moves.append(ScriptMove(at, kind, draw.randrange(1_000_000)))
    return tuple(moves)
