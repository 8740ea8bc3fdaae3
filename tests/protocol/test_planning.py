import pytest

from actors.base import words
from actors.messages.orchestrator import TicketsChanged
from actors.messages.planner import HandleFindings, PlanningEnds
from actors.ports.assistant import Deliver
from actors.ports.instructions import (
    DraftIssues,
    Drafts,
    Findings,
    IssueDraft,
    Proposal,
    Proposals,
    SortFindings,
    Stop,
)
from actors.ports.issues import Comment, Issue, ListIssues, PostIssue, SearchIssues
from actors.ports.terminal import ClosePane, StartAgent
from adapters.sim.twins.files import SetDraftCheck
from adapters.sim.twins.tracker import ISSUES, PutIssue
from runtime import Failed, Unknown

READER, WRITER = IssueDraft("Reader", files=("reader.py",)), IssueDraft("Writer", after=(1,))
CACHE = IssueDraft("Add a cache", "Reads are slow.")
END = words.EndPlanning("m1", "That is all.")


def planner_drafts(t, *drafts, times=1, ends=False):
    t.milestone("M1")
    t.session("planner-m1", DraftIssues, Drafts(drafts, ends), times=times)
    t.begin()
    t.answer("still right", "Approve it")


def planner_gets(t, *proposals, findings=("It is slow.",)):
    t.ticket(1)
    t.assume(durations={"execute": "100m"})
    t.session("planner-m1", SortFindings, Proposals(proposals))
    t.begin()
    t.reaches(1, "planning")
    t.ask("planner-m1", HandleFindings(findings))


def posted(t):
    return [post.title for post in t.seen(PostIssue)]


@pytest.mark.rule("planning.draft")
def test_planning_draft_searches_asks_and_posts_blockers_first(t):
    planner_drafts(t, IssueDraft("Writer", after=(2,)), READER)
    t.question("drafted 2 issues")
    assert [search.title for search in t.seen(SearchIssues)] == ["Writer", "Reader"]
    assert not posted(t)

    t.answer("drafted 2 issues", "Post them all")
    t.expect(PostIssue, title="Reader", files=("reader.py",))
    t.expect(PostIssue, title="Writer", blocked_by=(1,))


@pytest.mark.rule("planning.draft")
def test_planning_draft_lets_a_duplicate_stand_in(t):
    t.ticket(7, title="Reader", milestone="m0")
    t.milestone("M1")
    t.session("planner-m1", DraftIssues, Drafts((READER, WRITER)))
    t.begin("m1")
    t.answer("still right", "Approve it")
    t.answer("Reader (looks like", "Post the new ones")
    t.expect(PostIssue, title="Writer", blocked_by=(7,))
    assert posted(t) == ["Writer"]


@pytest.mark.rule("planning.draft", "word.relay")
def test_planning_draft_relays_a_change_and_posts_nothing_rejected(t):
    planner_drafts(t, READER, times=2)
    t.tells("drafted 1")
    t.answer("drafted 1", "b: Split it in two")
    feedback = t.expect(Deliver, instruction=DraftIssues).instruction.feedback
    assert feedback == ("From the user: b: Split it in two",)
    t.answer("drafted 1", "no")
    t.tells("Nothing was posted")
    assert not posted(t)


@pytest.mark.rule("planning.draft")
def test_planning_draft_with_a_cycle_goes_back_and_then_to_the_user(t):
    planner_drafts(t, IssueDraft("Reader", after=(2,)), WRITER, times=3)
    t.tells("These drafts block each other")
    assert len(t.seen(Deliver, instruction=DraftIssues)) == 3
    assert not posted(t)


@pytest.mark.rule("planning.draft")
def test_planning_draft_posts_each_once_through_doubt_and_a_crash(t):
    planner_drafts(t, READER, WRITER)
    t.fault(PostIssue, Unknown("no reply"), has_effect=True)
    t.answer("drafted 2", "a")
    t.expect(PostIssue, title="Writer")
    t.crash()
    t.reaches(2, "finished")
    assert len(t.simulation.watch.read(ISSUES)) == 2


@pytest.mark.rule("planning.end", "planning.next", "word.relay")
def test_planning_next_follows_the_word_relay_and_the_planners_stop(t):
    planner_drafts(t, READER)
    t.answer("drafted 1", "Post and keep planning")
    t.tells("The approved drafts are posted")
    t.passes("1h")
    assert not t.is_alive("orchestrator-m1")

    t.user(END)
    t.expect(PlanningEnds, text="From the user: That is all.")
    t.expect(Deliver, session="planner-m1", instruction=Stop)
    t.expect(ClosePane)
    t.reaches(1, "provisioning")
    assert t.is_alive("planner-m1")
    assert not t.inbox().questions
    assert "not in its initial planning" in t.user(END).reason


@pytest.mark.rule("planning.end")
@pytest.mark.parametrize("word_first", [True, False])
def test_planning_end_loses_no_draft_that_the_user_approves(t, word_first):
    planner_drafts(t, READER, WRITER)
    approval = words.Say(t.question("drafted 2").id, "a")
    for word in (END, approval) if word_first else (approval, END):
        t.user(word)
    t.reaches(2, "finished")
    assert posted(t) == ["Reader", "Writer"]


@pytest.mark.rule("planning.end")
def test_planning_end_is_said_in_the_tab_when_the_relay_fails(t):
    planner_drafts(t, READER, ends=True)
    t.expect(Deliver, instruction=DraftIssues)
    t.fault(PlanningEnds)
    assert t.user(END) == words.Declined("it broke. Say it in the tab of planner-m1.")
    assert not t.is_alive("orchestrator-m1")
    t.answer("drafted 1", "a")
    t.reaches(1, "finished")


@pytest.mark.rule("planning.next", "planning.findings")
def test_planning_next_hands_the_last_findings_to_the_follow_up_planner(t):
    planner_drafts(t, READER, ends=True)
    t.session("planner-m1", Stop, Findings(("Document it",)))
    t.answer("drafted 1", "a")
    t.expect(ClosePane)
    t.expect(StartAgent, name="planner-m1")
    t.expect(PostIssue, title="Document it")


@pytest.mark.rule("milestone.approve", "planning.draft", "planning.next")
@pytest.mark.parametrize("is_new", [True, False])
def test_planning_next_takes_one_approval_of_the_milestone_and_one_of_its_drafts(t, is_new):
    t.milestone("M1", "It reads.", draft=is_new)
    t.session("planner-m1", DraftIssues, Drafts((READER, WRITER)))
    t.begin()
    t.answer("would be posted" if is_new else "still right", "yes")
    t.answer("drafted 2", "a")
    t.reaches(2, "finished")
    assert (t.task(1).unvetted, t.task(2).unvetted) == (False, False)


@pytest.mark.rule("planning.draft")
def test_planning_draft_shows_the_planner_the_tickets_that_exist(t):
    t.ticket(7, title="Lexer", body="x" * 2_000)
    t.session("planner-m1", DraftIssues, Drafts((READER,)), times=2)
    t.user(words.Begin("m1"))
    t.answer("still right", "Approve it")
    (lexer,) = t.expect(Deliver, instruction=DraftIssues).instruction.existing
    assert (lexer.number, lexer.title, lexer.body) == (7, "Lexer", "x" * 500 + "…")

    t.answer("drafted 1", "Post and keep planning")
    t.answer("drafts are posted", "Draft more: a writer")
    existing = t.expect(Deliver, instruction=DraftIssues).instruction.existing
    assert [issue.title for issue in existing] == ["Lexer", "Reader"]
    assert not t.is_alive("orchestrator-m1")


@pytest.mark.rule("planning.draft")
def test_planning_draft_shows_the_planner_the_tickets_of_a_draft_milestone(t):
    t.milestone("M1", draft=True)
    t.ticket(7, title="Lexer", body="Split the input.")
    t.begin()
    t.answer("would be posted", "yes")
    told = t.expect(Deliver, instruction=DraftIssues).instruction
    assert (told.outline, told.existing) == ("## 1. Lexer\n\nSplit the input.", ())
    t.question("drafted 1")


@pytest.mark.rule("planning.draft")
def test_planning_draft_keeps_planning_with_only_the_new_ones(t):
    t.ticket(7, title="Reader", milestone="m0")
    t.milestone("M1")
    t.session("planner-m1", DraftIssues, Drafts((READER, WRITER)))
    t.begin("m1")
    t.answer("still right", "Approve it")
    t.answer("drafted 2", "Keep planning with the new ones")
    t.question("drafts are posted")
    assert posted(t) == ["Writer"]


@pytest.mark.rule("failure.tell")
def test_planning_draft_drafts_nothing_blind(t):
    t.fault(ListIssues)
    planner_drafts(t, READER)
    t.answer("Could not read the tickets", "Give up")
    t.question("did not go through")
    assert not t.seen(Deliver)


@pytest.mark.rule("planning.skip")
@pytest.mark.parametrize("at_once", [True, False])
def test_planning_skip_goes_straight_to_the_tickets(t, at_once):
    t.ticket(1)
    t.user(words.Begin("m1", skip_planning=at_once))
    if not at_once:
        t.answer("still right", "Run its tickets")
    t.reaches(1, "finished")
    assert not t.seen(Deliver, instruction=DraftIssues)


@pytest.mark.rule("planning.findings")
def test_planning_findings_posts_a_fix_and_drops_unasked_then_reports(t):
    dropped = Proposal("drop", IssueDraft("Rename it", "Too small."))
    planner_gets(t, Proposal("post", CACHE), dropped)
    t.expect(SearchIssues, title=CACHE.title)
    t.expect(PostIssue, title=CACHE.title)
    t.reaches(2, "provisioning")
    assert t.seen(TicketsChanged, sender="planner-m1", to="orchestrator-m1")
    assert t.told("Posted #2: Add a cache\nDropped: Rename it (Too small.)")


@pytest.mark.rule("planning.findings")
@pytest.mark.parametrize("kind", ["feature", "design", "scope", "security"])
@pytest.mark.parametrize(("said", "titles"), [("yes", [CACHE.title]), ("no", [])])
def test_planning_findings_asks_for_more_than_a_fix(t, kind, said, titles):
    planner_gets(t, Proposal("post", CACHE, kind))
    t.question("proposes a new issue")
    assert not posted(t)
    t.answer("proposes a new issue", said)
    t.passes("1m")
    assert posted(t) == titles


@pytest.mark.rule("planning.findings")
def test_planning_findings_merges_a_duplicate_once_approved(t):
    planner_gets(t, Proposal("post", IssueDraft("Ticket 1", "Seen again.")))
    t.answer("proposes a comment on", "Accept it")
    t.expect(Comment, number=1, text="Seen again.")
    assert not posted(t)


@pytest.mark.rule("planning.findings", "word.relay")
@pytest.mark.parametrize(("kind", "recommending"), [("feature", False), ("security", True)])
def test_planning_findings_asks_again_after_a_change(t, kind, recommending):
    planner_gets(t, Proposal("post", CACHE, kind))
    t.tells("proposes a new issue")
    t.user.recommend("m1", on=recommending)
    t.session("planner-m1", SortFindings, Proposals((Proposal("post", CACHE, "fix"),)))
    t.answer("proposes a new issue", "b: Keep it small")
    (finding,) = t.expect(Deliver, instruction=SortFindings).instruction.findings
    assert finding.endswith("\nFrom the user: b: Keep it small")
    t.tells("proposes a new issue")
    assert not posted(t)


@pytest.mark.rule("word.relay")
def test_planning_findings_marks_each_line_of_an_answer_as_the_users(t):
    planner_gets(t, Proposal("post", CACHE, "feature"))
    t.tells("proposes a new issue")
    t.answer("proposes a new issue", "b: Keep it small\nand in memory")
    (finding,) = t.expect(Deliver, instruction=SortFindings).instruction.findings
    assert finding.endswith("\nFrom the user: b: Keep it small\nFrom the user: and in memory")


@pytest.mark.rule("planning.findings")
@pytest.mark.parametrize("is_mended", [True, False])
def test_planning_findings_posts_only_what_passes_the_draft_check(t, is_mended):
    planner_gets(t, Proposal("post", CACHE))
    t.happens("files", SetDraftCheck("slow"))
    draft = IssueDraft(CACHE.title, "Reads take 2 s.") if is_mended else CACHE
    t.session("planner-m1", SortFindings, Proposals((Proposal("post", draft),)), times=2)
    t.tells("Posted #2" if is_mended else "Not posted: Add a cache")
    _, second, *more = (d.instruction for d in t.seen(Deliver, instruction=SortFindings))
    assert "It says “slow”." in second.findings[0]
    assert len(more) == (not is_mended)
    assert [post.body for post in t.seen(PostIssue)] == [draft.body] * is_mended


@pytest.mark.rule("planning.draft")
def test_planning_draft_that_fails_the_draft_check_goes_back_and_then_to_the_user(t):
    planner_drafts(t, CACHE, times=3)
    t.happens("files", SetDraftCheck("slow"))
    t.question("It says “slow”.")
    _, second, _ = (each.instruction for each in t.seen(Deliver, instruction=DraftIssues))
    assert "It says “slow”." in second.feedback[0]
    assert not t.told("approve its drafts")


@pytest.mark.rule("planning.findings")
def test_planning_findings_that_the_session_passes_over_reach_the_user(t):
    planner_gets(t, Proposal("post", CACHE), findings=("It is slow.", "It leaks."))
    t.tells("Not all of these got a proposal:\nIt is slow.\nIt leaks.")


@pytest.mark.rule("failure.tell")
@pytest.mark.parametrize(
    ("said", "report"), [("Try again", "Posted #2"), ("Give up", "Not sorted:\nIt is slow.")]
)
def test_planning_findings_outlast_a_session_that_does_not_start(t, said, report):
    t.fault(StartAgent, name="planner-m1")
    planner_gets(t, Proposal("post", CACHE))
    t.answer("could not sort its findings", said)
    t.tells(report)


@pytest.mark.rule("planning.findings")
def test_planning_findings_that_cannot_be_posted_reach_the_user(t):
    t.fault(PostIssue)
    planner_gets(t, Proposal("post", CACHE))
    t.answer("Could not post a finding", "Give up")
    t.tells("Not posted: Add a cache\nReads are slow.")


@pytest.mark.rule("item.send-fails")
def test_planning_findings_get_their_answer_when_the_planner_is_back(t):
    planner_gets(t, Proposal("post", CACHE, "feature"))
    t.tells("proposes a new issue")
    t.user.stop("planner-m1")
    t.answer("planner-m1 has open items", "Stop it all the same")
    t.tells("has stopped planner-m1")
    t.answer("proposes a new issue", "Accept it")
    t.tells("It goes out when planner-m1 is back")

    t.begin()
    t.expect(PostIssue, title=CACHE.title)
    t.passes("1s")
    assert not t.inbox().unsent


@pytest.mark.rule("planning.findings")
def test_planning_findings_shows_the_planner_what_it_could_merge_into(t):
    planner_gets(t, Proposal("post", CACHE))
    existing = t.expect(Deliver, instruction=SortFindings).instruction.existing
    assert [(issue.number, issue.title) for issue in existing] == [(1, "Ticket 1")]
    t.tells("Posted #2")


@pytest.mark.rule("planning.findings")
@pytest.mark.parametrize("approver", ["nobody", "recommendation", "user"])
def test_planning_findings_marks_what_no_person_approved(t, approver):
    planner_gets(t, Proposal("post", CACHE, "fix" if approver == "nobody" else "feature"))
    t.user.recommend("m1", on=approver == "recommendation")
    if approver == "user":
        t.answer("proposes a new issue", "Accept it")
    t.reaches(2, "provisioning")
    t.happens("tracker", PutIssue(Issue(2, 1, "Cache the reads")))
    t.passes("10m")
    assert (t.task(2).title, t.task(2).unvetted) == ("Cache the reads", approver != "user")
    assert not t.task(1).unvetted


@pytest.mark.rule("planning.findings")
def test_planning_findings_marks_a_ticket_whose_post_gets_no_reply(t):
    t.fault(PostIssue, Failed("the reply was lost"), has_effect=True)
    planner_gets(t, Proposal("post", CACHE))
    t.expect(PostIssue)
    t.answer("Could not post a finding", "Give up")
    t.crash()
    t.begin()
    t.reaches(2, "provisioning")
    t.question("no person wrote or approved its issue")
    assert 2 not in t.landings()


@pytest.mark.rule("planning.findings")
def test_planning_findings_marks_no_later_issue_of_the_same_title(t):
    planner_gets(t, Proposal("post", CACHE))
    t.tells("Posted #2")
    t.happens("tracker", PutIssue(Issue(3, 1, CACHE.title)))
    t.reaches(3, "provisioning")
    assert (t.task(2).unvetted, t.task(3).unvetted) == (True, False)
