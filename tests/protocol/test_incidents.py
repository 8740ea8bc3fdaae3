"""Mishaps of fleets that coordinate by written instructions alone, staged again here."""

import pytest

from actors.base.items import Answered, Choice, Question
from actors.base.words import Say, SayToNumber
from actors.board.messages import Claim
from actors.messages.orchestrator import AwaitTurn
from actors.messages.planner import HandleFindings
from actors.orchestrator.landing_order import StoppedWaiting
from actors.ports.assistant import Deliver, Limited
from actors.ports.instructions import (
    Answers,
    Asked,
    DraftIssues,
    Drafts,
    Findings,
    Implement,
    IssueDraft,
    Plan,
    Proposal,
    Proposals,
    Remind,
    Review,
    SortFindings,
    Stop,
    WritePlan,
)
from actors.ports.issues import PostIssue, SearchIssues
from actors.ports.repo import Branch, CreateWorktree, ReadBase, VerifyHead
from actors.ports.terminal import ClosePane
from runtime import SECOND

CHOICES = (Choice("keep", "Keep it", "No change."), Choice("drop", "Drop it", "It goes."))
FLAG = Question("design", "What of the flag?", CHOICES, "keep")
CACHE = Question("design", "What of the cache?", CHOICES, "keep")

pytestmark = pytest.mark.usefixtures("by_files")


def planner_proposes(t, title):
    """While #1 is at work, a finding makes the planner propose a small fix."""
    t.ticket(1, title="Add a cache")
    t.session("agent-m1-1", Implement, takes="100m")
    t.session("planner-m1", SortFindings, Proposals((Proposal("post", IssueDraft(title)),)))
    t.begin()
    t.reaches(1, "executing")
    t.ask("planner-m1", HandleFindings(("It is slow.",)))


@pytest.mark.rule("hold.start", "order.start-state")
def test_no_wait_runs_out_behind_another_milestones_unapproved_plan(t):
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", milestone="m2")
    t.session("agent-m1-1", WritePlan, Plan("A plan.", ("a.py",), questions=(FLAG,)))
    t.begin()

    t.expect(AwaitTurn, later="#2")
    t.tells("has #2 wait for #1, which is awaiting_plan_review", within="1s")
    t.passes("3h")
    assert not t.seen(StoppedWaiting)
    t.answer("the flag", "Keep it")
    t.reaches(2, "landed")
    assert t.landings() == [1, 2]


@pytest.mark.rule("order.swap-at-once")
def test_no_hour_is_lost_behind_an_agent_that_waits_for_the_user(t):
    t.ticket(1, "a.py")
    t.ticket(2, "b.py")
    t.session("agent-m1-2", WritePlan, Plan("Both.", ("a.py", "b.py")), takes="5m")
    t.session("agent-m1-1", Implement, Asked((FLAG,)), takes="30m")
    t.begin()

    t.expect(AwaitTurn, later="#2", earlier="#1")
    t.tells("the flag")
    t.reaches(2, "accepted", within="1m")
    t.reaches(2, "landed", within="5m")


@pytest.mark.rule("stop.report-first")
def test_a_session_that_looks_idle_keeps_its_tab_until_it_answers_the_stop(t):
    t.milestone("M1")
    t.session("planner-m1", DraftIssues, Drafts((), planning_ends=True))
    t.session("planner-m1", Stop, "falls-silent")
    t.begin()
    t.answer("still right", "Approve it")

    t.expect(Deliver, instruction=Stop)
    t.expect(Deliver, instruction=Remind)
    t.expect(Findings, to="planner-m1")
    assert not t.seen(ClosePane)
    t.expect(ClosePane)


@pytest.mark.rule("pick.defer")
def test_a_stop_during_planning_is_not_overtaken_by_the_next_plan(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "reviewing")
    t.user.tell("agent-m1-1", "Accept tabs too.")
    t.reaches(1, "refining")
    t.expect(Deliver, instruction=WritePlan)

    t.user.park(1)
    t.passes("3h")
    assert t.task(1).stage == "awaiting_plan_review"
    assert len(t.seen(Deliver, instruction=Implement)) == 1


@pytest.mark.rule("item.answer")
def test_a_verified_patch_does_not_land_before_the_user_has_chosen(t):
    t.ticket(1)
    t.session("reviewer", Review, Asked((FLAG,)))
    t.begin()

    t.tells("the flag")
    t.passes("5h")
    assert not t.landings()
    t.answer("the flag", "Keep it")
    t.reaches(1, "landed")


@pytest.mark.rule("pick.ready")
def test_no_slot_sits_empty_once_tickets_are_unblocked(t):
    t.ticket(1)
    for number in (2, 3, 4, 5):
        t.ticket(number, blocked_by=[1])
    t.begin()

    t.reaches(1, "awaiting_work_review")
    t.passes("1s")
    assert [number for number in range(1, 6) if t.task(number).agent] == [1, 2, 3]


@pytest.mark.rule("pick.ready")
def test_an_issue_filed_in_mid_run_starts_with_nobodys_word(t):
    t.ticket(1)
    t.session("agent-m1-1", Implement, takes="100m")
    t.begin()
    t.reaches(1, "executing")

    t.ticket(2)
    t.reaches(2, "provisioning", within="5m")


@pytest.mark.rule("pick.stack")
def test_stacked_tickets_start_even_if_their_parent_goes_back_to_work(t):
    t.ticket(1)
    for number in (2, 3):
        t.ticket(number, blocked_by=[1])
        t.fault(CreateWorktree, None, ticket=number)  # so the parent is quicker
    t.session("reviewer-m1-1", Review, Findings(("A leak.",)), takes="1s")
    t.session("agent-m1-1", "instruction.weigh-findings", takes="100m")
    t.begin()
    t.expect(Claim, task="#3")
    head = t.task(1).work.head

    t.reaches(1, "executing")
    assert t.task(2).stage == t.task(3).stage == "provisioning"
    t.passes("90m")
    assert t.task(1).stage == "executing"
    assert ["planning" in t.stages(number) for number in (2, 3)] == [True, True]
    assert t.task(2).work.base == t.task(3).work.base == head
    t.settle()
    assert sorted(t.landings()) == [1, 2, 3]


@pytest.mark.rule("ticket.quota")
def test_a_reset_that_has_just_passed_still_wakes_the_session(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "executing")
    t.fault("assistant.await-report", Limited(t.now - 22 * SECOND))

    t.reaches(1, "quota_blocked")
    t.reaches(1, "executing", within="16m")
    t.reaches(1, "finished")


@pytest.mark.rule("item.renumber")
def test_a_short_reply_goes_to_the_question_that_the_user_saw_under_its_number(t):
    t.ticket(1)
    t.session("agent-m1-1", WritePlan, Asked((FLAG, CACHE, FLAG)))
    t.begin()
    cache = t.question("the cache")
    shown = t.inbox()

    t.user(SayToNumber(shown.id, 1, "a"))
    assert t.question("the cache").number == 1
    t.user(SayToNumber(shown.id, cache.number, "b"))
    t.passes("1m")
    answers = [(each.answer.number, each.answer.choice) for each in t.seen(Answered)]
    assert answers == [(1, "keep"), (2, "drop")]


@pytest.mark.rule("word.relay", "item.recommend")
def test_only_what_the_user_typed_is_passed_on_as_their_words(t):
    t.ticket(1)
    t.session("agent-m1-1", WritePlan, Asked((FLAG, Question("user-only", "Which port?"))))
    t.begin()
    t.user.recommend("m1")

    t.user(Say(t.question("Which port?").id, "teh usual one, I guess"))
    notes = t.expect(Deliver, instruction=Answers).instruction.notes
    assert any("Keep it" in note for note in notes)
    assert [n for n in notes if "From the user" in n] == ["From the user: teh usual one, I guess"]


@pytest.mark.rule("procedure.fixed")
def test_a_new_ticket_works_from_the_newest_base_and_settings(t):
    t.configure(limits={"agents": 1})
    t.ticket(1)
    t.ticket(2)
    t.begin()
    t.reaches(1, "reviewing")
    t.outside.push("AGENTS.md")
    t.configure(verify={"commands": ["the new check"]})
    newest = t.ask("repo", ReadBase()).commit

    assert t.expect(Branch, to="agent-m1-2").base == newest
    assert t.expect(VerifyHead, ticket=2).verify.commands == ("the new check",)


@pytest.mark.rule("planning.findings")
def test_the_orchestrator_always_hears_of_an_issue_that_the_planner_posts(t):
    t.configure(waits={"sync": "24h"})
    planner_proposes(t, "Read in chunks")

    t.expect(PostIssue)
    t.reaches(2, "provisioning", within="1m")


@pytest.mark.rule("planning.findings")
def test_a_duplicate_is_found_before_anything_is_posted(t):
    planner_proposes(t, "Add a cache")

    t.expect(SearchIssues, title="Add a cache")
    t.tells("proposes a comment on #1")
    t.passes("5h")
    assert not t.seen(PostIssue)


@pytest.mark.rule("milestone.approve", "planning.draft")
def test_approval_of_a_milestone_posts_none_of_a_hundred_drafts(t):
    t.milestone("M1", "A parser.", draft=True)
    drafts = Drafts(tuple(IssueDraft(f"Part {number}") for number in range(100)))
    t.session("planner-m1", DraftIssues, drafts)
    t.begin()
    t.user.recommend("m1")

    t.answer("approve", "a: post it all")
    t.question("drafted 100 issues")
    t.passes("5h")
    assert not t.seen(PostIssue)
