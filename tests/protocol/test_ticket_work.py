"""A ticket from its plan to its review."""

import pytest

from actors.base.items import Choice, Question
from actors.ports.assistant import AwaitReport, Deliver, TurnEnded
from actors.ports.instructions import (
    Answers,
    Asked,
    Findings,
    Implement,
    Plan,
    Remind,
    Review,
    WeighFindings,
    WritePlan,
)
from actors.ports.issues import Comment
from actors.ports.repo import Branch, Broke, Inspect, Update, VerifyHead
from actors.ports.terminal import ClosePane, StartAgent
from adapters.sim.twins.terminal import PanePrompts

AGENT = "agent-m1-1"
RED = Broke("c", "make test", "1 test failed")
KILLED = Broke("c", "make test", "killed", outside=True)
FINDING = Findings(("A leak.",))


def question(kind):
    choices = (Choice("keep", "Keep it", "No change."), Choice("drop", "Drop it", "It goes."))
    return Question(kind, "What of the flag?", choices, "keep")


def plan_with(kind):
    return Plan("A plan.", (), questions=(question(kind),))


def next_answers(t):
    return t.expect(Deliver, instruction=Implement).instruction.brief.since


def next_notes(t):
    return "\n".join(t.expect(Deliver, instruction=Implement).instruction.notes)


@pytest.fixture(autouse=True)
def _ticket(t):
    t.ticket(1)


@pytest.mark.rule("ticket.stop")
@pytest.mark.parametrize(
    ("kind", "heading"),
    [
        ("plan", "## Design gap"),
        ("design", "## Design gap"),
        ("security", "## Design gap"),
        ("scope", "## Change of scope"),
    ],
)
def test_ticket_stop_holds_the_plan_until_its_question_is_answered(t, kind, heading):
    t.session(AGENT, WritePlan, plan_with(kind))
    t.begin()
    t.passes("5h")
    assert t.task(1).stage == "awaiting_plan_review"

    t.answer("the flag", "Drop it")
    t.expect(Comment, text=heading)
    assert "The user chose: Drop it" in next_answers(t)
    assert "Drop it" in t.expect(Deliver, instruction=Review).instruction.brief.body
    t.reaches(1, "finished")
    assert len(t.seen(Deliver, instruction=WritePlan)) == 1


@pytest.mark.rule("ticket.stop")
def test_ticket_stop_takes_a_new_plan_for_an_answer_beyond_the_choices(t):
    t.session(AGENT, WritePlan, plan_with("design"))
    t.begin()
    t.answer("the flag", "Make it a setting.")
    t.answer("the flag", "You decide.")

    t.reaches(1, "refining")
    replan = t.expect(Deliver, instruction=WritePlan).instruction
    assert "From the user: Make it a setting." in replan.feedback


@pytest.mark.rule("ticket.stop")
def test_ticket_stop_keeps_an_answer_through_a_park(t):
    t.session(AGENT, WritePlan, plan_with("plan"))
    t.fault(Comment, None)
    t.begin()
    t.answer("the flag", "Drop it")
    t.expect(Comment)

    t.user.park(1)
    t.passes("1h")
    t.user.retry(1)
    assert "The user chose: Drop it" in next_answers(t)
    assert len(t.told("the flag")) == 1


@pytest.mark.rule("ticket.stop")
def test_ticket_stop_withdraws_its_question_for_a_park_and_rechecks_the_plan(t):
    t.session(AGENT, WritePlan, plan_with("plan"))
    t.begin()
    t.tells("the flag")
    t.user.park(1)
    t.passes("1h")
    assert not [each for each in t.inbox().questions if "the flag" in each.event]

    t.outside.push()
    t.user.retry(1)
    t.answer("the flag", "Drop it")
    replan = t.expect(Deliver, instruction=WritePlan).instruction
    assert "The base has moved" in replan.feedback[-1]
    assert "The user chose: Drop it" in replan.brief.since


@pytest.mark.rule("ticket.stop")
@pytest.mark.usefixtures("by_files")
def test_ticket_stop_has_an_unnamed_shared_file_dropped_before_approval(t):
    t.ticket(2, "b.py")
    t.session(AGENT, WritePlan, Plan("A plan.", ("a.py", "b.py"), optional=("b.py",)))
    t.begin()

    t.reaches(1, "refining")
    assert "approved" not in t.stages(1)
    t.reaches(1, "executing")
    assert t.task(1).files == ("a.py",)


@pytest.mark.rule("ticket.stop")
def test_ticket_stop_sends_every_plan_to_the_user_if_set(t):
    t.configure(approval={"every_plan": True})
    t.begin()

    t.answer("is ready", "Change it")
    t.reaches(1, "refining")
    t.question("is ready")
    assert "approved" not in t.stages(1)
    t.answer("is ready", "Approve it")
    t.reaches(1, "finished")


@pytest.mark.rule("item.recommend")
@pytest.mark.parametrize("instruction", [WritePlan, Implement])
def test_ticket_stop_comes_to_the_user_if_recommendations_never_end(t, instruction):
    t.session(AGENT, instruction, Asked((question("plan"),)), times=100)
    t.begin()
    t.user.recommend("m1")

    t.passes("5h")
    assert [each.event for each in t.inbox().questions] == ["What of the flag?"]
    assert len(t.seen(Deliver)) < 15


@pytest.mark.rule("ticket.verify")
def test_ticket_verify_gets_one_refine_and_then_stops(t):
    t.fault(VerifyHead, RED, times=2)
    t.begin()

    t.reaches(1, "failed")
    assert "1 test failed" in next_notes(t)
    t.tells("1 test failed")
    assert len(t.seen(Deliver)) == 3  # the plan, the change and one fix
    t.answer("1 test failed", "Refine it")
    assert "1 test failed" in next_notes(t)
    t.reaches(1, "finished")
    assert t.task(1).work.loops == 1


@pytest.mark.rule("ticket.verify")
def test_ticket_verify_gets_one_retry_for_an_outside_fault(t):
    t.fault(VerifyHead, KILLED, times=2)
    t.begin()

    t.tells("killed")
    assert len(t.seen(VerifyHead)) == 2
    t.answer("killed", "Try again")
    t.reaches(1, "finished")
    assert "refining" not in t.stages(1)


@pytest.mark.rule("ticket.verify")
@pytest.mark.parametrize("failure", [RED, KILLED])
def test_ticket_verify_counts_afresh_after_a_pass(t, failure):
    t.fault(VerifyHead, failure)
    t.begin()
    t.expect(Deliver, instruction=Review)
    t.user.park(1)
    t.passes("10m")
    t.outside.push()
    t.fault(VerifyHead, failure)
    t.user.retry(1)  # it updates first

    t.reaches(1, "finished")
    assert t.stages(1).count("failed") == 2


@pytest.mark.rule("ticket.verify")
def test_ticket_verify_is_tried_again_on_the_newest_base(t):
    t.fault(VerifyHead, RED, times=2)
    t.begin()
    t.tells("1 test failed")

    t.answer("1 test failed", "Try again")
    t.expect(Update)
    t.expect(VerifyHead)
    t.reaches(1, "finished")
    assert t.stages(1).count("executing") == 2


@pytest.mark.rule("ticket.stages")
@pytest.mark.parametrize(
    ("branch", "problem"),
    [
        (Branch("w", "b", "b"), "#1 has no change to land"),
        (Branch("w", "b", "h", "p", uncommitted=("a.py",)), "not committed: a.py"),
    ],
)
def test_ticket_verify_never_runs_on_a_false_claim_of_work(t, branch, problem):
    t.fault(Inspect, branch, times=2)
    t.begin()

    t.tells(problem)
    assert len(t.seen(Deliver, instruction=Implement)) == 2
    assert not t.seen(VerifyHead)


@pytest.mark.rule("ticket.silent")
def test_ticket_silent_is_reminded(t):
    t.session(AGENT, Implement, "falls-silent")
    t.begin()

    t.expect(Deliver, instruction=Remind)
    t.reaches(1, "finished")
    assert len(t.seen(StartAgent, name=AGENT)) == 1


@pytest.mark.rule("ticket.silent")
@pytest.mark.parametrize("conduct", ["ignores", "stalls", "dies", FINDING])
def test_ticket_silent_is_replaced_in_the_same_worktree(t, conduct):
    t.session(AGENT, Implement, conduct)
    t.begin()

    t.reaches(1, "finished")
    assert [each.cwd for each in t.seen("assistant.prepare", session=AGENT)] == ["worktrees/1"] * 2
    assert not t.told("halted")


@pytest.mark.rule("ticket.silent")
@pytest.mark.parametrize("conduct", ["ignores", "dies"])
@pytest.mark.parametrize("instruction", [WritePlan, Implement, Review, WeighFindings])
def test_ticket_silent_is_told_after_two_replacements(t, instruction, conduct):
    t.session("", instruction, conduct, times=3)
    t.session("reviewer", Review, FINDING)
    t.begin()

    t.tells("after 2 replacements")
    assert len(t.seen(Deliver, instruction=instruction)) == 3
    t.answer("after 2 replacements", "Try again")
    t.reaches(1, "finished")


@pytest.mark.rule("ticket.silent")
def test_ticket_silent_has_its_reminders_again_after_an_answer(t):
    t.configure(limits={"reminders": 1})
    t.session(AGENT, Implement, Asked((Question("design", "Which port?"),)))
    t.session(AGENT, Implement, "falls-silent")
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.fault(AwaitReport, TurnEnded())
    t.expect(Deliver, instruction=Remind)
    t.answer("Which port?", "8080")

    t.expect(Deliver, instruction=Remind)
    t.reaches(1, "finished")
    assert len(t.seen(StartAgent, name=AGENT)) == 1


@pytest.mark.rule("ticket.silent")
def test_ticket_silent_ends_the_last_sessions_turn_before_its_slot_goes_to_another(t):
    t.configure(limits={"agents": 1, "replacements": 0})
    t.ticket(2, "b.py")
    t.session(AGENT, Implement, "stalls")
    t.begin()

    t.expect("terminal.close-pane")
    t.tells("after 0 replacements")
    t.reaches(2, "finished")
    t.answer("after 0 replacements", "Try again")
    t.reaches(1, "finished")


@pytest.mark.rule("ticket.silent")
def test_ticket_silent_keeps_its_slot_while_a_turn_that_cannot_be_stopped_goes_on(t):
    t.configure(limits={"agents": 1})
    t.ticket(2, "b.py")
    t.session(AGENT, Implement, "stalls")
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.fault("terminal.close-pane", times=9)

    t.question(f"{AGENT} was not stopped")
    t.passes("1h")
    assert t.task(2).stage == "queued"
    t.heal()
    t.answer(f"{AGENT} was not stopped", "Leave it open")
    t.reaches(2, "finished")


@pytest.mark.rule("ticket.silent")
def test_ticket_silent_closes_on_the_users_word_though_the_turn_has_come_to_a_prompt(t):
    t.configure(limits={"replacements": 0})
    t.session(AGENT, Implement, "stalls")
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.fault("terminal.close-pane", times=9)
    t.question(f"{AGENT} was not stopped")
    t.heal()
    t.happens("terminal", PanePrompts(AGENT, showing=True))
    refused = len(t.seen(ClosePane))

    t.answer(f"{AGENT} was not stopped", "Close it now")
    t.tells("after 0 replacements")
    assert len(t.seen(ClosePane)) == refused + 1


@pytest.mark.rule("ticket.silent")
def test_ticket_silent_never_replaces_a_session_at_a_permission_prompt(t):
    t.session(AGENT, Implement, takes="10h")
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.passes("1m")
    t.happens("terminal", PanePrompts(AGENT, showing=True))

    t.tells("It is blocked in its tab")
    assert not t.seen(ClosePane)


@pytest.mark.rule("word.relay")
def test_ticket_silent_is_not_a_session_that_waits_for_an_answer(t):
    t.session(AGENT, Implement, Asked((question("design"),)))
    t.begin()
    t.passes("10h")

    t.answer("the flag", "Keep it")
    assert "The user chose: Keep it" in t.expect(Deliver, instruction=Answers).instruction.notes
    t.reaches(1, "finished")
    assert not t.fired("ticket.silent")


@pytest.mark.rule("ticket.silent")
@pytest.mark.parametrize(("choice", "sessions"), [("Wait on", 1), ("Replace it", 2)])
def test_ticket_silent_asks_about_a_session_that_reads_its_reminders_and_works_on(
    t, choice, sessions
):
    t.session("agent", Implement, takes="7h")
    t.begin()

    t.answer("is still at work after 2 reminders", choice)
    t.reaches(1, "finished")
    assert len(t.seen("terminal.start-agent", name="agent-m1-1")) == sessions
