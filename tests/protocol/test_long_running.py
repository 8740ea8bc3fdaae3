"""An orchestrator that outlives its milestone."""

import pytest

from actors.base import words
from actors.messages.orchestrator import MoveTo, Retire
from actors.messages.planner import CloseBegan
from actors.ports.instructions import DraftIssues, Implement, Implemented
from actors.ports.issues import CloseMilestone, Issue, Milestone, PostIssue
from adapters.sim.twins.tracker import MILESTONES, PutIssue

ORCHESTRATOR = "orchestrator-docs"
NEXT = words.Begin("docs", "Docs 2", skip_planning=True)

pytestmark = pytest.mark.rule("close.long-running")


@pytest.fixture(autouse=True)
def _first_ticket_has_landed(t):
    t.milestone("Docs 1")
    t.ticket(1, milestone="docs")
    t.configure(close={"long_running": ["docs"]})
    t.begin()
    t.reaches(1, "finished")


def somebody_creates_the_next(t):
    t.simulation.simulator.state.rows(MILESTONES).set("2", Milestone(2, "Docs 2"))
    t.happens("tracker", PutIssue(Issue(20, 2, "Explain quoting")))


def birth(t):
    return t.simulation.simulator.state.cells[ORCHESTRATOR].born


def test_it_keeps_picking_and_no_close_starts_by_itself(t):
    somebody_creates_the_next(t)
    t.passes("24h")
    t.ticket(2, milestone="docs")
    t.reaches(2, "finished")
    assert "looks for new tickets" in t.user(words.Begin("docs")).text
    assert "begin that yourself" in t.user.close("docs").text

    t.passes("24h")
    assert not t.seen(CloseBegan)
    assert t.landings() == [1, 2]


def test_the_users_word_closes_the_milestone_and_leaves_it_running(t):
    born = birth(t)
    assert "follows its last ticket" in t.user.close("docs", begin=True).text
    t.answer("Close the milestone?", "Close it")
    t.tells("is closed on the tracker")

    somebody_creates_the_next(t)
    t.user(words.Begin("docs", skip_planning=True))
    t.expect(MoveTo, milestone=2)
    t.reaches(20, "finished")
    assert birth(t) == born
    assert not t.seen(Retire)


@pytest.mark.parametrize("said", ["Close it", "Leave it open"])
def test_the_next_milestone_begins_after_the_close_of_this_one(t, said):
    born = birth(t)
    somebody_creates_the_next(t)
    t.session("agent-docs-20", Implement, Implemented("None.", ("Escapes are not explained.",)))
    t.ticket(2, milestone="docs")

    t.reaches(2, "executing")
    assert "“Docs 2” begins after it" in t.user(NEXT).text
    t.reaches(2, "finished")
    t.expect(CloseBegan)
    t.crash()
    t.answer("“Docs 2” begins after your answer", said)
    t.expect(MoveTo, milestone=2)
    assert t.expect(PostIssue).milestone == 2

    t.settle()
    assert t.seen(CloseMilestone) == [CloseMilestone(1)] * (said == "Close it")
    assert (birth(t), len(t.seen(CloseBegan))) == (born, 1)


def test_the_next_milestone_can_be_planned_first_but_not_renamed(t):
    somebody_creates_the_next(t)
    t.user(words.Begin("docs", "Docs 2"))
    t.answer("Close the milestone?", "Leave it open")

    assert "Change it" not in [choice.label for choice in t.question("“Docs 2” still").choices]
    t.answer("still right", "Approve it")
    assert t.expect("assistant.deliver", instruction=DraftIssues).instruction.title == "Docs 2"
    t.settle()
    assert t.seen(MoveTo) == [MoveTo(2)]
    assert 20 in t.landings()


def test_a_next_milestone_that_does_not_exist_closes_nothing(t):
    assert "no open milestone “Docs 2”" in t.user(NEXT).reason
    t.passes("1h")
    assert not t.seen(CloseBegan)


def test_a_ticket_after_the_close_runs_and_withdraws_the_question(t):
    t.user.close("docs", begin=True)
    t.question("Close the milestone?")
    t.ticket(2, milestone="docs")

    t.reaches(2, "finished")
    t.passes("1h")
    assert not t.inbox().questions
    assert len(t.seen(CloseBegan)) == 1


def test_the_user_can_still_stop_it(t):
    t.user.stop(ORCHESTRATOR)
    t.tells("or to begin its close")
    assert not t.is_alive(ORCHESTRATOR)


def test_only_the_issues_of_its_current_milestone_are_owed_progress(t):
    somebody_creates_the_next(t)
    t.settle()
    assert t.landings() == [1]
