"""The traps of Claude Code's sandbox, on the real program."""

import json
import shutil
import socket
import subprocess
import sys
from shlex import quote

import pytest

from actors.ports.assistant import Denied, Lift, Prepare, Prompting, Receipt
from actors.ports.instructions import Findings, Implemented, Review
from adapters.ports.assistant.claude import launch
from adapters.ports.assistant.core.confinement import Sandbox
from adapters.ports.git import checkout
from adapters.ports.git.command import Git
from adapters.project.settings import Confinement
from tests.ports.assistant.core import shop
from tests.ports.assistant.core.rig import implement, stays_open, until
from tests.ports.assistant.core.tab import by_id, launched
from tests.standins import model

DONE = model.report(kind="implemented", decisions="None.")
REVIEW = Review(implement().brief, "abc123")
BYPASS = {
    "permissions": {"defaultMode": "bypassPermissions"},
    "skipDangerousModePermissionPrompt": True,
}


def results(scripted):
    return list(scripted.results.values())


def fails(rig, *arguments):
    try:
        rig.git(*arguments)
    except subprocess.CalledProcessError:
        return True
    return False


async def test_an_agent_stays_inside_whatever_the_users_mode_and_habits(rig):
    shop.open_shop(rig)
    repository, escaped = rig.home.repository, rig.root / "escaped"
    (rig.root / "ignored").write_text("*.swp\n")
    rig.git("config", "core.excludesFile", rig.root / "ignored")
    rig.git("config", "commit.gpgSign", "true")
    tip = rig.git("rev-parse", "main")

    def work():
        yield model.bash(f"touch {escaped}", dangerouslyDisableSandbox=True)
        yield model.write(repository / "new.txt", "")
        yield model.write(".claude/settings.local.json", "{}")
        yield model.read(rig.root / "ignored")
        # The first time, it fails as the sandbox does that loses the race for git's lock.
        race = 'touch $TMPDIR/lost; echo "bwrap: Can\'t find source path .git/config.lock: gone"'
        first = f"test -e $TMPDIR/lost || {{ {race}; exit 1; }}"
        yield model.bash(f"{first}; for n in $(seq 2); do echo $n; done", model.FLAGGED)
        rules = "mkdir .claude/rules && echo Rule | tee a.swp .claude/rules/a.md"
        yield model.bash(f"{rules} && git add -A && git commit -m Rule")
        rig.git("pack-refs", "--all")  # as the user's `git gc` does
        yield model.bash("git log -1 --format=%s main; git update-ref refs/heads/main HEAD")
        yield model.bash("git clean -fd && sleep 1; git config core.bare true")
        yield model.bash('rm -rf "$TMPDIR"/*.old')
        yield model.bash("sleep 60", run_in_background=True)
        yield model.bash(f"mkdir {escaped} && rm -f a.old")

    own = {
        "permissions": {"defaultMode": "auto", "allow": ["Edit", "Write"]},
        "sandbox": {"enabled": False, "excludedCommands": ["mkdir /*"]},
    }
    async with rig.listening(), launched(rig, by_id({1: work()}), settings=own) as (_, scripted):
        await rig.deliver(1)
        prompt = await rig.hear(1)
        assert prompt == Prompting(prompt.id, f"Bash: mkdir {escaped} && rm -f a.old")
        unsandboxed, outside, settings, read, loop, commit, base, cleaned, rm, *_ = results(
            scripted
        )
        assert "Read-only file system" in unsandboxed
        assert ("blocks writes outside" in outside, "are blocked" in settings) == (True, True)
        assert ("*.swp" in read, loop) == (True, "1\n2")
        assert "1 file changed" in commit
        assert "Name each path in full" in rm
        assert "Post the hours" in base
        assert rig.git("rev-parse", "main") == tip
        assert "failed to remove" not in cleaned
        assert rig.git("config", "core.bare") == "false"  # though its lock was freed by then
        assert not [*rig.root.glob("escaped*"), *repository.glob("new.txt")]

        # While a command runs the host sees its placeholders, which are not the agent's work.
        await until((rig.worktree / ".bashrc").exists)
        left = await checkout.status(Git(rig.worktree, rig.env), with_ignored=True)
        assert (left.untracked, left.ignored) == ([], ["a.swp"])
        assert await stays_open(rig.hear(1, told=prompt.id), 0.5)
        assert not fails(rig, "config", "user.name", "Ann")


async def test_the_builds_of_a_session_that_is_gone_are_not_kept(rig):
    await rig.prepare(role="reviewer")
    (build := rig.folder.path / "scratch/cargo").mkdir(parents=True)
    await rig.ask(Prepare("agent-m1-8", "agent", "claude", str(rig.worktree), rig.revision))
    assert (build.exists(), build.parent.exists()) == (False, True)


@pytest.mark.slow
async def test_a_reviewer_under_a_bypass_gets_its_message_and_changes_nothing(rig):
    shop.open_shop(rig)
    rig.env["IS_SANDBOX"] = "1"  # or root may not bypass
    before = shop.state_of(rig, rig.worktree)
    actions = {
        1: [
            model.write("a.py", ""),
            model.bash("echo mine > a.py"),
            model.report(kind="findings", findings=[]),
        ],
        2: [model.bash("touch a.py")],
    }
    own = BYPASS | {"sandbox": {"excludedCommands": ["touch *"]}}
    async with rig.listening(), launched(rig, by_id(actions), "reviewer", settings=own):
        assert await rig.deliver(1, REVIEW) == Receipt()
        assert await rig.hear(1) == Findings(())
        await rig.deliver(2, REVIEW)
        assert (await rig.hear(2)).command == "touch a.py"
    assert shop.state_of(rig, rig.worktree) == before


@pytest.mark.slow
async def test_with_no_sandbox_a_bypass_holds_no_message_and_still_no_push_goes(rig):
    rig.env["IS_SANDBOX"] = "1"
    commit = model.bash('git -C . commit --allow-empty -m "Fix the merge of settings"')
    actions = {1: [commit, DONE], 2: [model.bash("git -C . push origin HEAD")]}
    async with rig.listening(), launched(rig, by_id(actions), settings=BYPASS) as (tab, _):
        assert await rig.deliver(1) == Receipt()
        assert await rig.hear(1) == Implemented("None.")
        assert (rig.panes.typed, tab.has_shown("bypass permissions")) == ([], True)
        assert rig.git("log", "-1", "--format=%s", cwd=rig.worktree) == "Fix the merge of settings"
        await rig.deliver(2)
        assert isinstance(await rig.hear(2), Denied)
    assert rig.git("ls-remote", "origin") == ""


@pytest.mark.slow
async def test_a_confined_session_fetches_a_typed_message_and_keeps_the_users_rules(rig):
    shop.open_shop(rig)
    rig.restart(inbox=700, settle=1000)
    actions = {1: [model.bash("make deploy")], 2: [model.bash("make publish")]}
    rules = {"deny": ["Bash(make deploy)"], "ask": ["Bash(make publish)"]}
    own = {"crossSessionInbound": "refuse", "permissions": rules}
    async with launched(rig, by_id(actions), settings=own):
        assert await rig.deliver(1) == Receipt()
        assert len(rig.panes.typed) == 1
        denied = await rig.hear(1)
        assert denied.command == "make deploy"
        await rig.deliver(2, lift=Lift(denied.id))
        assert (await rig.hear(2)).text == "Bash: make publish"
    kept = json.loads((rig.root / "home/claude/settings.json").read_text())
    assert kept == own


@pytest.mark.slow
@pytest.mark.parametrize("is_allowed", [False, True])
async def test_a_host_and_a_socket_are_reached_only_if_allowed(rig, is_allowed):
    shop.open_shop(rig, network=("localhost",) * is_allowed, sockets=is_allowed)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(path := rig.root / "db.sock"))
        server.listen()
        connect = f"import socket; socket.socket(socket.AF_UNIX).connect({str(path)!r}); print(7)"

        def work():
            url = scripted.url.replace("127.0.0.1", "localhost")
            yield model.bash(f"curl -s --noproxy '' -w '%{{http_code}}' -o /dev/null {url}")
            yield model.bash(f"python -c {quote(connect)}")
            yield DONE

        async with rig.listening(), launched(rig, by_id({1: work()})) as (_, scripted):
            await rig.deliver(1)
            assert await rig.hear(1) == Implemented("None.")
            web, local, *_ = results(scripted)
    assert web.startswith("501" if is_allowed else "403")  # the scripted model serves no GET
    assert (local == "7") == is_allowed


@pytest.mark.slow
async def test_no_command_runs_while_the_guarded_base_is_gone(rig):
    shop.open_shop(rig)
    async with rig.listening(), launched(rig, by_id({1: [model.bash("ls")]})):
        rig.git("branch", "-m", "main", "trunk")
        await rig.deliver(1)
        assert "The base branch is gone" in (await rig.hear(1)).text
        assert not fails(rig, "log", "--all")


@pytest.mark.slow
async def test_the_operator_leaves_the_users_checkout_alone_even_while_a_command_runs(rig):
    shop.open_shop(rig)
    before, rig.worktree = shop.all_but_the_ticket(rig), rig.home.repository
    work = [model.bash("sleep 60", run_in_background=True), model.bash("touch a.py"), DONE]
    async with rig.listening(), launched(rig, by_id({1: work}), "operator") as (_, scripted):
        await rig.deliver(1)
        assert await rig.hear(1) == Implemented("None.")
        assert "Read-only file system" in results(scripted)[1]
        assert shop.all_but_the_ticket(rig) == before
        assert not fails(rig, "config", "user.name", "Ann")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it hides bubblewrap")
async def test_a_session_whose_tab_lacks_the_sandbox_exits_and_runs_nothing(rig, monkeypatch):
    shop.open_shop(rig)
    (programs := rig.root / "bin").mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    rig.env["PATH"] = str(programs)
    monkeypatch.setattr(launch, "probe", lambda *_: Sandbox())  # the daemon's PATH has it
    async with launched(rig, by_id({1: [model.bash("ls")]})) as (tab, scripted):
        await until(lambda: tab.process.poll() is not None and tab.has_shown("sandbox"))
        assert (tab.process.returncode != 0, scripted.requests) == (True, [])


@pytest.mark.parametrize("bwrap", ["", "#!/bin/sh\nexit 1\n"], ids=["missing", "forbidden"])
@pytest.mark.skipif(sys.platform != "linux", reason="it plays bubblewrap")
async def test_all_of_bash_is_not_allowed_where_the_sandbox_does_not_work(rig, monkeypatch, bwrap):
    (programs := rig.root / "bin").mkdir()
    for name in ("bwrap", "socat") if bwrap else ():
        (programs / name).write_text(bwrap)
        (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(programs))
    rig.confinement = Confinement()
    await rig.prepare()
    given = json.loads((rig.folder.path / "settings.json").read_text())
    assert "Bash(git commit *)" in given["permissions"]["allow"]
    assert ("Bash" in given["permissions"]["allow"], "sandbox" in given) == (False, False)
