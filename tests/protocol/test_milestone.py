import pytest

from actors.base import words
from actors.ports.assistant import Deliver
from actors.ports.files import WriteDraft
from actors.ports.instructions import DraftIssues
from actors.ports.issues import CloseMilestone, ListMilestones, PostMilestone
from actors.ports.terminal import CreateTab
from adapters.sim.twins.files import SetDraftCheck
from adapters.sim.twins.tracker import MILESTONES
from runtime import Unknown


def nothing_starts(t):
    t.passes("1h")
    return not (t.seen(CreateTab) or t.is_alive("planner-m1") or t.is_alive("orchestrator-m1"))


@pytest.mark.rule("milestone.find")
def test_milestone_find_takes_only_its_own_slug(t):
    t.milestone("M10 — Other")
    t.milestone("M1: Parser")
    t.user(words.Begin("m1"))
    assert "“M1: Parser”" in t.question("still right").event


@pytest.mark.rule("milestone.find")
def test_milestone_find_creates_nothing_after_a_failed_read(t):
    t.milestone("M1", draft=True)
    t.fault(ListMilestones)
    t.begin()
    t.answer("Could not read the milestones: it broke", "Give up")
    assert nothing_starts(t)
    assert not t.seen(WriteDraft)


@pytest.mark.rule("milestone.find")
def test_milestone_find_runs_once_and_only_for_a_slug(t):
    t.milestone("M1")
    for slug in "", "M1", "m1 parser":
        assert "is no slug" in t.user(words.Begin(slug)).reason
    t.begin()
    assert t.user(words.Begin("m1")) == words.Declined("m1 is already opening.")
    t.question("still right")


@pytest.mark.rule("milestone.draft")
def test_milestone_draft_asks_for_the_text_and_gives_the_title_its_slug(t):
    t.milestone("M1", draft=True)
    t.user(words.Begin("m1"))
    t.answer("No milestone has the slug m1", "Parser\nIt reads.")
    assert t.expect(WriteDraft).text == "It reads."
    t.tells("would be posted as “M1 — Parser”")
    assert not t.seen(PostMilestone)


@pytest.mark.rule("milestone.draft")
def test_milestone_draft_must_pass_the_check_before_it_is_shown(t):
    t.milestone("M1", "It leverages.", draft=True)
    t.happens("files", SetDraftCheck("leverages"))
    t.begin()
    t.answer("does not pass the draft check", "M1\nIt uses.")
    t.answer("would be posted", "yes")
    t.expect(PostMilestone, description="It uses.")
    assert len(t.told("would be posted")) == 1


@pytest.mark.rule("milestone.confirm", "milestone.approve")
def test_milestone_confirm_without_a_change_posts_nothing_and_starts_the_planner(t):
    t.milestone("M1 — Parser", "It reads.")
    t.begin()
    t.answer("still right?\nIt reads.", "Approve it")
    t.expect(Deliver, session="planner-m1", instruction=DraftIssues)
    assert not t.seen(PostMilestone)


@pytest.mark.rule("milestone.confirm", "milestone.draft")
def test_milestone_confirm_keeps_the_description_when_only_the_title_changes(t):
    t.milestone("M1 — Parser", "It reads.")
    t.begin()
    t.answer("still right", "Change it")
    t.answer("Give the title", "M1 — Reader")
    t.answer("would be posted", "Approve it")
    t.expect(PostMilestone, title="M1 — Reader", description="It reads.")


@pytest.mark.rule("milestone.confirm")
def test_milestone_confirm_tells_of_a_closed_one_and_starts_nothing(t):
    t.ticket(1)
    t.simulation.simulator.admit("somebody", "tracker", CloseMilestone(1))
    t.passes("1s")
    t.begin()
    t.tells("starts nothing, since “M1” is closed")
    assert nothing_starts(t)


@pytest.mark.rule("milestone.approve")
def test_milestone_approve_posts_once_through_doubt_and_a_crash(t):
    t.milestone("M1", draft=True)
    t.fault(PostMilestone, Unknown("no reply"), has_effect=True)
    t.begin()
    t.answer("would be posted", "a")
    t.expect(PostMilestone)
    t.crash()
    t.expect(Deliver, session="planner-m1", instruction=DraftIssues)
    assert len(t.simulation.watch.read(MILESTONES)) == 1


@pytest.mark.rule("milestone.approve")
def test_milestone_approve_starts_nothing_after_a_failed_post(t):
    t.milestone("M1", draft=True)
    t.fault(PostMilestone)
    t.begin()
    t.answer("would be posted", "a")
    t.answer("Could not post the milestone", "Give up")
    assert nothing_starts(t)


@pytest.mark.rule("item.sender-decides")
def test_milestone_approve_is_given_neither_by_a_mode_nor_by_an_objection(t):
    t.milestone("M1", draft=True)
    t.begin()
    t.user.recommend("m1")
    t.answer("would be posted", "That is too broad")
    t.answer("would be posted", "you decide")
    t.tells("Give the title")
    assert not t.seen(PostMilestone)


@pytest.mark.rule("milestone.wait")
def test_milestone_wait_posts_nothing_and_a_new_word_searches_again(t):
    t.milestone("M1", draft=True)
    t.begin()
    t.answer("would be posted", "wait")
    assert nothing_starts(t)
    assert not t.seen(PostMilestone)

    t.begin()
    t.question("would be posted")
    assert len(t.seen(ListMilestones)) == 2


@pytest.mark.rule("milestone.find")
def test_milestone_find_takes_no_ticket_up_before_it_is_known_that_anything_runs(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "planning")
    t.user.park(1)
    t.answer("has ended", "Close it")
    t.tells("closed on the tracker")
    t.fault("tracker.list-milestones", None)
    t.begin()

    assert "does not run" in t.user.retry(1).reason
