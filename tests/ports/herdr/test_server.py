"""The stand-in has the traps of the real server, and hosts the real Claude Code."""

from pathlib import Path

import anyio
import pytest

from actors.ports.terminal import ClosePane, CreateTab, StartAgent
from adapters.ports.assistant.core.screen import Screen
from runtime import Done
from tests.ports.herdr.bench import NAME, open_session, until, until_states
from tests.standins import model
from tests.standins.herdr import RefusalError
from tests.standins.tools import tool


async def test_what_the_server_refuses_and_what_it_lets_through(bench):
    def refusal(method, **params):
        with pytest.raises(RefusalError) as raised:
            bench.herdr.call(method, params)
        return raised.value.code

    assert refusal("tab.create") == "workspace_not_found"
    assert refusal("no.such_method") == "invalid_request"
    await open_session(bench.terminal())
    [agent], shell = bench.all("agents"), bench.users_workspace()
    for name, pane, code in [
        ("v1.2", shell, "invalid_agent_name"),
        ("a" * 33, shell, "invalid_agent_name"),
        (agent["name"], shell, "agent_name_taken"),
        ("other", agent, "agent_pane_busy"),
    ]:
        assert refusal("agent.start", name=name, kind="claude", pane_id=pane["pane_id"]) == code

    bench.herdr.call("pane.send_text", {"pane_id": agent["pane_id"], "text": "a draft and "})
    bench.herdr.call("agent.prompt", {"target": agent["name"], "text": "a prompt"})
    assert await until(lambda: bench.notes("heard")) == ["a draft and a prompt"]


async def test_claude_code_starts_works_and_shows_its_dialogs(bench):
    terminal, repository = bench.terminal(claude=tool("claude")), bench.home().repository
    with model.ScriptedModel(lambda turn: []) as scripted:
        bench.herdr.env |= model.claude_environment(bench.folder, scripted, [repository])
        # With a default mode in its settings, it starts with an offer to change that.
        (Path(bench.herdr.env["CLAUDE_CONFIG_DIR"]) / "settings.json").write_text("{}")
        bench.herdr.restart()
        await open_session(terminal, NAME, "-n", NAME, "--permission-mode", "default")
        await until(lambda: bench.pane().get("terminal_title_stripped") == NAME)
        await until(lambda: "───" in bench.screen())
        pane = {"pane_id": bench.pane()["pane_id"]}
        bench.herdr.call("pane.send_text", pane | {"text": "half a thought"})
        await until(lambda: "half a thought" in bench.screen())
        assert Screen.of(await terminal.screen(NAME)).holds_draft(None)
        bench.herdr.call("pane.send_text", pane | {"text": "\x15"})  # clears the line
        await until(lambda: "half a thought" not in bench.screen())
        empty = Screen.of(await terminal.screen(NAME))
        assert not empty.holds_draft(None)
        assert not empty.asks(has_prose=False)

        await terminal.type_line(NAME, "[huntaway 1] Run `touch made`")
        await until_states(terminal, ["blocked"])
        # It ignores a key that comes just after a dialog opens.
        enter = {"pane_id": bench.pane()["pane_id"], "keys": ["enter"]}
        with anyio.fail_after(20):
            while not (repository / "made").exists():
                bench.herdr.call("pane.send_keys", enter)
                await anyio.sleep(0.5)
        await until(lambda: bench.pane()["agent_status"] in ("idle", "done"))

        tab = await terminal(CreateTab("untrusted", str(bench.home("gadgets").repository)))
        await terminal(StartAgent(tab.pane, "untrusted", "claude", ()))  # it may draw late
        await until_states(terminal, ["blocked"], "untrusted")
        assert await terminal(ClosePane(tab.pane)) == Done()
