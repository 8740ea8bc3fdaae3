"""The queue for verifies, and the set-up that follows the lock files."""

import pytest

from actors.orchestrator.issue_poller import WatchIssue
from actors.orchestrator.landing_order import StoppedWaiting
from actors.ports.instructions import Implement, Plan, WritePlan
from actors.ports.repo import Broke, Outdated, VerifyCommit, VerifyHead
from runtime import MINUTE

pytestmark = pytest.mark.rule("week.worktree")


def crowd(t, count, limit, verify="10m", **tables):
    """Their first verifies are due a minute apart, in the order of their numbers."""
    t.configure(limits={"agents": count, "verifies": limit}, **tables)
    t.assume(durations={"verify": verify})
    for number in range(1, count + 1):
        t.ticket(number, f"{number}.py")
    for number in range(1, count + 1):
        t.session(f"agent-m1-{number}", Implement, takes=f"{number}m")


def verifies(t):
    return [line for line in t.log if isinstance(line.message, VerifyHead | VerifyCommit)]


@pytest.mark.parametrize("limit", [1, 2])
def test_only_so_many_verify_at_once_in_the_order_in_which_they_came(t, limit):
    crowd(t, 4, limit)
    t.begin()
    t.settle()
    lines = verifies(t)
    assert [verify.ticket for verify in t.seen(VerifyHead)] == [1, 2, 3, 4]
    assert lines[limit - 1].at - lines[0].at < 10 * MINUTE
    assert all(b.at - a.at >= 10 * MINUTE for a, b in zip(lines, lines[limit:], strict=False))
    assert sorted(t.landings()) == [1, 2, 3, 4]


def test_the_lander_goes_first(t):
    crowd(t, 4, 1)
    t.begin()
    t.expect("repo.verify-commit")
    assert [verify.ticket for verify in t.seen(VerifyHead)] == [1, 2]
    assert t.task(3).stage == t.task(4).stage == "verifying"


@pytest.mark.usefixtures("by_files")
def test_time_in_the_queue_is_no_part_of_the_verifys_time_limit(t):
    crowd(t, 4, 1, verify="25m")
    t.begin()
    t.settle()
    assert not t.fired("failure.retry")
    assert not t.seen("repo.broke")
    assert sorted(t.landings()) == [1, 2, 3, 4]


@pytest.mark.usefixtures("by_files")
def test_time_in_the_queue_is_no_part_of_a_later_tickets_wait(t):
    t.configure(limits={"verifies": 1}, waits={"landing": "20m"})
    t.assume(durations={"verify": "25m"})
    for number in (1, 2, 3):
        t.ticket(number, f"{number}.py")
    t.session("agent-m1-2", WritePlan, Plan("Both.", ("1.py", "2.py")), takes="5m")
    t.session("agent-m1-1", Implement, takes="50m")
    t.session("agent-m1-3", Implement, takes="40m")
    t.begin()

    t.expect(WatchIssue, task="#1")
    began = t.now
    t.reaches(1, "verifying")
    joined = t.now
    t.expect("repo.verify-head", ticket=1)
    queued = t.now - joined
    assert joined < began + 20 * MINUTE < joined + queued
    t.expect(StoppedWaiting, reason="limit")
    assert round((t.now - began - queued) / MINUTE) == 20


def test_a_ticket_that_is_aborted_or_a_crash_holds_nobody_up(t):
    crowd(t, 3, 1)
    t.begin()
    t.reaches(3, "verifying")
    t.crash()
    t.user.abort(2)
    t.user.abort(1)
    since = t.now
    t.expect("repo.verify-head", ticket=3)
    assert t.now - since < MINUTE
    t.reaches(3, "finished")


def test_a_lock_file_from_the_base_has_the_set_up_run_again_once(t):
    t.ticket(1, "a.py")
    t.begin()
    t.expect("repo.passed")
    t.user.park(1)
    t.passes("10m")
    t.outside.push("deps.lock")
    t.user.retry(1)
    t.expect("repo.update")
    t.expect("repo.set-up-again", ticket=1)
    t.expect("repo.passed")
    t.reaches(1, "finished")
    assert len(t.seen("repo.set-up-again")) == 1


def test_the_agent_is_told_of_a_set_up_that_its_lock_file_breaks(t):
    t.ticket(1, "deps.lock")
    t.fault("repo.set-up-again", Broke("c", "npm ci", "no such version", in_set_up=True))
    t.begin()
    t.expect("repo.verify-base")
    t.reaches(1, "executing")
    assert "The set-up command `npm ci` failed" in t.task(1).work.failure
    t.reaches(1, "finished")


def test_a_lock_file_that_keeps_changing_is_put_to_the_user(t):
    t.ticket(1, "a.py")
    t.fault("repo.verify-head", Outdated(), times=2)
    t.begin()
    t.question("a lock file changed again")
    assert len(t.seen("repo.set-up-again")) == 1
