"""The close when a role is missing, or does not report."""

import pytest

from actors.base import words
from actors.base.items import Choice, Question, Raise
from actors.base.words import Declined, Heard
from actors.messages.orchestrator import ReportDone, Retire
from actors.messages.planner import CloseBegan, ClosePass, PassReport
from actors.messages.session import RoundsReport
from actors.ports.assistant import Deliver
from actors.ports.instructions import (
    Advise,
    Findings,
    Implement,
    Implemented,
    IssueDraft,
    LookBack,
    Plan,
    Proposal,
    Proposals,
    Ruling,
    Rulings,
    SortFindings,
    WritePlan,
)
from actors.ports.issues import CloseMilestone, Issue, Milestone
from adapters.sim.twins.tracker import MILESTONES, PutIssue

BEGIN_CLOSE = words.BeginClose("m1")
STOP_ORCHESTRATOR = words.Dismiss("m1", "orchestrator-m1")
NO_REPORT = "has no report from planner-m1"


def begin_with_a_finding(t):
    """The planner's session sorts it, and so owes its rounds."""
    t.ticket(1)
    t.session("agent-m1-1", Implement, Implemented("None.", ("It is slow.",)))
    dropped = Proposal("drop", IssueDraft("Speed", "It is fast enough."))
    t.session("planner-m1", SortFindings, Proposals((dropped,)))
    t.begin()


def stop_the_orchestrator(t):
    t.reaches(1, "executing")
    t.user(STOP_ORCHESTRATOR)
    t.tells("or to begin its close")


def stop_the_planner(t):
    t.reaches(1, "planning")
    t.user.stop("planner-m1")
    t.answer("whether to stop planner-m1", "Stop it all the same")
    t.tells("has stopped planner-m1")


@pytest.mark.rule("close.absent")
def test_close_absent_orchestrator_leaves_the_pass_to_the_users_word(t):
    begin_with_a_finding(t)
    stop_the_orchestrator(t)
    assert "begin that yourself" in t.user.close("m1").text
    t.passes("24h")
    assert not t.seen(CloseBegan)

    assert t.user(BEGIN_CLOSE) == Heard("The close of m1 begins.")
    t.expect(CloseBegan)
    t.expect(ClosePass)
    t.crash()
    assert t.user(BEGIN_CLOSE) == Declined("The close of m1 is under way.")
    assert "under way" in t.user(words.Begin("m1")).reason
    t.expect(PassReport)
    t.expect(CloseMilestone)
    assert not t.seen(ReportDone)
    assert t.user(BEGIN_CLOSE) == Declined("The close of m1 has ended.")


def test_close_absent_word_is_declined_before_the_work_and_beside_an_orchestrator(t):
    t.ticket(1)
    t.milestone("M2")
    t.begin()
    t.reaches(1, "executing")
    assert "orchestrator-m1 runs" in t.user(BEGIN_CLOSE).reason
    t.answer("still right", "Not now")
    t.passes("1s")
    assert t.user.close("m2", begin=True) == Declined("The work on m2 has not begun.")
    assert not t.seen(CloseBegan)


@pytest.mark.rule("close.absent")
def test_close_absent_orchestrator_is_not_started_for_tickets_that_are_left_or_added(t):
    t.ticket(2, blocked_by=[1])
    begin_with_a_finding(t)
    t.session("planner-m1", LookBack, Findings(("Document it",)))
    stop_the_orchestrator(t)
    t.user(BEGIN_CLOSE)
    t.expect(PassReport, added=(3,))
    t.tells("run only if you begin m1 again")
    assert t.question("have not run").recommended == "b"
    t.passes("24h")
    assert not t.is_alive("orchestrator-m1")
    assert "Begin it first" in t.user.retry(2).reason

    t.begin()
    t.settle()
    assert sorted(t.landings()) == [1, 2, 3]


@pytest.mark.rule("close.absent")
def test_close_absent_orchestrator_in_mid_pass_lets_the_planners_report_end_it(t):
    begin_with_a_finding(t)
    t.expect(ClosePass)
    t.user(STOP_ORCHESTRATOR)
    t.expect(PassReport)
    t.tells("has ended")
    assert not t.told("waits for your word")


@pytest.mark.rule("close.absent")
def test_close_absent_planner_leaves_findings_to_the_user_and_the_rounds_end_it(t):
    t.fault(ReportDone, RoundsReport(1, ("CI is slow.",)))
    begin_with_a_finding(t)
    stop_the_planner(t)
    t.expect(Retire)
    t.tells("the close is over")
    assert t.told("It is slow.")
    assert t.told("no planner runs.\nCI is slow.")
    assert not t.is_alive("orchestrator-m1")
    assert not t.inbox().questions


@pytest.mark.rule("close.absent")
def test_close_absent_both_ends_on_the_users_word_and_closes_nothing(t):
    t.ticket(1)
    t.begin()
    stop_the_planner(t)
    stop_the_orchestrator(t)
    t.user(BEGIN_CLOSE)
    t.tells("the close is over")
    assert not t.seen(CloseMilestone)


@pytest.mark.rule("close.silence")
@pytest.mark.parametrize(
    ("asked", "role", "next_step"),
    [(ReportDone, "orchestrator-m1", ClosePass), (ClosePass, "planner-m1", Retire)],
)
def test_close_silence_waits_until_the_user_says_to_go_on(t, asked, role, next_step):
    about = f"has no report from {role}"
    t.ticket(1)
    t.configure(waits={"close": "30m"})
    t.fault(asked, None)
    t.begin()
    t.user.recommend("m1")
    t.expect(CloseBegan)
    for said in ("Wait on", "Go on without it"):
        t.passes("29m")
        assert not t.inbox().questions
        t.tells(about, within="2m")
        t.crash()
        t.passes("24h")
        assert not t.seen(next_step)
        t.answer(about, said)
    t.expect(next_step)
    t.tells("has ended")
    assert len(t.told(about)) == 2


@pytest.mark.rule("close.silence", "item.withdraw")
def test_close_silence_question_is_withdrawn_by_a_late_report(t):
    t.configure(waits={"close": "30m"})
    begin_with_a_finding(t)
    t.session("planner-m1", LookBack, takes="1h")
    question = t.question(NO_REPORT)
    t.tells("has ended")
    assert "was withdrawn" in t.user(words.Say(question.id, "Wait on")).reason


@pytest.mark.rule("close.silence")
def test_close_silence_of_the_planners_rounds_holds_the_close_and_they_can_run_again(t):
    t.configure(limits={"reminders": 0})
    begin_with_a_finding(t)
    t.session("planner-m1", LookBack, "falls-silent")
    t.question("lacks the report of the planner's rounds")
    t.passes("24h")
    assert not t.seen(Retire)

    t.session("planner-m1", LookBack, Findings(("Document it",)))
    t.answer(NO_REPORT, "Ask for it again")
    t.expect(PassReport, added=(2,), silence="")
    t.answer("#2 has passed its review", "Land it")
    t.tells("has ended")


@pytest.mark.rule("close.planner")
def test_close_planner_a_report_outlives_its_operator_but_recommendation_mode_does_not(t):
    t.milestone("M1")
    t.begin()
    t.answer("still right", "Not now")
    t.passes("1m")
    t.user.recommend("m1")
    assert t.user.stop("operator-m1") == Heard("operator-m1 has ended.")

    simulator = t.simulation.simulator
    simulator.admit("planner-m1", "operator-m1/items", Raise("planner-m1", "has a last word"))
    t.tells("has a last word")
    t.passes("1m")
    assert not simulator.state.cells["operator-m1/items"].actor.recommending


@pytest.mark.rule("close.silence")
@pytest.mark.parametrize("long_running", [[], ["m1"]])
def test_findings_of_a_waived_report_still_reach_the_planner(t, long_running):
    t.configure(
        sessions={"orchestrator": True},
        waits={"close": "10m"},
        close={"long_running": long_running},
    )
    t.ticket(1)
    question = Question("plan", "Keep the flag?", (Choice("keep", "Keep it", "It stays."),), "keep")
    t.session("agent-m1-1", WritePlan, Plan("Read.", ("a.py",), questions=(question,)))
    t.session("orchestrator-m1", Advise, Rulings((Ruling(1, "keep", "It is used."),)))
    t.session("orchestrator-m1", LookBack, Findings(("The cache leaks.",)), takes="30m")
    t.begin()
    t.reaches(1, "executing")
    t.user(BEGIN_CLOSE)
    t.answer("has no report from orchestrator-m1", "Go on without it")
    assert "The cache leaks." in repr(t.expect(Deliver, instruction=SortFindings))


@pytest.mark.rule("close.tracker")
def test_a_word_to_close_one_milestone_does_not_close_the_next(t):
    t.milestone("Docs 1")
    t.ticket(1, milestone="docs")
    t.begin()
    t.reaches(1, "executing")
    t.user.close("docs")
    t.user.stop("orchestrator-docs")
    t.tells("or to begin its close")
    t.simulation.simulator.state.rows(MILESTONES).set("2", Milestone(2, "Docs 2"))
    t.happens("tracker", PutIssue(Issue(20, 2, "Explain quoting")))
    t.user(words.Begin("docs", "Docs 2", skip_planning=True))
    t.tells("drops your word to close “Docs 1”")
    t.tells("The work on “Docs 2” has ended. Close the milestone?")
    assert not t.seen(CloseMilestone)
