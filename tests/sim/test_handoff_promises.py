"""What a handoff is excused from in the promises, nothing else is."""

import pytest

from actors.base.names import session_actor
from actors.messages.session import HandOff, Instruct
from actors.ports.assistant import Deliver
from actors.ports.instructions import Notice, Ready, SortFindings
from actors.ports.terminal import ClosePane, FindRows
from actors.session.stop import StopOrAsk
from adapters.sim.twins.terminal import UserMovesPane
from adapters.testkit.transcript import Transcript
from runtime import MINUTE

OPERATOR = "operator-m1"


def running():
    """Not the fixture, which fails a test in which a promise has broken."""
    t = Transcript()
    t.configure(sessions={"operator": True})
    t.assume(durations={"execute": "100m"})
    t.ticket(1)
    t.begin()
    t.expect(Ready)
    return t


def test_a_notice_for_an_operator_that_was_handed_off_breaks_one_session():
    t = running()
    t.fault(ClosePane)
    t.ask(session_actor(OPERATOR), HandOff())
    t.passes("5m")

    t.ask("assistant", Deliver(OPERATOR, 10**9, Notice(("News.",)), ""))
    with pytest.raises(AssertionError, match=r"one-session: operator-m1 and operator-m1\+2 both"):
        t.check()


def test_operators_that_pile_up_break_one_session(monkeypatch):
    t = running()
    monkeypatch.setattr(StopOrAsk, "start", lambda _, ctx: ctx.finish())
    for _ in range(2):
        t.ask(session_actor(OPERATOR), HandOff())
        t.simulation.simulator.run(until=t.now + 5 * MINUTE)

    with pytest.raises(AssertionError, match=r"one-session: operator-m1\+3 runs beside"):
        t.check()


def test_a_close_in_the_users_tab_after_a_handoff_that_ended_breaks_safe_close():
    t = running()
    session, work = session_actor("planner-m1"), Instruct(SortFindings("M1", ()))
    t.ask(session, work)
    t.happens("terminal", UserMovesPane("planner-m1"))
    t.fault(ClosePane)
    t.ask(session, HandOff())
    t.ask(session, work)
    t.check()

    [row] = t.ask("terminal", FindRows("planner-m1")).rows
    t.ask("terminal", ClosePane(row.pane))
    with pytest.raises(AssertionError, match="safe-close: the user's own pane"):
        t.check()
