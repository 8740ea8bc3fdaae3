"""Copies of runs, taken at many steps, each run to its end."""

import pytest

from actors.board.task import TASKS
from adapters.project.plans.simulation import Durations, SimulationSettings
from adapters.sim.explore.case import draw_case
from adapters.sim.explore.trial import Trial
from adapters.sim.forecast.forward import outset_of, run_forward
from adapters.sim.forecast.history import read_history
from adapters.sim.simulation import Simulation
from adapters.sim.stored import journal_of, stored_state
from adapters.sim.twins.faults import Faults
from tests.sim.forecast.shapes import plan_of


def take_copies(simulator, is_due):
    """The list fills as the simulator runs: each outset, with the tickets that were left."""
    entries, copies = journal_of(simulator), []

    def copy(record):
        if is_due(record):
            state = stored_state(simulator)
            tasks = (task for _, task in state.rows(TASKS).items())
            left = {
                task.number for task in tasks if task.number and task.slug and not task.has_ended
            }
            assumed = SimulationSettings(
                Durations(ci=1000, answer=1000)
            )  # so that there is little to poll
            copies.append((outset_of(state, read_history(entries), assumed), left))

    simulator.observers.append(copy)
    return copies


def flaws_of(copies):
    for seed, (outset, left) in enumerate(copies):
        board = outset.board
        told = {ticket.number for ticket in board.tickets} | {held.ticket for held in board.held}
        stages = {ticket.id: ticket.stage.value for ticket in board.tickets}
        if left - told:
            yield seed, stages, "hidden", left - told
        for trial in run_forward(outset, [seed]):
            if trial.seconds is None or trial.violations or trial.left_out:
                yield seed, stages, trial.unfinished, trial.violations, trial.left_out


@pytest.mark.parametrize("landing", ["direct", "pull-request"])
def test_a_copy_finishes_after_each_change_of_the_board(landing):
    settings = {"landing.mode": landing, "simulation.chances.question": 1}
    simulation = Simulation.of(plan_of(1, settings), Faults(), 0)
    copies = take_copies(
        simulation.simulator, lambda record: any(each.table is TASKS for each in record.writes)
    )
    simulation.run()

    stages = {ticket.stage.value for outset, _ in copies for ticket in outset.board.tickets}
    assert stages >= {
        "queued",
        "awaiting_plan_review",
        "executing",
        "reviewing",
        "accepted",
        "finishing",
    }
    assert ("in_peer_review" in stages) == (landing == "pull-request")
    assert list(flaws_of(copies)) == []


@pytest.mark.parametrize("seed", range(2))
def test_a_copy_of_a_storm_finishes_or_names_what_is_held(seed):
    trial = Trial(draw_case(seed))
    copies = take_copies(
        trial.simulation.simulator, lambda record: record.number % 151 == 0 and len(copies) < 6
    )
    trial.run()

    assert copies
    assert list(flaws_of(copies)) == []
