"""Telling a session that a restart has cut off from one that ended in another way."""

import anyio
import pytest

from actors.ports.terminal import (
    NOT_FOUND,
    AwaitRestart,
    CheckCutOff,
    ClosePane,
    CreateTab,
    CutOff,
    StartAgent,
)
from adapters.ports.herdr import client
from runtime import Done
from tests.ports.herdr.bench import NAME, open_session, states, until_states


async def test_only_a_restart_cuts_a_session_off_and_only_until_its_next_launch(bench):
    terminal = bench.terminal()
    tab = await open_session(terminal)
    first = await terminal(AwaitRestart(""))
    bench.type("quit")
    await until_states(terminal, [])
    assert await terminal(CheckCutOff(NAME)) == Done()
    with anyio.move_on_after(0.2) as waiting:
        await terminal(AwaitRestart(first.id))
    assert waiting.cancelled_caught

    bench.herdr.restart()
    assert await terminal(AwaitRestart(first.id)) != first
    assert await terminal(CheckCutOff(NAME)) == CutOff()
    assert await terminal(StartAgent(tab.pane, NAME, "claude", ())) == Done()
    assert await terminal(CheckCutOff(NAME)) == Done()


async def test_a_tab_that_is_gone_was_cut_off_only_if_herdr_has_restarted(bench):
    terminal = bench.terminal()
    await open_session(terminal)
    bench.herdr.call("pane.close", {"pane_id": bench.pane()["pane_id"]})
    assert await terminal(CheckCutOff(NAME)) == Done()
    bench.herdr.restart()
    assert await terminal(CheckCutOff(NAME)) == CutOff()


async def test_a_start_right_after_a_restart_does_not_race_herdrs_own_resume(bench):
    terminal = bench.terminal()
    tab = await open_session(terminal, NAME, "--flags")
    identity = {"source": "herdr:claude", "agent": "claude", "agent_session_id": "abc-123"}
    bench.herdr.call("pane.report_agent_session", identity | {"pane_id": bench.pane()["pane_id"]})
    bench.herdr.restart()

    assert await terminal(StartAgent(tab.pane, NAME, "claude", ("--again",))) == Done()
    assert bench.launches[-1][2] == "--again"
    assert bench.notes("heard") == []
    assert await states(terminal) == ["idle"]
    assert len(bench.all("panes")) == 1


@pytest.mark.parametrize("kill", [False, True])
async def test_a_start_sits_out_a_restart_in_its_middle(bench, monkeypatch, kill):
    terminal, call, restarts = bench.terminal(), client.call, [kill]
    tab = await terminal(CreateTab(NAME, ""))

    async def call_into_a_restart(socket, method, params):
        if method != "agent.start" or not restarts:
            return await call(socket, method, params)
        bench.herdr.stop(restarts.pop())
        try:
            return await call(socket, method, params)
        finally:
            bench.herdr.start()

    monkeypatch.setattr(client, "call", call_into_a_restart)
    assert await terminal(StartAgent(tab.pane, NAME, "claude", ())) == Done()
    assert (restarts, await states(terminal), len(bench.all("panes"))) == ([], ["idle"], 1)


async def test_a_start_does_not_reopen_a_tab_that_the_user_has_closed(bench):
    terminal = bench.terminal()
    tab = await terminal(CreateTab(NAME, ""))
    bench.herdr.call("pane.close", {"pane_id": bench.pane()["pane_id"]})

    assert (await terminal(StartAgent(tab.pane, NAME, "claude", ()))).code == NOT_FOUND
    assert bench.all("panes") == []


async def test_the_last_tab_does_not_stay_when_a_kill_of_herdr_brings_it_back(bench):
    terminal, users = bench.terminal(), bench.users_workspace()
    tab = await terminal(CreateTab(NAME, ""))
    bench.herdr.restart()
    before = await terminal(AwaitRestart(""))
    await terminal(ClosePane(tab.pane))
    bench.herdr.restart(kill=True)
    assert bench.pane()

    await terminal(AwaitRestart(before.id))
    assert [pane["pane_id"] for pane in bench.all("panes")] == [users["pane_id"]]


async def test_a_tab_whose_close_a_kill_cut_short_does_not_stay_when_it_comes_back(bench):
    terminal, users = bench.terminal(), bench.users_workspace()
    tab = await terminal(CreateTab(NAME, ""))
    bench.herdr.restart()
    before = await terminal(AwaitRestart(""))
    bench.herdr.call("pane.close", {"pane_id": bench.pane()["pane_id"]})
    assert (await bench.terminal()(ClosePane(tab.pane))).code == NOT_FOUND
    bench.herdr.restart(kill=True)
    assert bench.pane()

    await bench.terminal()(AwaitRestart(before.id))
    assert [pane["pane_id"] for pane in bench.all("panes")] == [users["pane_id"]]
