import pytest

from actors.base.words import Declined
from actors.board.messages import Claim, Move
from actors.ports.files import ReadConfig
from actors.ports.instructions import Implement, Plan, Review, WritePlan
from actors.ports.issues import ListIssues, RemoveBlocker
from actors.ports.repo import CreateWorktree, VerifyCommit
from adapters.sim.twins.repo import NextLandingBreaks

pytestmark = pytest.mark.usefixtures("by_files")


def starts(t):
    return [int(each.task[1:]) for each in t.seen("testkit.reached", stage="provisioning")]


def stack(t):
    """#2 works on top of #1, whose review takes an hour."""
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", blocked_by=[1])
    t.session("reviewer-m1-1", Review, takes="1h")
    t.begin()
    t.reaches(2, "executing")


@pytest.mark.rule("pick.ready")
def test_pick_ready_goes_by_priority_as_each_slot_frees(t):
    t.configure(limits={"agents": 1})
    for number, priority in enumerate(["low", "none", "medium", "high", "none"], 1):
        t.ticket(number, priority=priority)
    t.begin()

    t.reaches(4, "accepted")
    t.reaches(3, "provisioning", within="1s")
    t.settle()
    assert starts(t) == [4, 3, 2, 5, 1]


@pytest.mark.rule("pick.ready")
@pytest.mark.parametrize(("cap", "running"), [(0, 6), (4, 4)])
def test_pick_ready_runs_three_a_milestone_under_an_optional_cap(t, cap, running):
    t.configure(limits={"total_agents": cap})
    for number in range(1, 9):
        t.ticket(number, milestone="m1" if number <= 4 else "m2")
    t.begin()

    t.passes("10m")
    assert len(starts(t)) == running
    assert not {4, 8} & set(starts(t))
    t.settle()
    assert len(t.landings()) == 8


@pytest.mark.rule("pick.ready")
def test_pick_ready_passes_over_a_hold_until_it_ends(t):
    t.ticket(1, on_hold=True, priority="high")
    t.ticket(2)
    t.begin()
    t.reaches(2, "executing")
    assert starts(t) == [2]

    t.ticket(1)
    t.begin()
    t.reaches(1, "provisioning", within="1s")


@pytest.mark.rule("pick.ready")
def test_pick_ready_drops_a_ticket_that_is_parked_as_it_is_picked(t):
    t.ticket(1)
    t.ticket(2)
    t.begin()

    t.expect(Claim, task="#1")
    t.user.park(1)
    t.settle()
    assert t.landings() == [2]
    assert not t.task(1).agent


@pytest.mark.rule("pick.ready")
def test_pick_ready_starts_one_agent_across_a_crash(t):
    t.ticket(1)
    t.begin()

    t.expect(Claim)
    t.crash()
    t.settle()
    assert starts(t) == t.landings() == [1]


@pytest.mark.rule("pick.ready")
@pytest.mark.parametrize("read", [ListIssues, ReadConfig])
def test_pick_ready_lets_its_agents_finish_when_the_user_gives_up_a_read(t, read):
    t.ticket(1)
    t.ticket(2, blocked_by=[1])
    t.begin()
    t.reaches(1, "executing")

    t.fault(read, sender="orchestrator-m1/refresh")
    t.begin()
    t.answer("Could not read", "Give up")
    t.reaches(1, "finished")
    t.tells("waits for your word to begin m1 again")
    assert starts(t) == [1]
    t.begin()
    t.settle()
    assert t.landings() == [1, 2]


@pytest.mark.rule("pick.ready")
def test_pick_ready_starts_only_the_repair_for_a_dismissed_orchestrator(t):
    t.ticket(1, "a.py")
    t.ticket(2)
    t.ticket(3, "a.py")
    t.session("agent-m1-2", Implement, takes="30m")
    t.happens("repo", NextLandingBreaks())
    t.begin()
    t.reaches(2, "executing")

    t.user.stop("orchestrator-m1")
    t.reaches(2, "finished")
    assert t.landings() == [1, 4, 2]
    assert 3 not in starts(t)


@pytest.mark.rule("pick.files")
def test_pick_files_keeps_back_only_the_ticket_that_shares_a_file(t):
    t.ticket(1, "src")
    t.ticket(2, "src/a.py")
    t.ticket(3, "b.py")
    t.begin()

    t.reaches(1, "finished")
    assert sorted(starts(t)) == [1, 3]
    t.reaches(2, "provisioning", within="1s")


@pytest.mark.rule("pick.files")
def test_pick_files_ignores_shareable_paths_and_other_milestones(t):
    t.configure(overlap={"shareable": ["NEWS.md"]})
    t.ticket(1, "a.py", "NEWS.md")
    t.ticket(2, "NEWS.md")
    t.ticket(3, "a.py")
    t.ticket(4, "a.py", milestone="m2")
    t.begin()

    t.passes("10m")
    assert sorted(starts(t)) == [1, 2, 4]
    assert not t.task(1).after + t.task(2).after


@pytest.mark.rule("pick.files")
def test_pick_files_frees_a_file_that_the_approved_plan_leaves_alone(t):
    t.ticket(1, "a.py", "b.py")
    t.ticket(2, "b.py")
    t.session("agent-m1-1", WritePlan, Plan("Only a.", ("a.py",)))
    t.begin()

    t.reaches(1, "approved")
    t.reaches(2, "provisioning", within="1s")


@pytest.mark.rule("pick.ready", "failure.tell")
def test_pick_ready_keeps_the_slot_of_a_lost_agent_that_others_wait_for(t):
    t.ticket(1, "a.py")
    t.ticket(2, "b.py")
    t.session("agent-m1-2", WritePlan, Plan("Both.", ("a.py", "b.py")), takes="5m")
    t.begin()
    t.reaches(2, "executing")

    t.fault(Move, task="#1")
    t.answer("ended early", "Try again")
    t.settle()
    assert sorted(t.landings()) == [1, 2]


@pytest.mark.rule("pick.stack")
def test_pick_stack_branches_from_the_parent_and_lands_second(t):
    stack(t)
    assert t.seen(CreateWorktree, ticket=2) == [CreateWorktree(2, t.task(1).work.head)]

    refusal = t.user.swap(2, 1)
    assert "#2 → #1 → #2" in refusal.reason
    t.settle()
    assert t.landings() == [1, 2]
    assert not t.task(2).work.parent


@pytest.mark.rule("pick.stack")
def test_pick_stack_needs_all_other_blockers_closed(t):
    t.ticket(1)
    t.ticket(2, blocked_by=[1])
    t.ticket(3, blocked_by=[1, 2])
    t.assume(durations={"ci": "2h"})
    t.configure(ci={"finish": "9h"})
    t.begin()

    t.reaches(2, "awaiting_work_review")
    t.reaches(1, "finishing")
    assert 3 not in starts(t)
    t.reaches(3, "provisioning", within="1m")
    assert t.task(3).work.parent == "#2"


@pytest.mark.rule("pick.stack")
def test_pick_stack_keeps_an_approval_if_the_head_did_not_move(t):
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", blocked_by=[1])
    t.session("agent-m1-2", WritePlan, takes="10m")  # its parent lands meanwhile
    t.begin()

    t.settle()
    assert t.stages(2).index("updating_branch") < t.stages(2).index("executing")
    assert len(t.seen("assistant.deliver", session="agent-m1-2", instruction=WritePlan)) == 1


@pytest.mark.rule("pick.cancelled")
def test_pick_cancelled_asks_at_once_and_can_go_on_without_the_blocker(t):
    t.ticket(1)
    t.ticket(2, blocked_by=[1])
    t.ticket(3)
    t.begin()
    t.reaches(1, "executing")

    t.user.abort(1)
    t.tells("#2 waits for #1, which was cancelled", within="1m")
    t.answer("asks what becomes of", "Go on without #1")
    t.expect(RemoveBlocker, number=2, blocker=1)
    t.settle()
    assert t.landings() == [3, 2]


@pytest.mark.rule("pick.cancelled")
@pytest.mark.parametrize(
    ("choice", "landings"),
    [("Take #1 up again", [1, 2]), ("Go on without #1", [2]), ("Park it", []), ("Abort it", [])],
)
def test_pick_cancelled_asks_about_a_stacked_ticket(t, choice, landings):
    stack(t)

    t.user.abort(1)
    t.answer("which was cancelled", choice)
    t.settle()
    assert t.landings() == landings
    assert len(t.told("#2 waits for #1")) == 1


@pytest.mark.rule("pick.cancelled")
def test_pick_cancelled_covers_a_dropped_issue_that_is_opened_again(t):
    t.ticket(1, on_hold=True)
    t.ticket(2, blocked_by=[1])
    t.ticket(3)
    t.begin()
    t.reaches(3, "executing")

    t.ticket(1, state="dropped")
    t.begin()
    t.question("which was cancelled")
    t.ticket(1)
    t.answer("which was cancelled", "Look again")
    t.passes("1m")
    t.answer("which was cancelled", "Take #1 up again")
    t.settle()
    assert t.landings() == [3, 1, 2]


@pytest.mark.rule("pick.ready")
def test_pick_ready_asks_about_a_blocker_whose_orchestrator_ended_and_sees_it_closed(t):
    t.configure(limits={"agents": 1})
    t.ticket(1)
    t.ticket(2)
    t.ticket(3, milestone="m2", blocked_by=[2])
    t.begin("m1")
    t.reaches(1, "executing")
    t.begin("m2")

    t.user.stop("orchestrator-m1")
    t.question("which is in no running milestone")
    t.ticket(2, state="done")
    t.answer("in no running milestone", "Look again")
    t.reaches(3, "finished")


@pytest.mark.rule("pick.late-blocker")
def test_pick_late_blocker_gets_the_slot_and_the_files_until_it_lands(t):
    t.configure(limits={"agents": 1})
    t.ticket(1, "a.py")
    t.begin()
    t.reaches(1, "executing")

    t.ticket(2, "a.py")
    t.ticket(1, "a.py", blocked_by=[2])
    t.begin()
    t.settle()
    assert t.landings() == [2, 1]
    assert t.stages(1).count("executing") == 1


@pytest.mark.rule("pick.late-blocker")
def test_pick_late_blocker_ends_with_the_landing_and_takes_a_stack_along(t):
    stack(t)

    t.ticket(3, "a.py")
    t.ticket(1, "a.py", blocked_by=[3])
    t.begin()
    t.session("agent-m1-3", Implement, takes="2h")
    t.reaches(3, "executed")
    assert not t.task(1).agent + t.task(2).agent
    t.reaches(3, "landed")
    t.expect(Claim, task="#1", within="1s")
    t.settle()
    assert t.landings() == [3, 1, 2]


@pytest.mark.rule("pick.late-blocker")
def test_pick_late_blocker_may_be_a_link_that_was_turned_round(t):
    t.ticket(1, blocked_by=[2])
    t.ticket(2)
    t.begin()
    t.reaches(2, "executing")

    t.ticket(1)
    t.ticket(2, blocked_by=[1])
    t.begin()
    t.reaches(1, "executing")
    t.ticket(2)
    t.ticket(1, blocked_by=[2])
    t.begin()
    t.settle()
    assert t.landings() == [2, 1]
    assert not t.told("cycle")


@pytest.mark.rule("pick.late-blocker")
def test_pick_late_blocker_takes_a_ticket_out_of_its_train(t):
    t.configure(waits={"sync": "24h"})  # so that both edits are read at once
    t.ticket(1)
    t.begin()
    t.expect(VerifyCommit)

    t.ticket(2)
    t.ticket(1, blocked_by=[2])
    t.begin()
    t.settle()
    assert t.landings() == [2, 1]


@pytest.mark.rule("pick.defer")
def test_pick_defer_keeps_the_work_and_frees_the_files(t):
    t.ticket(1, "a.py")
    t.ticket(2, "a.py")
    t.begin()
    t.expect("assistant.deliver", instruction=Implement)

    t.user.park(1)
    t.reaches(2, "provisioning", within="1s")
    t.reaches(2, "landed")
    assert (t.task(1).stage, t.task(1).agent) == ("executed", "")
    t.user.retry(1)
    t.settle()
    assert t.landings() == [2, 1]
    assert t.stages(1).count("executing") == 1


@pytest.mark.rule("pick.defer")
def test_pick_defer_can_be_taken_back_at_once_but_not_given_after_the_landing(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "executing")

    t.user.park(1)
    t.user.retry(1)
    t.reaches(1, "landed")
    assert t.user.park(1) == Declined("#1 is already landed.")


@pytest.mark.rule("pick.defer")
def test_pick_defer_asks_about_a_ticket_stacked_on_the_parked_one(t):
    stack(t)

    t.user.park(1)
    t.question("which is parked")
    t.user.retry(1)
    t.passes("1m")
    assert not t.inbox().questions
    t.settle()
    assert t.landings() == [1, 2]


@pytest.mark.rule("pick.defer")
def test_pick_defer_frees_the_slot_of_a_ticket_whose_agent_was_lost(t):
    t.configure(limits={"agents": 1})
    t.ticket(1)
    t.ticket(2)
    t.fault(Move, task="#1", event="execute")
    t.begin()
    t.question("ended early")

    t.user.park(1)
    t.reaches(2, "provisioning", within="1m")
    assert not t.inbox().questions


def test_only_a_ticket_that_is_set_aside_is_taken_up_again(t):
    t.ticket(1, "a.py")
    t.begin()
    t.reaches(1, "planning")

    assert "is not parked, halted or cancelled" in t.user.retry(1).reason
    t.reaches(1, "finished")
    assert t.stages(1).count("planning") == 1
