"""What the user's words to a question on a change come to, and how the views tell of it."""

import pytest

from actors.base.items import Answer, Answered, Choice, Question
from actors.base.words import Say
from actors.consult import notes_on
from actors.ports.instructions import Dismissal, Dismissals, Findings, Review, Upheld, WeighFindings
from adapters.views.inbox import peek
from adapters.views.status import status_of


def held(t):
    t.configure(approval={"every_change": True})
    t.ticket(1)
    t.begin()
    return t.question("waits for your word")


def disputed(t):
    t.ticket(1)
    t.session("reviewer", Review, Findings(("It skips a test.",)))
    t.session("reviewer", Review, Findings((), (Upheld(1, "It still matters."),)))
    t.session("agent", WeighFindings, Dismissals((Dismissal(1, "Intended."),)), times=2)
    t.begin()
    return t.question("disagree")


@pytest.mark.parametrize(("asked", "back"), [(held, "change"), (disputed, "refine")])
def test_you_decide_is_refused_unless_it_sends_words_back(t, asked, back):
    question = asked(t)
    for _ in range(2):
        assert "pick one yourself" in t.user(Say(question.id, "you decide")).reason
    assert "“you decide”, which then means" in t.user(Say(question.id, "Keep the test")).text
    assert peek(t.simulation.simulator.state).questions[0].said == ("Keep the test",)

    t.user(Say(question.id, "you decide"))
    answer = t.expect(Answered).answer
    assert (answer.choice, answer.words) == (back, ("Keep the test", "you decide"))


@pytest.mark.parametrize(
    ("said", "choice", "relayed"),
    [
        ("no", "change", "From the user: no"),
        ("2", "change", "From the user: 2"),
        ("2", "", "The user chose: Send it back"),
        ("Land it", "land", "The user chose: Land it"),
    ],
)
def test_words_are_a_bare_pick_only_if_they_did_the_picking(t, said, choice, relayed):
    t.user(Say(held(t).id, said, choice))
    assert t.expect(Answered).answer.relayed == (relayed,)


def test_a_pick_is_told_with_no_filler():
    question = Question("design", "Which?", (Choice("tabs", "Tabs", ""),))
    notes = notes_on((question,), (Answer(1, "tabs", ("a",), picked="Tabs"),))
    assert notes == ("Question: Which?", "The user chose: Tabs")


@pytest.mark.parametrize(
    ("asked", "review"), [(held, "awaiting your word"), (disputed, "disputed")]
)
def test_the_status_says_what_the_stage_does_not(t, asked, review):
    asked(t)
    (ticket,) = status_of(t.simulation.simulator.state, {}, t.now, running=True).tickets
    assert (ticket.review, ticket.stage) == (review, t.task(1).stage)
