import pytest

from actors.base import words
from actors.base.items import Choice, Question, Raise
from actors.base.names import handoff_of, keeper, session_actor
from actors.messages.session import EndSession, HandOff, Inform, Instruct, RunRounds, SuggestHandoff
from actors.ports.assistant import Deliver, ReadUsage
from actors.ports.files import Draft, ReadDraft, WriteDraft
from actors.ports.instructions import (
    Findings,
    Handover,
    Implement,
    Implemented,
    LookBack,
    Notice,
    Ready,
    Review,
    SortFindings,
    Stop,
    TakeOver,
    WriteHandoff,
    WritePlan,
)
from actors.ports.terminal import ClosePane, CreateTab, StartAgent
from adapters.sim.simulation import CLIENT
from adapters.sim.twins.terminal import UserMovesPane, UserOpensPane
from runtime import MINUTE, Done, Failed

AGENT, PLANNER = "agent-m1-1", "planner-m1"
SESSION = session_actor(PLANNER)

suggest = pytest.mark.rule("handoff.suggest")
file = pytest.mark.rule("handoff.file")
replace = pytest.mark.rule("handoff.replace")


def running(t, **handoff):
    t.configure(handoff=handoff)
    t.assume(durations={"execute": "100m"})
    t.ticket(1)
    t.begin()
    t.expect(Deliver, instruction=WritePlan)


def works(t, times=1):
    for _ in range(times):
        assert not isinstance(t.ask(SESSION, Instruct(SortFindings("M1", ()))), Failed)


def planner_at_work(t, **handoff):
    running(t, **handoff)
    works(t)


def sends(t, message):
    t.simulation.simulator.admit(CLIENT, SESSION, message, ask=True)


def fills(t, percent):
    t.outside.fill_context(PLANNER, percent)


def given(t, session=PLANNER):
    """The kinds of instruction that sessions of this name have got, each once."""
    deliveries = {each.id: each for each in t.seen(Deliver, session=session)}
    return [type(each.instruction) for each in deliveries.values()]


def starts(t, session=PLANNER):
    return len(t.seen(StartAgent, name=session))


@suggest
def test_a_session_that_has_done_enough_is_handed_off_before_its_next_instruction(t):
    planner_at_work(t, after=2)
    works(t)
    t.passes("5m")
    assert not t.seen(SuggestHandoff)

    works(t, 2)
    assert given(t)[2:] == [LookBack, WriteHandoff, Stop, TakeOver, SortFindings, SortFindings]
    assert t.seen(SuggestHandoff, to="operator-m1") == [SuggestHandoff(PLANNER)]
    assert not any(item.questions for item in t.inbox().items)


@pytest.mark.parametrize(("percent", "sessions"), [(69, 1), pytest.param(70, 2, marks=suggest)])
def test_a_session_is_handed_off_by_its_measured_context(t, percent, sessions):
    planner_at_work(t)
    fills(t, percent)
    works(t)

    assert starts(t) == sessions


def test_with_both_limits_off_nothing_is_measured_or_suggested(t):
    planner_at_work(t, after=0, context=0)
    fills(t, 99)
    works(t, 2)

    assert not t.seen(ReadUsage)
    assert not t.seen(SuggestHandoff)


def test_an_instruction_costs_one_reading_which_may_fail(t):
    planner_at_work(t)
    t.fault(ReadUsage, session=PLANNER)
    works(t, 2)

    assert len(t.seen(ReadUsage, session=PLANNER)) == 2
    assert given(t) == [SortFindings] * 3


@suggest
@pytest.mark.parametrize("answer", [Failed("not now"), None])
def test_with_no_go_the_work_goes_on(t, answer):
    planner_at_work(t, after=1)
    t.fault(SuggestHandoff, answer, session=PLANNER)
    works(t)

    assert given(t) == [SortFindings] * 2
    assert not t.told(PLANNER)
    works(t)
    assert starts(t) == 2


@suggest
def test_a_successor_that_starts_out_full_stays_until_a_handoff_would_free_something(t):
    planner_at_work(t)
    fills(t, 80)
    sends(t, Instruct(SortFindings("M1", ())))
    t.expect(Deliver, instruction=TakeOver)
    t.passes("1s")
    fills(t, 75)
    works(t, 3)
    assert starts(t) == 2

    fills(t, 85)
    works(t)
    assert starts(t) == 3


@suggest
@replace
def test_a_ticket_lands_though_its_agent_is_handed_off_at_each_chance(t):
    running(t, after=1)

    t.reaches(1, "finished")
    assert given(t, AGENT) == [WritePlan, WriteHandoff, TakeOver, Implement]
    assert len({tab.cwd for tab in t.seen(CreateTab, label=AGENT)}) == 1
    t.settle()


@replace
def test_on_the_users_word_the_running_instruction_is_finished_first(t):
    running(t)
    t.expect(Deliver, instruction=Implement)

    assert isinstance(t.user.hand_off(AGENT), words.Heard)
    t.expect(Implemented)
    t.expect(Deliver, session=AGENT, instruction=WriteHandoff)
    t.expect(Ready)
    t.reaches(1, "finished")


def test_a_session_that_does_not_run_is_not_handed_off(t):
    running(t)

    assert t.ask(SESSION, HandOff()) == Failed("It does not run.")
    assert starts(t) == 0


@replace
def test_two_words_make_one_handoff(t):
    planner_at_work(t)
    sends(t, HandOff())

    assert t.ask(SESSION, HandOff()) == Done()
    t.passes("30m")
    assert starts(t) == 2


@file
def test_the_file_holds_the_prompt_the_open_items_and_the_next_free_id(t):
    planner_at_work(t)
    question = Question("design", "Split the cache?", (Choice("yes", "Split it", "Two issues."),))
    for sender in (PLANNER, AGENT):
        t.simulation.simulator.admit(CLIENT, keeper("m1"), Raise(sender, "asks", "", (question,)))
    t.session(PLANNER, WriteHandoff, Handover("Mind the cache."))

    assert t.ask(SESSION, HandOff()) == Done()
    [draft] = set(t.seen(Draft))
    for part in ("Mind the cache.", "planner-m1-1.1 (open): Split the cache?", "Split it: Two"):
        assert part in draft.text
    assert AGENT not in draft.text
    assert t.tells(draft.path) == "planner-m1-2"
    assert "The next free item id is planner-m1-3." in draft.text
    assert t.seen(Deliver, instruction=TakeOver(draft.text))
    assert t.question("Split the cache?").id == "planner-m1-1.1"


@file
@pytest.mark.parametrize(
    ("request_", "outcome", "cause"),
    [
        (WriteDraft, Failed("the disk is full"), "the disk is full"),
        (ReadDraft, Failed("no file"), "no file"),
        (ReadDraft, Draft("path", "\n"), "is empty"),
    ],
)
def test_with_no_readable_file_the_old_session_works_on(t, request_, outcome, cause):
    planner_at_work(t, after=2)
    t.fault(request_, outcome)
    works(t, 3)

    assert given(t)[2:] == [LookBack, WriteHandoff, SortFindings, SortFindings]
    assert starts(t) == 1
    [told] = t.told("could not hand off planner-m1")
    assert cause in told


@file
@pytest.mark.parametrize("conduct", ["ignores", "stalls", "dies"])
def test_a_session_that_writes_no_handoff_does_not_hold_up_its_ticket(t, conduct):
    running(t, after=1)
    t.session(AGENT, WriteHandoff, conduct)

    t.tells("could not hand off agent-m1-1")
    t.reaches(1, "finished")
    assert TakeOver not in given(t, AGENT)


@replace
def test_the_new_session_starts_under_the_same_name_once_the_pane_has_closed(t):
    planner_at_work(t)
    sends(t, HandOff())

    t.expect(ReadDraft)
    t.expect(Deliver, session=PLANNER, instruction=Stop)
    t.expect(Findings)
    t.expect(ClosePane)
    t.expect(Done, sender="terminal")
    t.expect(CreateTab, label=PLANNER, focus=False)
    t.expect(StartAgent, name=PLANNER)
    t.expect(Deliver, session=PLANNER, instruction=TakeOver)


@replace
def test_the_old_session_is_stopped_in_a_tab_of_the_users_too(t):
    planner_at_work(t)
    t.happens("terminal", UserMovesPane(PLANNER))
    t.happens("terminal", UserOpensPane(beside=PLANNER))

    assert t.ask(SESSION, HandOff()) == Done()
    assert len(t.seen(ClosePane)) == 1
    t.check()


@replace
@pytest.mark.rule("stop.two-rows")
def test_two_rows_give_the_one_message_and_nothing_else(t):
    planner_at_work(t)
    t.user.hand_off(PLANNER)
    t.expect(ReadDraft)
    t.happens("terminal", UserOpensPane(PLANNER))
    t.passes("10m")

    _path, told = t.told(PLANNER)
    assert "2 sessions have that name" in told
    assert Stop not in given(t)
    assert not t.seen(ClosePane)
    assert starts(t) == 1


@replace
def test_after_a_failed_close_nothing_starts(t):
    planner_at_work(t)
    t.fault(ClosePane)

    assert t.ask(SESSION, HandOff()) == Failed("it broke.")
    works(t)
    assert starts(t) == 1
    assert TakeOver not in given(t)


@replace
def test_after_a_failed_start_the_next_session_gets_the_handoff(t):
    planner_at_work(t)
    t.fault(StartAgent, name=PLANNER)
    assert "Its tab stays open" in t.ask(SESSION, HandOff()).error

    works(t, 2)
    assert given(t)[-4:] == [Stop, TakeOver, SortFindings, SortFindings]


@replace
def test_a_handoff_outlives_its_agent(t):
    running(t)
    t.session("reviewer", Review, Findings(("It is wrong.",)), takes="50m", times=2)
    t.reaches(1, "verifying")
    t.fault(StartAgent, name=AGENT)
    assert isinstance(t.ask(session_actor(AGENT), HandOff()), Failed)
    t.user.park(1)
    t.answer("its tab is open", "Close it now")
    t.passes("10m")
    assert not t.is_alive(session_actor(AGENT))

    t.user.retry(1)
    t.expect(Deliver, session=AGENT, instruction=TakeOver)
    t.reaches(1, "finished")


@replace
@pytest.mark.parametrize("conduct", ["dies", "stalls"])
def test_the_replacement_of_a_lost_successor_gets_the_handoff(t, conduct):
    running(t, after=1)
    t.session(AGENT, TakeOver, conduct)

    t.reaches(1, "finished")
    assert given(t, AGENT)[-2:] == [TakeOver, Implement]
    assert starts(t, AGENT) == 3


@replace
def test_a_successor_that_dies_before_any_work_leaves_the_handoff_to_the_next(t):
    running(t, after=1)
    t.session(AGENT, Implement, "dies")

    t.reaches(1, "finished")
    assert given(t, AGENT)[2:] == [TakeOver, Implement, TakeOver, Implement]


@replace
@pytest.mark.parametrize("request_", [RunRounds(), EndSession()])
def test_the_old_sessions_findings_come_once_with_the_next_report(t, request_):
    planner_at_work(t)
    t.session(PLANNER, LookBack, Findings(("From the rounds.",)))
    t.session(PLANNER, Stop, Findings(("At the stop.",)))
    t.ask(SESSION, HandOff())

    assert t.ask(SESSION, request_).findings == ("From the rounds.", "At the stop.")
    assert t.ask(SESSION, RunRounds()).new_findings == ()


@file
def test_findings_outlast_a_failed_handoff_and_a_repeated_report(t):
    planner_at_work(t)
    t.session(PLANNER, LookBack, Findings(("A lesson.",)))
    t.fault(StartAgent, name=PLANNER)
    t.ask(SESSION, HandOff())

    assert t.ask(SESSION, RunRounds()).new_findings == ("A lesson.",)


@replace
def test_a_notice_goes_to_the_old_session_before_a_handoff_and_to_the_new_one_during_it(t):
    planner_at_work(t)
    sends(t, Inform(Notice(("Before.",))))
    sends(t, HandOff())
    t.expect(Deliver, instruction=WriteHandoff)

    assert t.ask(SESSION, Inform(Notice(("During.",)))) == Done()
    assert given(t)[1:] == [Notice, LookBack, WriteHandoff, Stop, TakeOver, Notice]


@file
def test_an_abort_does_not_wait_for_a_handoff(t):
    running(t, after=1)
    t.session(AGENT, WriteHandoff, takes="50m")
    t.expect(Deliver, instruction=WriteHandoff)
    aborted = t.now

    t.user.abort(1)
    t.expect(ClosePane)
    assert t.now - aborted < MINUTE
    t.settle()
    assert starts(t, AGENT) == 1
    assert not t.told("could not hand off")


@replace
def test_no_successor_starts_only_to_be_stopped(t):
    planner_at_work(t)
    sends(t, HandOff())
    t.expect(Deliver, instruction=Stop)

    assert t.ask(SESSION, EndSession()).closed
    assert starts(t) == 1
    assert not t.is_alive(handoff_of(PLANNER))


@replace
@pytest.mark.parametrize("moment", [WriteDraft, ClosePane, StartAgent, Ready])
def test_a_crash_loses_and_doubles_nothing_of_a_handoff(t, moment):
    running(t, after=1)
    t.expect(Handover)
    t.expect(moment)
    t.crash()

    t.reaches(1, "finished")
    assert given(t, AGENT) == [WritePlan, WriteHandoff, TakeOver, Implement]
    assert len(t.told("handoff file")) == 1
