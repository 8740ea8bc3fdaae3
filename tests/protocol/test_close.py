import pytest

from actors.base import words
from actors.base.words import Declined, Heard
from actors.messages.orchestrator import Retire
from actors.messages.planner import CloseBegan, ClosePass, HandleFindings, PassReport
from actors.ports.assistant import Deliver
from actors.ports.instructions import (
    DraftIssues,
    Findings,
    Implement,
    Implemented,
    IssueDraft,
    LookBack,
    Proposal,
    Proposals,
    SortFindings,
)
from actors.ports.issues import CloseMilestone, PostIssue

CLOSE = words.CloseOnTracker("m1")
STOP_PLANNER = words.Dismiss("m1", "planner-m1")
STOP_OPERATOR = words.Dismiss("m1", "operator-m1")


def run_to_the_end_of_the_close(t):
    t.ticket(1)
    t.begin()
    t.tells("has ended")


def run_with_a_planner_that_has_worked(t, proposal):
    t.ticket(1)
    t.session("agent-m1-1", Implement, Implemented("None.", ("It is slow.",)))
    t.session("planner-m1", SortFindings, Proposals((proposal,)))
    t.begin()


def stop_the_planner_early(t):
    t.user(STOP_PLANNER)
    t.answer("whether to stop planner-m1", "Stop it all the same")
    t.tells("has stopped planner-m1")


DROP = Proposal("drop", IssueDraft("Speed", "It is fast enough."))
FEATURE = Proposal("post", IssueDraft("Add a cache"), "feature")


@pytest.mark.rule("close.begin", "close.pass", "close.again")
def test_close_begin_follows_the_last_ticket_and_the_steps_keep_their_order(t):
    t.ticket(1)
    t.ticket(2, blocked_by=[1])
    t.begin()
    t.reaches(2, "finished")
    assert not t.told("the close has begun")
    t.expect(CloseBegan)
    t.expect(ClosePass)
    t.expect(PassReport, added=())
    t.expect(Retire)
    t.tells("has ended")
    begun, done = t.told("orchestrator-m1 says")
    assert "the close has begun" in begun
    assert "the milestone is done" in done
    assert not t.is_alive("orchestrator-m1")


@pytest.mark.rule("close.begin")
def test_close_begin_passes_over_a_held_ticket_and_asks_about_what_waits_on_it(t):
    t.ticket(1, on_hold=True)
    t.ticket(2, blocked_by=[1])
    t.begin()
    t.question("which is on hold")
    t.passes("1h")
    assert not t.seen(CloseBegan)
    t.answer("which is on hold", "a")
    t.tells("has ended")
    assert t.task(2).parked


@pytest.mark.rule("close.pass", "close.again")
def test_close_again_runs_what_the_planners_rounds_added(t):
    run_with_a_planner_that_has_worked(t, DROP)
    t.session("planner-m1", LookBack, Findings(("Document it",)))
    t.expect(ClosePass)
    t.expect(Deliver, session="planner-m1", instruction=LookBack)
    t.crash()
    t.expect(PassReport, added=(2,))
    t.answer("#2 has passed its review", "Land it")
    t.reaches(2, "finished")
    t.expect(PassReport, added=())
    t.tells("has ended")


@pytest.mark.rule("close.begin")
def test_close_begin_waits_for_a_ticket_that_was_filed_as_the_last_one_landed(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "landed")
    t.ticket(2)
    t.reaches(2, "finished")
    assert not t.told("the close has begun")
    t.tells("the close has begun")


@pytest.mark.rule("close.again")
@pytest.mark.parametrize("moment", [CloseBegan, PassReport])
def test_close_again_runs_a_ticket_that_was_filed_during_the_close(t, moment):
    t.ticket(1)
    t.begin()
    t.expect(moment)
    t.ticket(2)
    t.tells("has ended")
    assert t.landings() == [1, 2]


@pytest.mark.rule("close.pass")
def test_close_pass_tells_of_rounds_that_fail(t):
    run_with_a_planner_that_has_worked(t, DROP)
    t.session("planner-m1", LookBack, "dies")
    t.tells("planner-m1 could not run its rounds")
    t.answer("has no report from planner-m1", "Go on without it")
    t.tells("has ended")


@pytest.mark.rule("close.again")
@pytest.mark.parametrize(("said", "passes"), [("End the close", 1), ("Run another pass", 2)])
def test_close_again_asks_the_user_at_its_limit(t, said, passes):
    t.configure(limits={"close_passes": 1})
    run_with_a_planner_that_has_worked(t, DROP)
    t.session("planner-m1", LookBack, Findings(("Document it",)))
    t.answer("has again added issues", said)
    t.answer("#2 has passed its review", "Land it")
    t.tells("has ended")
    assert t.task(2).stage == "finished"
    assert len(t.seen(ClosePass)) == passes


@pytest.mark.rule("close.again")
def test_close_again_is_not_held_by_a_draft_and_runs_it_once_accepted(t):
    run_with_a_planner_that_has_worked(t, FEATURE)
    t.tells("has ended")
    assert not t.is_alive("orchestrator-m1")

    t.answer("proposes a new issue", "yes")
    t.reaches(2, "executing")
    assert not t.inbox().questions
    t.tells("has ended")


@pytest.mark.rule("close.again")
def test_close_again_runs_a_parked_ticket_that_is_taken_up_afterwards(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "executing")
    t.user.park(1)
    t.tells("has ended")
    t.user.retry(1)
    t.reaches(1, "finished")


@pytest.mark.rule("close.tracker")
def test_close_tracker_needs_the_users_word(t):
    run_to_the_end_of_the_close(t)
    t.answer("has ended", "Leave it open")
    t.passes("24h")
    assert not t.seen(CloseMilestone)

    t.user(CLOSE)
    t.expect(CloseMilestone, sender="planner-m1")
    t.tells("closed on the tracker")
    assert t.user(CLOSE) == Declined("It is closed already, so nothing closes.")


@pytest.mark.rule("item.sender-decides")
def test_close_tracker_does_not_follow_from_an_objection(t):
    run_to_the_end_of_the_close(t)
    t.answer("has ended", "Not before Friday")
    t.answer("has ended", "ok")
    t.passes("1h")
    assert not t.seen(CloseMilestone)


@pytest.mark.rule("close.tracker")
def test_close_tracker_holds_an_early_word_until_the_close_ends(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "executing")
    assert t.user(CLOSE) == Heard("Your word waits for the end of the close.")
    t.crash()
    t.expect(Retire)
    assert not t.seen(CloseMilestone)
    t.expect(CloseMilestone)


@pytest.mark.rule("close.tracker")
def test_close_tracker_says_that_an_early_word_found_no_planner(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "planning")
    t.user(CLOSE)
    stop_the_planner_early(t)
    t.tells("did not close the milestone.\nNo planner runs")
    assert t.user(CLOSE) == Declined("No planner runs, so nothing closes.")
    assert not t.seen(CloseMilestone)


@pytest.mark.rule("close.tracker")
def test_close_tracker_failure_is_told_and_a_new_word_tries_again(t):
    t.fault(CloseMilestone)
    run_to_the_end_of_the_close(t)
    t.answer("has ended", "Close it")
    t.answer("Could not close the milestone", "Give up")
    t.tells("did not close the milestone")
    t.user(CLOSE)
    t.tells("closed on the tracker")


@pytest.mark.rule("close.tracker", "milestone.wait")
def test_close_tracker_still_works_after_a_new_beginning_is_called_off(t):
    run_to_the_end_of_the_close(t)
    t.begin()
    t.answer("still right", "Not now")
    t.tells("has ended")
    t.user(CLOSE)
    t.tells("closed on the tracker")


@pytest.mark.rule("milestone.approve")
def test_close_leaves_a_planner_that_plans_again_from_the_new_description(t):
    run_to_the_end_of_the_close(t)
    t.begin()
    t.answer("still right", "Change it")
    t.answer("Give the title", "M1\nIt also writes.")
    t.answer("would be posted", "yes")
    assert t.expect(Deliver, instruction=DraftIssues).instruction.description == "It also writes."


@pytest.mark.rule("close.planner")
def test_close_planner_stops_on_one_word_after_the_tracker_and_the_operator_ends_last(t):
    run_to_the_end_of_the_close(t)
    t.user(CLOSE)
    t.tells("closed on the tracker")
    assert t.user(STOP_OPERATOR) == Declined("The operator ends last: after planner-m1.")
    assert t.user(STOP_PLANNER) == Heard("Stopping planner-m1.")
    t.tells("has stopped planner-m1")
    t.passes("1h")
    assert t.user(STOP_OPERATOR) == Heard("operator-m1 has ended.")


@pytest.mark.rule("close.planner")
def test_close_planner_asks_once_for_a_second_word_before_the_tracker(t):
    run_to_the_end_of_the_close(t)
    assert "not closed on the tracker yet" in t.user(STOP_PLANNER).text
    assert "waits for your answer" in t.user(STOP_PLANNER).reason
    t.answer("whether to stop planner-m1", "Keep it")
    t.passes("1h")
    assert t.is_alive("planner-m1")

    stop_the_planner_early(t)
    t.passes("1m")
    assert not t.inbox().questions


@pytest.mark.rule("close.planner")
def test_close_planner_takes_a_second_word_while_it_has_an_open_item(t):
    run_with_a_planner_that_has_worked(t, FEATURE)
    t.answer("has ended", "Close it")
    t.tells("closed on the tracker")
    assert "planner-m1 has open items" in t.user(STOP_PLANNER).text
    t.passes("1h")
    assert t.is_alive("planner-m1")


@pytest.mark.rule("close.planner")
def test_close_planner_leaves_to_the_user_what_came_during_its_stop(t):
    run_with_a_planner_that_has_worked(t, FEATURE)
    t.tells("has ended")
    t.user(STOP_PLANNER)
    t.answer("whether to stop planner-m1", "Stop it all the same")
    t.tells("waits for the report")
    t.ask("planner-m1", HandleFindings(("It leaks.",)))
    t.answer("proposes a new issue", "yes")
    t.tells("leaves findings to you.\nIt leaks.\nAdd a cache")
    assert not t.seen(PostIssue)


@pytest.mark.rule("close.tracker")
def test_close_tracker_names_what_is_parked_and_that_can_still_run_afterwards(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "planning")
    t.user.park(1)
    assert t.question("Parked or on hold: #1").recommended == "b"
    t.answer("has ended", "Close it")
    t.tells("closed on the tracker")

    t.user.retry(1)
    t.reaches(1, "finished")


@pytest.mark.rule("close.planner")
def test_close_planner_a_ticket_is_not_taken_up_once_its_operator_has_ended(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "planning")
    t.user.park(1)
    t.answer("has ended", "Close it")
    t.tells("closed on the tracker")
    t.user.stop("planner-m1")
    t.tells("has stopped planner-m1")
    t.user.stop("operator-m1")

    assert "does not run" in t.user.retry(1).reason
    assert t.task(1).parked
