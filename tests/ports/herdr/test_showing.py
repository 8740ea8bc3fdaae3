"""Captions in the sidebar, the jump to a tab, and the plugin."""

import subprocess

import anyio

from actors.ports.terminal import NOT_FOUND, Caption, FocusTab, ShowCaptions
from adapters.ports.herdr import sidebar
from runtime import Done
from tests.ports.herdr.bench import NAME, Bench, open_session, until
from tests.standins.tools import HUNTAWAY


def captions(bench):
    return {p["pane_id"]: p["display_agent"] for p in bench.all("panes") if "display_agent" in p}


def showing(text):
    return ShowCaptions((Caption(NAME, text),))


async def test_a_caption_is_text_on_our_own_pane_and_comes_back_after_restarts(bench):
    terminal, other = bench.terminal(), bench.terminal("gadgets")
    await open_session(other)
    theirs = bench.pane()["pane_id"]
    await open_session(terminal)
    [ours] = {pane["pane_id"] for pane in bench.all("panes")} - {theirs}
    bench.users_workspace()

    assert await terminal(showing("#7 planning · \x1b[2J\u202e\n$(id)" + "é" * 99)) == Done()
    assert captions(bench) == {ours: "#7 planning · \\x1b[2J\\u202e $(id)".ljust(80, "é")}
    assert await terminal(FocusTab(NAME)) == Done()
    assert bench.all("focused_pane_id") == ours

    terminal = bench.terminal()
    assert await terminal(showing("#7 executing")) == Done()
    assert captions(bench) == {ours: "#7 executing"}

    bench.herdr.restart()
    assert await terminal(showing("#7 executing")) == Done()
    assert captions(bench) == {}  # it is a shell now
    await open_session(terminal)
    assert await terminal(showing("#7 executing")) == Done()
    assert list(captions(bench).values()) == ["#7 executing"]


async def test_a_pane_that_took_over_the_ids_of_ours_gets_neither_caption_nor_focus(bench):
    terminal = bench.terminal()
    await open_session(terminal)
    ours = bench.pane()["pane_id"]
    bench.herdr.stop(kill=True)
    for saved in bench.folder.rglob("session.json"):
        saved.unlink()
    bench.herdr._saved = None
    bench.herdr.start()
    users = bench.users_workspace()
    assert users["pane_id"] == ours
    bench.type("claude", users)
    await until(lambda: bench.all("agents"))

    assert await terminal(showing("#7 planning")) == Done()
    assert captions(bench) == {}
    assert (await terminal(FocusTab(NAME))).code == NOT_FOUND


async def test_a_caption_lapses_unless_it_is_renewed(bench, monkeypatch):
    monkeypatch.setattr(sidebar, "LIFE_SECONDS", 1)
    terminal = bench.terminal()
    await open_session(terminal)
    await terminal(showing("#7 planning"))
    assert captions(bench)
    await until(lambda: not captions(bench))


async def test_the_plugin_opens_one_console_for_a_repository_in_real_herdr(folder):
    bench = Bench(folder, "real")
    repository = bench.home('wid "gets"').repository

    async def run(*command):
        done = await anyio.run_process(command, env=bench.herdr.env, stderr=subprocess.STDOUT)
        return done.stdout.decode()

    async def invoke_from(pane):
        def logs():
            return bench.herdr.call("plugin.log.list")["logs"]

        before = len(logs())
        bench.herdr.call("pane.focus", {"pane_id": pane["pane_id"]})
        bench.herdr.call("plugin.action.invoke", {"action_id": "huntaway.console"})
        await until(lambda: sum(log["status"] != "running" for log in logs()) > before)
        assert {log["status"] for log in logs()} == {"succeeded"}, logs()
        return bench.all("focused_pane_id")

    def screen(pane_id):
        params = {"pane_id": pane_id, "source": "visible"}
        return bench.herdr.call("pane.read", params)["read"]["text"]

    await run("git", "init", "-q", repository)
    (repository / "src").mkdir()
    with bench.herdr:
        settings = (bench.herdr.folder / "herdr.toml").read_text()
        assert "prefix+i" in await run(HUNTAWAY, "herdr-plugin", "install")
        assert (bench.herdr.folder / "herdr.toml").read_text() == settings

        inside = bench.herdr.call("workspace.create", {"cwd": str(repository / "src")})["root_pane"]
        console = await invoke_from(inside)
        assert bench.pane("huntaway console")["pane_id"] == console
        assert bench.pane("huntaway console")["cwd"] == str(repository)
        await until(lambda: "inbox" in screen(console).lower())
        assert await invoke_from(inside) == console

        outside = bench.herdr.call("workspace.create", {"cwd": str(folder)})["root_pane"]
        refused = await invoke_from(outside)
        await until(lambda: "Press Enter to close" in screen(refused))
        assert "run huntaway inside your repository" in screen(refused)

        assert "is removed" in await run(HUNTAWAY, "herdr-plugin", "remove")
        assert "no such plugin" in await run(HUNTAWAY, "herdr-plugin", "remove")
