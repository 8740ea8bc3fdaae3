import pytest

from adapters.project.plans.simulation import UserHours
from adapters.sim.bill import Bill
from adapters.sim.forecast.compare import with_setting
from adapters.sim.forecast.trials import run_trial
from adapters.sim.simulation import Simulation
from adapters.sim.twins.assistant.mind import MINDS
from adapters.sim.twins.faults import Faults
from runtime import HOUR
from tests.sim.forecast import shapes


def trial_of(plan):
    return run_trial(Simulation.of(plan, Faults(), 0), 0)


def test_the_bill_is_what_the_sessions_report_and_follows_the_price():
    simulation = Simulation.of(shapes.LONE, Faults(), 0)
    bill = Bill(simulation.watch)
    dollars = run_trial(simulation, 0).dollars
    minds = dict(simulation.watch.read(MINDS).items())
    dearer = with_setting(shapes.LONE, "simulation.cost.dollars_per_million_tokens", 6)

    assert dollars == sum(mind.usage.microdollars for mind in minds.values()) / 1e6 > 0
    assert sum(bill.usage_of(name).cost_usd for name in minds) == pytest.approx(dollars)
    assert trial_of(dearer).dollars == pytest.approx(3 * dollars)


@pytest.mark.parametrize(
    ("key", "hours", "dollars"),
    [("five_hour_dollars", 5, 5), ("five_hour_dollars", 5, 0.5), ("weekly_dollars", 168, 5)],
)
def test_no_window_holds_more_work_than_it_is_set_to(key, hours, dollars):
    settings = {f"simulation.usage.{key}": dollars, "waits.sync": "1d", "limits.reserve": 100}
    trial = trial_of(shapes.plan_of(2, settings))

    assert trial.violations == ()
    assert trial.seconds // (hours * 3600) == trial.dollars // dollars > 0


def test_each_kind_has_windows_of_its_own():
    kinds = {role: ["claude", "codex"] for role in ("agent", "reviewer")}
    small = {"simulation.usage_for.claude.weekly_dollars": 0.5, "waits.sync": "1d"}
    alone, both = (
        trial_of(shapes.plan_of(2, small | each)) for each in ({}, {"sessions.kinds": kinds})
    )

    assert both.violations == ()
    assert both.seconds < 5 * 3600 < 168 * 3600 < alone.seconds


def test_a_filling_window_brings_on_the_reserve():
    simulation = Simulation.of(shapes.SMALL_WINDOW, Faults(), 0)
    simulation.run()

    assert simulation.rules["week.reserve"] > 0


@pytest.mark.parametrize(
    ("user", "hour", "present"),
    [
        (UserHours(9, 17), 1, 1),
        (UserHours(9, 17), 8, 24),
        (UserHours(9, 17, 5.5), 0, 3.5),
        (UserHours(9, 17, 16), 0.5, 0.5),
        (UserHours(9, 17, 16), 1, 17),
        (UserHours(22, 6, 0), 5, 5),
        (UserHours(22, 6, 0), 6, 22),
        (UserHours(0, 24, 13), 11, 11),
    ],
)
def test_the_user_is_present_by_their_own_clock(user, hour, present):
    assert user.next_present(round(hour * HOUR)) == present * HOUR


def test_a_run_that_begins_at_night_waits_for_the_morning():
    assert 4 * 3600 < trial_of(shapes.SHORT_DAY).seconds < 6 * 3600
