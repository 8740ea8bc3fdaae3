"""A session's command is declined, denied, or not checked."""

import pytest

from actors.base import names, words
from actors.messages.session import Inform
from actors.ports.assistant import Deliver, Lift
from actors.ports.instructions import Answers, Implement, Notice, Remind, Review
from actors.session import denial
from adapters.sim.twins.assistant import MINDS, Script
from adapters.sim.twins.assistant.denials import COMMAND
from adapters.testkit.world import HOME
from runtime import Done

AGENT = "agent-m1-1"
DENIED, DECLINED, OUTCOME = "was denied.", "You declined", "Did the command run?"


def begin(t, cause, times=1):
    t.ticket(1, "reader.py")
    t.session(AGENT, Implement, cause, times=times)
    t.begin()


def lifts(t):
    return [message.lift.rerun for message in t.seen(Deliver) if message.lift]


def stays_held(t):
    """For a day nothing is said to any session, and the step stays open."""
    said = len(t.seen(Deliver))
    t.passes("24h")
    assert len(t.seen(Deliver)) == said
    assert t.task(1).stage == "executing"


def labels(question):
    return [choice.label for choice in question.choices]


@pytest.mark.rule("denial.declined")
def test_a_declined_command_is_not_worked_around_before_the_answer_arrives(t):
    begin(t, "declined")
    question = t.question(DECLINED)
    assert (question.choices, COMMAND in question.event) == ((), True)
    stays_held(t)

    # Even a message that wakes the session does not free it.
    assert t.ask(names.session_actor(AGENT), Inform(Notice(("Use tabs.",)))) == Done()
    t.crash()
    stays_held(t)
    assert t.simulation.watch.read(MINDS)[AGENT].held_by

    t.answer(DECLINED, "Leave the build folder alone.")
    told = t.expect(Deliver, instruction=Answers)
    assert told.instruction.notes[1:] == ("From the user: Leave the build folder alone.",)
    t.reaches(1, "finished")
    assert (lifts(t), t.seen(Deliver, instruction=Remind)) == (["none"], [])


@pytest.mark.parametrize(("cause", "about"), [("declined", DECLINED), ("denied", DENIED)])
def test_a_word_in_the_tab_frees_the_session_and_withdraws_the_question(t, cause, about):
    begin(t, cause)
    question = t.question(about)
    t.crash()
    t.outside.type(AGENT, "Skip that.")
    t.reaches(1, "finished")
    assert "withdrawn" in t.user(words.Say(question.id, "a")).reason
    assert lifts(t) == []


@pytest.mark.rule("denial.check")
def test_a_failed_check_gets_one_more_try_without_the_user(t):
    begin(t, "check-failed")
    t.reaches(1, "finished")
    assert (lifts(t), t.told(COMMAND)) == (["same"], [])


@pytest.mark.rule("denial.check")
def test_a_second_failed_check_gives_the_link_and_a_rerun_starts_afresh(t):
    begin(t, "check-failed", times=3)
    question = t.question("https://status.claude.com/")
    assert (question.recommended, lifts(t)) == ("a", ["same"])
    stays_held(t)
    t.answer("keeps failing", "a")
    t.reaches(1, "finished")
    assert lifts(t) == ["same"] * 3


@pytest.mark.rule("denial.choices")
def test_a_denial_is_told_in_full_and_only_the_user_picks(t):
    t.ticket(1, "reader.py")
    command = "git commit -m 'Fix #1'"
    t.happens(names.ASSISTANT, Script(AGENT, "instruction.implement", "denied", command=command))
    t.begin()
    t.user.recommend("m1")
    question = t.question(DENIED)
    assert question.event.splitlines()[1:9] == [
        "Command:",
        *("```", command, "```"),
        f"Folder: folders/{AGENT}",
        "Denial: Permission to use Bash has been denied.",
        "Purpose: Run the tests afresh",
        f"Step: implement [#1]({HOME}/issues/1)",
    ]
    assert labels(question) == ["Try again", "Tell another session", "Run it yourself"]
    assert question.choices[2].effect.endswith("folder; in Claude Code, with `!` before it.")
    assert question.recommended != "c"
    assert "status.claude.com" not in question.event

    t.answer(DENIED, "You decide.")
    stays_held(t)
    assert t.question(DENIED).id != question.id


@pytest.mark.rule("denial.no-laundering")
@pytest.mark.parametrize(
    ("said", "rerun"),
    [("Try again.", "same"), ("a", "same"), ("try again: make test", "as-named")],
)
def test_a_rerun_runs_once_and_a_new_denial_brings_the_choices_again(t, said, rerun):
    begin(t, "denied", times=2)
    t.answer(DENIED, said)
    told = t.expect(Deliver, session=AGENT, instruction=Answers)
    relayed = "The user chose: Try again" if rerun == "same" else f"From the user: {said}"
    assert told.instruction.notes[1:] == (relayed,)
    assert len(t.question(DENIED).choices) == 3
    stays_held(t)
    assert lifts(t) == [rerun]


@pytest.mark.rule("denial.outcome")
@pytest.mark.parametrize("choice", ["b", "c"])
def test_the_step_stays_open_until_the_user_says_that_it_ran(t, choice):
    begin(t, "denied")
    t.answer(DENIED, choice)
    assert COMMAND in t.question(OUTCOME).event
    t.answer(OUTCOME, "You decide.")
    stays_held(t)
    t.answer(OUTCOME, "It ran")
    t.reaches(1, "finished")
    assert lifts(t) == ["none"]
    assert {each.session for each in t.seen(Deliver) if COMMAND in repr(each)} == {AGENT}


@pytest.mark.rule("denial.outcome")
def test_a_command_that_did_not_run_waits_for_a_new_word(t):
    begin(t, "denied")
    t.answer(DENIED, "c")
    t.answer(OUTCOME, "It did not run")
    stays_held(t)
    t.answer("It did not run.", "Go on without it")
    t.reaches(1, "finished")
    assert lifts(t) == ["none"]


@pytest.mark.rule("denial.outcome")
@pytest.mark.parametrize(
    ("choice", "command", "counts"),
    [("b", COMMAND, True), ("b", "ls", False), ("c", COMMAND, False)],
)
def test_the_other_sessions_denial_of_it_means_that_it_did_not_run(t, choice, command, counts):
    t.ticket(2, "writer.py")
    other = Script("agent-m1-2", "instruction.implement", "denied", None, 20 * 3600_000, 1, command)
    t.configure(waits={"turn": "24h"})
    t.ticket(1, "reader.py")
    t.happens(names.ASSISTANT, other)
    t.session(AGENT, Implement, "denied")
    t.begin()
    t.answer(f"{AGENT} {DENIED}", choice)
    t.question(f"agent-m1-2 {DENIED}")
    t.passes("1m")

    events = [question.event for question in t.inbox().questions]
    assert any("denied in agent-m1-2 too, so it did not run" in e for e in events) == counts
    assert any(OUTCOME in event for event in events) != counts
    assert lifts(t) == []


def test_a_reviewer_is_held_like_any_session(t):
    t.ticket(1, "reader.py")
    t.session("reviewer", Review, "denied")
    t.begin()
    assert "Step: review [#1]" in t.question(f"reviewer-m1-1-1 {DENIED}").event
    t.settle()
    assert t.landings() == [1]


def test_a_held_session_can_still_be_stopped(t):
    begin(t, "denied")
    t.question(DENIED)
    t.user.abort(1)
    t.expect("terminal.close-pane")
    assert (list(t.inbox().questions), lifts(t)) == ([], [])


@pytest.mark.parametrize("cause", ["declined", "denied", "check-failed"])
def test_the_observer_sees_a_rerun_that_the_user_did_not_ask_for(t, monkeypatch, cause):
    def rerun_at_once(self, ctx):
        ctx.finish(denial.GoOn(("Again.",), Lift(self.denied.id, "same")))

    monkeypatch.setattr(denial.Denial, "start", rerun_at_once)
    begin(t, cause, times=2)
    with pytest.raises(AssertionError, match=r"promise\.consent.*told to run the denied"):
        t.passes("24h")
    t.simulation.violations.clear()


@pytest.mark.rule("denial.check")
def test_a_denial_that_was_put_to_the_user_stays_theirs_through_a_take(t):
    begin(t, "check-failed", times=2)
    t.answer("keeps failing", "Run it yourself")
    t.question(OUTCOME)
    t.user.take(1)
    t.user.give_back(1)

    t.passes("1h")
    assert lifts(t) == ["same"]
    t.answer("keeps failing", "Try again")
    t.reaches(1, "finished")
