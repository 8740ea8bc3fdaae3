"""The operator's optional session: it hears of items, and passes on only what the user typed."""

import pytest

from actors.base import words
from actors.base.items import Choice, Question, Raise
from actors.base.words import Declined, Heard
from actors.inbox import passing
from actors.inbox.passing import whole_parts
from actors.messages.planner import ClosePass, HandleFindings, Leave
from actors.messages.session import HandOff
from actors.ports.assistant import Deliver, ReadTyped
from actors.ports.instructions import (
    Findings,
    HostInbox,
    Implement,
    LookBack,
    Notice,
    Plan,
    Stop,
    TakeOver,
    WriteHandoff,
    WritePlan,
)
from actors.ports.terminal import ClosePane, CreateTab, WaitIdle

OPERATOR = "operator-m1"
CHOICES = (Choice("keep", "Keep it", "It stays."), Choice("drop", "Drop it", "It goes."))
QUESTIONS = tuple(Question("scope", f"Keep the {flag} flag?", CHOICES, "keep") for flag in "xy")
FIRST, SECOND = "agent-m1-1-1.1", "agent-m1-1-1.2"


@pytest.fixture(autouse=True)
def _with_a_session(t):
    t.configure(sessions={"operator": True})
    t.ticket(1)


def begin_with_questions(t):
    t.session("agent-m1-1", WritePlan, Plan("A plan.", ("a.py",), (), QUESTIONS))
    t.begin()
    t.expect(Deliver, instruction=HostInbox)


def types(t, text, session=OPERATOR):
    t.passes("1s")
    t.outside.type(session, text)


def pass_on(t, question, said):
    return t.user(words.PassOn("m1", question, said))


def stop_the_planner(t):
    t.user.stop("planner-m1")
    t.answer("whether to stop planner-m1", "Stop it all the same")


@pytest.mark.rule("item.arrival")
def test_it_hears_of_each_arrival_once_and_only_between_its_turns(t):
    begin_with_questions(t)
    t.tells("Keep the x flag?")
    t.fault(WaitIdle, None)
    t.passes("9m")
    assert not t.seen(Deliver, instruction=Notice)

    [line] = t.expect(Deliver, session=OPERATOR, instruction=Notice).instruction.lines
    assert line.startswith("New item agent-m1-1-1 from agent-m1-1:")
    t.passes("5h")
    assert len(t.seen(Deliver, instruction=Notice)) == 1


@pytest.mark.rule("word.relay")
def test_typed_sentences_answer_one_question_each(t):
    begin_with_questions(t)
    t.tells("Keep the x flag?")
    types(t, "Keep it. Drop it.")

    assert pass_on(t, FIRST, "Keep it.").text.startswith(f"Your answer to {FIRST}, “Keep it”, ")
    t.crash()
    for again in ("Keep it.", "Keep it. Drop it."):
        assert "passed on already" in pass_on(t, SECOND, again).reason
    assert isinstance(pass_on(t, SECOND, "Drop it."), Heard)
    t.reaches(1, "finished")


def test_words_that_were_typed_too_early_elsewhere_or_never_are_refused(t):
    begin_with_questions(t)
    types(t, "a")
    t.tells("Keep the x flag?")
    types(t, "b", "agent-m1-1")
    types(t, "Do not drop it")

    assert f"before {FIRST} was shown" in pass_on(t, FIRST, "a").reason
    for said in ("b", "drop it", "Keep it", ""):
        assert "no whole message" in pass_on(t, FIRST, said).reason
    assert pass_on(t, "nobody-1.1", "a") == Declined("There is no question nobody-1.1.")
    t.fault(ReadTyped)
    assert "it broke" in pass_on(t, FIRST, "Do not drop it").reason
    assert len(t.inbox().questions) == 2


@pytest.mark.rule("word.relay")
@pytest.mark.parametrize("way", ["announced", "listed", "shown"])
def test_words_count_only_once_the_user_could_know_of_the_question(t, way):
    begin_with_questions(t)
    t.fault(WaitIdle, None)
    item = t.tells("Keep the x flag?")
    types(t, "a")
    assert f"before {FIRST} was shown" in pass_on(t, FIRST, "a").reason

    if way == "announced":
        t.passes("15m")
    else:
        t.user(words.ReadInbox() if way == "listed" else words.ReadItem(item))
    assert f"before {FIRST} was shown" in pass_on(t, FIRST, "a").reason
    types(t, "a")
    t.passes("1s")
    t.inbox()  # only the first sight counts
    assert isinstance(pass_on(t, FIRST, "a"), Heard)


def test_words_that_the_keeper_did_not_take_are_not_spent(t):
    begin_with_questions(t)
    t.answer("Keep the x flag?", "a")
    types(t, "b")

    assert "has its answer already" in pass_on(t, FIRST, "b").reason
    assert isinstance(pass_on(t, SECOND, "b"), Heard)


@pytest.mark.parametrize("bug", ["takes a fragment", "reuses words"])
def test_the_promise_catches_words_that_should_not_count(t, monkeypatch, bug):
    begin_with_questions(t)
    t.tells("Keep the x flag?")
    if bug == "takes a fragment":
        monkeypatch.setattr(passing, "whole_parts", lambda *_: [(0, 1)])
        types(t, "Never drop it")
    else:
        monkeypatch.setattr(passing.Quote, "overlaps", lambda *_: False)
        types(t, "drop it")
        pass_on(t, FIRST, "drop it")
        t.check()

    pass_on(t, SECOND, "drop it")
    with pytest.raises(AssertionError, match=r"promise\.words"):
        t.check()
    t.simulation.violations.clear()


@pytest.mark.parametrize(
    ("message", "part", "counts"),
    [
        ("  Merge it?\n", "Merge it?", True),
        ("Thanks. Merge it. See you!", "Merge it.", True),
        ("Thanks. Merge it. See you!", "Merge it. See you!", True),
        ("a\r\n\r\nb", "b", True),
        ("My answers:\n1. a\n2. b", "b", True),
        ("Do not merge it.", "merge it.", False),
        ("Merge it, but later.", "Merge it", False),
        ("Merge it? No.", "Merge it?", False),
        ("Please don't\nmerge it", "merge it", False),
        ("Merge it\nif CI is green", "Merge it", False),
        ("Merge it. But only on Monday.", "Merge it.", False),
        ("No rash step, e.g. merge it", "merge it", False),
        ("I would never... merge it", "merge it", False),
        ("Do none of these:\npark it\nmerge it", "merge it", False),
        ("Take v1.2", "2", False),
    ],
)
def test_only_a_whole_part_stands_for_a_message(message, part, counts):
    assert [message[slice(*span)] for span in whole_parts(message, part)] == [part] * counts


@pytest.mark.rule("close.pass", "close.planner")
def test_it_has_rounds_in_the_close_and_is_stopped_last(t):
    t.session(OPERATOR, LookBack, Findings(("The inbox was noisy.",)))
    t.session(OPERATOR, Stop, Findings(("A last thought.",)))
    t.begin()
    assert t.expect(ClosePass).findings == ("The inbox was noisy.",)
    assert "ends last" in t.user.stop(OPERATOR).reason

    t.settle()
    assert t.seen(Deliver, instruction=Stop)[-1].session == OPERATOR
    assert t.told("A last thought.")
    assert t.told("operator-m1 has ended")
    assert not t.is_alive(OPERATOR)
    assert len(t.seen(ClosePane)) == len(t.seen(CreateTab))


@pytest.mark.rule("close.silence")
def test_slow_rounds_do_not_hold_the_close_and_their_findings_follow(t):
    t.session(OPERATOR, LookBack, Findings(("Late.",)), takes="90m")
    t.begin()

    t.tells("lets the close go on")
    t.tells("Close the milestone?", within="5m")
    t.expect(HandleFindings, findings=("Late.",))


@pytest.mark.rule("failure.tell")
@pytest.mark.parametrize("failure", ["no start", "stalls", "tab closed"])
def test_its_failure_is_asked_about_once_and_holds_nothing_up(t, failure):
    if failure == "no start":
        t.fault(CreateTab, label=OPERATOR)
    elif failure == "stalls":
        t.session(OPERATOR, HostInbox, "stalls", times=9)
    t.begin()
    if failure == "tab closed":
        t.reaches(1, "executing")
        t.outside.close_tab(OPERATOR)

    t.answer("Close the milestone?", "Close it")
    t.tells("is closed on the tracker")
    t.passes("48h")
    assert len(t.told("lost touch")) == 1
    t.answer("lost touch", "Go on without it")
    t.settle()


def test_it_can_be_started_again(t):
    t.fault(CreateTab, label=OPERATOR)
    t.begin()
    t.answer("lost touch", "Start it again")

    t.expect(Deliver, instruction=HostInbox)
    t.expect(Deliver, session=OPERATOR, instruction=Notice)


@pytest.mark.rule("handoff.operator")
def test_its_handoff_awaits_a_stop_under_way(t):
    t.session("agent-m1-1", Implement, takes="100m")
    t.begin()
    t.reaches(1, "executing")
    t.fault(Leave, None)
    stop_the_planner(t)
    t.expect(Leave)
    t.user.hand_off(OPERATOR)

    t.passes("30m")
    assert not t.seen(HandOff)
    [stop] = [
        wait for wait in t.simulation.simulator.state.waits.values() if wait.request == Leave()
    ]
    t.simulation.simulator.admit("planner-m1", stop.owner, Heard(""), answers=stop.id)
    t.expect(HandOff, within="1s")


@pytest.mark.rule("handoff.operator")
@pytest.mark.parametrize("conduct", ["reports", "dies"])
def test_no_stop_starts_during_its_handoff_or_stays_held_after_it(t, conduct):
    t.session("agent-m1-1", Implement, takes="100m")
    t.session(OPERATOR, WriteHandoff, conduct, takes="20m")
    t.begin()
    t.reaches(1, "executing")
    t.user.hand_off(OPERATOR)
    t.expect(Deliver, instruction=WriteHandoff)
    stop_the_planner(t)

    t.passes("19m")
    assert not t.seen(Leave)
    t.tells("has stopped planner-m1", within="30m")


def test_its_successor_hears_of_items_passes_words_on_and_is_stopped(t):
    begin_with_questions(t)
    t.tells("Keep the x flag?")
    t.user.hand_off(OPERATOR)
    successor = t.expect(Deliver, instruction=TakeOver).session
    t.expect(ClosePane)

    t.simulation.simulator.admit("board", "operator-m1/items", Raise("board", "has news"))
    t.expect(Deliver, session=successor, instruction=Notice)
    types(t, "a", successor)
    assert isinstance(pass_on(t, FIRST, "a"), Heard)
    assert isinstance(t.user.tell(OPERATOR, "Be brief."), Heard)
    t.settle()
    assert t.seen(Deliver, instruction=Stop)[-1].session == successor
    assert not t.is_alive(OPERATOR)
