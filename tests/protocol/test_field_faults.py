"""Faults that users of similar tools have met, each in its smallest form."""

import pytest

from actors.base.words import Declined, Dismiss
from actors.ports.assistant import Deliver, Exited
from actors.ports.instructions import Implement, Resolution, ResolveConflict
from actors.ports.issues import CloseIssue
from actors.ports.repo import CreateWorktree, Merge
from actors.ports.terminal import StartAgent, WaitIdle
from runtime import Failed

PASSING = Failed("it is busy", transient=True)


@pytest.mark.rule("failure.retry")
def test_a_merged_ticket_is_closed_after_a_failed_close_and_a_kill(t):
    t.ticket(1)
    t.ticket(2, blocked_by=[1])
    t.fault(CloseIssue, PASSING)
    t.begin()
    t.expect(CloseIssue)
    t.expect(Failed)
    t.crash()

    t.reaches(1, "finished")
    t.settle()
    assert [merge.ticket for merge in t.seen(Merge)] == t.landings() == [1, 2]
    assert len(t.seen(StartAgent, name="agent-m1-1")) == len(t.seen(CreateWorktree, ticket=2)) == 1


@pytest.mark.rule("ticket.conflict")
def test_a_conflict_that_no_plan_declared_stalls_no_ticket_behind_it(t):
    t.assume(chances={"conflict": 1.0})
    t.configure(overlap={"shareable": ["a.py"]})
    t.ticket(1, "a.py")
    t.ticket(2, "a.py")
    t.ticket(3)
    t.session("agent-m1-2", Implement, takes="750s")
    t.session("agent-m1-3", Implement, takes="13m")
    t.session("agent-m1-2", ResolveConflict, Resolution(False), takes="1h")
    t.begin()

    assert t.expect(Deliver, instruction=ResolveConflict).instruction.files == ("a.py",)
    t.question("conflicts with the base in a.py")
    assert t.landings() == [1, 3]


def test_a_word_for_an_unknown_name_is_refused(t):
    t.ticket(1)
    t.begin()

    assert isinstance(t.user(Dismiss("m1", "nobody")), Declined)
    assert isinstance(t.user.stop("nobody", "close"), Declined)


@pytest.mark.rule("ticket.silent")
def test_an_instruction_for_a_session_that_has_just_stopped_goes_to_its_successor(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "approved")
    t.outside.close_tab("agent-m1-1")

    t.expect(Exited)
    t.expect(StartAgent, name="agent-m1-1")
    t.expect(Deliver, instruction=Implement)
    t.reaches(1, "finished")


@pytest.mark.rule("failure.retry")
@pytest.mark.parametrize(("times", "is_told"), [(3, False), (4, True)])
def test_a_wait_on_a_pane_is_tried_again_before_the_user_hears_of_it(t, times, is_told):
    t.ticket(1)
    t.fault(WaitIdle, PASSING, times=times)
    t.begin()

    t.passes("2h")
    assert bool(t.told("it is busy")) == is_told
    assert (t.task(1).stage == "finished") != is_told
