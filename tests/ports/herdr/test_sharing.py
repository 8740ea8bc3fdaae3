"""The server also holds the user's tabs, and those of other repositories."""

import re

import anyio
import pytest

from actors.ports.terminal import (
    NOT_FOUND,
    ClosePane,
    CreateTab,
    FindBlocked,
    FindRows,
    GetTab,
    Rows,
)
from adapters.ports.herdr.claims import herdr_name
from runtime import Done, Failed
from tests.ports.herdr.bench import NAME, open_session, states, until, until_states


async def test_two_repositories_with_the_same_names_do_not_meet(bench):
    users = bench.users_workspace()
    ours, theirs = bench.terminal(), bench.terminal("gadgets")
    our_tab, their_tab = await open_session(ours), await open_session(theirs)
    await theirs.type_line(NAME, "ask")
    await until_states(theirs, ["blocked"])

    assert await states(ours) == ["idle"]
    assert await ours(FindBlocked()) == Rows(())
    assert (await ours(ClosePane(their_tab.pane))).code == NOT_FOUND
    assert await ours(ClosePane(our_tab.pane)) == Done()
    assert await states(theirs) == ["blocked"]
    assert await theirs(ClosePane(their_tab.pane)) == Done()
    assert [pane["terminal_id"] for pane in bench.all("panes")] == [users["terminal_id"]]


async def test_tabs_share_one_workspace_that_comes_and_goes_with_them(bench):
    terminal, home = bench.terminal(), bench.home()
    for _ in range(2):
        async with anyio.create_task_group() as group:
            for name in ("a", "b", "a"):
                group.start_soon(terminal, CreateTab(name, ""))
        assert [space["label"] for space in bench.all("workspaces")] == [f"widgets [{home.tag}]"]
        assert [home.tag in tab["label"] for tab in bench.all("tabs")] == [True, True]
        assert {pane["cwd"] for pane in bench.all("panes")} == {str(home.repository)}
        for name in ("a", "b"):
            await terminal(ClosePane((await terminal(CreateTab(name, ""))).pane))
        assert bench.all("workspaces") == []


@pytest.mark.parametrize("bench", ["real"], indirect=True)
async def test_a_tab_takes_the_focus_only_when_it_is_asked_to(bench):
    def in_focus():
        return [
            pane.get("label", "").split(" ")[0] for pane in bench.all("panes") if pane["focused"]
        ]

    bench.users_workspace()
    terminal = bench.terminal()
    await terminal(CreateTab("operator-m1", ""))
    assert in_focus() == [""]
    await open_session(terminal, "operator-m1+2", focus=True)
    assert in_focus() == ["operator-m1+2"]


async def test_a_pane_that_the_user_adds_to_our_tab_is_never_closed(bench):
    terminal = bench.terminal()
    tab = await terminal(CreateTab(NAME, ""))
    split = {"direction": "right", "target_pane_id": bench.pane()["pane_id"]}
    users = bench.herdr.call("pane.split", split)["pane"]
    assert (await terminal(GetTab(tab.tab))).panes == 2
    assert await terminal(ClosePane(tab.pane)) == Done()
    assert (await terminal(ClosePane(tab.pane))).code == NOT_FOUND
    assert [pane["terminal_id"] for pane in bench.all("panes")] == [users["terminal_id"]]


async def test_a_pane_that_the_user_moves_is_found_in_another_tab(bench):
    terminal, users = bench.terminal(), bench.users_workspace()
    tab = await open_session(terminal)
    destination = {"type": "tab", "tab_id": users["tab_id"], "split": "right"}
    bench.herdr.call("pane.move", {"pane_id": bench.pane()["pane_id"], "destination": destination})
    [row] = (await terminal(FindRows(NAME))).rows
    assert row.pane == tab.pane
    assert (await terminal(GetTab(row.tab))).panes == 2
    assert (await terminal(GetTab(tab.tab))).code == NOT_FOUND


async def test_a_missing_folder_opens_no_tab_in_the_home_folder(bench):
    missing = str(bench.folder / "missing")
    refusal = await bench.terminal()(CreateTab(NAME, missing))
    assert isinstance(refusal, Failed)
    assert missing in refusal.error
    assert bench.all("panes") == []
    made = bench.herdr.call("workspace.create", {"cwd": missing})
    assert made["root_pane"]["cwd"] == bench.env["HOME"]


async def test_a_tab_that_opens_elsewhere_is_closed_again(bench, monkeypatch):
    async def was_there(path):
        return True

    monkeypatch.setattr(anyio.Path, "is_dir", was_there)
    refusal = await bench.terminal()(CreateTab(NAME, str(bench.folder / "just-removed")))
    assert "instead of" in refusal.error
    await until(lambda: bench.all("panes") == [])


def test_herdr_names_are_valid_and_distinct():
    long = "agent-" + "long" * 10
    sessions = ["agent-v1.2-7", "agent-v1_2-7", f"{long}-1", f"{long}-2", "Agent-é", "7", "a" * 25]
    names = {herdr_name(session, tag) for session in sessions for tag in ("abc123", "def456")}
    assert len(names) == 2 * len(sessions)
    assert all(re.fullmatch(r"[a-z][a-z0-9_-]{0,31}", name) for name in names)
