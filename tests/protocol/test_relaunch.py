"""After a restart of herdr, each session goes on in its own conversation."""

import pytest

from actors.base.names import INBOX, session_actor
from actors.base.words import HandOff
from actors.messages.session import Inform
from actors.ports.assistant import AwaitResumed, Deliver, Prepare, Resume
from actors.ports.instructions import (
    Handover,
    Implement,
    Notice,
    Remind,
    Review,
    Stop,
    TakeOver,
    WriteHandoff,
)
from actors.ports.terminal import CheckCutOff, ModelChoice, StartAgent
from actors.session.start import RELAUNCHES
from adapters.sim.simulation import CLIENT
from adapters.sim.twins.terminal import RESUME_FLAG
from runtime import Done, Failed

AGENT = "agent-m1-1"


def midway(t, **limits):
    t.configure(limits=limits, sessions={"models": {"agent": {"model": "opus", "effort": "high"}}})
    t.ticket(1)
    t.session(AGENT, Implement, takes="10m")
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.passes("1m")


def resumed(t):
    return [RESUME_FLAG in start.args for start in t.seen(StartAgent, name=AGENT)]


@pytest.mark.rule("week.relaunch")
@pytest.mark.parametrize("forgets", [False, True])
def test_a_broken_turn_goes_on_and_spends_no_replacement_or_reminder(t, forgets):
    midway(t, replacements=0, reminders=0)
    t.outside.restart_herdr(forgets=forgets)

    t.expect(Deliver, session=AGENT, instruction=Remind)
    t.reaches(1, "finished")
    first, second = t.seen(StartAgent, name=AGENT)
    assert second.args == (*first.args, RESUME_FLAG)
    assert second.choice == ModelChoice("opus", "high")
    assert len(t.seen(Deliver, instruction=Implement)) == 1


@pytest.mark.rule("week.relaunch")
def test_an_idle_session_comes_back_before_it_is_needed(t):
    t.ticket(1)
    t.session("reviewer", Review, takes="20m")
    t.begin()
    t.expect(Deliver, instruction=Review)
    t.passes("1m")
    t.outside.restart_herdr()

    t.expect(AwaitResumed, session=AGENT, within="1m")
    t.reaches(1, "finished")
    assert len(t.seen(Deliver, instruction=Review)) == 1


@pytest.mark.rule("week.relaunch")
def test_a_herdr_that_stays_away_is_a_question_and_costs_no_conversation(t):
    midway(t, replacements=0)
    t.outside.restart_herdr()
    t.outside.outage("terminal", "1h")
    t.question(f"look for {AGENT} in herdr")
    t.passes("1h")
    t.answer(f"look for {AGENT} in herdr", "a")

    t.reaches(1, "finished")
    assert resumed(t) == [False, True]


@pytest.mark.parametrize("step", [Resume, StartAgent])
def test_a_fresh_session_follows_a_resume_that_fails(t, step):
    midway(t)
    t.fault(step, Failed("No conversation found"))
    t.outside.restart_herdr()

    t.expect(Prepare, session=AGENT)
    t.expect(Deliver, session=AGENT, instruction=Implement)
    t.reaches(1, "finished")
    assert not t.fired("week.relaunch")


def test_a_session_that_the_user_has_closed_is_not_resumed(t):
    midway(t)
    t.outside.close_tab(AGENT)

    t.reaches(1, "finished")
    assert resumed(t) == [False, False]


@pytest.mark.rule("week.relaunch")
def test_a_session_that_ends_just_before_herdr_does_is_resumed(t):
    midway(t, replacements=0)
    t.fault(CheckCutOff, Done())
    t.outside.restart_herdr()

    t.reaches(1, "finished")
    assert resumed(t) == [False, True]


def test_resumes_are_bounded(t):
    midway(t)
    for _ in range(RELAUNCHES):
        t.outside.restart_herdr()
        t.expect(Deliver, session=AGENT, instruction=Remind)
        t.passes("10s")
    t.outside.restart_herdr()

    t.reaches(1, "finished")
    assert resumed(t) == [False, *[True] * RELAUNCHES, False]


def test_a_notice_that_a_restart_left_unread_calls_for_a_report_before_the_close(t):
    t.ticket(1)
    t.session("reviewer", Review, takes="20m")
    t.begin()
    t.expect(Deliver, instruction=Review)
    t.simulation.simulator.admit(CLIENT, session_actor(AGENT), Inform(Notice(("News.",))), ask=True)
    t.expect(Deliver, session=AGENT, instruction=Notice)
    t.outside.restart_herdr()
    t.expect(StartAgent, name=AGENT)
    t.outside.restart_herdr()

    t.reaches(1, "finished")
    assert t.seen(Deliver, session=AGENT, instruction=Stop)


def test_a_session_that_was_taken_for_gone_and_is_resumed_by_its_stop_reports_first(t):
    t.ticket(1)
    t.session("reviewer", Review, takes="20m")
    t.begin()
    t.expect(Deliver, instruction=Review)
    t.simulation.simulator.admit(CLIENT, INBOX, HandOff("m1", AGENT), ask=True)
    t.expect(Deliver, session=AGENT, instruction=WriteHandoff)
    t.fault(Resume, Failed("herdr is not back yet"), session=AGENT)
    t.outside.restart_herdr()

    t.reaches(1, "finished")
    assert resumed(t) == [False, True]
    assert t.seen(Deliver, session=AGENT, instruction=Stop)


def test_an_operator_that_was_cut_off_in_its_handoff_stays_if_its_successor_is_silent(t):
    t.configure(sessions={"operator": True})
    t.ticket(1)
    t.session(AGENT, Implement, takes="10h")
    t.session("operator-m1+2", TakeOver, "stalls")
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.user.hand_off("operator-m1")
    t.expect(Handover)
    t.outside.restart_herdr()
    t.tells("could not hand off operator-m1")
    t.passes("1m")

    assert t.ask(session_actor("operator-m1"), Inform(Notice(("News.",)))) == Done()
