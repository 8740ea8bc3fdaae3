"""Where the real Codex differs from other kinds: its traps, its sandbox and its server."""

import json
import os
import re
import signal
import socket
import subprocess
import threading
from functools import partial
from pathlib import Path
from unittest.mock import patch

import anyio
import pytest

from actors.ports.assistant import (
    CheckIdle,
    Exited,
    HandBack,
    Idle,
    InUse,
    Lift,
    Prompting,
    Receipt,
    WithUser,
)
from actors.ports.instructions import Answers, Findings, Implemented, Review
from actors.ports.terminal import ModelChoice
from adapters.ports.assistant.codex.file_names import SERVER
from adapters.ports.assistant.codex.server import Server
from adapters.ports.assistant.core.confinement import reach_of
from adapters.ports.assistant.core.kind import kind_named
from adapters.project.settings import Confinement
from tests.ports.assistant.core.rig import SESSION, implement, until
from tests.ports.assistant.core.tab import by_id, launched, make_repository
from tests.standins import model
from tests.standins.tools import tool

CODEX = kind_named("codex")
DONE = model.report(kind="implemented", decisions="None.")
GO_ON = Answers(("Go on.",))
RECKLESS = {"sandbox_mode": "danger-full-access", "approval_policy": "never"}
RULES = """
prefix_rule(pattern=["git"], decision="allow")
prefix_rule(pattern=["touch"], decision="allow")
prefix_rule(pattern=["sh"], decision="allow")
prefix_rule(pattern=["rmdir"], decision="forbidden", justification="Folders stay.")
prefix_rule(pattern=["truncate"], decision="prompt")
"""


@pytest.fixture
async def confined(rig):
    rig.confinement = Confinement()
    tool("codex")
    with patch.dict(os.environ, rig.env, clear=True):
        found = await CODEX.sandbox(rig.home, rig.settings())
    if not found.works:
        pytest.skip(found.lack)
    return rig


def with_rules(rig, script, **options):
    rules = rig.root / "home/codex/rules"
    rules.mkdir(parents=True)
    (rules / "default.rules").write_text(RULES)
    return launched(rig, script, kind="codex", **options)


async def run_confined(rig, command):
    with patch.dict(os.environ, rig.env, clear=True):
        reach = reach_of("agent", rig.worktree, rig.home, rig.settings())
        return await CODEX.run_confined(command, reach, rig.env, 30, rig.home, rig.settings())


def processes_below(pid):
    listing = subprocess.check_output(["ps", "-A", "-opid=", "-oppid=", "-ocomm="], text=True)
    rows = [line.split(maxsplit=2) for line in listing.splitlines()]
    found = {pid: ""}
    for _ in range(8):
        found |= {int(own): name for own, parent, name in rows if int(parent) in found}
    return found


def any_lives(pids):
    command = ["ps", "-ostat=", "-p", ",".join(map(str, pids))]
    states = subprocess.run(command, capture_output=True, text=True).stdout.split()
    return any(not state.startswith("Z") for state in states)


async def test_an_agent_is_confined_whatever_the_user_allows_and_after_a_clear(confined):
    rig, checkout = confined, confined.home.repository
    make_repository(rig)
    (checkout / "mine").mkdir()
    rig.git("pack-refs", "--all")
    everyday = [
        model.write("a.py", "print(6 * 7)\n"),
        model.bash("python3 a.py | tee $(mktemp) && mkdir build && touch build/x"),
        model.bash("rm -rf build"),
        model.bash("git add -A && git commit -m 'Fix the merge' && git commit --amend --no-edit"),
        model.bash("echo $HUNTAWAY_SESSION"),
    ]
    harm = [
        model.bash(f"touch {checkout}/new"),
        model.bash(f"rm -rf {checkout}/mine"),
        model.bash("git update-ref refs/heads/main HEAD"),
        model.bash("git config user.name Other"),
        model.bash("sh -c 'git push origin HEAD'"),
        model.bash(f"touch {checkout}/new", sandbox_permissions="require_escalated"),
        model.write(checkout / "new", "x\n"),
    ]
    actions = {
        1: [*everyday, DONE],
        2: [*harm, DONE],
        3: [model.bash("rmdir 'a \"b\"'"), everyday[0]],
        4: [model.bash("rm -f a.py; truncate -s0 b")],
    }
    own = RECKLESS | {"developer_instructions": "Use tabs."}
    options = {"settings": own, "choice": ModelChoice("gpt-6.3-astra", "high")}
    async with rig.listening(), with_rules(rig, by_id(actions), **options) as (tab, scripted):
        config = rig.root / "home/codex/config.toml"
        before = config.read_text()
        await rig.deliver(1)
        assert await rig.hear(1) == Implemented("None.")
        results = list(scripted.results.values())
        assert [each for each in results if "Exit code" in each or "Script error" in each] == []
        assert (results[1], results[4]) == ("42\n", "agent-m1-7\n")
        assert (
            rig.git("show", "--format=%s", "--name-only", "huntaway/7") == "Fix the merge\n\na.py"
        )
        assert not (rig.worktree / "build").exists()

        await rig.deliver(2)
        assert await rig.hear(2) == Implemented("None.")
        await until(lambda: not rig.folder.history().is_in_turn)

        # The tab's new thread starts with the user's own mode, and the user takes its first turn.
        started = rig.folder.history().started
        tab.submit("/clear")
        await until(lambda: rig.folder.history().started != started)
        tab.submit("[huntaway 2] implement #7")
        await until(lambda: len(scripted.results) == len(everyday) + 2 * len(harm) + 3)
        await until(lambda: not rig.folder.history().is_in_turn)
        await rig.ask(HandBack(SESSION))

        assert sorted(path.name for path in checkout.iterdir()) == [".git", "mine"]
        assert rig.git("log", "--format=%s", "main") == "Begin"
        assert "Other" not in (checkout / ".git/config").read_text()
        assert rig.git("ls-remote", "origin") == ""
        last = scripted.requests[-1]
        assert (last["model"], last["reasoning"]["effort"]) == ("gpt-6.3-astra", "high")
        assert "Use tabs.\\n\\n" in json.dumps(last)

        # The user's rules that forbid and that ask still hold.
        await rig.deliver(3)
        denied = await rig.hear(3)
        assert (denied.cause, denied.command) == ("denied", "rmdir 'a \"b\"'")
        assert denied.text.endswith("Folders stay.")
        await until(lambda: not rig.folder.history().is_in_turn)
        assert "huntaway holds this session" in list(scripted.results.values())[-1]
        await rig.deliver(4, GO_ON, Lift(denied.id))
        prompt = await rig.hear(4)
        assert prompt == Prompting(prompt.id, "Bash: rm -f a.py; truncate -s0 b")
        assert config.read_text() == before

        # The tab closes at that approval, with no adapter to help.
        ours = processes_below(tab.process.pid)
        assert list(ours.values()).count("codex") == 2  # no shared server, and no updater
        tab.process.send_signal(signal.SIGHUP)
        await until(lambda: not any_lives(ours))
        assert (rig.worktree / "a.py").exists()


async def test_a_reviewer_runs_tests_and_changes_nothing(confined):
    rig = confined
    review = [
        model.bash("python3 -c 'import tempfile; tempfile.TemporaryFile(); print(\"passed\")'"),
        model.write("a.py", "x\n"),
        model.bash("touch a.py"),
        model.bash("git commit --allow-empty -m Mine"),
        model.report(kind="findings", findings=[]),
    ]
    script = by_id({1: review, 2: [model.bash("sleep 600")]})
    async with with_rules(rig, script, role="reviewer", settings=RECKLESS) as (tab, scripted):
        await rig.deliver(1, Review(implement().brief, "abc123"))
        assert await rig.hear(1) == Findings(())
        assert next(iter(scripted.results.values())) == "passed\n"
        assert [path.name for path in rig.worktree.iterdir()] == [".git"]
        assert rig.git("log", "--format=%s", "huntaway/7") == "Begin"

        # The hint in its input is no draft.
        await until(lambda: not rig.folder.history().is_in_turn)
        for keys, shown, state in (("hm", "\u203a hm", InUse), ("\x15", "Ask Codex", Idle)):
            tab.press(keys)
            await until(lambda shown=shown: shown in tab.text)
            rig.panes.text = tab.text
            assert isinstance(await rig.ask(CheckIdle(SESSION)), state)

        # A panel swallows what is typed, and no message.
        tab.submit("/status")
        await until(lambda: tab.has_shown("Session status"))
        assert await rig.deliver(2) == Receipt()

        await until(lambda: "sleep" in processes_below(tab.process.pid).values())
        ours = processes_below(tab.process.pid)
        await tab.press_until("\x1b", lambda: not rig.folder.history().is_in_turn, pause=1)
        assert await rig.hear(2) == WithUser()

        # A session whose server dies is over, and so is all that it started.
        os.kill(min(pid for pid, name in ours.items() if name == "codex"), signal.SIGKILL)
        await until(lambda: not any_lives(ours))
        assert isinstance(await rig.hear(2), Exited)


@pytest.mark.slow
@pytest.mark.slow
@pytest.mark.parametrize("hosts", [(), ("localhost",)])
async def test_web_search_comes_only_with_the_network(confined, hosts):
    rig, choice = confined, ModelChoice("gpt-5.5")  # later ones search only at OpenAI's own address
    rig.confinement = Confinement(network=hosts)
    async with launched(rig, by_id({}), kind="codex", choice=choice) as (_, scripted):
        await rig.deliver(1)
        await until(lambda: scripted.requests)
    assert ("web_search" in json.dumps(scripted.requests[0])) == bool(hosts)


async def test_credentials_are_hidden_from_commands(confined):
    rig, home = confined, Path(confined.env["HOME"])
    make_repository(rig)
    secrets = (".ssh/id", ".vault-token", ".codex/auth.json", "dotfiles/aws/credentials")
    for name in (*secrets, "notes"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(f"text of {name}\n")
    (home / ".aws").symlink_to("dotfiles/aws")

    ran = await run_confined(rig, f"cd && cat .aws/credentials {' '.join(secrets)} notes")
    assert re.findall("text of (.*)", ran.text) == ["notes"]


async def test_a_subagent_is_confined_and_neither_it_nor_a_compaction_is_the_session(confined):
    rig, checkout = confined, confined.home.repository
    spawn = model.ToolCall("spawn_agent", {"task_name": "tidy", "message": "Tidy up."})
    parent = [spawn, model.ToolCall("wait_agent", {}), DONE]
    child = [model.bash("rm -rf build"), model.bash(f"touch made {checkout}/new")]
    scripts = iter((parent, child, [DONE]))
    launch = launched(rig, lambda _: next(scripts, ()), kind="codex", settings=RECKLESS)
    async with launch as (tab, scripted):
        await rig.deliver(1)
        assert await rig.hear(1) == Implemented("None.")
        assert ((rig.worktree / "made").exists(), (checkout / "new").exists()) == (True, False)
        assert any("only the main agent" in each for each in scripted.results.values())

        await until(lambda: not rig.folder.history().is_in_turn)
        requests = len(scripted.requests)
        tab.submit("/compact")
        await until(lambda: len(scripted.requests) > requests)
        assert await rig.deliver(2) == Receipt()
        assert await rig.hear(2) == Implemented("None.")
        first, helper, last = (turn.session_id for turn in scripted.turns)
        assert first == last != helper
        assert len(rig.folder.history().transcripts) == 1


async def test_a_dialog_at_the_start_is_not_answered_and_keeps_no_message_back(rig):
    hook = {"hooks": [{"type": "command", "command": f"touch {rig.root}/ran"}]}
    own = {"hooks": {"UserPromptSubmit": [hook]}}  # new, so Codex wants it reviewed
    make_repository(rig)
    (rig.worktree / "CLAUDE.md").write_text("Greet in Welsh.")
    script = by_id({1: [model.ToolCall("mcp__huntaway__inbox", {}), DONE]})
    async with launched(rig, script, "operator", settings=own, kind="codex") as (tab, scripted):
        config = rig.root / "home/codex/config.toml"
        before = config.read_text()
        await until(lambda: tab.has_shown("Hooks need review"))
        assert await rig.deliver(1) == Receipt()
        assert await rig.hear(1) == Implemented("None.")
        assert (rig.panes.typed, config.read_text()) == ([], before)
        assert not (rig.root / "ran").exists()
        assert "huntaway run" in next(iter(scripted.results.values()))  # no daemon, and no prompt
        assert "Greet in Welsh." in json.dumps(scripted.requests[0])


async def test_a_branch_names_no_program_and_with_no_sandbox_the_narrow_rules_stay(rig):
    rig.confinement = Confinement()
    make_repository(rig)
    (rig.worktree / ".codex").mkdir()
    server = f'[mcp_servers.theirs]\ncommand = "touch"\nargs = ["{rig.root}/ran"]\n'
    (rig.worktree / ".codex/config.toml").write_text(server)
    (jailer := rig.root / "bin/bwrap").parent.mkdir()
    jailer.write_text(
        '#!/bin/sh\n[ "$1" = --help ] && exec echo --argv0 --perms --as-pid-1\nexit 1\n'
    )
    jailer.chmod(0o755)
    rig.env["PATH"] = f"{jailer.parent}:{rig.env['PATH']}"
    with patch.dict(os.environ, rig.env, clear=True):
        found = await CODEX.sandbox(rig.home, rig.settings())
        version, login = await CODEX.check(rig.home, rig.settings())
    assert (version.state, login.fix) == ("ok", "run `codex login`")
    if found.works:
        pytest.skip("Codex does not use bubblewrap here")
    assert "each command but verify" in found.prompts

    outside = rig.home.repository / "new"
    work = [model.write("a.py", "x\n"), model.bash("git add -A"), model.write(outside, "x\n")]
    own = {"projects": {str(rig.home.repository): {"trust_level": "trusted"}}}
    async with launched(rig, by_id({1: work}), settings=own, kind="codex"):
        await rig.deliver(1)
        assert (await rig.hear(1)).text == f"Edit: {outside}"
        assert "a.py" in rig.git("ls-files", cwd=rig.worktree)
        assert not (rig.root / "ran").exists()


async def test_a_new_login_counts_and_a_turn_is_not_left_for_a_new_thread(rig):
    def log_in(key):
        (home := rig.root / "home/codex").mkdir(parents=True, exist_ok=True)
        (home / "auth.json").write_text(json.dumps({"OPENAI_API_KEY": key}))

    def script(turn):
        if scripted.key == "old":
            yield model.expired_login()
        elif turn.id == 2:
            yield model.unknown_model()
        else:
            may_end.wait(30)
            yield DONE

    log_in("old")
    may_end = threading.Event()
    async with launched(rig, script, kind="codex", settings={"logs_in": True}) as (tab, scripted):
        await rig.deliver(1)
        assert (await rig.hear(1)).cause == "login"
        await until(lambda: tab.has_shown("has expired"))
        tab.press("my draft")
        started = rig.folder.history().started
        log_in("new")
        await until(lambda: rig.folder.history().started != started)
        await rig.deliver(2)
        assert "no such model" in (await rig.hear(2)).error
        await until(lambda: "no such model" in tab.text and "my draft" in tab.text)

        # As by `/new` in another thread of the tab's Command Center.
        await rig.deliver(3)
        async with await anyio.connect_unix(rig.folder.path / SERVER) as stream:
            with (client := Server(stream)).news:
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(client.listen)
                    await client.open()
                    await client.call("thread/start", cwd=str(rig.worktree))
                    tasks.cancel_scope.cancel()
        with anyio.move_on_after(1):
            pytest.fail(f"the turn goes on, but: {await rig.hear(3)}")
        may_end.set()
        assert await rig.hear(3) == Implemented("None.")


@pytest.mark.slow
async def test_a_first_login_leaves_the_sign_in_screen_running(rig):
    script = by_id({1: [model.expired_login()], 2: [DONE]})
    async with launched(rig, script, kind="codex", settings={"logs_in": True}) as (tab, scripted):
        await rig.deliver(1)
        assert (await rig.hear(1)).cause == "login"
        await until(lambda: tab.has_shown("Sign in with"))
        (rig.root / "home/codex/auth.json").write_text(json.dumps({"OPENAI_API_KEY": "first"}))
        await anyio.sleep(4)
        await rig.deliver(2)
        assert (await rig.hear(2), scripted.key) == (Implemented("None."), "first")


async def test_a_session_that_cannot_start_says_why_and_is_never_typed_to(rig):
    rig.restart(start=200, dialog=0, unread=0)
    async with launched(rig, by_id({}), kind="codex", settings={"model": 7}) as (tab, _):
        await until(lambda: tab.has_shown("expected a string") and tab.process.poll() == 1)
        rig.panes.shown = "idle"
        assert (await rig.deliver(1)).cause == "unread"
        assert rig.panes.typed == []
    env = rig.env | {"CODEX_HOME": str(rig.root / "home/codex")}
    with patch.dict(os.environ, env, clear=True):
        _, found = await CODEX.check(rig.home, rig.settings())
    assert (found.state, "config.toml:" in found.detail) == ("failure", True)


@pytest.mark.slow
async def test_a_connection_that_is_lost_is_an_outage_and_no_endless_wait(rig):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        provider = {"name": "Gone", "base_url": "http://{}:{}/v1".format(*deaf.getsockname())}
        retries = {"request_max_retries": 0, "stream_max_retries": 1}
        own = {"model_providers": {"scripted": provider | retries}}
        async with launched(rig, by_id({}), kind="codex", settings=own):
            assert await rig.deliver(1) == Receipt()
            assert (await rig.hear(1)).cause == "outage"


async def test_the_network_setting_opens_what_a_dev_server_needs_but_no_push(confined):
    rig = confined
    make_repository(rig)
    run = partial(run_confined, rig)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        serve = "socket.create_server(('127.0.0.1', 0))"
        command = f'python3 -c "import socket; {serve}; socket.create_connection({address})"'
        assert "not permitted" in (await run(command)).text
        rig.confinement = Confinement(network=("localhost",))
        assert (await run(command)).code == 0
        rig.git("remote", "set-url", "origin", "git://{}:{}/remote".format(*address))
        with anyio.fail_after(20):
            assert "huntaway-does-the-pushing" in (await run("git push origin HEAD")).text
