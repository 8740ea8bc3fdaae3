"""The planner's and the orchestrator's sessions read a checkout of the base's tip."""

import pytest

from actors.base import words
from actors.messages.planner import HandleFindings
from actors.ports.assistant import Deliver
from actors.ports.instructions import Advise, DraftIssues, LookBack, SortFindings
from actors.ports.repo import CloseWorkspace, OpenWorkspace
from actors.ports.terminal import ClosePane, CreateTab
from adapters.sim.twins.repo import LeaveWork
from tests.protocol.test_advice import EMPTY, asks
from tests.protocol.test_planning import READER, planner_drafts

PLANNER = "planner-m1"


@pytest.mark.rule("planning.draft", "planning.findings")
def test_the_planner_reads_the_tip_for_each_step_and_its_checkout_goes_with_its_tab(t):
    planner_drafts(t, READER)
    t.expect(OpenWorkspace, name=PLANNER, follows=True)
    t.expect(CreateTab, cwd=f"worktrees/{PLANNER}")
    t.expect(Deliver, instruction=DraftIssues)
    t.answer("drafted 1", "Post them all")
    t.expect(ClosePane)
    t.expect(CloseWorkspace, name=PLANNER)

    t.reaches(1, "planning")
    for finding in "It is slow.", "It leaks.":
        t.ask(PLANNER, HandleFindings((finding,)))
        t.expect(OpenWorkspace, name=PLANNER)
        t.expect(Deliver, instruction=SortFindings)
    t.settle()
    t.expect(OpenWorkspace, name=PLANNER)
    t.expect(Deliver, instruction=LookBack)
    assert len(t.seen(CloseWorkspace)) == 2


@pytest.mark.rule("failure.tell")
def test_the_planner_drafts_nothing_in_a_checkout_that_could_not_be_made(t):
    t.fault(OpenWorkspace)
    planner_drafts(t, READER)
    t.question("did not go through: it broke")
    assert not t.seen(CreateTab)
    t.answer("did not go through", "Try again")
    t.question("drafted 1")


@pytest.mark.parametrize("has_work", [True, False])
def test_a_checkout_that_stays_is_told_and_holds_nothing_up(t, has_work):
    planner_drafts(t, READER)
    if has_work:
        t.happens("repo", LeaveWork(PLANNER))
    else:
        t.fault(CloseWorkspace)
    t.answer("drafted 1", "Post them all")
    t.tells("keeps what was changed" if has_work else "could not remove its checkout")
    t.reaches(1, "finished")


def test_a_checkout_has_a_name_that_git_takes_for_a_branch(t):
    t.milestone("v1.2..x.lock")
    t.user(words.Begin("v1.2..x.lock"))
    t.answer("still right", "Approve it")
    t.expect(OpenWorkspace, name="planner-v1.2%%x%lock")


def test_the_orchestrators_session_has_a_checkout_too(t):
    asks(t, EMPTY)
    t.begin()
    t.expect(OpenWorkspace, name="orchestrator-m1", follows=True)
    t.expect(CreateTab, cwd="worktrees/orchestrator-m1")
    t.expect(Deliver, instruction=Advise)
    t.expect(CloseWorkspace, name="orchestrator-m1")
