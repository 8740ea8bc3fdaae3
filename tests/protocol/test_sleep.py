"""Time asleep counts against nothing, and the user hears of it once."""

import pytest

from actors.ports.assistant import Deliver
from actors.ports.forge import Checks, ReadChecks
from actors.ports.instructions import Implement, Remind
from actors.ports.repo import Merge, ReadBase
from actors.ports.terminal import StartAgent
from adapters.sim.twins.assistant import LosesConnection
from runtime import Failed

AGENT = "agent-m1-1"
SUMMARY = "the machine slept"

pytestmark = pytest.mark.rule("week.sleep")


def midway(t):
    t.configure(limits={"reminders": 0, "replacements": 0})
    t.ticket(1)
    t.session(AGENT, Implement, takes="20m")
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.passes("1m")


def test_a_turn_does_not_time_out_over_night(t):
    midway(t)
    t.sleeps("14h")
    t.crash()

    t.reaches(1, "finished")
    assert not t.fired("ticket.silent")
    assert not t.seen(Deliver, instruction=Remind)


def test_a_turn_that_the_sleep_broke_goes_on_and_spends_no_reminder(t):
    midway(t)
    t.happens("assistant", LosesConnection())
    t.sleeps("8h")

    t.expect(Deliver, session=AGENT, instruction=Remind)
    t.reaches(1, "finished")
    assert not t.fired("ticket.silent")
    assert len(t.seen(StartAgent, name=AGENT)) == 1


def test_a_request_has_all_its_retries_after_a_sleep(t):
    t.ticket(1)
    t.fault(Merge, Failed("the network is down", transient=True), times=6)
    t.begin()
    for _ in range(3):
        t.expect(Merge)
    t.sleeps("8h")

    t.reaches(1, "finished", within="10m")
    assert len(t.seen(Merge)) == 7


def test_checks_are_read_on_waking_and_have_not_run_out_of_time(t):
    t.assume(durations={"ci": "20m"})
    t.ticket(1)
    t.begin()
    t.expect(ReadChecks)
    t.passes("2s")
    t.fault(ReadChecks, Checks("pending"))
    t.sleeps("8h")

    t.expect(ReadChecks, within="1s")
    t.reaches(1, "finished")
    assert not t.told("in time")


def test_several_naps_give_one_summary(t):
    midway(t)
    t.sleeps("3h")
    t.passes("30s")
    t.sleeps("5h")

    t.expect(ReadBase, within="3m")
    t.reaches(1, "finished")
    (summary,) = t.told(SUMMARY)
    assert "8h 00m" in summary
    assert "#1" in summary


def test_a_usage_limit_resets_during_the_sleep(t):
    t.ticket(1)
    t.outside.usage_limit("5h")
    t.begin()
    t.tells("usage limit")
    t.sleeps("6h")

    t.expect(Deliver, session=AGENT, instruction=Remind, within="1m")
    t.reaches(1, "finished")
