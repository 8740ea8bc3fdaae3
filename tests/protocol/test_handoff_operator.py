import pytest

from actors.base import words
from actors.base.items import Choice, Question, Raise
from actors.base.names import keeper, role_of, session_actor, successor
from actors.messages.session import EndSession, HandOff, Inform
from actors.ports.assistant import Deliver
from actors.ports.files import ReadDraft
from actors.ports.instructions import HostInbox, Notice, Ready, TakeOver, WriteHandoff
from actors.ports.terminal import ClosePane, CreateTab, StartAgent
from actors.session.tabs import TABS
from adapters.sim.simulation import CLIENT
from adapters.sim.twins.terminal import PANES
from runtime import Done, Failed

OLD, NEW = "operator-m1", "operator-m1+2"
SESSION = session_actor(OLD)

operator = pytest.mark.rule("handoff.operator")


@pytest.fixture
def t(t):
    t.configure(sessions={"operator": True})
    t.assume(durations={"execute": "100m"})
    t.ticket(1)
    t.begin()
    t.expect(Deliver, session=OLD, instruction=HostInbox)
    t.expect(Ready)
    return t


def sends(t, message):
    t.simulation.simulator.admit(CLIENT, SESSION, message, ask=True)


def inform(line):
    return Inform(Notice((line,)))


def readers(t, *lines):
    notices = t.seen(
        Deliver, instruction=lambda it: isinstance(it, Notice) and it.lines[0] in lines
    )
    return [(each.instruction.lines[0], each.session) for each in notices]


def operators(t):
    t.passes("1m")
    sessions = (pane.session for _, pane in t.simulation.watch.read(PANES).items())
    return sorted(session for session in sessions if session.startswith(OLD))


@operator
def test_the_successor_starts_in_focus_and_takes_over_before_the_old_tab_closes(t):
    t.user.hand_off(OLD)

    t.expect(Deliver, session=OLD, instruction=WriteHandoff)
    t.expect(CreateTab, label=NEW, focus=True)
    t.expect(StartAgent, name=NEW)
    t.expect(Ready)
    assert not t.seen(ClosePane)
    assert operators(t) == [NEW]


@operator
def test_the_successor_gets_every_open_item_and_the_tab_list(t):
    question = Question("design", "Split the cache?", (Choice("yes", "Split it", "Two issues."),))
    t.simulation.simulator.admit(CLIENT, keeper("m1"), Raise("planner-m1", "asks", "", (question,)))
    t.ask(SESSION, HandOff())

    [deliver] = t.seen(Deliver, session=NEW, instruction=TakeOver)
    assert "planner-m1-1.1 (open): Split the cache?" in deliver.instruction.handoff
    assert "- agent-m1-1: " in deliver.instruction.handoff


@operator
def test_each_successor_has_a_name_of_its_own_and_ends_with_its_role(t):
    for _ in range(2):
        assert t.ask(SESSION, HandOff()) == Done()
    assert operators(t) == ["operator-m1+3"]

    t.ask(SESSION, HandOff())
    assert t.ask(SESSION, EndSession()).closed
    assert operators(t) == []


@operator
def test_notices_that_come_meanwhile_arrive_once_and_in_order(t):
    sends(t, HandOff())
    t.expect(Deliver, instruction=WriteHandoff)
    sends(t, inform("one"))
    t.expect(StartAgent, name=NEW)
    sends(t, inform("two"))

    assert t.ask(SESSION, inform("three")) == Done()
    assert readers(t, "one", "two", "three") == [("one", NEW), ("two", NEW), ("three", NEW)]


@operator
@pytest.mark.rule("handoff.suggest")
def test_an_idle_session_suggests_its_handoff_when_a_notice_finds_it_full(t):
    t.outside.fill_context(OLD, 75)
    t.ask(SESSION, inform("News."))
    t.expect(Deliver, session=NEW, instruction=TakeOver)
    t.passes("1s")
    t.outside.fill_context(NEW, 75)
    t.ask(SESSION, inform("More news."))

    t.passes("30m")
    assert operators(t) == [NEW]
    assert len(t.seen(Deliver, instruction=WriteHandoff)) == 1


@pytest.mark.rule("handoff.suggest")
def test_the_notice_of_a_failed_handoff_begins_no_other(t):
    t.fault(ReadDraft, times=9)
    t.outside.fill_context(OLD, 75)
    t.ask(SESSION, inform("News."))
    t.tells("could not hand off operator-m1")
    t.ask(SESSION, inform("More news."))

    t.passes("30m")
    assert len(t.seen(Deliver, instruction=WriteHandoff)) == 1


@operator
@pytest.mark.parametrize("conduct", ["dies", "stalls", "ignores"])
def test_a_successor_that_does_not_take_over_goes_and_the_old_session_stays(t, conduct):
    t.session(NEW, TakeOver, conduct)
    sends(t, HandOff())
    t.expect(Deliver, instruction=TakeOver)

    assert t.ask(SESSION, inform("News.")) == Done()
    assert readers(t, "News.") == [("News.", OLD)]
    assert NEW not in operators(t)


@operator
def test_a_failed_start_closes_nothing_and_the_next_handoff_uses_its_tab(t):
    t.fault(StartAgent, name=NEW)
    assert isinstance(t.ask(SESSION, HandOff()), Failed)
    assert operators(t) == [OLD]

    assert t.ask(SESSION, HandOff()) == Done()
    assert operators(t) == [NEW]
    assert len(t.seen(CreateTab, label=NEW)) == 1


@operator
def test_an_old_tab_that_does_not_close_is_a_question_and_holds_no_notice(t):
    t.fault(ClosePane)
    assert t.ask(SESSION, HandOff()) == Done()
    t.question("operator-m1 was not stopped")

    assert t.ask(SESSION, inform("News.")) == Done()
    assert readers(t, "News.") == [("News.", NEW)]
    t.answer("operator-m1 was not stopped", "Try again")
    assert operators(t) == [NEW]


@pytest.mark.parametrize("name", ["operator-m1", "operator-c++", "operator-v1.2"])
def test_a_successors_name_leads_back_to_its_role(name):
    assert successor(successor(name)) == f"{name}+3"
    assert role_of(successor(name)) == role_of(name) == name


@operator
def test_the_tab_of_a_successor_that_did_not_start_closes_on_the_users_word(t):
    t.fault(StartAgent, name=NEW)
    t.user.hand_off(OLD)
    t.tells("Its tab stays open")
    assert t.user.stop(NEW) == words.Heard(f"Stopping {NEW}.")
    t.passes("1m")
    tabs = t.simulation.watch.read(TABS)
    assert (OLD in tabs, NEW in tabs, len(t.seen(ClosePane))) == (True, False, 1)
    assert t.ask(SESSION, inform("Still there?")) == Done()


@operator
def test_a_successor_is_not_dismissed_while_it_takes_over(t):
    t.user.hand_off(OLD)
    t.expect(Deliver, instruction=TakeOver)
    assert "is under way" in t.user.stop(NEW).reason
