"""A ticket that lands through a pull request."""

import pytest

from actors.lander.queue import ready_tickets
from actors.messages.lander import Offer
from actors.ports.assistant import Deliver
from actors.ports.forge import Checks, MergePull, OpenPull, ReadChecks, ReadPull, RerunChecks
from actors.ports.instructions import Implement
from actors.ports.repo import Merge, Publish, RemoveWorktree, VerifyCommit
from adapters.sim.twins.history import WORKTREES
from adapters.sim.twins.pulls import PULL_URL, PULLS
from runtime import MINUTE, Failed

RED = Checks("failed", "the linter failed")
READY = "is ready to merge"

pytestmark = pytest.mark.rule("ticket.pull-request")


@pytest.fixture(autouse=True)
def _ticket(t):
    t.ticket(1, "a.py")
    t.configure(landing={"mode": "pull-request", "merged_by": "huntaway"})


def the_user_merges(t):
    t.configure(landing={"merged_by": "user"})


def feedback(t):
    return [line for d in t.seen(Deliver, instruction=Implement) for line in d.instruction.notes]


def test_huntaway_merges_the_checked_head_and_cleans_up_after_a_squash(t):
    t.begin()

    head = t.expect(Publish).head
    t.expect(OpenPull, title="Ticket 1", base_branch="main")
    t.expect(ReadChecks, commit=head)
    t.expect(Checks, state="passed")
    t.expect(MergePull, head=head, method="squash")
    t.expect(RemoveWorktree, landed=t.task(1).work.head)
    t.reaches(1, "finished")
    assert t.task(1).work.merged not in ("", head, t.task(1).work.head)
    assert not t.seen(Merge)


def test_a_landing_during_its_checks_costs_a_pull_request_no_second_push(t):
    t.ticket(2)
    t.session("agent-m1-2", Implement, takes="13m")
    t.begin()

    t.settle()
    assert t.landings() == [1, 2]
    assert [publish.ticket for publish in t.seen(Publish)] == [1, 2]


def test_an_update_is_verified_and_checked_again_in_the_same_pull_request(t):
    t.configure(landing={"update": "always"})
    t.begin()
    t.reaches(1, "in_peer_review")
    t.outside.push()

    for stage in ("updating_branch", "verifying", "pushing", "merging", "finished"):
        t.reaches(1, stage)
    assert [merge.head for merge in t.seen(MergePull)] == [t.seen(Publish)[1].head]
    assert (len(t.seen(OpenPull)), t.task(1).work.reviews) == (1, 1)
    assert t.seen(ReadChecks, commit=t.seen(Publish)[1].head)


def test_failed_checks_get_one_rerun_and_then_go_to_the_agent_once(t):
    t.fault(ReadChecks, RED, times=4)
    t.begin()

    t.reaches(1, "finished")
    assert len(t.seen(RerunChecks)) == 1
    assert feedback(t) == ["The checks of the pull request failed twice: the linter failed"]


def test_checks_that_keep_failing_go_to_the_user(t):
    t.configure(limits={"review_loops": 2})
    t.fault(ReadChecks, RED, times=12)
    t.begin()

    t.question("has come back again")
    assert (len(feedback(t)), t.seen(Offer)) == (2, [])
    t.answer("has come back again", "Give it to the agent")
    t.reaches(1, "finished")


def test_no_checks_is_not_green_and_a_late_failure_goes_to_the_agent(t):
    t.fault(ReadChecks, Checks("none"), times=3)
    t.fault(ReadChecks, RED, times=4)
    t.begin()

    t.reaches(1, "in_peer_review")
    t.reaches(1, "executing")
    assert not t.seen(MergePull)


def test_checks_that_never_appear_reach_the_inbox_at_the_deadline(t):
    t.fault(ReadChecks, Checks("none"), times=11)
    t.begin()
    t.reaches(1, "in_peer_review")
    opened = t.now

    t.tells("did not appear")
    assert (t.now - opened) // MINUTE == 5
    assert not t.seen(MergePull)
    t.answer("did not appear", "Go on without CI")
    t.expect(VerifyCommit, within="1m")
    t.reaches(1, "landed", within="5m")


def test_no_checks_are_awaited_if_the_user_has_no_ci(t):
    t.configure(ci={"enabled": False})
    t.begin()

    t.reaches(1, "finished")
    assert {each.state for each in t.seen(Checks)} == {"off", "passed"}
    assert len(t.seen(ReadChecks)) == 4  # for the verdict, at two last looks, and on the base


@pytest.mark.parametrize("during", [ReadChecks, VerifyCommit], ids=["checks", "train"])
def test_a_remark_goes_to_the_agent_once(t, during):
    t.begin()
    t.reaches(1, "in_peer_review")
    t.expect(during)
    t.outside.pull_request("remarks", text="Rename it.")

    t.reaches(1, "finished")
    assert feedback(t) == ["colleague wrote on the pull request: Rename it."]


def test_a_remark_past_the_bound_is_the_users_to_pass_over(t):
    t.configure(limits={"review_loops": 1})
    t.begin()
    for text in ("One.", "Two."):
        t.reaches(1, "in_peer_review")
        t.outside.pull_request("remarks", text=text)

    t.answer("Two.", "Go on all the same")
    t.reaches(1, "finished")
    assert len(feedback(t)) == 1


def test_the_question_has_the_link_and_goes_when_the_user_merges(t):
    the_user_merges(t)
    t.begin()

    assert f"{PULL_URL}1" in t.question(READY).event
    assert t.seen(Checks, state="passed")
    t.outside.pull_request("merges")
    t.reaches(1, "landed", within="1m")
    assert not t.inbox().questions
    t.reaches(1, "finished")
    assert not t.seen(MergePull)


def test_the_lander_is_not_offered_a_pull_request_that_the_user_merges(t):
    the_user_merges(t)
    t.ticket(2)
    t.begin()

    t.expect(OpenPull)
    t.expect(OpenPull, within="1m")
    t.question(f"#2 {READY}")
    assert not t.seen(Offer)


def test_the_word_to_merge_outlasts_an_update(t):
    the_user_merges(t)
    t.configure(landing={"update": "always"})
    t.begin()
    t.question(READY)
    t.outside.push()

    t.answer(READY, "Merge it for me")
    t.reaches(1, "finished")
    assert (len(t.seen(Publish)), len(t.told(READY))) == (2, 1)


def test_a_change_that_the_user_asks_for_is_put_to_them_again(t):
    the_user_merges(t)
    t.begin()

    t.answer(READY, "Change it")
    t.reaches(1, "in_peer_review")
    t.reaches(1, "executing")
    t.tells(READY)
    assert feedback(t) == ["The user sends the pull request back.", "The user chose: Change it"]


@pytest.mark.parametrize(("reopened", "pulls"), [(False, 2), (True, 1)])
def test_a_closed_pull_request_is_a_question(t, reopened, pulls):
    t.begin()
    t.reaches(1, "in_peer_review")
    t.outside.pull_request("closes")

    t.question("was closed")
    if reopened:
        t.outside.pull_request("reopens")
    else:
        t.answer("was closed", "Open another")
    t.reaches(1, "finished")
    assert len(t.simulation.watch.read(PULLS)) == pulls


def test_a_failed_push_for_another_pull_request_is_tried_again(t):
    t.begin()
    t.reaches(1, "in_peer_review")
    t.outside.pull_request("closes")
    t.fault(Publish)

    t.answer("was closed", "Open another")
    t.answer("Could not push the branch", "Try again")
    t.reaches(1, "finished")


def test_commits_of_others_are_neither_merged_nor_waited_for_by_the_lander(t):
    t.begin()
    t.reaches(1, "in_peer_review")
    t.outside.pull_request("pushes")

    t.question("somebody else's commits")
    t.passes("1h")
    assert (ready_tickets(t.simulation.watch), t.seen(MergePull)) == ([], [])
    t.outside.pull_request("merges")
    t.reaches(1, "finished")


def test_a_merge_during_a_refine_lands_once_and_keeps_the_newer_work(t):
    t.begin()
    t.reaches(1, "in_peer_review")
    t.outside.pull_request("remarks")
    t.reaches(1, "executing")
    t.outside.pull_request("merges")

    t.tells("was merged with another head")
    t.settle()  # the report may be shown before or after the finish
    assert t.task(1).stage == "finished"
    assert (len(t.seen(Publish)), len(t.seen(OpenPull))) == (1, 1)
    assert "1" in t.simulation.watch.read(WORKTREES)


def test_a_stacked_ticket_moves_onto_its_squashed_parent(t):
    t.ticket(2, "a.py", blocked_by=[1])
    t.begin()

    t.settle()
    assert t.fired("pick.stack")
    assert t.landings() == [1, 2]
    assert not len(t.simulation.watch.read(WORKTREES))


@pytest.mark.parametrize("lost", [False, True])
@pytest.mark.parametrize("request_", [Publish, OpenPull, ReadPull, MergePull])
def test_a_kill_gives_no_second_pull_request_or_merge(t, request_, lost):
    if lost:
        t.fault(request_, None, has_effect=True)
    t.begin()
    t.expect(request_)
    t.crash()

    t.reaches(1, "finished")
    assert (len(t.simulation.watch.read(PULLS)), t.landings()) == (1, [1])


def test_a_refused_merge_is_told_with_its_reason(t):
    t.fault(MergePull, Failed("it needs an approving review"))
    t.begin()

    t.answer("it needs an approving review", "Try again")
    t.reaches(1, "finished")


def test_a_parked_ticket_finds_its_pull_request_merged(t):
    the_user_merges(t)
    t.begin()
    t.question(READY)
    t.user.park(1)
    t.passes("10m")
    t.outside.pull_request("merges")

    t.user.retry(1)
    t.reaches(1, "finished")
    assert len(t.seen(OpenPull)) == 1


def test_an_abort_names_the_pull_request_that_it_leaves(t):
    t.begin()
    t.expect(ReadChecks)
    t.user.abort(1)

    t.tells(f"is left as it is: {PULL_URL}1")
