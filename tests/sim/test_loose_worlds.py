"""Random plans whose issues are also run loose, at random moments, beside lines of text."""

import random

import pytest
from msgspec.structs import replace

from actors.base import names
from actors.base.words import RunLoose
from actors.board.task import TASKS
from adapters.sim.explore.worlds import random_plan
from adapters.sim.simulation import CLIENT, Simulation
from adapters.sim.twins.faults import PROFILES
from runtime import HOUR


def run_with_loose_words(seed, faults):
    plan, draw = random_plan(seed), random.Random(seed)
    # Beside a draft, a new issue would take a number that the plan has kept for it.
    texts = [RunLoose(text="Fix it")] * all(not each.draft for each in plan.milestones)
    numbers = [ticket.number for each in plan.milestones for ticket in each.tickets]
    simulation = Simulation.of(plan, faults, seed)
    simulator = simulation.simulator
    for _ in range(6):
        named = RunLoose(tuple(draw.choices(numbers, k=3)))
        simulator.admit(CLIENT, names.INBOX, draw.choice([named, *texts]), ask=True)
        simulator.run(steps=draw.choice([10, 60, 600]), until=simulator.state.now + HOUR)
    simulation.run()
    return simulation


@pytest.mark.parametrize("seed", range(4))
def test_every_ticket_finishes_and_the_standing_orchestrator_ends(seed):
    simulation = run_with_loose_words(seed, replace(PROFILES["none"], steps_between_crashes=400))

    assert simulation.violations == []
    assert {task.stage for _, task in simulation.watch.read(TASKS).items()} == {"finished"}
    assert names.orchestrator(names.GENERAL) not in simulation.simulator.state.cells


@pytest.mark.parametrize("seed", range(4))
def test_heavy_faults_break_no_promise(seed):
    faults = replace(PROFILES["heavy"], park=0.25, broken_base=0.1, steps_between_crashes=400)

    assert run_with_loose_words(seed, faults).violations == []
