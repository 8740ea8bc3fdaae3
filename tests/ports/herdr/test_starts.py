"""Launching a session, and typing to it."""

import anyio
import pytest

from actors.ports.terminal import (
    NO_FOLDER,
    CreateTab,
    GetTab,
    ModelChoice,
    Settled,
    StartAgent,
    WaitIdle,
)
from adapters.ports.assistant.core.panes import PaneError
from adapters.ports.herdr import client
from runtime import Done
from tests.ports.herdr.bench import NAME, install_agent, open_session, states, until, until_states

AWKWARD = ("it's", '"$(touch x)"', "`id` !! *")


async def start(terminal, *args):
    tab = await terminal(CreateTab(NAME, ""))
    return await terminal(StartAgent(tab.pane, NAME, "claude", args))


@pytest.mark.parametrize("args", [AWKWARD, (*AWKWARD, "long " * 1000)], ids=["short", "long"])
async def test_the_configured_program_gets_its_arguments_intact(bench, args):
    program = install_agent(bench.folder / "my tools" / "claude")
    await open_session(bench.terminal(claude=program), NAME, *args)
    assert bench.launches == [[str(program), str(bench.home().repository), *args]]


async def test_a_program_that_herdr_cannot_start_by_name_is_refused(bench):
    refusal = await start(bench.terminal(claude=install_agent(bench.folder / "claude-beta")))
    assert "named claude" in refusal.error
    assert bench.launches == []


async def test_another_kind_counts_under_the_name_of_its_session(bench):
    terminal = bench.terminal()
    await open_session(terminal, kind="gemini")
    assert await states(terminal) == ["idle"]
    assert bench.all("agents")[0]["agent"] == "gemini"


async def test_a_start_waits_for_a_busy_shell_and_types_nothing_meanwhile(bench):
    terminal = bench.terminal(shell=0.3)
    await terminal(CreateTab(NAME, ""))
    bench.type('cd /; head -1 > "$HOME/heard"')
    await until((bench.folder / "heard").exists)
    assert (await start(terminal)).code == "agent_pane_busy"

    async with anyio.create_task_group() as group:
        group.start_soon(open_session, bench.terminal())
        await anyio.sleep(0.3)
        bench.type("the user's line")
    assert bench.notes("heard") == ["the user's line"]
    assert [folder for _, folder in bench.launches] == [str(bench.home().repository)]


async def test_a_start_that_herdr_refuses_as_busy_is_repeated(bench, monkeypatch):
    refusals, call = [client.HerdrError("agent_pane_busy", "busy")] * 2, client.call

    async def refuse_at_first(socket, method, params):
        if method == "agent.start" and refusals:
            raise refusals.pop()
        return await call(socket, method, params)

    monkeypatch.setattr(client, "call", refuse_at_first)
    assert await start(bench.terminal()) == Done()
    assert (refusals, len(bench.launches)) == ([], 1)


async def test_a_missing_program_fails_with_the_screen(bench):
    (bench.folder / "bin" / "claude").unlink()
    (bench.folder / ".bashrc").write_text(f"PATH={bench.folder / 'bin'}\n")
    terminal = bench.terminal(start=3.1)
    assert "not found" in (await start(terminal)).error
    assert await states(terminal) == []


async def test_a_program_that_ends_before_herdr_sees_it_fails_in_time_and_can_start_again(bench):
    (bench.folder / ".bashrc").write_text("function claude { echo unknown option; }\n")
    terminal = bench.terminal(start=3.1)
    refusal = await start(terminal)
    assert (refusal.code, "unknown option" in refusal.error) == ("agent_start_failed", True)

    bench.type("unset -f claude")
    assert await start(terminal) == Done()


async def test_a_session_that_exits_fails_with_the_screen_and_can_start_afresh(bench):
    terminal = bench.terminal()
    assert "No conversation found" in (await start(terminal, "--crash")).error
    assert await start(terminal) == Done()


async def test_a_session_that_opens_with_a_dialog_has_started_and_takes_no_line(bench):
    terminal = bench.terminal()
    for _ in range(2):
        assert await start(terminal, "--untrusted") == Done()
    assert await states(terminal) == ["blocked"]
    assert "Do you trust this folder?" in await terminal.screen(NAME)
    with pytest.raises(PaneError, match="blocked"):
        await terminal.type_line(NAME, "hello")
    bench.type("yes")
    await until(lambda: bench.pane()["agent_status"] != "blocked")
    assert (len(bench.launches), bench.notes("heard")) == (1, ["yes"])


async def test_a_start_that_herdr_abandons_is_adopted_and_named_again(bench):
    terminal = bench.terminal(start=3.1)
    assert await start(terminal, "--busy") == await start(terminal, "--busy") == Done()
    assert await states(terminal) == ["working"]
    assert bench.home().tag in bench.all("agents")[0]["name"]
    assert len(bench.launches) == 1


async def test_a_wait_lasts_as_long_as_the_work(bench):
    terminal = bench.terminal()
    tab = await open_session(terminal)
    await terminal.type_line(NAME, "work")
    await until_states(terminal, ["working"])
    with anyio.move_on_after(0.6) as waiting:
        await terminal(WaitIdle(tab.pane))
    assert waiting.cancelled_caught
    bench.type("rest")
    assert await terminal(WaitIdle(tab.pane)) in (Settled("idle"), Settled("done"))


async def test_nothing_is_typed_that_could_run_a_command(bench):
    terminal = bench.terminal()
    tab = await open_session(terminal)
    for line in ("!id", " /exit", "read @/etc/hosts", "one\ntwo", "\x1b[A"):
        with pytest.raises(PaneError, match="not safe"):
            await terminal.type_line(NAME, line)

    bench.type("quit")
    await until_states(terminal, [])
    assert await terminal.states({NAME}) == {NAME: None}
    assert await terminal(GetTab(tab.tab)) == tab  # as a shell
    with pytest.raises(PaneError, match="does not run"):
        await terminal.type_line(NAME, "touch x")
    assert bench.notes("heard") == ["quit"]


FLAGS = ("--model", "opus", "--effort", "high")
RESUME = ("-n", NAME, "--resume", "abc")


@pytest.mark.parametrize("kind", ["claude", "gemini"])
@pytest.mark.parametrize(
    ("choice", "args", "typed"),
    [
        (ModelChoice("opus", "high"), RESUME, (*FLAGS, *RESUME)),
        (ModelChoice(effort="max"), (), ("--effort", "max")),
        (ModelChoice(), (*FLAGS, *RESUME), (*FLAGS, *RESUME)),
    ],
    ids=["both", "effort alone", "stored with its flags"],
)
async def test_the_kind_gives_the_flags_for_a_model_and_an_effort(bench, kind, choice, args, typed):
    terminal = bench.terminal()
    tab = await terminal(CreateTab(NAME, ""))
    assert await terminal(StartAgent(tab.pane, NAME, kind, args, choice)) == Done()
    assert [tuple(launch[2:]) for launch in bench.launches] == [typed]


async def test_a_folder_that_is_gone_has_a_code_and_a_launch_works_once_it_is_back(bench, tmp_path):
    terminal, folder = bench.terminal(), tmp_path / "worktree"
    assert (await terminal(CreateTab(NAME, str(folder)))).code == NO_FOLDER

    folder.mkdir()
    tab = await terminal(CreateTab(NAME, str(folder)))
    launch = StartAgent(tab.pane, NAME, "claude", ())
    folder.rmdir()
    assert (await terminal(launch)).code == NO_FOLDER

    folder.mkdir()
    assert await terminal(launch) == Done()
