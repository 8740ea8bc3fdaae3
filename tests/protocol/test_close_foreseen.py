"""The word to close a milestone, given as it begins."""

import pytest

from actors.base import words
from actors.messages.planner import HandleFindings
from actors.ports.instructions import IssueDraft, Proposal, Proposals, SortFindings
from actors.ports.issues import CloseMilestone

IF_COMPLETE = words.CloseOnTracker("m1", if_complete=True)

pytestmark = pytest.mark.rule("close.tracker")


def begun(t):
    t.ticket(1)
    t.ticket(2)
    t.begin()
    t.user(IF_COMPLETE)
    t.reaches(1, "planning")


def test_close_tracker_asks_nothing_of_a_complete_milestone(t):
    begun(t)
    t.tells("says that the milestone is done")
    assert not t.seen(CloseMilestone)
    t.tells("closed on the tracker")
    assert not t.told("Close the milestone?")
    assert t.user.close("m1") == words.Heard("It has closed by itself.")


@pytest.mark.parametrize("word", [words.ParkTicket, words.AbortTicket])
def test_close_tracker_asks_if_a_ticket_is_left_and_keeps_to_the_answer(t, word):
    begun(t)
    t.user(word("#1"))
    t.answer("Close the milestone?", "Leave it open")
    t.user.retry(1)
    t.reaches(1, "finished")
    t.question("Close the milestone?")
    assert not t.seen(CloseMilestone)


def test_close_tracker_asks_if_a_draft_waits(t):
    proposal = Proposal("post", IssueDraft("Add a cache"), "feature")
    begun(t)
    t.session("planner-m1", SortFindings, Proposals((proposal,)))
    t.ask("planner-m1", HandleFindings(("It is slow.",)))
    t.question("Close the milestone?")
    assert not t.seen(CloseMilestone)


def test_close_tracker_drops_the_word_with_a_milestone_that_does_not_begin(t):
    t.ticket(1)
    t.user(words.Begin("m1"))
    t.user(IF_COMPLETE)
    t.answer("still right", "Not now")
    t.passes("1m")
    assert "not under way" in t.user(IF_COMPLETE).reason
    t.begin()
    t.question("Close the milestone?")
