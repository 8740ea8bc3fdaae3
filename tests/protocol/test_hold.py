import pytest

from actors.messages.orchestrator import AwaitTurn, ReportOn, StageReport
from actors.orchestrator.landing_order import StoppedWaiting
from actors.ports.instructions import Findings, Implement, Review
from actors.ports.issues import ReadIssue
from actors.ports.repo import Inspect

HALTED = "which is failed"

pytestmark = pytest.mark.usefixtures("by_files")


def held(t):
    """#2 is ready, and #1 of an earlier milestone has more than an hour's work left."""
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", milestone="m2")
    t.session("agent-m1-1", Implement, takes="110m")
    t.begin()
    t.expect(AwaitTurn, later="#2")


def held_behind_a_halt(t):
    held(t)
    t.fault(Inspect, ticket=1)
    t.question(HALTED)


@pytest.mark.rule("hold.start")
def test_hold_start_has_no_clock_and_asks_once_for_reports(t):
    held(t)

    t.passes("80m")
    assert t.task(2).stage == "awaiting_work_review"
    assert t.seen(ReportOn, to="orchestrator-m1") == [ReportOn("#1")]
    assert not t.seen(ReadIssue, is_poll=True) + t.inbox().questions


@pytest.mark.rule("hold.end", "wait.poll")
def test_hold_end_starts_the_wait_at_work_review_even_after_a_crash(t):
    held(t)
    t.passes("1m")
    t.crash()

    t.reaches(1, "awaiting_work_review")
    t.expect(ReadIssue, number=1, within="1s")
    t.settle()
    assert t.seen(StageReport, sender="orchestrator-m1")
    assert t.landings() == [1, 2]


@pytest.mark.rule("hold.start", "hold.end")
def test_hold_end_is_undone_by_a_fall_back(t):
    held(t)
    t.session("reviewer-m1-1", Review, Findings(("A test is missing.",)))
    t.session("agent-m1-1", "instruction.weigh-findings", takes="100m")

    t.reaches(1, "reviewed")
    t.reaches(1, "executing")
    t.expect(StoppedWaiting, reason="fell-back", within="1s")
    t.settle()
    assert not t.seen(StoppedWaiting, reason="limit")
    assert len(t.seen(ReportOn)) == 1


@pytest.mark.rule("hold.end")
def test_hold_end_comes_with_a_cancel(t):
    held(t)
    t.passes("1m")

    t.user.abort(1)
    t.reaches(2, "accepted", within="1m")
    t.reaches(2, "landed", within="5m")


@pytest.mark.rule("hold.end")
def test_hold_end_comes_with_a_closed_issue(t):
    held(t)
    t.passes("1m")

    t.ticket(1, "a.py", state="done")
    t.begin("m1")
    t.reaches(2, "accepted", within="1m")
    t.reaches(2, "landed", within="5m")


@pytest.mark.rule("hold.halted")
def test_hold_halted_asks_once_for_each_halt(t):
    held_behind_a_halt(t)

    t.answer(HALTED, "Keep holding")
    t.passes("3h")
    assert len(t.told(HALTED)) == 1
    t.fault(Inspect, ticket=1)
    t.user.retry(1)
    t.passes("1h")
    assert len(t.told(HALTED)) == 2
    assert not t.landings()


@pytest.mark.rule("hold.halted")
def test_hold_halted_covers_a_halt_that_was_there_first(t):
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", milestone="m2")
    t.fault(Inspect, ticket=1)
    t.begin()

    t.reaches(1, "failed")
    t.expect(AwaitTurn, later="#2")
    t.tells(HALTED, within="1s")


@pytest.mark.rule("hold.halted")
def test_hold_halted_is_withdrawn_when_the_ticket_recovers(t):
    held_behind_a_halt(t)

    t.answer("Could not carry out the plan", "Try again")
    t.passes("1m")
    assert not t.inbox().questions
    t.settle()
    assert t.landings() == [1, 2]


@pytest.mark.rule("hold.halted")
def test_hold_halted_lets_the_user_postpone_the_earlier_ticket(t):
    held_behind_a_halt(t)

    t.answer(HALTED, "Postpone #1")
    t.reaches(2, "accepted", within="1m")
    t.reaches(2, "landed", within="5m")
