"""When the checks of a commit count as green or red, and who waits for them."""

import pytest

from actors.lander.last_look import MAX_RELAPSES, LastLook
from actors.messages.lander import Offer
from actors.ports.forge import (
    NOT_THE_TIP,
    Checks,
    Enqueue,
    MergePull,
    ReadChecks,
    RerunChecks,
)
from actors.ports.issues import CloseIssue, PostIssue
from actors.ports.repo import FindLanded, NotOnBase, VerifyCommit
from adapters.sim.twins.repo import NextLandingBreaks
from runtime import MINUTE, Failed
from tests.protocol.test_approvals import approve_at_once

pytestmark = pytest.mark.rule("forge.verdict")

RED = Checks("failed", "a job failed")
BY_PULL = {"mode": "pull-request", "merged_by": "huntaway"}


@pytest.fixture(autouse=True)
def _ticket(t):
    t.ticket(1, "a.py")


def commits_of(t, request):
    return list(dict.fromkeys(each.commit for each in t.seen(request)))


def test_forge_verdict_reads_a_pull_requests_checks_with_ci_switched_off(t):
    t.configure(ci={"enabled": False}, landing=BY_PULL)
    t.outside.workflow(on_push=False)
    t.fault(ReadChecks, RED, times=4)
    t.begin()

    t.reaches(1, "in_peer_review")
    t.reaches(1, "executing")
    assert not t.seen(MergePull)


@pytest.mark.parametrize("enabled", [True, False])
def test_forge_verdict_awaits_nothing_on_a_base_that_gets_no_checks(t, enabled):
    t.configure(ci={"enabled": enabled}, landing=BY_PULL)
    t.outside.workflow(on_push=False)
    t.begin()

    t.expect(Checks, state="pending")
    t.reaches(1, "landed")
    t.reaches(1, "finished", within="2m")


def test_forge_verdict_waits_for_the_tests_behind_a_quick_status(t):
    t.configure(landing=BY_PULL)
    t.outside.workflow(quick_status=True)
    t.begin()

    t.expect(Checks, state="pending")
    assert len(t.seen(Checks, state="passed")) > 2
    assert not t.seen(MergePull)
    t.reaches(1, "finished")


def test_forge_verdict_must_stand_over_two_reads(t):
    t.fault(ReadChecks, Checks("passed"))
    t.fault(ReadChecks, RED)
    t.begin()

    t.expect(Checks, state="pending")
    assert not t.seen(CloseIssue) + t.seen(RerunChecks)
    t.reaches(1, "finished")


@pytest.mark.parametrize("merge", [MergePull, Enqueue])
def test_forge_verdict_is_read_once_more_before_the_merge(t, merge):
    t.configure(landing=BY_PULL)
    t.outside.protect(pull_request=True, queue=merge is Enqueue)
    t.outside.workflow(relapses=True)
    t.begin()

    t.expect(Offer)
    t.expect(RerunChecks)
    assert not t.seen(merge)
    t.reaches(1, "finished")


@pytest.mark.parametrize("queue", [False, True])
def test_forge_verdict_has_a_promise_that_notices_a_missing_last_look(t, monkeypatch, queue):
    monkeypatch.setattr(LastLook, "_read_checks", LastLook._read_issue)
    t.configure(landing=BY_PULL)
    t.outside.protect(pull_request=True, queue=queue)
    t.begin()

    with pytest.raises(AssertionError, match="no last look at its checks"):
        t.reaches(1, "finished")
    t.simulation.violations.clear()


def test_forge_verdict_waits_for_checks_that_began_during_the_train(t):
    t.configure(landing=BY_PULL)
    t.begin()
    t.expect(Offer)
    t.expect(VerifyCommit)
    t.fault(ReadChecks, Checks("pending"), times=3)

    t.expect(Offer)
    assert not t.seen(MergePull)
    t.reaches(1, "finished")


def test_forge_verdict_that_never_stands_until_the_merge_goes_to_the_user(t):
    t.configure(landing=BY_PULL)
    t.begin()
    for _ in range(MAX_RELAPSES + 1):
        t.expect(Offer)
        t.fault(ReadChecks, Checks("pending"))

    t.question("no longer green")
    assert not t.seen(MergePull)


def test_forge_verdict_leaves_alone_a_head_that_the_user_let_go_on(t):
    t.configure(landing=BY_PULL)
    t.fault(ReadChecks, Checks("pending", expected=("docs.yml",)), times=1000)
    t.begin()

    t.answer("did not finish", "Go on without CI")
    t.reaches(1, "landed", within="10m")


def test_forge_verdict_asks_nothing_of_a_pull_request_that_is_due_no_checks(t):
    t.configure(landing=BY_PULL)
    t.fault(ReadChecks, Checks("none", are_due=False), times=100, has_effect=True)
    t.begin()

    t.reaches(1, "in_peer_review")
    t.reaches(1, "landed", within="10m")


def test_forge_verdict_gives_up_on_an_absent_workflow_if_another_has_reported(t):
    t.fault(ReadChecks, Checks("passed", expected=("docs.yml",)), times=100)
    t.begin()
    t.reaches(1, "landed")
    landed = t.now

    t.reaches(1, "finishing")
    assert (t.now - landed) // MINUTE == 5


@pytest.mark.parametrize("enabled", [True, False])
def test_forge_verdict_never_gives_up_on_a_required_check(t, enabled):
    t.configure(ci={"enabled": enabled}, landing=BY_PULL)
    t.outside.protect(pull_request=True, checks=("tests",))
    t.fault(ReadChecks, Checks("passed", required=("tests",)), times=100)
    t.begin()

    assert t.expect(ReadChecks).occasion.required == ("tests",)
    t.tells("Nothing has come from `tests`")
    assert not t.seen(MergePull)


def test_forge_verdict_follows_the_commit_that_cancelled_a_run(t):
    t.outside.workflow(cancels=True)
    t.begin()
    t.expect(Checks, state="pending")
    t.outside.push()

    [newer] = t.expect(Checks, state="cancelled").newer
    t.reaches(1, "finished")
    assert commits_of(t, ReadChecks) == [t.task(1).work.merged, newer]
    assert not t.seen(RerunChecks) + t.seen(PostIssue)


def test_forge_verdict_blames_the_newer_commit_for_what_fails_only_there(t):
    t.outside.workflow(cancels=True)
    t.begin()
    t.expect(Checks, state="pending")
    t.outside.push(breaks=True)

    [newer] = t.expect(Checks, state="cancelled").newer
    assert newer in t.expect(PostIssue, priority="urgent").body
    assert commits_of(t, RerunChecks) == [newer]


def test_forge_verdict_leaves_a_base_that_never_rests_to_the_user(t):
    t.fault(ReadChecks, Checks("cancelled", newer=("next",)), times=100)
    t.begin()

    t.answer("cancelled by newer commits", "Finish without CI")
    t.reaches(1, "finished", within="1m")


def test_forge_verdict_takes_a_newer_commits_run_as_the_second_try(t):
    t.happens("repo", NextLandingBreaks())
    t.begin()
    t.expect(Checks, state="pending")
    t.outside.push()

    assert t.task(1).work.merged in t.expect(PostIssue, priority="urgent").body
    assert len(commits_of(t, ReadChecks)) == 2
    assert not t.seen(RerunChecks)


def test_forge_verdict_asks_of_a_failure_that_no_newer_commit_runs_again(t):
    t.fault(ReadChecks, RED, times=100)
    t.fault(RerunChecks, Failed("its branch has moved on", NOT_THE_TIP))
    t.begin()

    t.tells("only a branch's newest commit is run again")
    assert len(t.seen(RerunChecks)) == 1


def lands_with_another(t):
    t.configure(approval={"every_change": True})
    t.ticket(2, "b.py")
    t.begin()
    approve_at_once(t, *[t.question(f"whether #{number} lands").id for number in (1, 2)])


def test_forge_verdict_gives_a_train_one_reader_and_one_question(t):
    t.fault(ReadChecks, Checks("none", expected=("ci.yml",)), times=100)
    lands_with_another(t)

    t.question("did not appear")
    t.passes("1h")
    assert len(t.inbox().items) == 1
    assert {each.occasion.paths for each in t.seen(ReadChecks)} == {("a.py", "b.py")}
    assert len(t.seen(ReadChecks)) == 11
    t.crash()
    t.answer("Your answer holds for #", "Finish without CI")
    t.passes("1m")
    assert len(t.seen(CloseIssue)) == 2


def test_forge_verdict_leaves_the_wait_to_another_when_the_first_ticket_goes(t):
    t.fault(ReadChecks, Checks("none"), times=11)
    lands_with_another(t)
    t.expect(ReadChecks)
    t.fault(FindLanded, NotOnBase())

    t.tells("the base no longer holds that change")
    t.expect(CloseIssue, within="15m")
