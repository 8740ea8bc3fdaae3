import attrs
import pytest

from actors.board.tickets import moves, slots
from adapters.sim.forecast.compare import read_choices
from adapters.sim.forecast.summary import Spread
from adapters.sim.forecast.trials import run_trial
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import Faults
from runtime import HOUR
from tests.sim.forecast import shapes
from tests.ui.cli.test_simulate import outcome, simulate

TWO = """
[[milestone]]
title = "M1"
ticket = [{number = 1, title = "One", files = "a.py"}, {number = 2, title = "Two"}]
"""


@pytest.fixture
def plan(tmp_path):
    path = tmp_path / "plan.toml"
    path.write_text(TWO, encoding="utf-8")
    return path


def test_percentiles_are_by_nearest_rank_and_never_ranks_last():
    assert Spread.of(range(200, 0, -1)) == Spread(20, 100, 180)
    assert Spread.of([7]) == Spread(7, 7, 7)
    assert Spread.of([None, 3, 1, 2]) == Spread(1, 2, None)


def test_each_seed_is_the_run_that_it_is_alone_for_any_number_of_jobs(plan):
    many = outcome(plan, "--seed", 4, "--seeds", 3, "--jobs", 1)
    [alone] = outcome(plan, "--seed", 5)["milestones"]

    assert [run["seed"] for run in many["runs"]] == [4, 5, 6]
    assert many["runs"][1]["seconds"] == alone["seconds"]
    assert list(many["seconds"].values()) == sorted(run["seconds"] for run in many["runs"])
    assert many["tickets_without_files"] == 1
    assert outcome(plan, "--seed", 4, "--seeds", 3, "--jobs", 2) == many


def test_the_histogram_holds_every_run(plan):
    lines = simulate(plan, "--seeds", 7, "--jobs", 1).stdout.splitlines()
    bars = [line.replace("█", "").split() for line in lines if " under " in line]

    assert sum(int(bar[-1]) for bar in bars) == 7
    assert "No files are named in 1 of 2 tickets: overlaps may be missed." in lines
    assert any(line.startswith("What limits the finish: ") for line in lines)


def test_choices_run_on_the_same_seeds(plan):
    options = (plan, "--seeds", 2, "--jobs", 1, "--faults", "none")
    compared = outcome(*options, "--compare", "agents=1, 2")
    one, two = compared["choices"]

    assert (compared["setting"], one["value"], two["value"]) == ("limits.agents", "1", "2")
    assert one["runs"] == outcome(*options, "--agents", 1)["runs"]
    assert two["seconds"]["median"] < one["seconds"]["median"]
    assert "the number of agents" in simulate(*options, "--compare", "agents=1").stdout


def test_a_choice_may_be_a_list_and_keeps_the_other_settings():
    _, plans = read_choices("overlap.shareable=[], ['a', ./b],[ab].py", shapes.CAPPED)

    assert [each.config.overlap.shareable for each in plans.values()] == [
        (),
        ("a", "b"),
        ("[ab].py",),
    ]
    assert {each.config.limits.total_agents for each in plans.values()} == {1}


def test_a_run_that_does_not_finish_is_counted_and_told(plan):
    plan.write_text("[simulation.chances]\nfailed_verify = 1\n" + TWO, encoding="utf-8")
    result = simulate(plan, "--seeds", 1, "--faults", "none")

    assert result.exit_code == 0
    for words in ("never", "1 of 1 run did not finish", "seed 0  left open: #1, #2"):
        assert words in result.stdout


@pytest.mark.parametrize("mode", [("--agents", 1), ("--compare", "agents=1")])
def test_a_broken_promise_is_told_and_exits_with_1(plan, monkeypatch, mode):
    for frees_a_slot in ("give_up", "release"):
        monkeypatch.setattr(moves, frees_a_slot, lambda ledger, ticket: None)
    monkeypatch.setattr(slots, "give_up", lambda ledger, ticket: None)
    result = simulate(plan, "--seeds", 1, "--faults", "none", *mode)

    assert result.exit_code == 1
    assert "1 of 1 run broke a promise" in result.stdout
    assert "Every promise held" not in result.stdout


def test_tickets_behind_a_hold_are_left_out():
    plan = shapes.plan_of(3, blocked_by=lambda n: (1,) if n == 2 else ())
    first, *rest = plan.milestones[0].tickets
    held = attrs.evolve(plan.milestones[0], tickets=(attrs.evolve(first, on_hold=True), *rest))
    trial = run_trial(Simulation.of(attrs.evolve(plan, milestones=(held,)), Faults(), 0), 0)

    assert (trial.left_out, trial.unfinished) == ((1, 2), ())
    assert trial.seconds > 0


def test_a_trial_in_mid_run_counts_only_what_is_left():
    whole = run_trial(Simulation.of(shapes.FEW_SLOTS, Faults(), 0), 0)
    simulation = Simulation.of(shapes.FEW_SLOTS, Faults(), 0)
    simulation.simulator.run(until=HOUR)
    rest = run_trial(simulation, 0)

    assert rest.seconds == pytest.approx(whole.seconds - 3600)
    assert 0 < rest.dollars < whole.dollars
    assert rest.limits[0].cause == "slots"
