"""Which questions `review` takes for changes, and what it says an approval would do."""

import pytest

from actors.base.words import Say
from adapters.testkit import Transcript
from adapters.views import shapes
from adapters.views.change_text import reasons
from adapters.views.changes import waiting_changes
from tests.protocol.test_review import DISAGREE, deadlock


@pytest.fixture
def t():
    transcript = Transcript()
    transcript.ticket(1, "a.py")
    return transcript


def changes(t):
    return waiting_changes(t.simulation.simulator.state).changes


def test_a_dispute_has_both_sides_and_its_waiver_is_no_word_on_a_guarded_file(t):
    t.configure(approval={"guarded": ["a.py"]})
    deadlock(t)
    asked = t.question(DISAGREE)

    [dispute] = changes(t)
    reply = "The issue does not ask for it."
    assert dispute.waives == (shapes.Finding("A leak.", "contested", "Intended.", reply),)
    assert (dispute.question, dispute.holds, dispute.replaces) == (asked.id, (), "")

    t.answer(DISAGREE, "Side with the author")
    t.question("whether #1 lands")
    [guarded] = changes(t)
    assert (reasons(guarded), guarded.waives) == (["a.py is guarded"], ())
    assert guarded.replaces == asked.id


def test_a_pull_request_that_is_ready_is_a_change_and_a_plan_is_none(t):
    t.configure(
        landing={"mode": "pull-request", "merged_by": "user"}, approval={"every_plan": True}
    )
    t.begin()
    t.question("plan")
    assert not changes(t)

    t.answer("plan", "a")
    t.question("is ready to merge")

    [change] = changes(t)
    assert reasons(change) == [f"its pull request is ready: {t.task(1).work.pull_url}"]


@pytest.mark.parametrize("landing", [{}, {"mode": "pull-request", "merged_by": "user"}])
def test_a_change_that_is_reworked_waits_under_another_question(t, landing):
    t.configure(landing=landing, approval={"every_change": True})
    t.begin()
    t.passes("3h")
    [old] = changes(t)

    t.user(Say(old.question, "Also do this.", "change"))
    t.passes("3h")

    [new] = changes(t)
    assert new.replaces == old.question != new.question
