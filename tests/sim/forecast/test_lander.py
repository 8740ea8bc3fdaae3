"""Forecasts of a run whose lander is at work."""

import pytest

from actors.base import names
from actors.lander.queue import TRAINS
from actors.ports.repo import VerifyCommit
from adapters.project.plans.simulation import SimulationSettings
from adapters.sim.forecast.continuation import Continuation
from adapters.sim.forecast.fit import Underway
from adapters.sim.forecast.forward import outset_of
from adapters.sim.forecast.history import read_history
from adapters.sim.simulation import Simulation
from adapters.sim.stored import journal_of, stored_state
from adapters.sim.twins.faults import Faults
from adapters.sim.twins.repo import CleanVerifiesFail, FailTogether
from runtime import MINUTE
from tests.sim.forecast.shapes import plan_of
from tests.sim.forecast.test_live_copies import flaws_of, take_copies
from tests.views.test_trains import begin


def journal_from_the_start(t):
    begin(t)
    return journal_of(t.simulation.simulator)


def outset_now(t, entries):
    state = stored_state(t.simulation.simulator)
    return outset_of(state, read_history(entries), SimulationSettings())


@pytest.mark.parametrize("landing", ["direct", "pull-request"])
def test_a_copy_finishes_from_each_step_of_a_train(landing):
    settings = {"landing.mode": landing, "landing.merged_by": "huntaway"}
    simulation = Simulation.of(plan_of(2, settings), Faults(), 0)
    copies = take_copies(
        simulation.simulator, lambda record: any(each.table is TRAINS for each in record.writes)
    )
    simulation.run()

    assert any(outset.board.trains for outset, _ in copies)
    assert list(flaws_of(copies)) == []


@pytest.mark.parametrize("has_a_journal", [True, False])
def test_the_train_under_way_goes_on_without_those_that_came_later(t, has_a_journal):
    entries = journal_from_the_start(t)
    t.reaches(3, "accepted")
    t.passes("1m")
    outset = outset_now(t, entries if has_a_journal else [])
    run, trains = Continuation(outset, 0), {}
    run.watch.on_write(TRAINS, lambda _, new: new and trains.setdefault(new.number, new.tickets))
    run.run()

    assert list(trains.values())[:2] == [("#1",), ("#2", "#3")]
    if has_a_journal:
        underway = outset.fit.work[names.LANDER, VerifyCommit]
        assert underway == Underway("verify", pytest.approx(3 * MINUTE, abs=5000))


def test_a_copy_with_an_undo_finishes(t):
    entries = journal_from_the_start(t)
    t.reaches(3, "finished")
    t.user.undo(1)
    t.reaches(4, "provisioning")

    assert list(flaws_of([(outset_now(t, entries), {4})])) == []


@pytest.mark.parametrize(
    ("happening", "flaky"), [(CleanVerifiesFail(), 1), (FailTogether(2, 3), 0)]
)
def test_a_red_train_counts_as_chance_only_if_all_of_it_lands_unchanged(t, happening, flaky):
    entries = journal_from_the_start(t)
    t.happens("repo", happening)
    t.reaches(3, "landed")
    t.passes("1s")

    history = read_history(entries)
    assert history.happened["flaky_test"] == flaky
    assert history.landed == {"#1", "#2", "#3"}
