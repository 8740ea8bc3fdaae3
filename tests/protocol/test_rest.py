"""A session that has long waited is closed, and comes back when it is needed."""

import pytest

from actors.base import words
from actors.base.items import Choice, Question
from actors.base.names import session_actor
from actors.messages.session import Inform
from actors.ports.assistant import CheckIdle, Deliver, Idle, Resume
from actors.ports.instructions import (
    Answers,
    Asked,
    Implement,
    Notice,
    Review,
    WriteHandoff,
    WritePlan,
)
from actors.ports.terminal import ClosePane, ModelChoice, StartAgent
from actors.session import recap, rest
from actors.session.recap import RECAPS
from actors.session.resume_cost import is_worth_resuming
from actors.session.tabs import TABS
from adapters.sim.bill import Bill
from adapters.sim.simulation import CLIENT
from adapters.sim.twins.assistant import AssistantTwin, ClearsTab, Hinders, ShowsPrompt, Types
from adapters.sim.twins.assistant.replies import ANSWER
from adapters.sim.twins.terminal import PANES, RESUME_FLAG
from adapters.testkit import Transcript
from adapters.views.status import status_of
from runtime import HOUR, MINUTE, Failed

AGENT, REVIEWER = "agent-m1-1", "reviewer-m1-1-1"
CHOICES = (Choice("keep", "Keep it", "It stays."), Choice("drop", "Drop it", "It goes."))
FLAG, CACHE, CHANGE = "Keep the flag?", "Keep the cache?", "change"
DROPPED, KEPT = "The user chose: Drop it", "The user chose: Keep it"

rests = pytest.mark.rule("flow.rest")


def asks(event):
    return Asked((Question("scope", event, CHOICES, "keep"),))


def asks_in_mid_step(t, context=0):
    t.ticket(1)
    t.session(AGENT, Implement, asks(FLAG))
    t.begin()
    t.question(FLAG)
    if context:
        t.outside.fill_context(AGENT, context)


def rests_in_mid_step(t, context=0):
    asks_in_mid_step(t, context)
    t.passes("1h")
    assert not running(t)


def rests_after_its_review(t):
    t.configure(approval={"every_change": True})
    t.ticket(1)
    t.begin()
    t.question(CHANGE)
    t.passes("1h")
    assert not running(t)


def state(t):
    return t.simulation.simulator.state


def running(t):
    return [pane.session for _, pane in state(t).rows(PANES).items()]


def resumed(t, name=AGENT):
    return [RESUME_FLAG in start.args for start in t.seen(StartAgent, name=name)]


def next_lines(t):
    return t.expect(Deliver, session=AGENT, instruction=Notice).instruction.lines


def leaves_nothing(t):
    t.passes("10m")
    rows = len(state(t).rows(TABS)) + len(state(t).rows(RECAPS))
    return not (running(t) or rows or t.is_alive(session_actor(AGENT)))


@rests
def test_an_answer_resumes_the_session_that_asked_with_all_its_flags(t):
    models = {"agent": {"model": "opus", "effort": "high"}}
    t.configure(sessions={"models": models}, limits={"replacements": 0})
    asks_in_mid_step(t)
    t.passes("19m")
    assert running(t) == [AGENT]
    t.passes("2m")
    assert not running(t)

    t.answer(FLAG, "Drop it")
    assert DROPPED in t.expect(Deliver, instruction=Answers).instruction.notes
    t.reaches(1, "finished")
    first, second = t.seen(StartAgent, name=AGENT)
    assert (second.args, second.choice) == ((*first.args, RESUME_FLAG), ModelChoice("opus", "high"))
    assert len(t.seen(Deliver, instruction=Implement)) == 1


@rests
def test_a_ticket_that_lands_while_its_sessions_rest_resumes_none(t):
    rests_after_its_review(t)
    assert status_of(state(t), {}, t.now, running=True).tickets[0].resting == (AGENT, REVIEWER)

    t.answer(CHANGE, "a")
    t.reaches(1, "finished")
    assert not t.seen(Resume)
    assert leaves_nothing(t)


@rests
@pytest.mark.parametrize("word", [words.AbortTicket, words.ParkTicket])
def test_a_ticket_that_is_stopped_in_a_rest_resumes_nothing(t, word):
    rests_in_mid_step(t)
    t.user(word("#1"))

    assert leaves_nothing(t)
    assert resumed(t) == [False]


@rests
def test_a_change_that_is_sent_back_resumes_author_and_reviewer(t):
    rests_after_its_review(t)
    t.answer(CHANGE, "Send it back")

    t.passes("30m")
    assert resumed(t) == resumed(t, REVIEWER) == [False, True]


@rests
def test_a_session_is_not_resumed_before_its_ticket_has_a_slot(t):
    t.configure(limits={"agents": 1})
    t.ticket(1)
    t.ticket(2)
    t.session(AGENT, Implement, asks(FLAG))
    t.session("agent-m1-2", Implement, takes="110m")
    t.begin()
    t.question(FLAG)
    t.passes("30m")
    t.answer(FLAG, "Drop it")
    t.passes("1h")
    assert running(t) == ["agent-m1-2"]

    t.reaches(1, "finished")
    assert resumed(t) == [False, True]


def test_an_author_stays_open_through_a_long_review(t):
    t.ticket(1)
    t.session("reviewer", Review, takes="1h")
    t.begin()
    t.reaches(1, "finished")
    assert not t.fired("flow.rest")


@rests
@pytest.mark.parametrize(
    ("begins", "ends"),
    [
        (Types(AGENT, "Why?"), lambda t: t.user.give_back(1)),
        (ShowsPrompt(AGENT, "Allow?"), lambda t: t.outside.answer_prompt(AGENT)),
    ],
)
def test_a_session_stays_open_for_as_long_as_its_tab_needs_the_user(t, begins, ends):
    asks_in_mid_step(t)
    t.happens("assistant", begins)
    t.passes("5h")
    assert running(t) == [AGENT]

    ends(t)
    t.passes("21m")
    assert not running(t)


@rests
def test_a_question_resumes_a_session_which_then_rests_again(t):
    rests_in_mid_step(t)
    assert ANSWER in t.user.ask(1, "Which flag?").text
    t.passes("21m")
    assert not running(t)

    t.answer(FLAG, "Drop it")
    t.reaches(1, "finished")
    assert resumed(t) == [False, True, True]


@rests
def test_news_waits_for_the_session_and_the_users_words_wake_it(t):
    rests_in_mid_step(t)
    t.simulation.simulator.admit(CLIENT, session_actor(AGENT), Inform(Notice(("News.",))), ask=True)
    t.passes("1h")
    assert not running(t)

    assert "has read your words" in t.user.tell(AGENT, "Use tabs.").text
    heard = [each.instruction.lines for each in t.seen(Deliver, instruction=Notice)]
    assert heard == [("News.",), ("From the user: Use tabs.",)]


@rests
def test_a_take_resumes_the_author_which_then_stays(t):
    rests_after_its_review(t)
    heard = t.user.take(1).text
    assert f"Session: {AGENT}, in the herdr tab" in heard
    assert REVIEWER not in heard
    t.passes("2h")
    assert (running(t), resumed(t)) == ([AGENT], [False, True])

    t.user.give_back(1)
    t.settle()
    assert t.landings() == [1]


@rests
def test_a_handoff_in_a_rest_costs_no_turn(t):
    rests_after_its_review(t)
    t.user.hand_off(AGENT)
    t.passes("1m")
    t.answer(CHANGE, "Send it back")

    t.passes("30m")
    assert resumed(t) == [False, False]
    assert not t.seen(Deliver, instruction=WriteHandoff)


@rests
@pytest.mark.parametrize("forgets", [False, True])
def test_no_restart_wakes_a_session_or_costs_its_conversation(t, forgets):
    rests_in_mid_step(t)
    t.outside.restart_herdr(forgets=forgets)
    t.crash()
    t.passes("1h")
    assert not running(t)

    t.answer(FLAG, "Drop it")
    t.reaches(1, "finished")
    assert resumed(t) == [False, True]


@pytest.mark.parametrize(
    ("step", "has_effect"), [(CheckIdle, False), (ClosePane, False), (ClosePane, True)]
)
def test_a_rest_that_fails_asks_nobody(t, step, has_effect):
    asks_in_mid_step(t)
    t.fault(step, None, times=100, has_effect=has_effect)
    t.passes("3h")
    t.heal()
    assert len(t.inbox().questions) == 1

    t.answer(FLAG, "Drop it")
    t.reaches(1, "finished")
    assert len(t.seen(Deliver, instruction=Implement)) == 1


def is_too_large(t):
    t.outside.fill_context(AGENT, 9)


def cannot_resume(t):
    t.fault(CheckIdle, Idle(can_resume=False), has_effect=True)


def fails_to_resume(t):
    t.fault(Resume, Failed("No conversation found"))


def answers_twice_around_a_rest(t, mishap):
    t.configure(limits={"replacements": 0})
    t.ticket(1)
    t.session(AGENT, WritePlan, asks(CACHE))
    t.session(AGENT, Implement, asks(FLAG))
    t.begin()
    t.answer(CACHE, "Keep it")
    t.question(FLAG)
    t.outside.type(AGENT, "Mind the tabs.")
    t.passes("1m")
    t.user.give_back(1)
    mishap(t)
    t.passes("1h")
    t.answer(FLAG, "Drop it")


@rests
@pytest.mark.parametrize("mishap", [is_too_large, cannot_resume, fails_to_resume])
def test_a_fresh_session_hears_all_that_the_user_has_said(t, mishap):
    answers_twice_around_a_rest(t, mishap)

    assert {KEPT, "From the user: Mind the tabs.", DROPPED} <= set(next_lines(t))
    t.expect(Deliver, session=AGENT, instruction=Implement)
    t.reaches(1, "finished")
    assert resumed(t) == [False, False]
    assert leaves_nothing(t)


@rests
def test_a_fresh_session_gets_the_notes_before_a_question_and_later_the_open_step(t):
    rests_in_mid_step(t, context=20)
    assert ANSWER in t.user.ask(1, "Which flag?").text
    assert t.task(1).work.plan in t.seen(Deliver, instruction=Notice)[0].instruction.lines

    t.answer(FLAG, "Drop it")
    t.reaches(1, "finished")
    assert DROPPED in t.seen(Deliver, instruction=Notice)[-1].instruction.lines
    assert (resumed(t), len(t.seen(Deliver, instruction=Implement))) == ([False, False], 2)


def test_an_answer_given_during_a_take_over_outlasts_a_rest(t):
    t.configure(approval={"every_change": True})
    t.ticket(1)
    t.session(AGENT, "instruction.take-over", asks(FLAG))
    t.begin()
    t.reaches(1, "executing")
    t.user.hand_off(AGENT)
    t.answer(FLAG, "Drop it")
    t.question(CHANGE)
    t.outside.fill_context(AGENT, 20)
    t.passes("1h")

    t.user.ask(1, "Which flag?")
    assert DROPPED in t.seen(Deliver, instruction=Notice)[0].instruction.lines


def test_a_dialog_lets_no_words_of_the_user_overtake_a_fresh_sessions_notes(t):
    rests_in_mid_step(t, context=20)
    t.happens("assistant", Hinders(AGENT, "opening"))
    t.user.tell(AGENT, "Mind the empty file.")
    t.question("shows a dialog at its start")
    assert not t.seen(Deliver, on_users_word=True, instruction=Notice)

    t.happens("assistant", ClearsTab(AGENT))
    t.expect(Deliver, on_users_word=True, instruction=Notice)


@pytest.mark.parametrize(
    ("context", "idle_for", "is_worth_it"),
    [
        (0, HOUR, True),
        (77_000, HOUR, True),
        (79_000, HOUR, False),
        (100_000, MINUTE, True),
        (100_001, MINUTE, False),
    ],
)
def test_a_resume_is_weighed_by_its_context_and_the_cache(context, idle_for, is_worth_it):
    assert is_worth_resuming(context, idle_for) == is_worth_it


def cost_of_an_answer(context, after):
    t = Transcript()
    asks_in_mid_step(t, context)
    bill = Bill(t.simulation.watch)
    t.passes(after)
    t.answer(FLAG, "Drop it")
    t.reaches(1, "executed")
    return bill.dollars


def test_the_bill_charges_a_resume_and_a_fresh_start():
    assert cost_of_an_answer(5, "1h") - cost_of_an_answer(5, "1m") == pytest.approx(0.3)
    assert cost_of_an_answer(50, "1h") == pytest.approx(0.36 + 0.8 + 1.4)


def closes_a_tab_at_a_prompt(t, patch):
    patch.setattr(AssistantTwin, "_check_idle", lambda *_: Idle())
    asks_in_mid_step(t)
    t.outside.show_prompt(AGENT, "Allow?")


def closes_an_author_whose_ticket_is_at_work(t, patch):
    patch.setattr(rest, "_keeps_its_sessions", lambda _: False)
    t.ticket(1)
    t.session("reviewer", Review, takes="1h")
    t.begin()


def forgets_the_answers_of_earlier_steps(t, patch):
    patch.setattr(recap, "shelve", recap.drop)
    answers_twice_around_a_rest(t, is_too_large)


@pytest.mark.parametrize(
    ("bug", "complaint"),
    [
        (closes_a_tab_at_a_prompt, "safe-close.*rests while in use"),
        (closes_an_author_whose_ticket_is_at_work, "safe-close.*#1 needs it"),
        (forgets_the_answers_of_earlier_steps, "consent.*untold of.*Keep it"),
    ],
)
def test_a_planted_bug_breaks_a_promise(bug, complaint, monkeypatch):
    def play():
        t = Transcript()
        bug(t, monkeypatch)
        t.passes("2h")
        t.check()

    with pytest.raises(AssertionError, match=complaint):
        play()


@rests
def test_a_session_is_not_woken_for_a_ticket_that_has_ended_meanwhile(t):
    rests_in_mid_step(t)
    t.fault("files.read-config", None, sender=f"{AGENT}/session/wake")
    t.answer(FLAG, "Drop it")
    t.passes("5s")

    t.user.abort(1)
    t.passes("10m")
    assert len(t.seen(StartAgent, name=AGENT)) == 1
    assert not t.is_alive(AGENT)
