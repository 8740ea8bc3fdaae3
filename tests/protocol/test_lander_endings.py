"""How a ticket ends beside a plain landing: with no change, dropped from the base, or undone."""

import pytest

from actors.ports.assistant import Deliver, Prepare
from actors.ports.instructions import Implement, Implemented, Review, WritePlan
from actors.ports.issues import CloseIssue, PostIssue, ReadIssue
from actors.ports.repo import BaseMoved, Broke, Merge, RemoveWorktree, VerifyCommit, VerifyHead
from adapters.sim.twins.repo import (
    AlreadyDone,
    CleanVerifiesFail,
    LeaveFiles,
    NextLandingBreaks,
)

BY_PULL = {"mode": "pull-request", "merged_by": "huntaway"}
WAYS = pytest.mark.parametrize("landing", [{}, BY_PULL], ids=["direct", "pull request"])


@pytest.fixture(autouse=True)
def _ticket(t):
    t.ticket(1, "a.py", title="Read quotes")


@pytest.mark.rule("land.nothing")
def test_land_nothing_gives_the_agents_reason_and_closes_only_on_the_users_word(t):
    t.ticket(2, blocked_by=[1])
    t.happens("repo", AlreadyDone(1))
    t.session("agent-m1-1", Implement, Implemented("The reader does that already."), times=2)
    t.begin()

    t.question("Its agent says: The reader does that already.")
    t.passes("1h")
    assert not t.seen(CloseIssue)
    t.answer("#1 has no change to land", "Close it as done")
    t.reaches(1, "finished")
    t.reaches(2, "finished")
    assert t.landings() == [2]


@pytest.mark.rule("land.nothing")
@WAYS
def test_land_nothing_applies_to_a_reviewed_change_that_somebody_else_has_pushed(t, landing):
    t.configure(landing=landing)
    t.begin()
    t.reaches(1, "reviewing")
    t.happens("repo", AlreadyDone(1))

    t.answer("The base holds it already", "Close it as done")
    t.reaches(1, "finished")
    assert not t.landings()


@pytest.mark.rule("land.nothing")
def test_land_nothing_can_go_back_to_the_agent_with_the_users_words(t):
    t.session("agent-m1-1", Implement, "claims", times=2)
    t.begin()

    t.answer("no change to land", "Refine it")
    assert t.expect(Deliver, instruction=WritePlan, to="assistant")
    t.reaches(1, "finished")
    assert t.landings() == [1]


@pytest.mark.rule("land.nothing", "ticket.broken-base")
def test_a_base_that_an_outage_broke_is_verified_again_and_the_run_goes_on(t):
    t.fault(VerifyHead, Broke("head", "make test", "no route to the database"))
    t.happens("repo", CleanVerifiesFail(3))
    t.happens("repo", AlreadyDone(2))
    t.begin()

    t.expect(PostIssue, priority="urgent")
    t.answer("#2 has no change to land", "Try again")
    t.reaches(1, "finished")
    assert "refining" not in t.stages(1)
    t.answer("#2 has no change to land", "Close it as done")
    t.reaches(2, "finished")


@pytest.mark.rule("land.confirm")
@WAYS
def test_land_confirm_keeps_a_change_that_was_forced_away_and_asks(t, landing):
    t.configure(landing=landing)
    t.begin()
    t.reaches(1, "landed")
    t.outside.force_push()

    t.question("the base no longer holds that change")
    assert not t.seen(CloseIssue)
    assert not t.seen(RemoveWorktree)
    t.answer("the base no longer holds that change", "Try again")
    t.reaches(1, "finished")
    assert (t.landings(), t.task(1).work.reviews) == ([1, 1], 1)


@pytest.mark.rule("land.confirm")
def test_land_confirm_takes_a_rewritten_copy_for_the_change(t):
    t.begin()
    t.reaches(1, "landed")
    t.outside.force_push(keeps_changes=True)

    t.reaches(1, "finished")
    assert t.landings() == [1]


@pytest.mark.rule("ticket.outside")
def test_land_confirm_reads_the_issue_again_before_a_merge_that_is_tried_anew(t):
    t.fault(Merge, BaseMoved())
    t.begin()
    t.expect(Merge)
    t.expect(VerifyCommit)
    t.ticket(1, "a.py", title="Read quotes", state="dropped")

    t.expect(ReadIssue)
    t.answer("has closed its issue", "Abort it")
    t.reaches(1, "cancelled")
    assert len(t.seen(Merge)) == 1


@pytest.mark.rule("land.keep")
def test_land_keep_lists_the_files_that_it_kept_once(t):
    t.happens("repo", LeaveFiles(1, ("notes.txt",)))
    t.begin()

    t.settle()
    [report] = t.told("notes.txt")
    assert "kept/1" in report


@pytest.mark.rule("land.undo")
@WAYS
def test_land_undo_reverts_through_the_lander_with_no_model(t, landing):
    t.configure(landing=landing)
    t.begin()
    t.reaches(1, "finished")
    sessions = len(t.seen(Prepare))

    assert t.user.undo(1).text.startswith("#2 reverts #1.")
    assert t.user.undo(1).reason == "#2 is undoing #1 already."
    t.expect(VerifyCommit)
    t.reaches(2, "finished")
    assert (t.landings(), t.task(2).title) == ([1, 2], "Revert “Read quotes”")
    assert len(t.seen(Prepare)) == sessions


@pytest.mark.rule("land.undo")
def test_land_undo_that_conflicts_gets_an_agent_and_a_review(t):
    t.assume(chances={"conflict": 1.0})
    t.begin()
    t.reaches(1, "finished")
    t.outside.push("a.py")
    t.user.undo(1)

    assert (
        "conflicts with other changes in a.py"
        in t.expect(Deliver, instruction=WritePlan).instruction.feedback[0]
    )
    t.expect(Deliver, instruction=Review)
    t.reaches(2, "finished")


@pytest.mark.rule("land.undo")
def test_land_undo_of_the_ticket_that_broke_the_base_waits_for_no_repair(t):
    t.happens("repo", NextLandingBreaks())
    t.begin()
    t.reaches(2, "planning")
    t.user.undo(1)

    t.reaches(3, "landed")
    assert t.landings() == [1, 3]


@pytest.mark.rule("land.undo")
def test_land_undo_is_refused_for_what_has_not_landed(t):
    t.begin()
    t.reaches(1, "executing")

    assert "`huntaway abort 1`" in t.user.undo(1).reason
    assert t.user.undo(7).reason == "The board has no ticket #7."
    assert not t.seen(PostIssue)


@pytest.mark.rule("land.undo")
def test_land_undo_names_what_builds_on_the_ticket(t):
    t.ticket(2, "b.py", blocked_by=[1])
    t.ticket(3, "c.py", blocked_by=[1])
    t.session("agent-m1-3", Implement, takes="1h")
    t.begin()
    t.reaches(2, "finished")

    assert t.user.undo(1).text.splitlines()[1:] == [
        "#2 builds on #1, and stays on the base.",
        "#3 builds on #1, and has yet to land; `huntaway park 3` holds it back.",
    ]


@pytest.mark.rule("land.undo")
def test_land_undo_names_the_ticket_that_brought_a_change_back(t):
    t.begin()
    for number in (1, 2):
        t.reaches(number, "finished")
        t.user.undo(number)
    t.reaches(3, "finished")

    assert "`huntaway undo 3` takes it off again" in t.user.undo(1).reason
