"""Near the usage limit nothing starts, and the tickets nearest to landing finish first."""

import pytest

from adapters.sim.twins.account import FillsWindow
from adapters.sim.twins.assistant import PressesEsc, ShowsPrompt
from adapters.views.status import status_of
from runtime import DAY, HOUR

reserves = pytest.mark.rule("week.reserve")


def fill(t, percent, name="five-hour", resets_at=5 * HOUR):
    t.happens("assistant", FillsWindow(name, percent, resets_at))
    t.passes("1s")


def status(t):
    return status_of(t.simulation.simulator.state, {}, t.now, running=True)


@reserves
def test_nothing_starts_until_the_last_full_window_resets_and_the_user_is_told_once(t):
    t.ticket(1)
    fill(t, 81)
    t.begin()
    fill(t, 90)
    fill(t, 85, "weekly", DAY)
    t.crash()

    t.passes("23h")
    assert not t.task(1).started
    assert [(each.name, each.percent) for each in status(t).usage_windows] == [("weekly", 85)]
    assert "the usage window to reset" in status(t).tickets[0].waits_on
    t.reaches(1, "provisioning", within="61m")
    assert len(t.told("usage limit is used")) == 1


@pytest.mark.parametrize("percent", [99, 100])
def test_the_rest_is_offered_only_if_there_is_one(t, percent):
    t.ticket(1)
    fill(t, percent)
    t.begin()
    t.passes("1m")
    assert bool(t.told("uses the rest now")) == (percent < 100)


@pytest.mark.parametrize(("reserve", "percent"), [(80, 80), (95, 90), (100, 100)])
def test_up_to_the_reserve_nothing_changes(t, reserve, percent):
    t.configure(limits={"reserve": reserve})
    t.ticket(1)
    fill(t, percent)
    t.begin()

    t.reaches(1, "provisioning", within="1m")
    assert not t.fired("week.reserve")


@reserves
def test_a_ticket_far_from_landing_waits_for_a_nearer_one_and_then_goes_on(t):
    t.ticket(1, "a.py")
    t.ticket(2, "b.py")
    t.session("reviewer-m1-1", "instruction.review", takes="55m")
    t.session("agent-m1-2", "instruction.write-plan", takes="50m")
    t.begin()
    t.reaches(1, "reviewing")
    fill(t, 85, "weekly", 7 * DAY)

    t.reaches(2, "approved")
    t.passes("1m")
    assert "#1 to finish first" in status(t).tickets[1].waits_on
    t.reaches(1, "landed")
    t.reaches(2, "executing", within="1m")
    t.reaches(2, "finished")


@reserves
def test_a_nearer_ticket_that_waits_for_the_user_holds_nobody_up(t):
    t.ticket(1, "a.py")
    t.ticket(2, "b.py")
    t.session("agent-m1-1", "instruction.implement", "claims", times=2)
    t.session("agent-m1-2", "instruction.write-plan", takes="15m")
    t.begin()
    t.reaches(1, "executing")
    fill(t, 85, "weekly", 7 * DAY)

    t.reaches(2, "finished")
    assert t.task(1).stage == "executed"
    t.question("#1 has no change to land")


@reserves
@pytest.mark.parametrize(
    "deed", [PressesEsc("reviewer-m1-1-1"), ShowsPrompt("agent-m1-1", "Allow `make`?")]
)
def test_a_nearer_ticket_whose_tab_waits_for_the_user_holds_nobody_up(t, deed):
    t.ticket(1, "a.py")
    t.ticket(2, "b.py")
    t.session("reviewer-m1-1", "instruction.review", takes="55m")
    t.session("agent-m1-2", "instruction.write-plan", takes="50m")
    t.begin()
    t.reaches(1, "reviewing")
    fill(t, 85, "weekly", 7 * DAY)
    t.reaches(2, "approved")
    t.passes("1m")

    t.happens("assistant", deed)
    t.reaches(2, "executing", within="10m")
    assert t.task(1).stage == "reviewing"


@reserves
def test_resume_overrides_it_until_that_window_resets(t):
    t.ticket(1)
    fill(t, 85)
    t.begin()
    t.passes("10m")

    t.user.resume()
    fill(t, 92)
    t.reaches(1, "provisioning", within="1m")
    assert not status(t).keeps_reserve
    t.passes("5h")
    fill(t, 85, resets_at=10 * HOUR)
    assert status(t).keeps_reserve
