import pytest

from actors.base.words import Declined
from actors.ports.assistant import Deliver
from actors.ports.instructions import (
    DraftIssues,
    Drafts,
    Findings,
    IssueDraft,
    LookBack,
    SortFindings,
    Stop,
)
from actors.ports.terminal import NOT_RUNNING, ClosePane, FindRows, WaitIdle
from actors.session.tabs import TABS
from adapters.sim.twins.terminal import (
    PANES,
    PanePrompts,
    UserMovesPane,
    UserOpensPane,
)
from runtime import MINUTE, Failed

PLANNER = "planner-m1"


@pytest.fixture
def planned(t):
    """The initial planner has posted its issue, and runs until the user ends the planning."""
    t.milestone("M1", "A parser.", draft=True)
    t.ticket(1)
    t.session(PLANNER, DraftIssues, Drafts((IssueDraft("Ticket 1"),)))
    t.begin()
    t.answer("", "a")
    t.expect(Deliver, instruction=DraftIssues)
    t.answer(PLANNER, "Post and keep planning")
    t.passes("1m")


pytestmark = pytest.mark.usefixtures("planned")


def end_planning(t):
    t.user.end_planning("m1", "That is all.")


def closes(t):
    return t.seen(ClosePane, sender=PLANNER)


def is_listed(t):
    return PLANNER in t.simulation.watch.read(TABS)


@pytest.mark.rule("stop.request")
def test_stop_request_comes_from_the_user(t):
    t.passes("10h")
    assert not t.seen(FindRows, title=PLANNER)

    end_planning(t)
    t.expect(ClosePane, sender=PLANNER)


@pytest.mark.rule("stop.row", "stop.report-first", "stop.wait", "stop.close")
def test_stop_report_first_then_the_wait_then_the_close(t):
    t.session(PLANNER, Stop, takes="30m")
    end_planning(t)

    t.expect(FindRows, title=PLANNER)
    t.expect(Deliver, instruction=Stop)
    t.expect(Findings, to=PLANNER)
    assert not t.seen(WaitIdle)
    t.expect(WaitIdle)
    t.expect(ClosePane, sender=PLANNER)
    t.reaches(1, "planning")
    assert not is_listed(t)
    assert len(t.told("waits for the report")) == 1


@pytest.mark.rule("stop.report-first")
@pytest.mark.parametrize(
    ("command", "told"), [(FindRows, "planner-m1 was not stopped"), (Deliver, "did not reach")]
)
def test_stop_report_first_ends_on_a_failure_and_tells_of_its_wait_once(t, command, told):
    t.fault(command)
    end_planning(t)

    t.tells(told)
    assert not t.seen(WaitIdle) + closes(t)
    t.answer("it broke", "Try again")
    t.expect(ClosePane, sender=PLANNER)
    assert len(t.told("waits for the report")) == 1


@pytest.mark.rule("stop.report-first")
def test_stop_report_first_closes_nothing_on_a_later_round_that_is_lost(t):
    t.session(PLANNER, Stop, Findings(("A lesson.",)))
    t.session(PLANNER, LookBack, "ignores")
    end_planning(t)

    t.question("It gave no report")
    assert t.told("A lesson.")
    assert not closes(t)


@pytest.mark.rule("stop.own-tab")
@pytest.mark.parametrize(("word", "closed"), [("Leave it open", 0), ("Stop it there", 1)])
def test_stop_own_tab_needs_the_users_word_for_any_other(t, word, closed):
    t.happens("terminal", UserMovesPane(PLANNER))
    end_planning(t)

    t.tells("which huntaway did not open")
    assert not t.seen(Deliver, instruction=Stop)
    t.answer("did not open", word)
    t.reaches(1, "planning")
    assert len(closes(t)) == closed


@pytest.mark.rule("stop.own-tab")
def test_stop_own_tab_spares_the_users_session_of_that_name_in_a_listed_tab(t):
    t.happens("terminal", UserOpensPane(PLANNER, beside=PLANNER))
    t.outside.close_tab(PLANNER)
    end_planning(t)

    t.tells("which huntaway did not open")
    assert not closes(t)


@pytest.mark.rule("stop.row")
def test_stop_row_forgets_a_tab_that_the_user_has_closed(t):
    t.outside.close_tab(PLANNER)
    end_planning(t)

    t.reaches(1, "planning")
    assert not is_listed(t)
    assert not closes(t)


@pytest.mark.rule("stop.row")
def test_stop_row_that_is_missing_never_closes_the_users_last_pane(t):
    t.happens("terminal", UserOpensPane(beside=PLANNER))
    t.outside.close_tab(PLANNER)
    end_planning(t)

    t.reaches(1, "planning")
    assert not closes(t)
    assert [pane for _, pane in t.simulation.watch.read(PANES).items() if not pane.label]


@pytest.mark.rule("stop.row", "week.relaunch")
def test_stop_row_that_a_restart_has_cut_off_comes_back_for_its_report(t):
    t.outside.restart_herdr()
    end_planning(t)

    t.expect(Deliver, instruction=Stop)
    t.expect(ClosePane, sender=PLANNER)
    assert not t.told("was not stopped")


@pytest.mark.rule("stop.wait")
def test_stop_wait_that_a_restart_ends_is_no_question(t):
    t.fault(WaitIdle, Failed("no session runs in its pane", NOT_RUNNING))
    end_planning(t)

    t.expect(ClosePane, sender=PLANNER)
    assert not t.told("was not stopped")


@pytest.mark.rule("stop.two-rows")
def test_stop_two_rows_sends_and_closes_nothing_and_names_both(t):
    t.happens("terminal", UserOpensPane(PLANNER))
    end_planning(t)
    rows = t.expect("terminal.rows", to=PLANNER).rows
    t.passes("1h")

    (message,) = t.told("was not stopped")
    assert [f"pane {row.pane} in tab {row.tab}" in message for row in rows] == [True, True]
    assert not t.seen(Deliver, instruction=Stop) + closes(t)


@pytest.mark.rule("stop.user-word")
def test_stop_user_word_gives_the_state_and_waits_on(t):
    assert isinstance(t.user.stop(PLANNER, "state"), Declined)
    t.session(PLANNER, Stop, takes="30m")
    end_planning(t)
    t.passes("5m")

    assert "is working" in t.user.stop(PLANNER, "state").text
    t.user.stop(PLANNER, "wait")
    t.expect(Findings, to=PLANNER)
    t.expect(ClosePane, sender=PLANNER)


@pytest.mark.rule("stop.user-word")
@pytest.mark.parametrize(("word", "stays"), [("close", False), ("end", True)])
def test_stop_user_word_closes_with_no_report_or_ends_the_stop(t, word, stays):
    t.session(PLANNER, Stop, takes="30m")
    end_planning(t)
    t.passes("5m")

    t.user.stop(PLANNER, word)
    t.reaches(1, "planning", within="2m")
    assert is_listed(t) == stays
    assert bool(closes(t)) != stays


@pytest.mark.rule("stop.wait")
def test_stop_wait_lasts_ten_minutes_and_then_closes_nothing(t):
    t.fault(WaitIdle, None)
    end_planning(t)
    t.expect(Findings, to=PLANNER)
    reported = t.now

    t.tells("was not stopped")
    assert (t.now - reported) // MINUTE == 10
    assert not closes(t)


@pytest.mark.rule("stop.wait")
def test_stop_wait_leaves_a_blocked_pane_and_needs_no_second_report(t):
    end_planning(t)
    t.expect(WaitIdle)
    t.happens("terminal", PanePrompts(PLANNER, showing=True))

    t.tells("It is blocked")
    assert not closes(t)
    t.happens("terminal", PanePrompts(PLANNER, showing=False))
    t.answer("It is blocked", "Try again")
    t.expect(ClosePane, sender=PLANNER)
    assert len(t.seen(Deliver, instruction=Stop)) == 1


@pytest.mark.rule("stop.close")
def test_stop_close_takes_only_the_pane_of_a_shared_tab(t):
    t.happens("terminal", UserOpensPane(beside=PLANNER))
    end_planning(t)

    t.reaches(1, "planning")
    assert [type(close) for close in closes(t)] == [ClosePane]
    assert not is_listed(t)


@pytest.mark.rule("stop.wait")
@pytest.mark.parametrize("command", [WaitIdle, ClosePane])
def test_stop_close_that_fails_leaves_the_tab_listed(t, command):
    t.fault(command)
    end_planning(t)

    t.answer("it broke", "Leave it open")
    t.reaches(1, "planning")
    assert is_listed(t)


@pytest.mark.rule("stop.close")
@pytest.mark.parametrize("step", [FindRows, Deliver, WaitIdle, ClosePane])
def test_stop_close_is_reached_after_a_crash(t, step):
    end_planning(t)
    t.expect(step, sender=PLANNER)
    t.crash()

    t.reaches(1, "planning")
    assert not is_listed(t)
    assert not t.told("was not stopped")


def test_a_decision_that_is_left_to_the_sender_closes_no_pane_against_the_users_words(t):
    t.configure(limits={"reminders": 0})
    t.session(PLANNER, Stop, "ignores")
    end_planning(t)

    assert "are kept" in t.answer("was not stopped", "Do not close it, I still work there").text
    t.answer("was not stopped", "ok")
    t.passes("1m")
    assert not closes(t)


@pytest.mark.rule("stop.close")
def test_stop_close_spares_a_pane_that_the_user_splits_off_at_the_last_moment(t):
    t.fault(ClosePane, Failed("herdr is busy", transient=True))
    end_planning(t)
    t.expect(ClosePane, sender=PLANNER)
    t.happens("terminal", UserOpensPane(beside=PLANNER))
    t.reaches(1, "planning")
    assert [pane for _, pane in t.simulation.watch.read(PANES).items() if not pane.label]


@pytest.mark.rule("stop.own-tab")
def test_stop_own_tab_notices_a_pane_that_moves_while_the_report_is_awaited(t):
    t.session(PLANNER, Stop, takes="1h")
    end_planning(t)
    t.expect(Deliver, instruction=Stop)
    t.happens("terminal", UserMovesPane(PLANNER))

    t.question("which huntaway did not open")
    assert not closes(t)


@pytest.mark.rule("rounds.repeat")
@pytest.mark.parametrize("word", ["close", "end"])
def test_findings_outlive_the_users_word_on_the_stop(t, word):
    leak = "The cache leaks."
    t.session(PLANNER, Stop, Findings((leak,)))
    t.session(PLANNER, LookBack, takes="30m")
    end_planning(t)
    t.expect(Deliver, instruction=LookBack)

    t.user.stop(PLANNER, word)
    t.passes("24h")
    assert t.told(leak) or leak in repr(t.seen(Deliver, instruction=SortFindings))
