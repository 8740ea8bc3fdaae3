"""Findings and disputes, from the first review to the user's last word."""

import pytest

from actors.base.words import AbortTicket, ParkTicket
from actors.ports.assistant import Deliver
from actors.ports.instructions import (
    Dismissal,
    Dismissals,
    Findings,
    Implement,
    Implemented,
    Plan,
    Review,
    Upheld,
    WeighFindings,
    WritePlan,
)
from actors.ports.issues import Comment
from actors.ports.repo import BuildTrain, RemoveWorktree, VerifyHead
from actors.ports.terminal import FindRows, StartAgent
from actors.session.tabs import TABS

AGENT, REVIEWER = "agent-m1-1", "reviewer-m1-1-1"
LEAK = Findings(("A leak.",))
INTENDED = Dismissals((Dismissal(1, "Intended."),))
UPHOLDS = Findings((), (Upheld(1, "The issue does not ask for it."),))
CLEAN = Findings(())
DISAGREE = "The author and the reviewer of #1 disagree"

disputes = pytest.mark.rule("review.dispute")


@pytest.fixture(autouse=True)
def _ticket(t):
    t.ticket(1, "a.py")


def says(t, session, instruction, *reports):
    for report in reports:
        t.session(session, instruction, report)


def given(t, instruction):
    return [each.instruction for each in t.seen(Deliver, instruction=instruction)]


def states(t):
    return [each.state for each in t.task(1).work.findings]


def deadlock(t):
    says(t, REVIEWER, Review, LEAK, UPHOLDS)
    says(t, AGENT, WeighFindings, INTENDED, INTENDED)
    t.begin()


@pytest.mark.rule("ticket.review")
def test_a_true_finding_takes_five_instructions_and_two_sessions(t):
    says(t, REVIEWER, Review, LEAK)
    t.begin()
    t.reaches(1, "finished")

    assert [(each.session, type(each.instruction)) for each in t.seen(Deliver)] == [
        *((AGENT, WritePlan), (AGENT, Implement), (REVIEWER, Review)),
        *((AGENT, WeighFindings), (REVIEWER, Review)),
    ]
    assert [each.name for each in t.seen(StartAgent)] == [AGENT, REVIEWER]
    assert not t.simulation.watch.read(TABS)


@pytest.mark.rule("ticket.review")
def test_the_reviewer_gets_the_authors_account_and_what_changed_since(t):
    says(t, AGENT, WritePlan, Plan("A plan.", ("a.py",)))
    says(t, AGENT, Implement, Implemented("Kept the old name.", untested=("Windows",)))
    says(t, REVIEWER, Review, LEAK)
    t.begin()
    t.reaches(1, "executed")
    t.outside.commit(1, "extra.py")
    t.reaches(1, "finished")

    first, second = given(t, Review)
    assert (first.decisions, first.untested) == (("Kept the old name.",), ("Windows",))
    assert first.unplanned == ("extra.py",)
    assert (second.fixed, second.earlier_head) == (("A leak.",), first.head)
    assert second.head != first.head
    assert t.seen(Comment, text="Untested: Windows")


@disputes
def test_review_dispute_lets_only_the_reviewer_withdraw_a_finding(t):
    says(t, REVIEWER, Review, LEAK, CLEAN)
    says(t, AGENT, WeighFindings, Dismissals((Dismissal(1, "It is freed later."),)))
    t.begin()
    t.reaches(1, "finished")

    assert given(t, Review)[1].dismissed == ("A leak.\nThe author disputes it: It is freed later.",)
    assert states(t) == ["withdrawn"]
    assert len(t.seen(VerifyHead)) == 1
    assert t.seen(Comment, text="The reviewer has withdrawn it.")


@disputes
@pytest.mark.parametrize(
    "reply",
    [UPHOLDS, LEAK, Findings((), (Upheld(7, "It leaks."),))],
    ids=["upheld", "repeated", "under a wrong number"],
)
def test_review_dispute_gives_an_upheld_finding_back_to_be_fixed(t, reply):
    says(t, REVIEWER, Review, LEAK, reply)
    says(t, AGENT, WeighFindings, INTENDED, Dismissals(()))
    t.begin()
    t.reaches(1, "finished")

    assert states(t)[-1] == "fixed"
    assert len(given(t, Review)) == 3
    assert not t.told(DISAGREE)


@disputes
def test_review_dispute_puts_both_sides_to_the_user_even_in_recommendation_mode(t):
    deadlock(t)
    t.user.recommend("m1")
    t.passes("10h")

    assert t.question(DISAGREE).event.splitlines()[1:] == [
        "- A leak.",
        "  The author disputes it: Intended.",
        "  The reviewer upholds it: The issue does not ask for it.",
    ]
    assert not t.seen(BuildTrain)


@disputes
def test_review_dispute_lands_what_the_user_waives_with_no_further_review(t):
    deadlock(t)
    t.answer(DISAGREE, "Side with the author")
    t.reaches(1, "finished")

    assert (states(t), len(given(t, Review))) == (["waived"], 2)
    assert t.seen(Comment, text="The user has waived it.")


@disputes
def test_review_dispute_has_it_fixed_in_the_users_words_which_the_reviewer_reads(t):
    deadlock(t)
    t.answer(DISAGREE, "a: Close the file")
    t.reaches(1, "finished")

    ordered, words = given(t, Implement)[-1].notes
    assert ordered.endswith("The user wants it fixed.")
    assert words == "From the user: a: Close the file"
    assert "Close the file" in given(t, Review)[-1].brief.body
    assert states(t) == ["fixed"]


@disputes
def test_review_dispute_tells_the_reviewer_of_a_bare_ruling(t):
    deadlock(t)
    t.answer(DISAGREE, "a")
    t.reaches(1, "finished")

    body = given(t, Review)[-1].brief.body
    assert body.endswith("On the finding: A leak.\n\nThe user chose: Have it fixed")


@disputes
def test_review_dispute_comes_back_if_the_author_does_not_obey(t):
    deadlock(t)
    t.question(DISAGREE)
    t.session(AGENT, Implement, "claims", times=2)
    t.answer(DISAGREE, "a")

    t.tells("Intended. (It has changed nothing, though the user wanted this fixed.)")
    assert not t.seen(BuildTrain)


@pytest.mark.rule("ticket.review")
def test_a_finding_about_the_authors_words_is_fixed_by_new_ones(t):
    says(t, AGENT, Implement, Implemented("The token is hunter22."))
    says(t, REVIEWER, Review, Findings(("The message holds a secret.",)))
    t.session(AGENT, WeighFindings, "claims")
    t.session(AGENT, Implement, Implemented("It reads the token.", replaces=True))
    t.begin()
    t.reaches(1, "finished")

    assert given(t, Review)[-1].decisions == ("It reads the token.",)
    assert "hunter22" not in repr((t.seen(BuildTrain), t.seen(Comment)))


@disputes
def test_review_dispute_waives_nothing_but_the_finding_that_was_put_to_the_user(t):
    says(t, REVIEWER, Review, LEAK, Findings(("A race.",), UPHOLDS.upheld))
    says(t, AGENT, WeighFindings, INTENDED, INTENDED)
    t.begin()
    t.answer(DISAGREE, "Side with the author")
    t.reaches(1, "finished")

    assert states(t) == ["waived", "fixed"]
    assert given(t, Review)[-1].head == t.task(1).work.head


@disputes
def test_review_dispute_takes_a_fix_that_changes_nothing_for_a_dispute(t):
    says(t, REVIEWER, Review, LEAK, UPHOLDS)
    t.begin()
    t.reaches(1, "reviewing")
    t.session(AGENT, WeighFindings, "claims", times=2)
    t.session(AGENT, Implement, "claims", times=2)

    assert "The author disputes it: Kept to the plan." in t.question(DISAGREE).event
    assert not t.seen(BuildTrain)


@pytest.mark.rule("ticket.review")
def test_an_author_that_only_weighs_the_findings_is_then_told_to_fix_them(t):
    says(t, REVIEWER, Review, LEAK)
    t.session(AGENT, WeighFindings, "claims")
    t.begin()
    t.reaches(1, "finished")

    assert given(t, Implement)[-1].notes[0].endswith("nor disputed this finding:\nA leak.")
    assert (states(t), len(given(t, WritePlan))) == (["fixed"], 1)


@pytest.mark.rule("ticket.review")
def test_a_dismissal_with_no_reason_is_none(t):
    says(t, REVIEWER, Review, LEAK)
    says(t, AGENT, WeighFindings, Dismissals((Dismissal(1, " "),)))
    t.begin()
    t.reaches(1, "finished")

    assert states(t) == ["fixed"]


@disputes
def test_a_fix_and_a_dispute_share_one_instruction(t):
    says(t, REVIEWER, Review, Findings(("A leak.", "A typo.")), CLEAN)
    says(t, AGENT, WeighFindings, Dismissals((Dismissal(2, "It is a name."),)))
    t.begin()
    t.reaches(1, "finished")

    assert states(t) == ["fixed", "withdrawn"]
    assert (len(t.seen(Deliver)), len(t.seen(VerifyHead))) == (5, 2)


@disputes
@pytest.mark.parametrize("stop", [ParkTicket, AbortTicket])
def test_review_dispute_outlasts_a_stop(t, stop):
    deadlock(t)
    t.question(DISAGREE)
    t.user(stop("#1"))
    t.passes("1h")
    assert not t.simulation.watch.read(TABS)
    t.user.retry(1)
    t.passes("1h")

    assert t.question(DISAGREE)
    assert not t.seen(BuildTrain)


@pytest.mark.rule("ticket.review")
@pytest.mark.parametrize(
    ("word", "stage", "reviews"),
    [
        ("One more loop", "finished", 6),
        ("Land it as it is", "finished", 5),
        ("Abort it", "cancelled", 5),
    ],
)
def test_ticket_review_asks_after_five_loops(t, word, stage, reviews):
    t.session("reviewer", Review, LEAK, times=5)
    t.begin()

    t.answer("After 5 review loops", word)
    t.reaches(1, stage)
    assert len(given(t, Review)) == reviews


@disputes
def test_disputes_of_ever_new_findings_count_as_loops(t):
    says(t, REVIEWER, Review, *(Findings((f"Fault {n}.",)) for n in range(9)))
    t.session(AGENT, WeighFindings, INTENDED, times=9)
    t.begin()

    assert "Fault 4." in t.question("After 5 review loops").event


@pytest.mark.rule("ticket.review")
def test_ticket_review_keeps_the_users_word_through_a_failed_fix(t):
    t.configure(limits={"review_loops": 1, "replacements": 0})
    says(t, REVIEWER, Review, LEAK)
    t.begin()
    t.question("review loops")
    t.session(AGENT, Implement, "dies")

    t.answer("review loops", "a: Close the file")
    t.answer("Could not mend the change", "Try again")
    t.reaches(1, "finished")
    assert len(t.told("review loops")) == 1
    assert "From the user: a: Close the file" in given(t, Implement)[-1].notes


@pytest.mark.rule("stop.request")
def test_a_reviewer_that_is_left_open_keeps_the_worktree(t):
    t.fault(FindRows, title=REVIEWER)
    t.begin()
    t.answer(f"{REVIEWER} was not stopped", "Leave it open")

    t.reaches(1, "finished")
    t.passes("1s")
    assert t.told("since a session may still work in it")
    assert not t.seen(RemoveWorktree)
