"""Which ticket gets the next slot, when the user changes a priority in mid-run."""

import pytest

from actors.base.words import Declined, Heard
from actors.ports.issues import ListIssues, SetPriority

pytestmark = pytest.mark.rule("pick.ready")


@pytest.fixture(autouse=True)
def _one_slot(t):
    t.configure(limits={"agents": 1})
    for number in (1, 2, 3):
        t.ticket(number)


def starts(t):
    return [int(each.task[1:]) for each in t.seen("testkit.reached", stage="provisioning")]


def test_the_word_outlasts_a_crash_and_gives_the_next_slot(t):
    t.begin()
    t.reaches(1, "executing")
    assert t.user.priority(3, "urgent") == Heard("The priority of #3 is urgent.")
    assert t.task(3).priority == "urgent"
    assert "has started already" in t.user.priority(1, "low").text
    t.crash()
    t.settle()
    assert starts(t) == [1, 3, 2]
    assert t.user.priority(1, "high") == Declined("#1 is closed.")


def test_the_word_may_come_before_the_milestone_begins(t):
    t.fault(SetPriority)
    assert "it broke" in t.user.priority(2, "high").reason
    assert "no such issue" in t.user.priority(9, "high").reason
    assert t.user.priority(3, "high") == Heard("The priority of #3 is high.")
    t.begin()
    t.settle()
    assert starts(t) == [3, 1, 2]


def frees_the_slot_just_after_an_edit(t):
    t.ticket(3, priority="urgent")
    t.passes("5s")
    t.user.abort(1)


def test_a_pick_reads_the_tracker_first(t):
    t.begin()
    t.reaches(1, "planning")
    frees_the_slot_just_after_an_edit(t)
    t.reaches(3, "provisioning", within="1m")
    assert starts(t) == [1, 3]


def test_a_pick_goes_by_the_board_while_the_tracker_is_silent(t):
    t.begin()
    t.reaches(1, "planning")
    t.fault(ListIssues, None)
    frees_the_slot_just_after_an_edit(t)
    t.reaches(2, "provisioning", within="1m")
