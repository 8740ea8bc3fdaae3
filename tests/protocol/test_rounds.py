import pytest

from actors.base.names import session_actor
from actors.messages.session import EndSession, Instruct, RoundsReport, RunRounds
from actors.ports.assistant import Deliver
from actors.ports.instructions import Findings, LookBack, SortFindings, Stop
from actors.ports.terminal import StartAgent
from runtime import Failed

PLANNER = "planner-m1"
SESSION = session_actor(PLANNER)

pytestmark = pytest.mark.rule("rounds.repeat")


@pytest.fixture(autouse=True)
def _running_milestone(t):
    t.assume(durations={"execute": "100m"})
    t.ticket(1)
    t.begin()
    t.reaches(1, "planning")


def works(t):
    t.ask(SESSION, Instruct(SortFindings("M1", ())))


def finds(t, *findings):
    for finding in findings:
        t.session(PLANNER, LookBack, Findings((finding,)))


def test_rounds_repeat_until_one_finds_nothing_new(t):
    works(t)
    finds(t, "one", "one")

    assert t.ask(SESSION, RunRounds()) == RoundsReport(2, ("one",))
    assert t.seen(Deliver, instruction=LookBack)[-1].instruction.known == ("one",)


def test_rounds_repeat_at_most_three_times(t):
    works(t)
    finds(t, "one", "two", "three", "four")

    assert t.ask(SESSION, RunRounds()) == RoundsReport(3, ("one", "two", "three"))


def test_rounds_repeat_not_at_all_once_the_user_turns_them_off(t):
    works(t)
    t.configure(limits={"rounds": 0})

    assert t.ask(SESSION, RunRounds()).rounds == 0
    assert t.ask(SESSION, EndSession()).closed
    assert not t.seen(Deliver, instruction=LookBack)
    assert t.seen(Deliver, instruction=Stop(look_back=False))


def test_rounds_repeat_only_the_report_until_there_is_new_work(t):
    works(t)
    finds(t, "one")
    t.ask(SESSION, RunRounds())

    assert t.ask(SESSION, RunRounds()) == RoundsReport(2, ("one",), repeated=True)
    works(t)
    assert t.ask(SESSION, RunRounds()) == RoundsReport(1)


def test_rounds_repeat_start_no_session_for_a_role_that_has_none(t):
    assert t.ask(SESSION, RunRounds()).rounds == 0
    assert not t.seen(StartAgent, name=PLANNER)


def test_rounds_repeat_never_for_a_tickets_agent(t):
    t.reaches(1, "verifying")

    assert t.ask(session_actor("agent-m1-1"), RunRounds()).rounds == 0
    assert not t.seen(Deliver, instruction=LookBack)


def test_rounds_repeat_end_with_a_lost_round_and_keep_what_was_found(t):
    works(t)
    finds(t, "A lesson.")
    t.session(PLANNER, LookBack, "dies")

    assert isinstance(t.ask(SESSION, RunRounds()), Failed)
    t.passes("1m")
    assert t.told("A lesson.")
    assert t.told("gave no report of its rounds")
