import pytest

from actors.base.names import session_actor
from actors.messages.orchestrator import AwaitTurn
from actors.messages.session import EndSession, Inform
from actors.ports.assistant import Deliver, Receipt
from actors.ports.instructions import Implement, Implemented, Notice, Stop, WritePlan
from actors.ports.terminal import ClosePane, StartAgent, WaitIdle
from adapters.sim.simulation import CLIENT
from runtime import MINUTE, Done, Failed, Unknown

AGENT = "agent-m1-1"
SESSION = session_actor(AGENT)

pytestmark = pytest.mark.usefixtures("by_files")


@pytest.fixture(autouse=True)
def _running_milestone(t):
    t.assume(durations={"execute": "100m"})
    t.ticket(1)


def inform(*lines):
    return Inform(Notice(lines))


def sends(t, *messages):
    for message in messages:
        t.simulation.simulator.admit(CLIENT, SESSION, message, ask=True)


def notices(t):
    return [each.instruction.lines[0] for each in t.seen(Deliver, instruction=Notice)]


def is_verifying(t):
    t.begin()
    t.reaches(1, "verifying")


def test_a_notice_is_read_during_an_errand_whose_report_still_counts(t):
    t.begin()
    t.expect(Deliver, instruction=Implement)
    sent = t.now

    assert t.ask(SESSION, inform("News.")) == Done()
    assert t.now - sent < MINUTE
    assert not t.seen(Implemented)
    t.reaches(1, "finished")
    assert len(t.seen(Deliver, instruction=Implement)) == 1


def test_notices_keep_their_order_through_a_passing_fault(t):
    is_verifying(t)
    t.fault(Deliver, Failed("busy", transient=True), instruction=Notice)
    sends(t, inform("one"), inform("two"))

    assert t.ask(SESSION, inform("three")) == Done()
    assert notices(t) == ["one", "one", "two", "three"]


def test_a_stop_waits_until_the_notices_before_it_are_read(t):
    is_verifying(t)
    sends(t, inform("one"), inform("two"), EndSession())

    t.expect(Deliver, instruction=Notice(("two",)))
    t.expect(Receipt)
    t.expect(ClosePane)


def test_a_stop_asks_for_a_report_after_a_notice_that_may_lie_unread(t):
    is_verifying(t)
    t.fault(Deliver, has_effect=True, instruction=Notice)

    assert "was not seen to read it" in t.ask(SESSION, inform("News.")).error
    assert t.ask(SESSION, EndSession()).closed
    assert t.seen(Deliver, session=AGENT, instruction=Stop)


def test_a_session_that_is_being_stopped_takes_no_notice(t):
    is_verifying(t)
    t.fault(WaitIdle, None)
    sends(t, EndSession())
    t.expect(WaitIdle)

    assert t.ask(SESSION, inform("News.")) == Failed(f"{AGENT} is being stopped")
    assert not notices(t)


def test_a_notice_that_comes_during_a_start_goes_to_the_new_session(t):
    t.begin()
    t.expect(StartAgent, name=AGENT)

    assert t.ask(SESSION, inform("News.")) == Done()
    t.reaches(1, "finished")
    assert len(t.seen(Deliver, instruction=WritePlan)) == 1


def test_a_notice_for_a_stalled_session_goes_to_its_replacement(t):
    t.session(AGENT, Implement, "stalls")
    t.begin()
    t.expect(ClosePane)

    assert t.ask(SESSION, inform("News.")) == Done()
    assert len(t.seen(StartAgent, name=AGENT)) == 2


def test_a_replacement_waits_for_the_notice_that_is_out(t):
    t.begin()
    t.reaches(1, "executing")
    t.fault(Deliver, Unknown("no receipt"), times=4, instruction=Implement)

    assert t.ask(SESSION, inform("News.")) == Done()
    assert not t.seen(ClosePane)
    t.reaches(1, "finished")
    assert len(t.seen(StartAgent, name=AGENT)) == 2
    assert notices(t) == ["News."]


def test_a_notice_fails_with_the_start_that_it_waited_for(t):
    t.fault(StartAgent)
    t.begin()
    t.expect(StartAgent, name=AGENT)

    assert t.ask(SESSION, inform("News.")) == Failed(f"{AGENT} does not run")


def test_a_notice_starts_no_session(t):
    is_verifying(t)
    t.outside.restart_herdr()

    assert isinstance(t.ask(session_actor("planner-m1"), inform("News.")), Failed)
    assert t.ask(SESSION, inform("News.")) == Failed(f"{AGENT} does not run")
    assert len(t.seen(StartAgent, name=AGENT)) == 1
    assert not t.seen(StartAgent, name="planner-m1")


def test_a_swap_on_the_users_own_word_is_told_to_both_agents_once(t):
    t.ticket(2, "a.py")
    t.ticket(3, "a.py", milestone="m2")
    t.session("agent-m1-2", Implement, takes="300m")
    t.begin()
    t.expect(AwaitTurn, later="#3")
    t.user.swap(3, 2)
    t.reaches(2, "finished")
    told = sorted(each.session for each in t.seen(Deliver, instruction=Notice))
    assert told == ["agent-m1-2", "agent-m2-3"]
