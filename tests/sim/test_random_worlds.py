import pytest
from msgspec.structs import replace

from actors.board.task import TASKS
from adapters.sim.explore.worlds import random_plan
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import PROFILES
from adapters.sim.twins.history import WORKTREES
from adapters.sim.twins.terminal import PANES


def stages(simulation):
    return {task.stage for _, task in simulation.watch.read(TASKS).items()}


@pytest.mark.parametrize("seed", range(20))
def test_without_faults_every_ticket_finishes_and_nothing_is_left(seed):
    simulation = Simulation.of(random_plan(seed), PROFILES["none"], seed)
    simulation.run()

    assert simulation.violations == []
    assert stages(simulation) == {"finished"}
    assert len(simulation.watch.read(PANES)) == len(simulation.watch.read(WORKTREES)) == 0


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(12, 60))]
)
def test_heavy_faults_and_a_meddling_user_break_no_promise(seed):
    faults = replace(PROFILES["heavy"], park=0.25, broken_base=0.1, steps_between_crashes=400)
    simulation = Simulation.of(random_plan(seed, holds=True), faults, seed)
    simulation.run()

    assert simulation.violations == []


@pytest.mark.parametrize("seed", range(8))
def test_crashes_at_random_steps_break_no_promise_and_lose_no_ticket(seed):
    faults = replace(PROFILES["none"], steps_between_crashes=25)
    simulation = Simulation.of(random_plan(seed), faults, seed)
    simulation.run()

    assert simulation.crashes > 20
    assert simulation.violations == []
    assert stages(simulation) == {"finished"}
