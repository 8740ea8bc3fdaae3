"""What actors may count on, whichever terminal serves them."""

from actors.ports.terminal import (
    NOT_FOUND,
    Caption,
    ClosePane,
    CreateTab,
    FindBlocked,
    FindRows,
    FocusTab,
    GetTab,
    Notify,
    Row,
    Rows,
    Settled,
    ShowCaptions,
    StartAgent,
    WaitIdle,
)
from adapters.sim.twins.terminal import PanePrompts
from runtime import Done
from tests.ports.herdr.bench import NAME, open_session, until_states
from tests.standins.twins import Twins


async def test_a_label_has_one_tab_until_it_is_closed(terminal):
    tab = await terminal(CreateTab(NAME, ""))
    other = await terminal(CreateTab("planner-v1.2", ""))
    assert tab != other
    assert await terminal(CreateTab(NAME, "")) == await terminal(GetTab(tab.tab)) == tab
    assert await terminal(FindRows(NAME)) == Rows(())
    assert (await terminal(WaitIdle(tab.pane))).code == "agent_not_running"

    assert await terminal(ClosePane(tab.pane)) == Done()
    assert await terminal(CreateTab(NAME, "")) != tab
    start = StartAgent(tab.pane, NAME, "claude", ())
    for late in (
        GetTab(tab.tab),
        ClosePane(tab.pane),
        ClosePane(tab.pane),
        WaitIdle(tab.pane),
        FocusTab("nobody"),
        start,
    ):
        assert (await terminal(late)).code == NOT_FOUND
    assert await terminal(GetTab(other.tab)) == other


async def test_a_session_from_start_to_close(terminal):
    tab = await open_session(terminal)
    assert await terminal(StartAgent(tab.pane, NAME, "claude", ())) == Done()
    assert (await terminal(StartAgent(tab.pane, "other", "claude", ()))).code == "agent_name_taken"
    assert await terminal(FindRows(NAME)) == Rows((Row(NAME, tab.tab, tab.pane, "idle"),))
    captions = ShowCaptions((Caption(NAME, "#7 planning"), Caption("nobody", "#8 planning")))
    assert await terminal(captions) == await terminal(FocusTab(NAME)) == Done()
    assert await terminal(FindRows("other")) == await terminal(FindBlocked()) == Rows(())
    assert await terminal(WaitIdle(tab.pane)) == Settled("idle")

    if isinstance(terminal, Twins):
        await terminal(PanePrompts(NAME, showing=True), "terminal")
    else:
        await terminal.type_line(NAME, "ask")
        await until_states(terminal, ["blocked"])
    assert await terminal(FindBlocked()) == Rows((Row(NAME, tab.tab, tab.pane, "blocked"),))
    assert await terminal(WaitIdle(tab.pane)) == Settled("blocked")

    assert await terminal(ClosePane(tab.pane)) == Done()
    assert await terminal(FindRows(NAME)) == Rows(())
    assert (await terminal(GetTab(tab.tab))).code == NOT_FOUND


async def test_an_argument_with_a_line_break_is_refused(terminal):
    tab = await terminal(CreateTab(NAME, ""))
    refusal = await terminal(StartAgent(tab.pane, NAME, "claude", ("one\ntwo",)))
    assert refusal.code == "invalid_agent_argument"
    assert await terminal(FindRows(NAME)) == Rows(())


async def test_a_notification_that_nobody_sees_is_no_failure(terminal):
    assert await terminal(Notify("operator-v1.2: new item")) == Done()
