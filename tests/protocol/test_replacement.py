"""A session is replaced only when it is lost, and the next one hears what the user has said."""

import pytest

from actors.base.items import Choice, Question
from actors.ports.assistant import Deliver
from actors.ports.instructions import Answers, Asked, Implement, Notice
from actors.ports.terminal import ClosePane, StartAgent
from actors.session import recap
from adapters.testkit.transcript import Transcript
from runtime import Failed

AGENT = "agent-m1-1"
CHOICES = (Choice("keep", "Keep it", "It stays."), Choice("drop", "Drop it", "It goes."))
ASKS = Asked((Question("scope", "Keep the flag?", CHOICES, "keep"),))


def begin(t, conduct):
    t.ticket(1)
    t.session(AGENT, Implement, conduct)
    t.begin()


def is_lost_before_the_answer(t, question, answer):
    t.question(question)
    t.outside.close_tab(AGENT)
    t.answer(question, answer)


def first_heard_by_the_replacement(t):
    t.expect(StartAgent, name=AGENT)
    first = t.expect(Deliver, session=AGENT).instruction
    assert isinstance(first, Notice)
    assert isinstance(t.expect(Deliver, session=AGENT).instruction, Implement)
    t.reaches(1, "finished")
    assert not t.simulation.simulator.state.rows(recap.RECAPS).get(AGENT)
    return first.lines


def test_a_replacement_hears_what_the_user_said_about_a_declined_command(t):
    begin(t, "declined")
    t.expect(Deliver, instruction=Implement)
    is_lost_before_the_answer(t, "You declined", "Never delete the build folder.")
    assert "From the user: Never delete the build folder." in first_heard_by_the_replacement(t)


def test_a_replacement_hears_the_answer_to_its_question(t):
    begin(t, ASKS)
    t.expect(Deliver, instruction=Implement)
    is_lost_before_the_answer(t, "Keep the flag?", "Drop it")
    assert "The user chose: Drop it" in first_heard_by_the_replacement(t)


def test_a_replacement_hears_the_latest_of_what_the_user_told_the_agent(t, monkeypatch):
    monkeypatch.setattr(recap, "LINES_KEPT", 2)
    begin(t, "dies")
    t.expect(Deliver, instruction=Implement)
    t.passes("5s")
    for said in "One.", "Two.", "Three.":
        assert "has read your words" in t.user.tell(AGENT, said).text
    assert first_heard_by_the_replacement(t)[1:] == ("From the user: Two.", "From the user: Three.")


def test_the_observer_sees_a_replacement_that_is_told_nothing(monkeypatch):
    t = Transcript(0)
    monkeypatch.setattr(recap, "missed_by", lambda *_, **__: None)
    begin(t, ASKS)
    t.question("Keep the flag?")
    t.outside.close_tab(AGENT)

    def goes_on():
        t.answer("Keep the flag?", "Drop it")
        t.passes("1h")

    with pytest.raises(AssertionError, match="was replaced, and not told"):
        goes_on()


@pytest.mark.rule("failure.tell")
@pytest.mark.parametrize(("choice", "starts"), [("Try again", 1), ("Replace it", 2)])
def test_an_error_of_the_port_is_told_and_closes_no_session_by_itself(t, choice, starts):
    begin(t, ASKS)
    t.fault(Deliver, Failed("answers.jinja: 'note' is undefined"), instruction=Answers)
    t.answer("Keep the flag?", "Drop it")
    t.passes("1h")
    assert not t.seen(ClosePane)

    t.answer("is undefined", choice)
    t.reaches(1, "finished")
    assert len(t.seen(StartAgent, name=AGENT)) == starts
    assert repr(t.seen(Deliver, session=AGENT)).count("The user chose: Drop it") == 2


def has_read_the_answer(t):
    begin(t, ASKS)
    t.answer("Keep the flag?", "Drop it")
    t.expect(Deliver, instruction=Answers)
    t.passes("5s")


def test_a_replacement_hears_what_was_said_before_a_take_in_which_herdr_restarted(t):
    has_read_the_answer(t)
    t.user.take(1)
    t.outside.restart_herdr()
    t.user.give_back(1)

    assert "The user chose: Drop it" in first_heard_by_the_replacement(t)


def test_a_replacement_that_is_resumed_is_not_told_the_users_words_again(t):
    has_read_the_answer(t)
    t.outside.close_tab(AGENT)
    t.expect(Deliver, instruction=Notice)
    t.expect(Deliver, instruction=Implement)
    t.outside.restart_herdr()

    t.reaches(1, "finished")
    assert t.fired("week.relaunch")
    assert len(t.seen(Deliver, instruction=Notice)) == 1
