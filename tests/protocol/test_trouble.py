"""What keeps sessions from their work through no fault of theirs: told once, and nothing spent."""

from itertools import pairwise

import pytest

from actors.base.output import without_output
from actors.base.words import AbortTicket, Ask, Recommend
from actors.ports.assistant import AwaitReport, Deliver, Exited, TryAgain, TurnEnded
from actors.ports.inquiry import Inquiry
from actors.ports.instructions import Implement, Remind
from actors.ports.terminal import StartAgent
from adapters.sim.twins.assistant import ClearsTab, Hinders, LogsIn, LosesModel
from adapters.sim.twins.assistant.hindrances import SCREEN
from adapters.sim.twins.assistant.replies import ANSWER
from adapters.views.status import status_of
from runtime import HOUR, MINUTE

rule = pytest.mark.rule("session.trouble")
pytestmark = pytest.mark.usefixtures("by_files")


def tickets(t, *numbers, **limits):
    t.configure(limits={"reminders": 0, "replacements": 0, "agents": 3} | limits)
    for number in numbers:
        t.ticket(number)


def status(t):
    return status_of(t.simulation.simulator.state, {}, t.now, running=True)


def asked(t):
    return [each for each in t.inbox().questions if "Close the milestone?" not in each.event]


def tries(t):
    lines = (line for line in t.log if isinstance(line.message, Deliver))
    return [line.at for line in lines if isinstance(line.message.instruction, Remind)]


def all_land_with_nothing_spent(t, count):
    t.passes("12h")
    assert not asked(t)
    assert len(t.landings()) == len(t.seen(StartAgent, name=lambda n: "agent" in n)) == count
    assert not t.fired("ticket.silent")


@rule
def test_an_expired_login_is_told_once_within_a_minute_and_work_goes_on_after_it(t):
    tickets(t, 1, 2, 3, 4)
    t.happens("assistant", LosesModel("login"))
    t.begin()
    t.user(Recommend("m1", on=True))
    t.passes("1m")

    [question] = t.inbox().questions
    assert "agent-m1-1, agent-m1-2, agent-m1-3: claude is not logged in" in question.event
    assert status(t).troubles == ("claude is not logged in: agent-m1-1, agent-m1-2, agent-m1-3",)
    assert status(t).tickets[0].waits_on == "you: log in to claude"
    t.passes("2h")
    t.crash()
    t.passes("6h")
    assert not t.task(4).agent
    assert [b - a >= 10 * MINUTE for a, b in pairwise(tries(t))][3:] == [True] * (len(tries(t)) - 4)

    t.happens("assistant", LogsIn())
    all_land_with_nothing_spent(t, 4)
    assert len(t.told("is not logged in")) == 1
    assert status(t).troubles == ()


@rule
def test_on_the_users_word_all_go_on_at_once_or_the_question_comes_again(t):
    tickets(t, 1, 2)
    t.happens("assistant", LosesModel("login"))
    t.begin()
    t.answer("not logged in", "a")
    t.passes("30s")
    assert len(t.told("is not logged in")) == 2

    t.happens("assistant", LogsIn())
    t.answer("not logged in", "a")
    t.passes("5s")
    assert len(tries(t)) == 4
    all_land_with_nothing_spent(t, 2)


@rule
def test_an_outage_is_one_question_for_all_milestones_and_ends_by_itself(t):
    tickets(t, 1)
    t.milestone("M2")
    t.ticket(2, milestone="m2")
    t.begin()
    t.passes("10m")
    t.happens("assistant", LosesModel("outage", 3 * HOUR))
    t.passes("2h")

    assert len(t.inbox().questions) == 1
    assert t.now > max(tries(t)) > t.now - 11 * MINUTE
    t.passes("65m")
    assert not asked(t)
    all_land_with_nothing_spent(t, 2)
    assert len(t.told("cannot reach its model")) == 1


@rule
def test_the_question_goes_with_the_last_session_that_waits(t):
    tickets(t, 1)
    t.happens("assistant", LosesModel("login"))
    t.begin()
    t.question("not logged in")
    t.user(AbortTicket("#1"))
    t.passes("5m")

    assert not t.told("could not")
    assert all("logged in" not in each.event for each in t.inbox().questions)


@pytest.mark.rule("week.sleep")
def test_a_connection_that_a_sleep_broke_is_no_outage(t):
    tickets(t, 1)
    t.session("agent", Implement, "reports", takes="10m")
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.passes("599s")
    t.happens("assistant", LosesModel("outage", t.now + HOUR + 2000))
    t.sleeps("1h")

    all_land_with_nothing_spent(t, 1)
    assert (len(tries(t)), t.told("cannot reach")) == (1, [])


@rule
def test_a_dialog_at_start_is_one_question_and_each_session_goes_on_once_it_is_answered(t):
    tickets(t, 1, 2)
    t.happens("assistant", Hinders("agent", "opening", times=2))
    t.begin()
    t.passes("1m")

    [question] = t.inbox().questions
    assert "agent-m1-1, agent-m1-2: claude shows a dialog at its start" in question.event
    assert SCREEN in question.event
    assert SCREEN not in without_output(question.event)
    t.happens("assistant", ClearsTab("agent-m1-1"))
    t.reaches(1, "finished")
    assert [each.id for each in t.inbox().questions] == [question.id]
    assert status(t).tickets[1].waits_on == "you: answer the dialog in the tab agent-m1-2"

    t.happens("assistant", ClearsTab("agent-m1-2"))
    all_land_with_nothing_spent(t, 2)
    assert not t.seen(TryAgain)


@rule
def test_a_latecomer_gets_a_question_of_its_own_and_no_word_that_was_meant_for_another(t):
    tickets(t, 1)
    t.happens("assistant", Hinders("agent", "opening", times=2))
    t.begin()
    t.question("agent-m1-1")
    t.ticket(2)
    t.begin()
    t.passes("10m")
    t.answer("agent-m1-1", "Type all the same")

    t.question("tab agent-m1-2:")
    assert [each.session for each in t.seen(TryAgain, types=True)] == ["agent-m1-1"]


@rule
@pytest.mark.parametrize("cause", ["dialog", "draft", "changed"])
def test_one_sessions_screen_holds_up_no_other_ticket_and_spends_no_reminder(t, cause):
    tickets(t, 1, 2, agents=1, reminders=1)
    t.session("agent-m1-1", Implement, "falls-silent")
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.happens("assistant", Hinders("agent-m1-1", cause))
    t.answer("tab agent-m1-1:", "you decide")
    t.reaches(2, "finished")
    assert not t.seen(TryAgain, types=True)

    t.fault("assistant.await-report", TurnEnded())
    t.happens("assistant", ClearsTab("agent-m1-1"))
    t.reaches(1, "finished")
    assert len(t.seen(StartAgent, name="agent-m1-1")) == 1
    assert not asked(t)


@rule
def test_a_notice_waits_for_a_draft_as_an_instruction_does(t):
    tickets(t, 1)
    t.configure(approval={"every_plan": True})
    t.begin()
    t.question("plan")
    t.happens("assistant", Hinders("agent-m1-1", "draft"))
    t.user(Ask("#1", "Why tabs?"))
    t.question("words that you have not sent")
    t.passes("3h")
    t.happens("assistant", ClearsTab("agent-m1-1"))

    t.passes("1m")
    first, *again = t.seen(Deliver, instruction=Inquiry)
    assert again == [first]
    assert all("not sent" not in each.event for each in t.inbox().questions)
    assert t.told(ANSWER)


@rule
def test_a_session_that_has_stopped_reading_is_told_of_and_replaced_unless_the_user_acts(t):
    tickets(t, 1, replacements=1)
    t.begin()
    t.expect(Deliver)
    t.happens("assistant", Hinders("agent-m1-1", "stuck"))
    t.question("does not fetch its message")

    t.reaches(1, "finished")
    assert len(t.seen(StartAgent, name="agent-m1-1")) == 2
    assert not asked(t)


def test_an_error_that_ends_each_turn_is_named_as_the_cause(t):
    tickets(t, 1, reminders=2, replacements=2)
    t.fault(AwaitReport, TurnEnded(error="╎ There is no such model"), times=9)
    t.begin()

    assert t.question("end on an error").event.rstrip().endswith("There is no such model")
    assert len(t.seen(StartAgent)) == 2


def test_a_program_that_exits_before_it_reads_anything_is_told_of_with_its_screen(t):
    tickets(t, 1, replacements=2)
    t.fault(Deliver, Exited("╎ error: unknown option"), times=3)
    t.begin()

    assert "error: unknown option" in t.question("exited").event
    assert t.now < MINUTE
