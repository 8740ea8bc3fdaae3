"""The user's word on changes, as `huntaway review` gives it."""

import pytest

from actors.base import names, words
from actors.lander.boarding import BOARDING_TIME
from actors.ports.assistant import Deliver
from actors.ports.issues import ReadIssue
from actors.ports.judge import Judge
from actors.ports.repo import BuildTrain
from adapters.sim.simulation import CLIENT
from runtime import SECOND
from tests.protocol.test_lander import trains


def waiting(t, *numbers):
    """The question on each, once all of them wait."""
    t.configure(limits={"agents": 9}, approval={"every_change": True})
    for number in numbers:
        t.ticket(number, f"{number}.py")
    t.begin()
    return [t.question(f"whether #{number} lands").id for number in numbers]


def approve_at_once(t, *questions, choice="land"):
    for question in questions:
        say = words.Say(question, "a", choice)
        t.simulation.simulator.admit(CLIENT, names.INBOX, say, ask=True)


def seconds_to_the_next_train(t):
    began = t.now
    t.expect(BuildTrain)
    return (t.now - began) / SECOND


@pytest.mark.rule("land.together")
def test_changes_that_are_approved_at_once_land_as_one_train(t):
    questions = waiting(t, 1, 2, 3)
    t.fault(ReadIssue, None, number=3)

    approve_at_once(t, *questions)
    t.passes("10s")
    assert not trains(t)
    t.crash()  # so the read that got no reply is made again

    assert seconds_to_the_next_train(t) < 10
    t.settle()
    assert [sorted(train) for train in trains(t)] == [[1, 2, 3]]


def test_no_train_waits_for_a_change_that_is_unanswered_or_was_sent_back(t):
    first, second, _ = waiting(t, 1, 2, 3)
    t.user(words.Say(second, "Rename it.", "change"))

    approve_at_once(t, first)

    t.reaches(1, "landed")
    assert not t.fired("land.together")


def test_an_approved_change_that_is_stuck_holds_up_one_train_and_only_so_long(t):
    first, stuck, third = waiting(t, 1, 2, 3)
    t.fault(ReadIssue, None, number=2, times=99)

    approve_at_once(t, first, stuck)
    assert seconds_to_the_next_train(t) == pytest.approx(BOARDING_TIME / SECOND, abs=5)
    approve_at_once(t, third)

    t.reaches(3, "landed")
    assert (trains(t), t.fired("land.together")) == ([[1], [3]], 1)


@pytest.mark.parametrize("said", ["Land it as two commits", "a) is wrong", "do not skip tests"])
def test_words_that_go_with_a_choice_are_never_read_as_another(t, said):
    [question] = waiting(t, 1)

    t.user(words.Say(question, said, "change"))

    t.passes("3h")
    assert any(said in repr(each.instruction) for each in t.seen(Deliver))
    assert not t.seen(Judge)
    assert not t.landings()


def test_pull_requests_that_are_approved_at_once_share_a_train(t):
    t.configure(limits={"agents": 9}, landing={"mode": "pull-request", "merged_by": "user"})
    for number in (1, 2, 3):
        t.ticket(number, f"{number}.py")
    t.begin()
    questions = [t.question(f"#{number} is ready to merge").id for number in (1, 2, 3)]

    approve_at_once(t, *questions, choice="merge")

    t.passes("1h")
    assert [len(build.changes) for build in t.seen(BuildTrain)] == [3]
    assert sorted(t.landings()) == [1, 2, 3]
