"""Corrections of a ticket, and new requirements."""

import pytest

from actors.base.items import Choice, Question
from actors.base.words import (
    AbortTicket,
    Correct,
    Declined,
    Heard,
    ParkTicket,
)
from actors.board.messages import Move
from actors.board.tickets import added
from actors.messages.orchestrator import AddWork
from actors.messages.planner import HandleFindings
from actors.ports.assistant import Deliver
from actors.ports.instructions import (
    Implement,
    IssueDraft,
    Plan,
    Proposal,
    Proposals,
    Review,
    SortFindings,
    WritePlan,
)
from actors.ports.issues import (
    Comment,
    Commented,
    Issue,
    Issues,
    ListIssues,
    ListMilestones,
    Milestone,
    Milestones,
    PostIssue,
    ReadIssue,
    SearchIssues,
)
from actors.scope.notes import MAX_NOTES
from adapters.sim.twins.tracker import ISSUES, WRITTEN, PutIssue
from runtime import Unknown

WORDS = "The separator is `--sep`, not a comma."
SAID = f"From the user: {WORDS}"

correct = pytest.mark.rule("scope.correct")
too_late = pytest.mark.rule("scope.too-late")
new = pytest.mark.rule("scope.new")

pytestmark = pytest.mark.usefixtures("by_files")


@pytest.fixture(autouse=True)
def _ticket(t):
    t.ticket(1, "a.py", body="Split on commas.", priority="high")


def under_way(t):
    t.session("agent-m1-1", Implement, takes="100m")
    t.begin("m1")
    t.reaches(1, "executing")


def feedback(t, agent="agent-m1-1"):
    plans = t.seen(Deliver, instruction=WritePlan, session=agent)
    return [line for each in plans for line in each.instruction.feedback]


def comments(t):
    return [(w.number, w.text) for _, w in t.simulation.watch.read(WRITTEN).items() if w.text]


@correct
def test_a_correction_is_one_comment_whose_link_the_orchestrator_passes_on(t):
    under_way(t)
    t.fault(Comment, Unknown("no reply"), has_effect=True)
    reply = t.user.correct(1, WORDS)

    link = t.seen(Commented)[0].link
    assert reply == Heard(f"#1 is corrected, and its agent gets that with its next plan. {link}")
    assert comments(t) == [(1, f"## Change of scope\n\n{SAID}")]
    assert t.seen(AddWork, to="orchestrator-m1")
    t.reaches(1, "finished")
    assert feedback(t)[:2] == [f"The scope of this ticket has changed. {link}", SAID]
    assert t.simulation.watch.read(ISSUES)["1"].body == "Split on commas."


@correct
@pytest.mark.parametrize("milestone", ["m1", "m2"])
def test_a_ticket_that_has_not_started_gets_its_correction_when_it_does(t, milestone):
    t.ticket(2, "a.py", milestone=milestone)
    t.ticket(3, "c.py", blocked_by=[2])
    under_way(t)
    assert "once the ticket is taken up" in t.user.correct(2, WORDS).text
    t.crash()
    t.ticket(4, "d.py")  # the board reads the milestone again
    t.passes("20m")
    if milestone == "m2":
        t.begin("m2")
    t.reaches(2, "finished")
    first, *_ = t.seen(Deliver, instruction=WritePlan, session=f"agent-{milestone}-2")
    assert SAID in first.instruction.feedback


@correct
def test_only_unstarted_issues_that_name_the_fact_get_a_note(t):
    t.ticket(2, "b.py", body="Uses --sep, and has started.")
    t.ticket(3, "a.py", body="Document --sep.")
    t.ticket(4, "a.py", body="Not #12, nor --separator.")
    t.ticket(5, milestone="m2", body="As in #1.")
    under_way(t)
    reply = t.user.correct(1, WORDS)

    assert reply.text.endswith("\n#3 has a note of it.\n#5 has a note of it.")
    notes = t.seen(Comment, text="## Open question")
    assert [note.number for note in notes] == [3, 5]
    t.reaches(3, "executing")
    first, *_ = t.seen(Deliver, instruction=WritePlan, session="agent-m1-3")
    assert first.instruction.doubts[0].startswith("This issue names `--sep`")


@correct
def test_a_note_is_for_the_first_plan_to_check_and_no_requirement(t):
    t.ticket(2, "b.py", milestone="m2", body="Reads what #1 writes.")
    under_way(t)
    t.user.correct(1, WORDS)
    t.begin("m2")
    t.reaches(2, "reviewing")
    t.user.tell("agent-m2-2", "Add a test.")
    t.reaches(2, "finished")

    first, *later = t.seen(Deliver, session=lambda name: "m2-2" in name)
    assert WORDS in first.instruction.doubts[0]
    assert WORDS not in repr((first.instruction.brief, first.instruction.feedback, later))
    assert len(t.seen(Deliver, instruction=WritePlan, session="agent-m2-2")) == 2


def correct_during_the_review(t, **silence):
    t.session("reviewer", Review, takes="30s")
    t.begin()
    t.expect(Deliver, instruction=Review)
    t.fault(Comment, None, text=lambda text: WORDS in text, **silence)
    t.user.correct(1, WORDS)


@correct
def test_a_ticket_does_not_land_past_a_correction_that_is_being_posted(t):
    correct_during_the_review(t)
    t.crash()
    t.reaches(1, "finished")
    assert SAID in feedback(t)


def test_the_accept_is_refused_until_a_correction_is_given_up(t):
    correct_during_the_review(t, times=100)
    t.reaches(1, "awaiting_work_review")
    accept = Move("#1", t.task(1).revision, "accept", t.task(1).work)
    assert t.ask("board", accept).reason == "a correction of #1 is on its way"
    t.tells("Could not post on #1")
    t.reaches(1, "finished")
    assert not t.task(1).added


@correct
def test_a_slow_correction_does_not_overrule_a_later_one(t):
    under_way(t)
    t.fault(Comment, None, times=2, text=lambda text: "tabs" in text)
    t.user.correct(1, "Use tabs.")
    t.user.correct(1, "No, use commas.")
    t.passes("30m")
    assert t.task(1).added[1::2] == ("From the user: Use tabs.", "From the user: No, use commas.")


def test_the_corrections_under_way_are_bounded(t, monkeypatch):
    monkeypatch.setattr(added, "MAX_UNDER_WAY", 1)
    under_way(t)
    t.fault(Comment, None, times=100)
    t.user.correct(1, WORDS)
    assert "corrections under way" in t.user.correct(1, "Use tabs.").reason


def drop_the_flag(t):
    choices = (Choice("keep", "Keep it", "It stays."), Choice("drop", "Drop it", "It goes."))
    question = Question("scope", "What of the flag?", choices, "keep")
    t.session("agent-m1-1", WritePlan, Plan("A plan.", ("a.py",), questions=(question,)))
    t.begin()
    t.answer("the flag", "Drop it")


def test_the_reviewer_hears_the_answer_to_a_scope_question(t):
    drop_the_flag(t)
    assert "The user chose: Drop it" in t.expect(Deliver, instruction=Review).instruction.brief.body


@pytest.mark.parametrize("stop", [AbortTicket, ParkTicket])
def test_an_answer_outlasts_a_stop_while_it_is_posted(t, stop):
    t.ticket(2, "b.py")
    t.session("agent-m1-2", Implement, takes="100m")
    t.fault(Comment, None)
    drop_the_flag(t)
    t.expect(Comment)
    t.user(stop("#1"))
    t.passes("20m")
    t.user.retry(1)
    t.reaches(1, "finished")
    assert "The user chose: Drop it" in t.task(1).work.settled
    assert "The user chose: Drop it" in repr(t.seen(Deliver, session="agent-m1-1"))
    assert sum("The user chose: Drop it" in text for _, text in comments(t)) == 1


@correct
def test_notes_are_bounded_and_one_that_fails_is_passed_over(t):
    for number in range(2, MAX_NOTES + 3):
        t.ticket(number, "a.py", body="As in #1.")
    under_way(t)
    t.fault(Comment, number=2)
    reply = t.user.correct(1, WORDS)
    assert f"These name it too: #{MAX_NOTES + 2}." in reply.text
    assert "The note did not reach #2: it broke\n#3 has a note" in reply.text


@correct
@pytest.mark.parametrize("read", [ListMilestones, ListIssues])
def test_a_correction_stands_when_the_other_issues_cannot_be_read(t, read):
    under_way(t)
    t.fault(read, sender="inbox")
    assert "Other issues may lack their note" in t.user.correct(1, WORDS).text
    assert SAID in t.task(1).added


@correct
def test_an_answer_that_changes_the_scope_brings_notes_too(t):
    t.ticket(2, "a.py", body="Calls `split`.")
    choices = (Choice("drop", "Drop it", "It goes."), Choice("keep", "Keep it", "It stays."))
    question = Question("scope", "`split` is gone.", choices, "drop")
    t.session("agent", WritePlan, Plan("A plan.", ("a.py",), questions=(question,)))
    t.begin()
    t.answer("is gone", "a")
    t.expect(Comment, number=1, text="## Change of scope")
    t.expect(Comment, number=2, text="This issue names `split`")
    t.tells("#2 has a note of it")


@too_late
@pytest.mark.parametrize("stage", ["accepted", "merging", "landed", "finished"])
def test_from_the_accept_on_no_step_takes_a_correction(t, stage):
    t.begin()
    t.reaches(1, stage)
    reply = t.user.correct(1, WORDS)
    assert reply.reason.startswith("Nothing is posted or changed, since #1 is ")
    assert "`huntaway correct --new 1 WORDS`" in reply.reason
    assert ("`huntaway undo 1`" in reply.reason) == ("is already accepted" not in reply.reason)
    assert not t.seen(Comment, text="Change of scope")
    t.settle()
    assert not feedback(t)


@too_late
@pytest.mark.parametrize("is_new", [False, True])
def test_a_failed_first_read_posts_and_files_nothing(t, is_new):
    under_way(t)
    t.passes("1s")  # for its agent's own read
    t.fault(ReadIssue)
    reply = t.user.correct(1, WORDS, new=is_new)
    assert reply == Declined("Nothing is posted, since #1 could not be read: it broke.")
    assert not t.seen(Comment) + t.seen(PostIssue)


@too_late
@pytest.mark.parametrize("why", ["could not be passed on", "has no milestone"])
def test_a_failed_send_or_no_milestone_leaves_the_comment(t, why):
    under_way(t)
    if "milestone" in why:
        t.happens("tracker", PutIssue(Issue(1, 0, "Ticket 1")))
    else:
        t.fault(AddWork)
    assert why in t.user.correct(1, WORDS).reason
    assert len(comments(t)) == 1
    assert not t.task(1).added


@pytest.mark.rule("failure.tell")
def test_a_correction_that_cannot_be_posted_is_not_passed_on(t):
    under_way(t)
    t.fault(Comment)
    assert t.user.correct(1, WORDS) == Declined("Could not post on #1: it broke.")
    assert not t.task(1).added


@pytest.mark.parametrize(
    ("task", "words", "reason"),
    [("a7", WORDS, "is not a ticket"), ("#1", " \n", "no words"), ("#9", WORDS, "no such issue")],
)
def test_a_correction_needs_a_ticket_and_words(t, task, words, reason):
    under_way(t)
    assert reason in t.user(Correct(task, words)).reason
    assert not comments(t)


@new
def test_a_new_requirement_is_an_issue_that_runs_after_the_ticket(t):
    under_way(t)
    reply = t.user.correct(1, "Read tabs\nThey are common.", new=True)
    assert reply == Heard("Filed as #2, in m1.")
    t.expect(SearchIssues, title="Read tabs")
    post = t.expect(PostIssue, milestone=1, title="Read tabs", blocked_by=(1,))
    assert post.body == "Read tabs\nThey are common.\n\nThis adds to #1."
    t.reaches(2, "finished")
    assert t.landings() == [1, 2]
    assert not feedback(t) + t.seen(Comment, text="Change of scope")


@new
def test_a_new_requirement_runs_even_if_each_reply_to_its_post_was_lost(t):
    t.begin()
    t.reaches(1, "finished")
    t.passes("2h")
    t.fault(PostIssue, Unknown("the line broke"), times=9, has_effect=True)
    assert "not known" in t.user.correct(1, "Read tabs", new=True).reason
    t.reaches(2, "finished")


@new
def test_a_new_requirement_starts_an_orchestrator_that_has_ended(t):
    t.begin()
    t.reaches(1, "finished")
    t.passes("2h")
    assert not t.is_alive("orchestrator-m1")
    t.user.correct(1, "Read tabs", new=True)
    t.reaches(2, "finished")


@new
def test_a_new_requirement_in_a_stopped_milestone_is_said_to_wait(t):
    t.begin()
    t.answer("Close the milestone?", "Leave it open")
    t.user.stop("planner-m1")
    t.answer("not closed on the tracker", "Stop it all the same")
    t.tells("has stopped planner-m1")
    t.user.stop("operator-m1")

    reply = t.user.correct(1, "Read tabs", new=True)
    assert reply == Heard("Filed as #2, in m1. That does not run, so it waits until you begin it.")
    t.begin()
    t.reaches(2, "finished")


@new
@pytest.mark.parametrize("later", [(), (Milestone(3, "M3"), Milestone(2, "M2"))])
def test_a_requirement_for_a_closed_milestone_goes_to_the_next_open_one(t, later):
    under_way(t)
    t.fault(ListMilestones, Milestones((Milestone(1, "M1", is_open=False), *later)))
    reply = t.user.correct(1, "Read tabs", new=True)
    assert isinstance(reply, Heard if later else Declined)
    assert [post.milestone for post in t.seen(PostIssue)] == [2] * bool(later)


@new
def test_a_duplicate_by_a_stranger_is_named_without_its_title(t):
    under_way(t)
    t.fault(SearchIssues, Issues((Issue(9, 1, "Read tabs, unseen", stranger="eve"),)))
    assert "it looks like #9. " in t.user.correct(1, "Read tabs", new=True).reason


@new
def test_a_duplicate_or_a_failed_search_files_nothing(t):
    under_way(t)
    assert "it looks like #1" in t.user.correct(1, "Ticket 1", new=True).reason
    t.fault(SearchIssues)
    assert "it broke" in t.user.correct(1, "Read tabs", new=True).reason
    assert not t.seen(PostIssue)


def planner_merges(t, into):
    proposal = Proposal("merge", IssueDraft("Tabs", "They are separators too."), into=into)
    t.session("planner-m1", SortFindings, Proposals((proposal,)))
    t.ask("planner-m1", HandleFindings(("Tabs are lost.",)))


@correct
def test_the_planner_corrects_a_ticket_in_flight_only_on_the_users_word(t):
    under_way(t)
    t.user.recommend("m1")
    planner_merges(t, 1)
    t.question("a comment on #1")
    assert not comments(t)
    t.answer("a comment on #1", "Accept it")
    t.expect(Comment, number=1, text="## Change of scope\n\nFrom planner-m1: Tabs")
    t.tells("Added to #1: Tabs")
    t.reaches(1, "finished")
    assert "From planner-m1: Tabs\n\nThey are separators too." in feedback(t)


@too_late
def test_the_planner_hears_that_it_is_too_late_and_tells_the_user(t):
    under_way(t)
    planner_merges(t, 1)
    t.reaches(1, "landed")
    t.answer("a comment on #1", "Accept it")
    t.expect(Declined, to="planner-m1")
    t.tells("Not taken up: Tabs\nThey are separators too.\nNothing is posted or changed")


@pytest.mark.rule("planning.findings")
def test_a_finding_for_an_unstarted_ticket_reaches_its_first_plan(t):
    t.ticket(2, "a.py")
    under_way(t)
    planner_merges(t, 2)
    t.answer("a comment on #2", "Accept it")
    t.reaches(2, "executing")
    assert feedback(t, "agent-m1-2")[0] == "A finding: Tabs\nThey are separators too."
