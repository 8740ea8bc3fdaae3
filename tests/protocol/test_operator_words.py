"""The user's words for sessions and tickets: tell, hold, release and hand off."""

import pytest

from actors.base import names, words
from actors.base.items import FROM_THE_USER
from actors.base.words import Declined, Heard
from actors.board.messages import Amend
from actors.messages.orchestrator import AddWork, AwaitLastTicket
from actors.messages.planner import CloseBegan, ClosePass
from actors.messages.session import HandOff, SuggestHandoff
from actors.ports.assistant import Deliver
from actors.ports.instructions import Implement, Notice, TakeOver, WriteHandoff, WritePlan
from actors.ports.issues import Issue, ListMilestones, SetHold
from adapters.sim.twins.tracker import PutIssue
from runtime import Done, Failed

AGENT, ORCHESTRATOR = "agent-m1-1", "orchestrator-m1"
SAID = "  Keep `--sep`;\n$(drop) the rest. "
RELEASE = words.HoldTicket("#2", on=False)


def begin_until(t, stage):
    t.ticket(1)
    t.begin()
    t.reaches(1, stage)


@pytest.mark.rule("word.relay")
def test_tell_reaches_an_agent_in_mid_turn_unchanged(t):
    begin_until(t, "executing")
    t.expect(Deliver, instruction=Implement)

    assert t.user.tell(AGENT, SAID) == Heard(f"{AGENT} has read your words.")
    assert t.seen(Deliver, instruction=Notice((FROM_THE_USER + SAID,)))
    assert not t.seen(Amend)
    t.reaches(1, "finished")


@pytest.mark.rule("word.relay")
def test_tell_between_turns_is_added_work(t):
    begin_until(t, "reviewing")

    assert "added to the work on #1" in t.user.tell(AGENT, SAID).text
    assert t.seen(AddWork, to=ORCHESTRATOR) == [AddWork("#1", (FROM_THE_USER + SAID,))]
    assert FROM_THE_USER + SAID in t.expect(Deliver, instruction=WritePlan).instruction.feedback


def test_tell_with_no_orchestrator_goes_to_the_board(t):
    t.ticket(2, on_hold=True)
    begin_until(t, "finished")
    t.tells("has ended")

    assert "added to the work on #2" in t.user.tell("agent-m1-2", SAID).text
    assert t.seen(Amend, sender="inbox")


def test_tell_says_when_it_is_too_late_or_nobody_listens(t):
    begin_until(t, "landed")

    assert "not added to #1" in t.user.tell(AGENT, SAID).reason
    assert "is called agent-m2-1" in t.user.tell("agent-m2-1", SAID).reason
    assert "no words" in t.user.tell(AGENT, " \n").reason


@pytest.mark.parametrize("crashes", [False, True])
def test_tell_that_is_not_read_soon_ends_in_a_report(t, crashes):
    t.ticket(1)
    t.session(AGENT, Implement, takes="1h")
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.fault(Deliver, None, times=9, instruction=Notice)

    assert "A report follows" in t.user.tell(AGENT, SAID).text
    if crashes:
        t.crash()
    t.tells(f"{AGENT} has not read your words")


def test_hold_sets_a_running_ticket_aside_and_release_takes_it_up(t):
    t.ticket(2)
    t.session(AGENT, Implement, takes="5h")
    begin_until(t, "executing")

    assert t.user.hold(2) == Heard("#2 is on hold.")
    t.passes("2h")
    assert t.task(2).on_hold
    assert not t.task(2).agent
    assert not t.landings()
    assert t.user(RELEASE) == Heard("#2 is no longer on hold.")
    t.reaches(2, "finished")
    assert not t.fired("hold.release")


def test_hold_is_declined_when_it_is_too_late_or_the_label_fails(t):
    begin_until(t, "planning")
    t.fault(SetHold)

    assert "it broke" in t.user.hold(1).reason
    assert not t.task(1).on_hold
    assert "no task #9" in t.user.hold(9).reason
    t.reaches(1, "landed")
    assert isinstance(t.user.hold(1), Declined)
    assert len(t.seen(SetHold)) == 1


def test_a_begun_ticket_that_has_left_its_milestone_keeps_its_work_as_a_blocker(t):
    t.ticket(1)
    t.ticket(2, blocked_by=(1,))
    t.begin()
    t.reaches(1, "executing")
    t.user.hold(1)
    t.passes("2h")
    held = t.task(1)

    t.happens(names.TRACKER, PutIssue(Issue(1, 0, held.title, on_hold=True)))
    t.user.release(1)
    t.passes("1h")

    assert held.work.plan
    assert (t.task(1).slug, t.task(1).title, t.task(1).work) == ("", held.title, held.work)


def end_with_a_held_ticket(t, how):
    t.ticket(2, on_hold=True)
    begin_until(t, "executing")
    if how == "stopped":
        t.user.stop(ORCHESTRATOR)
        t.tells("or to begin its close")
        return
    t.answer("Close the milestone?", "Close it" if how == "closed" else "Leave it open")
    t.passes("1m")
    if how == "ended":
        t.user.stop("planner-m1")
        t.answer("whether to stop planner-m1", "Stop it all the same")
        t.tells("has stopped planner-m1")
        assert t.user.stop("operator-m1") == Heard("operator-m1 has ended.")


@pytest.mark.rule("hold.release")
@pytest.mark.parametrize("how", ["stopped", "done", "ended"])
def test_hold_release_starts_an_orchestrator(t, how):
    end_with_a_held_ticket(t, how)

    assert t.user(RELEASE) == Heard(f"#2 is no longer on hold. {ORCHESTRATOR} starts for it.")
    t.reaches(2, "finished")
    assert t.is_alive("planner-m1") == (how != "ended")
    t.settle()


@pytest.mark.parametrize("step", [ListMilestones, SetHold])
def test_hold_release_starts_none_after_a_failed_step(t, step):
    end_with_a_held_ticket(t, "done")
    t.fault(step)

    assert t.user(RELEASE) == Declined("Could not release #2: it broke.")
    t.passes("1h")
    assert t.task(2).on_hold
    assert not t.is_alive(ORCHESTRATOR)


def test_hold_release_starts_none_for_a_closed_milestone(t):
    end_with_a_held_ticket(t, "closed")

    assert "Nothing starts" in t.user(RELEASE).text
    t.settle()
    assert t.landings() == [1]


@pytest.mark.rule("hold.release")
def test_hold_release_during_a_close_with_no_orchestrator_runs_after_it(t):
    end_with_a_held_ticket(t, "stopped")
    t.fault(ClosePass, None)
    t.user.close("m1", begin=True)

    assert "after the close" in t.user(RELEASE).text
    t.answer("has no report from planner-m1", "Go on without it")
    t.expect(AwaitLastTicket)
    t.reaches(2, "finished")


def test_hand_off_is_heard_at_once_and_follows_the_turn(t):
    begin_until(t, "executing")
    asked = t.now

    assert "is then handed off" in t.user.hand_off(AGENT).text
    assert t.now - asked < 1000
    assert "under way" in t.user.hand_off(AGENT).reason
    assert "no session agent-m1-7" in t.user.hand_off("agent-m1-7").reason
    t.expect(Deliver, instruction=TakeOver)
    t.reaches(1, "finished")


@pytest.mark.rule("failure.tell")
def test_hand_off_that_fails_is_told_once(t):
    begin_until(t, "executing")
    t.fault(HandOff, Failed("no file"))
    t.user.hand_off(AGENT)

    t.reaches(1, "finished")
    [told] = t.told(f"could not hand off {AGENT}")
    assert "no file" in told


@pytest.mark.rule("close.no-handoff")
def test_close_no_handoff_starts_from_its_beginning_to_its_end(t):
    t.configure(sessions={"operator": True})
    begin_until(t, "executing")
    suggestion = SuggestHandoff("planner-m1")
    assert t.ask("operator-m1", suggestion) == Done()

    t.expect(CloseBegan)
    assert "during the close" in t.ask("operator-m1", suggestion).error
    assert "during the close" in t.user.hand_off("operator-m1").reason
    t.tells("Close the milestone?")
    assert not t.seen(Deliver, instruction=WriteHandoff)
    assert t.ask("operator-m1", suggestion) == Done()
