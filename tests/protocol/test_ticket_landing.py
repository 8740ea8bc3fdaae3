"""A ticket from its clean review to its green checks."""

import pytest

from actors.ports.assistant import Deliver
from actors.ports.forge import Checks, ReadChecks, RerunChecks
from actors.ports.instructions import Implement, Resolution, ResolveConflict
from actors.ports.issues import CloseIssue, PostIssue, ReadIssue
from actors.ports.repo import (
    BaseMoved,
    Broke,
    BuildTrain,
    BuiltTrain,
    Conflict,
    Merge,
    Passed,
    Update,
    VerifyCommit,
    VerifyHead,
)
from adapters.sim.twins.repo import NeedsIgnoredFile, NextLandingBreaks
from runtime import MINUTE, Failed

AGENT = "agent-m1-1"
RED = Checks("failed", "a job failed")


@pytest.fixture(autouse=True)
def _ticket(t):
    t.ticket(1, "a.py")


def conflicts(t):
    t.assume(chances={"conflict": 1.0})
    t.begin()
    t.reaches(1, "executing")
    t.outside.push("a.py")


@pytest.mark.rule("land.train")
@pytest.mark.parametrize("stage", ["executing", "accepted"])
def test_a_moved_base_is_verified_with_the_change_and_costs_no_update(t, stage):
    t.begin()
    t.reaches(1, stage)
    t.outside.push()

    [car] = t.expect(BuiltTrain, tip=lambda tip: tip != t.task(1).work.base).cars
    t.expect(Passed, commit=car.commit)
    t.expect(Merge, head=car.commit)
    t.reaches(1, "finished")
    assert (t.seen(Update), t.task(1).work.reviews) == ([], 1)


@pytest.mark.rule("ticket.update", "ticket.review")
def test_ticket_update_is_verified_again_and_costs_no_review_or_loop(t):
    t.begin()
    t.reaches(1, "reviewing")
    t.reaches(1, "awaiting_work_review")
    t.user.park(1)
    t.outside.push()
    t.passes("10m")
    t.user.retry(1)

    for stage in ("updating_branch", "verifying", "merging", "finished"):
        t.reaches(1, stage)
    assert (t.task(1).work.reviews, t.task(1).work.loops) == (1, 1)


@pytest.mark.rule("land.train")
def test_the_lander_stops_chasing_a_base_that_always_moves(t):
    t.fault(Merge, BaseMoved(), times=5)
    t.begin()

    t.answer("The base moved just before the merge, 5 times", "Try again")
    t.reaches(1, "finished")
    assert len(t.seen(Merge)) == 6


@pytest.mark.rule("ticket.lease")
def test_ticket_lease_is_first_come(t):
    t.ticket(2)
    t.ticket(3)
    for number, time in ((3, "12m"), (1, "13m"), (2, "14m")):
        t.session(f"agent-m1-{number}", Implement, takes=time)
    t.begin()

    t.settle()
    assert t.landings() == [3, 1, 2]
    assert [each.ticket for train in t.seen(BuildTrain) for each in train.changes] == [3, 1, 2]
    assert not t.seen(BaseMoved)


@pytest.mark.rule("ticket.lease")
@pytest.mark.parametrize("setback", ["refine", "halt", "question"])
def test_ticket_lease_is_let_go_on_a_setback(t, setback):
    t.ticket(2)
    t.session("agent-m1-2", Implement, takes="13m")
    if setback == "refine":
        t.happens("repo", NeedsIgnoredFile(1))
    t.begin()
    t.reaches(1, "accepted")
    t.expect(VerifyCommit)
    if setback == "halt":
        t.fault(ReadIssue, number=1)
    elif setback == "question":
        t.ticket(1, "a.py", body="And more.")

    t.reaches(2, "landed")
    t.settle()
    assert t.landings() == [2, 1]


@pytest.mark.rule("ticket.conflict")
@pytest.mark.usefixtures("by_files")
def test_ticket_conflict_goes_to_the_session_with_its_files_and_costs_a_loop(t):
    conflicts(t)

    assert t.expect(Deliver, instruction=ResolveConflict).instruction.files == ("a.py",)
    t.expect(VerifyHead)
    t.reaches(1, "finished")
    assert t.task(1).work.loops == 2


@pytest.mark.rule("ticket.conflict")
def test_ticket_conflict_then_goes_to_the_user_while_others_land(t):
    t.ticket(2)
    conflicts(t)
    t.session(AGENT, ResolveConflict, Resolution(False, "Both rewrite it."), takes="1h")

    t.tells("conflicts with the base in a.py. Both rewrite it.")
    assert t.landings() == [2]
    t.answer("conflicts with the base", "Try again")
    t.reaches(1, "finished")


@pytest.mark.rule("ticket.conflict")
def test_ticket_conflict_believes_git_and_not_the_session(t):
    conflicts(t)
    t.session(AGENT, ResolveConflict, "claims", times=9)
    t.fault(Update, Conflict("tip", ("a.py",)), times=9)

    t.tells("The session did not resolve it.")
    assert len(t.seen(Deliver, instruction=ResolveConflict)) == 3


@pytest.mark.rule("ticket.ci")
@pytest.mark.parametrize(
    ("checks", "problem", "minutes"),
    [
        (Checks("none"), "did not appear", 5),
        (Checks("pending"), "did not finish", 30),
        (Failed("no network"), "The last read failed: no network", 5),
    ],
)
def test_ticket_ci_is_never_green_by_waiting(t, checks, problem, minutes):
    t.fault(ReadChecks, checks, times=100)
    t.begin()
    t.reaches(1, "landed")
    landed = t.now

    t.tells(problem)
    assert (t.now - landed) // MINUTE == minutes
    assert not t.seen(CloseIssue)
    t.heal()
    t.answer(problem, "Wait again")
    t.expect(Checks, state="passed")
    t.reaches(1, "finished")


@pytest.mark.rule("ticket.ci")
def test_ticket_ci_is_waived_on_the_users_word(t):
    t.fault(ReadChecks, Checks("none"), times=100)
    t.begin()

    t.answer("did not appear", "Finish without CI")
    t.reaches(1, "finished", within="1m")


@pytest.mark.rule("ticket.ci")
def test_ticket_ci_is_not_awaited_if_the_user_has_none(t):
    t.configure(ci={"enabled": False})
    t.begin()

    t.reaches(1, "landed")
    t.reaches(1, "finishing", within="1s")


@pytest.mark.rule("ticket.ci")
def test_ticket_ci_gets_one_rerun(t):
    t.fault(ReadChecks, RED, times=2)
    t.begin()

    t.reaches(1, "finished")
    assert len(t.seen(RerunChecks)) == 1
    assert not t.seen(PostIssue)


@pytest.mark.rule("ticket.ci")
def test_ticket_ci_tells_of_a_rerun_that_cannot_start(t):
    t.fault(ReadChecks, RED, times=2)
    t.fault(RerunChecks)
    t.begin()

    t.tells("could not be run again: it broke")
    assert t.task(1).stage == "landed"


@pytest.mark.rule("ticket.broken-base")
@pytest.mark.usefixtures("by_files")
def test_ticket_broken_base_files_one_urgent_repair_and_holds_other_starts(t):
    t.ticket(2, "a.py")
    t.happens("repo", NextLandingBreaks())
    t.begin()

    t.expect(RerunChecks)
    t.expect(PostIssue, priority="urgent")
    t.reaches(3, "finishing")
    assert t.task(2).stage == "queued"
    t.reaches(2, "finished")
    assert len(t.seen(PostIssue)) == 1


@pytest.mark.rule("ticket.broken-base")
def test_ticket_broken_base_gets_an_extra_slot_while_the_others_pause_for_free(t):
    t.configure(limits={"agents": 2})
    t.ticket(2)
    t.outside.push(breaks=True)
    t.begin()

    t.passes("5h")
    assert t.landings()[0] == 3
    assert sorted(t.landings()) == [1, 2, 3]
    assert "refining" not in t.stages(1) + t.stages(2)
    assert len(t.seen(PostIssue)) == 1


@pytest.mark.rule("ticket.broken-base")
def test_ticket_broken_base_files_no_repair_of_a_repair(t):
    t.happens("repo", NextLandingBreaks())
    t.begin()
    t.reaches(2, "verifying")
    t.fault(VerifyHead, Broke("c", "make test", "still red"))
    t.fault(ReadChecks, RED, times=4)

    t.tells("still fail after this repair")
    assert len(t.seen(PostIssue)) == 1
