"""The user takes a ticket over, and gives it back."""

import pytest

from actors.base.names import INBOX
from actors.base.words import (
    Declined,
    Heard,
    TakeTicket,
)
from actors.board.messages import GiveBack, HandOver
from actors.ports.assistant import Deliver
from actors.ports.forge import OpenPull
from actors.ports.instructions import Implement, Review, Stop, WritePlan
from actors.ports.repo import Branch, BuildTrain, Inspect, Merge, VerifyHead
from actors.ports.terminal import ClosePane, CreateTab, StartAgent
from actors.session.tabs import TABS
from adapters.sim.simulation import CLIENT
from adapters.sim.twins.history import WORKTREES
from adapters.views.status import status_of
from runtime import Failed

takes = pytest.mark.rule("week.take")
TAKE, GIVE_BACK = TakeTicket("#1", on=True), TakeTicket("#1", on=False)
AGENT = "agent-m1-1"
READY = "is ready to merge"


def commit_by_hand(t, **how):
    t.outside.commit(1, "mine.py", **how)
    return t.simulation.watch.read(WORKTREES)["1"].head


def shown(t):
    return status_of(t.simulation.simulator.state, {}, t.now, running=True).tickets[0]


@takes
def test_a_taken_ticket_is_left_alone_and_lets_go_of_its_slot(t):
    t.configure(limits={"agents": 1})
    t.ticket(1, "a.py")
    t.ticket(2, "a.py")
    t.begin()
    t.expect(Deliver, instruction=Implement)

    heard = t.user(TAKE)
    tab = t.simulation.watch.read(TABS)[AGENT].tab
    assert f"Worktree: worktrees/1\nSession: {AGENT}, in the herdr tab" in heard.text
    assert "until you press Esc" in heard.text
    delivered = len(t.seen(Deliver, session=AGENT))
    t.crash()
    t.settle()

    assert t.landings() == [2]
    assert len(t.seen(Deliver, session=AGENT)) == delivered
    assert t.simulation.watch.read(TABS)[AGENT].tab == tab
    assert not t.fired("close.begin")
    assert shown(t).taken
    assert "give-back 1" in shown(t).waits_on
    assert isinstance(t.user.retry(1), Declined)


@takes
@pytest.mark.parametrize("stage", ["planning", "executing", "verifying", "reviewing"])
def test_the_head_that_comes_back_is_verified_and_reviewed_with_no_new_plan(t, stage):
    t.ticket(1, "a.py")
    t.begin()
    t.reaches(1, stage)
    t.user(TAKE)
    t.passes("2h")
    head, plans = commit_by_hand(t), len(t.seen(Deliver, instruction=WritePlan))

    assert "verified and reviewed" in t.user(GIVE_BACK).text
    t.expect(VerifyHead)
    t.expect(Deliver, instruction=lambda it: isinstance(it, Review) and it.head == head)
    [change] = t.expect(BuildTrain).changes
    assert (change.head, change.by_commit) == (head, True)
    t.expect(Merge)
    t.settle()
    assert len(t.seen(Deliver, instruction=WritePlan)) == plans
    assert t.task(1).stage == "finished"


@takes
def test_a_ticket_that_has_not_started_gets_a_worktree_and_a_faulty_commit_is_refined(t):
    t.configure(limits={"agents": 1})
    t.ticket(1, priority="low")
    t.ticket(2, priority="high")
    t.begin()
    t.reaches(2, "planning")

    assert "Worktree: worktrees/1\nSession: none runs" in t.user(TAKE).text
    commit_by_hand(t, defective=True)
    t.user(GIVE_BACK)
    t.reaches(1, "verifying")
    t.reaches(1, "executing")
    t.settle()
    assert t.landings() == [2, 1]
    assert "mine.py" in t.task(1).work.changed_files


@takes
def test_a_session_that_has_gone_is_not_named(t):
    t.ticket(1)
    t.begin()
    t.expect(Deliver, instruction=Review)
    t.outside.close_tab(AGENT)

    heard = t.user(TAKE).text
    assert AGENT not in heard
    assert "Session: reviewer-m1-1-1, in the herdr tab" in heard


@takes
def test_a_ticket_that_comes_back_untouched_goes_on_in_its_session(t):
    t.ticket(1)
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.user(TAKE)

    assert "goes on where it was" in t.user(GIVE_BACK).text
    t.expect(Deliver, instruction=Implement)
    t.settle()
    assert t.landings() == [1]
    assert len(t.seen("terminal.start-agent", name=AGENT)) == 1


@takes
def test_uncommitted_edits_keep_the_ticket_with_the_user(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "reviewing")
    t.user(TAKE)
    t.fault(Inspect, Branch("worktrees/1", "base", "head", "patch", uncommitted=("notes.md",)))

    assert "not committed: notes.md" in t.user(GIVE_BACK).reason
    assert t.task(1).taken
    assert isinstance(t.user(GIVE_BACK), Heard)
    t.reaches(1, "finished")


@takes
def test_a_ticket_stacked_on_a_taken_one_steps_aside_and_the_user_is_asked(t):
    t.ticket(1, "a.py")
    t.ticket(2, "b.py", blocked_by=[1])
    t.session("reviewer-m1-1", "instruction.review", takes="50m")
    t.begin()
    t.reaches(2, "planning")
    t.user(TAKE)

    t.question("#2 waits for #1, which is taken by you")
    t.user(GIVE_BACK)
    t.passes("1s")  # for the question to be withdrawn
    t.settle()
    assert t.landings() == [1, 2]


def test_new_work_does_not_come_back_while_its_session_may_still_change_it(t):
    t.ticket(1)
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.passes("10s")
    t.user(TAKE)
    commit_by_hand(t)

    assert "is still at work" in t.user(GIVE_BACK).reason
    t.passes("2h")
    assert isinstance(t.user(GIVE_BACK), Heard)
    t.reaches(1, "finished")


def test_from_its_merge_on_it_is_too_late(t):
    t.ticket(1)
    t.fault(Merge, None, has_effect=True)
    t.begin()
    t.reaches(1, "merging")

    assert t.user(TAKE) == Declined("#1 is already merging.")
    assert t.user(GIVE_BACK) == Declined("#1 is not with you.")
    assert t.user.take(9) == Declined("The board has no ticket #9.")


def test_giving_back_ends_a_step_in(t):
    t.ticket(1)
    t.session(AGENT, "instruction.implement", "falls-silent")
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.passes("10s")
    t.outside.type(AGENT, "Wait a moment.")
    t.passes("3h")
    assert shown(t).with_you

    assert t.user(GIVE_BACK) == Heard("#1 is back, and its session goes on.")
    t.reaches(1, "finished")
    assert not shown(t).with_you


def take_at_the_pull_request(t):
    t.configure(landing={"mode": "pull-request"})
    t.ticket(1, "a.py")
    t.begin()
    t.question(READY)
    t.user(TAKE)


@takes
@pytest.mark.parametrize("pushes", [False, True])
def test_commits_by_hand_reach_the_open_pull_request_also_after_a_rebase(t, pushes):
    take_at_the_pull_request(t)
    assert not t.inbox().questions
    commit_by_hand(t, pushes=pushes)
    t.outside.push("z.py")
    base = t.task(1).work.base
    t.user(GIVE_BACK)

    t.expect(VerifyHead)
    assert "mine.py" in str(t.question(READY))
    assert t.task(1).work.base != base
    t.answer(READY, "Merge it for me")
    t.reaches(1, "finished")
    assert len(t.seen(OpenPull)) == 1


@takes
@pytest.mark.parametrize("goes_on", [False, True])
def test_a_ticket_that_was_merged_while_taken_is_only_finished(t, goes_on):
    take_at_the_pull_request(t)
    commit_by_hand(t, pushes=True)
    t.outside.pull_request("merges")
    if goes_on:
        commit_by_hand(t)
    verifies = len(t.seen(VerifyHead))
    t.user(GIVE_BACK)

    t.reaches(1, "finished")
    t.passes("1s")
    assert len(t.seen(VerifyHead)) == verifies
    assert bool(t.told("keeps worktrees/1")) == goes_on


@takes
def test_a_ticket_whose_milestone_has_stopped_goes_on_alone(t):
    t.configure(limits={"agents": 1})
    t.ticket(1, priority="high")
    t.ticket(2, blocked_by=[1])
    t.begin()
    t.reaches(1, "reviewing")
    t.user(TAKE)
    t.user.stop("orchestrator-m1")
    t.tells("has stopped orchestrator-m1")

    assert "m1 does not run, so it is a loose ticket now" in t.user(GIVE_BACK).text
    t.reaches(1, "finished")
    t.passes("6h")
    assert t.landings() == [1]


def take_and_stop_the_milestone(t):
    t.ticket(1)
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.user(TAKE)
    t.user.stop("orchestrator-m1")
    t.tells("has stopped orchestrator-m1")


@takes
def test_a_ticket_that_turns_loose_has_its_old_session_stopped_first(t):
    take_and_stop_the_milestone(t)
    t.user(GIVE_BACK)

    t.expect(Deliver, session=AGENT, instruction=Stop)
    t.expect(ClosePane)
    t.expect(StartAgent, name="agent-general-1")
    t.reaches(1, "finished")
    assert not list(t.simulation.watch.read(TABS).items())


@takes
def test_a_second_take_calls_off_the_stop_of_the_old_session(t):
    take_and_stop_the_milestone(t)
    t.session(AGENT, Stop, takes="20m")
    t.user(GIVE_BACK)
    t.expect(Deliver, session=AGENT, instruction=Stop)
    assert "as soon as its sessions have stopped" in t.user(GIVE_BACK).reason

    assert f"Session: {AGENT}" in t.user(TAKE).text
    t.passes("2h")
    assert t.task(1).taken
    assert not t.seen(ClosePane)


@takes
def test_a_ticket_turns_loose_beside_an_old_session_that_the_user_leaves_open(t):
    take_and_stop_the_milestone(t)
    t.fault(ClosePane, Failed("herdr refuses"))
    t.user(GIVE_BACK)
    t.answer(f"{AGENT} was not stopped", "Leave it open")

    t.reaches(1, "finished")
    assert AGENT in t.simulation.watch.read(TABS)


@takes
def test_a_loose_ticket_that_was_parked_before_its_take_gets_an_orchestrator_again(t):
    t.user.add("Mend the login test")
    t.reaches(1, "executing")
    t.user.park(1)
    t.passes("2h")
    assert not t.is_alive("orchestrator-general")
    t.user(TAKE)

    t.user(GIVE_BACK)
    t.reaches(1, "finished")


def test_the_tab_of_a_ticket_that_was_aborted_while_taken_can_be_closed(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "verifying")
    t.user(TAKE)
    assert isinstance(t.user.stop(AGENT), Declined)
    t.user.abort(1)

    assert t.user.stop(AGENT) == Heard(f"Stopping {AGENT}.")
    t.expect(ClosePane)
    assert "with you until you give it back" in t.user.retry(1).text


@takes
def test_a_taken_loose_ticket_keeps_its_session_when_its_milestone_begins(t):
    t.ticket(1)
    t.ticket(2)
    t.user.run(1)
    t.reaches(1, "verifying")
    t.user(TAKE)
    t.begin()
    t.reaches(2, "finished")

    assert "Session: agent-general-1" in t.user(TAKE).text
    t.user(GIVE_BACK)
    t.reaches(1, "finished")
    assert not t.seen(Deliver, session=AGENT)


@takes
def test_a_take_that_git_kept_waiting_hands_nothing_over_beside_a_later_agent(t):
    t.ticket(1)
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.fault(Inspect, Failed("index.lock exists", transient=True), times=3)
    t.simulation.simulator.admit(CLIENT, INBOX, TAKE, ask=True)
    for _ in range(3):
        t.expect(Inspect)
    t.outside.close_tab(AGENT)
    t.fault(CreateTab, None, times=4)
    t.user(GIVE_BACK)
    t.expect(CreateTab)
    t.user(TAKE)

    t.expect(HandOver)
    assert not t.task(1).agent


@takes
def test_a_loose_ticket_that_is_back_and_waits_keeps_its_session_when_its_milestone_begins(t):
    t.ticket(1)
    t.user.run(1)
    t.reaches(1, "verifying")
    t.user(TAKE)
    t.user.pause()
    t.user(GIVE_BACK)
    t.begin()
    t.passes("10m")

    t.user.resume()
    t.reaches(1, "finished")
    assert t.task(1).slug == "general"
    assert not list(t.simulation.watch.read(TABS).items())


@takes
def test_the_board_lets_no_ticket_turn_loose_beside_sessions_that_nobody_stopped(t):
    take_and_stop_the_milestone(t)

    refused = t.ask("board", GiveBack("#1", None, has_sessions=True))
    assert "m1 has just stopped" in refused.reason
    assert (t.task(1).taken, t.task(1).slug) == (True, "m1")


def give_a_loose_ticket_back_to_a_milestone_that_begins_later(t):
    t.ticket(1)
    t.user.run(1)
    t.reaches(1, "verifying")
    t.user(TAKE)
    t.user.pause()
    t.user(GIVE_BACK)
    t.user.stop("orchestrator-general")
    t.tells("has stopped orchestrator-general")
    t.begin()


@takes
def test_a_ticket_that_changes_its_slug_once_it_is_back_has_its_old_session_stopped_first(t):
    give_a_loose_ticket_back_to_a_milestone_that_begins_later(t)
    t.user.resume()

    t.expect(Deliver, session="agent-general-1", instruction=Stop)
    t.expect(ClosePane)
    t.expect(StartAgent, name="reviewer-m1-1-1")
    t.reaches(1, "finished")
    assert "agent-general-1" not in t.simulation.watch.read(TABS)


@takes
def test_a_take_does_not_wait_for_the_stop_of_a_session_under_the_old_slug(t):
    give_a_loose_ticket_back_to_a_milestone_that_begins_later(t)
    t.session("agent-general-1", Stop, takes="20m")
    t.user.resume()
    t.expect(Deliver, session="agent-general-1", instruction=Stop)

    assert "is yours until" in t.user(TAKE).text
    assert not t.seen(ClosePane)
    t.user(GIVE_BACK)
    t.reaches(1, "finished")
    assert "agent-general-1" not in t.simulation.watch.read(TABS)
