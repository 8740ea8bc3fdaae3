"""The user's question to a ticket's agent."""

import pytest

from actors.base.items import Question
from actors.base.words import (
    AbortTicket,
    Ask,
    Declined,
    Heard,
    ParkTicket,
    TakeTicket,
)
from actors.ports.assistant import Deliver, TurnEnded
from actors.ports.inquiry import AwaitReply, Inquiry
from actors.ports.instructions import Asked, Implement, Notice
from actors.ports.repo import VerifyHead
from adapters.sim.twins.assistant.replies import ANSWER
from adapters.testkit import Transcript

AGENT, WORDS = "agent-m1-1", "Why not a regular expression?"
ASK = Ask("#1", WORDS)
ANSWERED = Heard(f"You asked: {WORDS}\n\n{AGENT} answers:\n{ANSWER}")

answered = pytest.mark.rule("review.ask")


@pytest.fixture(autouse=True)
def _ticket(t):
    t.ticket(1)


def begin_until(t, stage):
    t.begin()
    t.reaches(1, stage)
    t.passes("1m")


def work_done(t):
    steps = [(each.session, type(each.instruction)) for each in t.seen(Deliver)]
    return t.stages(1), [step for step in steps if step[1] is not Inquiry], len(t.seen(VerifyHead))


@answered
@pytest.mark.parametrize("stage", ["planning", "executing", "verifying", "reviewing"])
def test_a_question_is_answered_and_the_ticket_goes_as_it_would_have(t, stage):
    undisturbed = Transcript(0)
    undisturbed.ticket(1)
    begin_until(undisturbed, stage)
    undisturbed.reaches(1, "finished")

    begin_until(t, stage)
    assert t.user(ASK) == ANSWERED
    t.reaches(1, "finished")
    assert work_done(t) == work_done(undisturbed)
    assert len(t.told(ANSWER)) == 1


@answered
@pytest.mark.parametrize("is_in_a_step", [False, True])
def test_a_ticket_that_waits_for_the_user_waits_on(t, is_in_a_step):
    if is_in_a_step:
        t.session(AGENT, Implement, Asked((Question("design", "Which plan is it to be?"),)))
    else:
        t.configure(approval={"every_plan": True})
    t.begin()
    question = t.question("plan")
    before = t.task(1)

    assert t.user(ASK) == ANSWERED
    t.passes("1h")
    assert t.task(1) == before
    assert t.question("plan").id == question.id


@answered
def test_a_late_answer_comes_once_as_a_report_even_after_a_crash(t):
    t.session(AGENT, Implement, "prompts", takes="10s")
    begin_until(t, "executing")
    assert "A report follows" in t.user(ASK).text
    t.crash()
    t.settle()
    assert len(t.told(ANSWER)) == 1


@answered
def test_a_turn_with_no_answer_brings_the_question_once_more(t):
    begin_until(t, "reviewing")
    t.fault(AwaitReply, TurnEnded(), times=3)
    assert t.user(ASK) == Declined(f"{AGENT} ended its turn with no answer. See its tab.")
    assert t.user(ASK) == ANSWERED
    assert len(t.seen(Deliver, instruction=Inquiry)) == 4


@answered
def test_a_session_that_replaces_this_one_is_not_told_of_the_question(t):
    t.session(AGENT, Implement, "dies", takes="10m", times=3)
    begin_until(t, "executing")
    assert t.user(ASK) == ANSWERED
    t.settle()
    assert len(t.seen(Deliver, instruction=Implement)) > 1
    assert not t.seen(Deliver, instruction=lambda each: type(each) is Notice)


@pytest.mark.parametrize(
    ("word", "reason"),
    [
        (ParkTicket("#1"), "#1 is set aside, and has no session"),
        (TakeTicket("#1", on=True), "You have taken #1. Ask in its tab"),
        (AbortTicket("#1"), "#1 has ended"),
        (Ask("#2", WORDS), "#1 has landed, and its session is closed. `huntaway show 1`"),
    ],
)
def test_a_ticket_with_no_session_says_why_and_none_is_started(t, word, reason):
    begin_until(t, "planning")
    t.user(word)
    t.passes("3h")
    assert t.user(ASK).reason.startswith(reason)
    assert not t.seen(Deliver, instruction=Inquiry)


def test_a_question_needs_words_and_a_ticket_that_has_started(t):
    t.ticket(2, blocked_by=[1])
    begin_until(t, "planning")
    assert "#2 has not started" in t.user.ask(2, WORDS).reason
    assert "#9 is no ticket" in t.user.ask(9, WORDS).reason
    assert "no words" in t.user.ask(1, " ").reason


def test_words_that_become_work_point_to_ask(t):
    begin_until(t, "reviewing")
    assert "`huntaway ask 1 WORDS`" in t.user.tell(AGENT, f"Just a question: {WORDS}").text
