"""A rate limit whose end is known."""

import pytest

from actors.orchestrator.landing_order import StoppedWaiting
from actors.ports.forge import (
    Dequeue,
    Enqueue,
    MergePull,
    OpenPull,
    ReadChecks,
    ReadProtection,
)
from actors.ports.issues import CloseIssue, ListIssues, ListMilestones, ReadIssue
from actors.ports.rate_limit import LONGEST_WAIT
from adapters.views.status import status_of
from runtime import MINUTE, Postponed
from tests.protocol.test_wait import behind_a_review

pytestmark = pytest.mark.rule("forge.rate-limit")

LIMITED = Postponed("the rate limit is reached", 27 * MINUTE)


def status(t):
    return status_of(t.simulation.simulator.state, {}, t.now, running=True)


def is_held_at_its_close(t):
    """Gives the time of the reset."""
    t.ticket(1)
    t.fault(CloseIssue, LIMITED)
    t.begin()
    t.expect(Postponed)
    resets = t.now + LIMITED.lasts
    t.passes("1m")
    return resets


@pytest.mark.parametrize(
    "asked",
    [ListMilestones, ListIssues, ReadIssue, ReadProtection, OpenPull, MergePull, CloseIssue],
)
def test_forge_rate_limit_costs_no_retry_and_no_question(t, asked):
    t.configure(landing={"mode": "pull-request", "merged_by": "huntaway"})
    t.ticket(1)
    t.fault(asked, LIMITED, times=4)
    t.begin()

    t.reaches(1, "finished")
    assert t.fired("forge.rate-limit") == 4
    assert not t.fired("failure.retry")
    assert not t.told("rate limit")


def test_forge_rate_limit_shows_in_the_status(t):
    resets = is_held_at_its_close(t)
    assert status(t).rate_limit_resets_at == pytest.approx(resets, abs=1000)
    assert status(t).tickets[0].waits_on == "the tracker's rate limit to reset"
    t.reaches(1, "finished")
    assert status(t).rate_limit_resets_at is None


def test_forge_rate_limit_outlasts_a_restart(t):
    is_held_at_its_close(t)
    t.crash()
    t.passes("25m")
    assert len(t.seen(CloseIssue)) == 1
    t.expect(CloseIssue, within="2m")


def test_forge_rate_limit_runs_on_while_the_machine_sleeps(t):
    is_held_at_its_close(t)
    t.sleeps("20m")
    t.passes("5m")
    assert len(t.seen(CloseIssue)) == 1
    t.expect(CloseIssue, within="2m")


def test_forge_rate_limit_that_keeps_coming_back_is_put_to_the_user(t):
    t.ticket(1)
    t.fault(ListMilestones, LIMITED, times=5)
    t.begin()

    t.tells("the rate limit is reached")
    assert LONGEST_WAIT - LIMITED.lasts < t.now < LONGEST_WAIT
    t.answer("the rate limit is reached", "Try again")
    t.reaches(1, "finished")


def test_forge_rate_limit_that_ends_too_late_is_put_to_the_user_at_once(t):
    t.ticket(1)
    t.outside.rate_limit("1m")
    t.begin()
    t.expect(Postponed)
    t.outside.rate_limit("3h")
    t.tells("the rate limit is reached", within="2m")


@pytest.mark.usefixtures("by_files")
def test_forge_rate_limit_stops_the_clock_of_a_landing_wait(t):
    behind_a_review(t, "200m")
    began = t.now
    t.outside.rate_limit("27m")

    t.expect(StoppedWaiting, reason="limit")
    assert t.now - began == pytest.approx((60 + 27) * MINUTE, abs=MINUTE)


def test_forge_rate_limit_stops_the_clock_of_ci(t):
    t.assume(durations={"ci": "45m"})
    t.ticket(1)
    t.begin()
    t.reaches(1, "landed")
    t.expect("tracker.checks")  # the twin's run begins at the first look
    t.outside.rate_limit("27m")

    t.reaches(1, "finished")
    assert not t.told("in time")


def test_forge_rate_limit_stops_the_clock_of_the_merge_queue(t):
    t.configure(landing={"merged_by": "huntaway"}, waits={"landing": "10m"})
    t.assume(durations={"ci": "25m"})
    t.ticket(1)
    t.outside.protect(pull_request=True, queue=True)
    t.begin()
    t.expect(Enqueue)
    t.passes("1m")
    t.outside.rate_limit("20m")

    t.reaches(1, "landed")
    assert not t.seen(Dequeue)


def test_forge_rate_limit_without_end_does_not_stop_the_clocks_for_good(t):
    t.ticket(1)
    t.fault(ReadChecks, LIMITED, times=1000)
    t.begin()
    t.reaches(1, "landed")
    t.tells("the rate limit is reached", within="5h")
