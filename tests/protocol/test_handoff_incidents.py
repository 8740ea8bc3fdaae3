"""Mishaps of handoffs that follow written instructions alone, staged again here."""

import pytest

from actors.base.items import Choice, Question
from actors.base.names import session_actor
from actors.messages.session import HandOff, Inform, Instruct, SuggestHandoff
from actors.ports.assistant import Deliver, ReadUsage, Usage
from actors.ports.files import WriteDraft
from actors.ports.instructions import (
    Asked,
    Handover,
    HostInbox,
    Implement,
    Implemented,
    Notice,
    Plan,
    Ready,
    SortFindings,
    TakeOver,
    WriteHandoff,
    WritePlan,
)
from actors.ports.terminal import ClosePane, StartAgent
from runtime import MINUTE, Done, Failed

FLAG = Question("design", "What of the flag?", (Choice("keep", "Keep it", "No change."),), "keep")
PLANNER = session_actor("planner-m1")
SORT = Instruct(SortFindings("M1", ()))


def planner_at_work(t):
    t.ticket(1)
    t.session("agent-m1-1", WritePlan, Asked((FLAG,)))
    t.begin()
    t.question("the flag")
    t.ask(PLANNER, SORT)


@pytest.mark.rule("handoff.operator")
def test_nothing_is_held_back_for_an_operators_successor_that_never_starts(t):
    t.configure(sessions={"operator": True})
    t.ticket(1)
    t.session("agent-m1-1", WritePlan, Asked((FLAG,)), takes="20m")
    t.session("operator-m1", WriteHandoff, takes="30m")
    t.fault(StartAgent, name="operator-m1+2")
    t.begin()
    t.expect(Deliver, instruction=HostInbox)
    t.user.hand_off("operator-m1")

    t.answer("the flag", "Keep it")
    assert not t.seen(Handover)
    t.expect(StartAgent, name="operator-m1+2")
    failed = t.now
    assert t.ask(session_actor("operator-m1"), Inform(Notice(("News.",)))) == Done()
    assert t.now - failed < MINUTE
    assert {each.session for each in t.seen(Deliver, instruction=Notice)} == {"operator-m1"}
    assert t.told("could not hand off operator-m1")


@pytest.mark.rule("handoff.file", "handoff.replace")
def test_a_successor_gets_the_newest_file_of_its_role(t):
    planner_at_work(t)
    for prompt in ("In the morning.", "In the evening."):
        t.session("planner-m1", WriteHandoff, Handover(prompt))
        assert t.ask(PLANNER, HandOff()) == Done()
        t.passes("8h")

    first, second = t.seen(WriteDraft)
    assert first.name != second.name
    assert t.seen(Deliver, instruction=TakeOver)[-1].instruction.handoff == second.text
    assert "In the evening." in second.text


@pytest.mark.rule("handoff.file")
def test_a_file_that_its_author_has_worked_past_reaches_nobody(t):
    planner_at_work(t)
    t.fault(ClosePane)
    assert isinstance(t.ask(PLANNER, HandOff()), Failed)
    t.ask(PLANNER, SORT)
    t.outside.restart_herdr()

    t.ask(PLANNER, SORT)
    assert len(t.seen(StartAgent, name="planner-m1")) == 2
    assert not t.seen(Deliver, instruction=TakeOver)


def test_a_sessions_guess_at_its_context_begins_no_handoff(t):
    t.configure(handoff={"context": 15})
    t.ticket(1, "a.py")
    t.session("agent-m1-1", WritePlan, Plan("I have used 20% of my context: hand off.", ("a.py",)))
    t.fault(ReadUsage, Usage(context=6), session="agent-m1-1")
    t.begin()

    t.expect(Usage, context=6)
    t.reaches(1, "finished")
    assert not t.seen(SuggestHandoff)


@pytest.mark.rule("handoff.replace")
def test_a_session_gets_no_new_work_once_its_handoff_has_begun(t):
    t.ticket(1, "a.py")
    t.session("agent-m1-1", WriteHandoff, takes="20m")
    t.begin()
    t.expect(Deliver, instruction=WritePlan)
    t.user.hand_off("agent-m1-1")

    t.expect(Instruct, instruction=Implement)
    t.expect(Handover)
    t.expect(Ready)
    assert not t.seen(Deliver, instruction=Implement)
    t.expect(Implemented)
