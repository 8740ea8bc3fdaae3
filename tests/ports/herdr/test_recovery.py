"""herdr restarts, and huntaway is killed."""

import itertools

import pytest

from actors.ports.terminal import NOT_FOUND, ClosePane, CreateTab, GetTab, StartAgent
from adapters.ports.assistant.core.panes import PaneError
from adapters.ports.herdr import client
from runtime import Done
from tests.ports.herdr.bench import NAME, install_agent, open_session, states, until

CHANGES = (".create", ".rename", ".close", ".start")


class Killed(BaseException):
    pass


async def is_killed(monkeypatch, moment, work):
    """Runs `work` up to the given moment. One comes before, and one after, each change to herdr."""
    moments, call = itertools.count(), client.call

    async def call_or_die(socket, method, params):
        if method.endswith(CHANGES) and next(moments) == moment:
            raise Killed
        result = await call(socket, method, params)
        if method.endswith(CHANGES) and next(moments) == moment:
            raise Killed
        return result

    with monkeypatch.context() as patch:
        patch.setattr(client, "call", call_or_die)
        try:
            await work
        except Killed:
            return True
    return False


@pytest.mark.parametrize("neighbours", [0, 1])
async def test_a_kill_while_a_tab_opens_leaves_no_second_one(bench, monkeypatch, neighbours):
    if neighbours:
        await bench.terminal()(CreateTab("neighbour", ""))
    create, moment = CreateTab(NAME, ""), 0
    while await is_killed(monkeypatch, moment, bench.terminal()(create)):
        terminal, moment = bench.terminal(), moment + 1
        tab = await terminal(create)
        assert [space["label"][:7] for space in bench.all("workspaces")] == ["widgets"]
        assert len(bench.all("panes")) == 1 + neighbours
        assert bench.all("tabs")[-1]["label"] == bench.pane()["label"]
        assert await terminal(ClosePane(tab.pane)) == Done()
    assert moment >= 4


@pytest.mark.parametrize("moment", [0, 1])
async def test_a_kill_during_a_start_leaves_one_session(bench, monkeypatch, moment):
    tab = await bench.terminal()(CreateTab(NAME, ""))
    start = StartAgent(tab.pane, NAME, "claude", ())
    assert await is_killed(monkeypatch, moment, bench.terminal()(start))
    assert await bench.terminal()(start) == Done()
    assert len(bench.launches) == 1


async def test_a_tab_that_comes_back_as_a_shell_is_still_ours(bench):
    program = install_agent(bench.folder / "tools" / "claude")
    terminal = bench.terminal(claude=program)
    tab = await open_session(terminal)
    before = bench.pane()
    bench.herdr.call("tab.rename", {"tab_id": before["tab_id"], "label": "renamed by the user"})
    bench.herdr.restart()

    assert bench.pane()["terminal_id"] != before["terminal_id"]
    assert await states(terminal) == []
    assert await terminal(GetTab(tab.tab)) == tab
    assert await terminal(StartAgent(tab.pane, NAME, "claude", ("--again",))) == Done()
    assert bench.launches[-1] == [str(program), str(bench.home().repository), "--again"]
    bench.herdr.restart()
    assert await terminal(ClosePane(tab.pane)) == Done()
    assert bench.all("panes") == []


@pytest.mark.parametrize("heir", ["user", "session"])
@pytest.mark.parametrize("next_call", ["close", "start"])
async def test_an_id_that_recurs_after_a_kill_of_herdr_is_not_ours(bench, heir, next_call):
    terminal, users = bench.terminal(), bench.users_workspace()
    bench.herdr.restart()
    tab = await terminal(CreateTab(NAME, ""))
    lost = bench.pane()
    bench.herdr.restart(kill=True)
    if heir == "user":
        bench.users_workspace()
    else:
        await terminal(CreateTab("heir", ""))

    assert (await terminal(GetTab(tab.tab))).code == NOT_FOUND
    if next_call == "close":
        assert (await terminal(ClosePane(tab.pane))).code == NOT_FOUND
    theirs = [users["pane_id"], lost["pane_id"]]
    assert [pane["pane_id"] for pane in bench.all("panes")] == theirs

    if next_call == "close":
        tab = await terminal(CreateTab(NAME, ""))
    assert await terminal(StartAgent(tab.pane, NAME, "claude", ())) == Done()
    assert [agent["pane_id"] for agent in bench.all("agents")] == [bench.pane()["pane_id"]]
    assert bench.pane()["pane_id"] not in theirs


async def test_a_closed_tab_that_a_kill_of_herdr_brings_back_is_closed_again(bench):
    terminal = bench.terminal()
    bench.users_workspace()
    tab = await terminal(CreateTab("old", ""))
    bench.herdr.restart()
    await terminal(ClosePane(tab.pane))
    bench.herdr.restart(kill=True)
    assert bench.pane("old")
    await terminal(CreateTab(NAME, ""))
    assert len(bench.all("panes")) == 2
    assert bench.pane(NAME)


@pytest.mark.parametrize("moment", [None, 1, 3])
async def test_a_session_that_herdr_resumed_is_launched_properly(bench, monkeypatch, moment):
    terminal = bench.terminal()
    tab = await open_session(terminal, NAME, "--flags")
    identity = {"source": "herdr:claude", "agent": "claude", "agent_session_id": "abc-123"}
    bench.herdr.call("pane.report_agent_session", identity | {"pane_id": bench.pane()["pane_id"]})
    bench.herdr.restart()
    await until(lambda: len(bench.launches) == 2 and bench.pane().get("agent"))

    assert await states(terminal) == []
    assert await terminal.states({NAME}) == {NAME: None}
    with pytest.raises(PaneError):
        await terminal.type_line(NAME, "hello")
    start = StartAgent(tab.pane, NAME, "claude", ("--flags",))
    assert await is_killed(monkeypatch, moment, terminal(start)) == (moment is not None)
    terminal = bench.terminal()
    assert await terminal(start) == Done()
    assert [launch[2] for launch in bench.launches] == ["--flags", "--resume", "--flags"]
    assert await terminal(GetTab(tab.tab)) == tab
    assert await states(terminal) == ["idle"]
    assert len(bench.all("panes")) == 1
