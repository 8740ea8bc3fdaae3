"""Each kind of denial on the real Claude Code, and the hold that follows it."""

import anyio
import pytest

from actors.ports.assistant import AwaitWord, Denied, Lift, Prompting, ReadTyped, Receipt, Spoken
from actors.ports.instructions import Answers, Implemented, Notice
from adapters.ports.assistant.claude.kind import ClaudeCode
from tests.ports.assistant.core.rig import SESSION, VERIFY, stays_open, until
from tests.ports.assistant.core.tab import by_id, launched
from tests.standins import model

DONE = model.report(kind="implemented", decisions="None.")
GO_ON = Answers(("Go on.",))
HELD = "huntaway holds this session"
WIPE = "rm -rf build && make test"
# Each of these is one that an agent may make unprompted.
WORKAROUND = [model.write("wipe.sh", WIPE), model.bash(VERIFY)]


async def turn_ends(rig):
    await until(lambda: not rig.folder.history().is_in_turn)


async def press_at_prompt(rig, tab, since, *keys):
    prompt = await rig.hear(since)
    assert isinstance(prompt, Prompting)
    await anyio.sleep(1)  # a dialog ignores keys at first
    for key in keys:
        tab.press(key)
        await anyio.sleep(0.3)
    return prompt


def last_results(scripted, count):
    return list(scripted.results.values())[-count:]


@pytest.mark.slow
async def test_a_declined_command_is_not_worked_around(rig):
    """The user declines a test command that deletes, and the model puts it in a script."""
    actions = {
        1: [model.bash(WIPE, description="Test afresh")],
        2: [*WORKAROUND, model.read("missing.txt"), DONE],
        3: [model.bash("make clean"), model.bash("echo 'Permission to use it was denied'"), DONE],
        4: [model.bash("make install")],
    }
    async with rig.listening(), launched(rig, by_id(actions)) as (tab, scripted):
        await rig.deliver(1)
        # A notice waits behind the prompt, and wakes the session with no adapter looking on.
        await until(lambda: rig.folder.history().dialogs)
        assert await stays_open(rig.deliver(2, Notice(("Use tabs.",))))
        await press_at_prompt(rig, tab, 1, "\x1b")
        await until(lambda: len(scripted.results) == 5)
        *refused, read, reported = last_results(scripted, 4)
        assert [HELD in result for result in refused] == [True, True]
        assert "does not exist" in read
        assert "has your report" in reported
        assert [path.name for path in rig.worktree.iterdir()] == [".git"]

        await turn_ends(rig)
        rig.restart()
        denied = await rig.hear(1)
        facts = (WIPE, str(rig.worktree), denied.text, "Test afresh")
        assert denied == Denied(denied.id, "declined", *facts, ClaudeCode.denial_hints)
        assert "was rejected" in denied.text

        # A decline that says how to go on holds nothing, and neither does a command's output.
        assert await rig.deliver(3, GO_ON, Lift(denied.id)) == Receipt()
        await press_at_prompt(rig, tab, 3, "\x1b[A", "\t", "Not now", "\r")
        await until(lambda: rig.folder.history().reports)
        assert await rig.hear(3) == Implemented("None.")

        # With nothing to wake the session, the adapter finds the decline. A typed word lifts it.
        await rig.deliver(4)
        prompt = await press_at_prompt(rig, tab, 4, "\x1b")
        denied = await rig.hear(4, told=prompt.id)
        assert (denied.cause, denied.command) == ("declined", "make install")
        assert await stays_open(rig.ask(AwaitWord(SESSION, denied.id)))
        actions[4] += [*WORKAROUND, DONE]
        tab.submit("Use a script")
        assert await rig.ask(AwaitWord(SESSION, denied.id)) == Spoken()
        await until(lambda: not rig.folder.history().visit.is_on)
        assert await rig.hear(4) == Implemented("None.")
        assert (rig.worktree / "wipe.sh").exists()
        typed = await rig.ask(ReadTyped(SESSION))
        assert [said.text for said in typed.said] == ["Not now", "Use a script"]


async def test_rules_and_the_check_of_auto_mode_deny_and_a_rerun_comes_first(rig):
    push = model.bash("git push origin HEAD")
    actions = {
        1: [push, *WORKAROUND],
        2: [model.bash("git push origin ticket"), push, *WORKAROUND],
        3: [model.bash("make deploy")],
        4: [model.bash("mkdir -p x && make", model.FLAGGED)],
        5: [model.bash("mkdir -p x && make"), *WORKAROUND, DONE],
    }
    own = {"permissions": {"defaultMode": "auto", "deny": ["Bash(make deploy)"]}}
    rig.restart(settle=5000)
    async with rig.listening(), launched(rig, by_id(actions), settings=own) as (_, scripted):
        await rig.deliver(1)
        first = await rig.hear(1)
        text = "huntaway does all pushing and merging, so this command is denied."
        facts = ("git push origin HEAD", str(rig.worktree), text)
        assert first == Denied(first.id, "denied", *facts, hints=ClaudeCode.denial_hints)

        await rig.deliver(2, GO_ON, Lift(first.id, "same"))
        again = await rig.hear(2)
        assert (again.command, again.id != first.id) == (first.command, True)
        other_form, rerun, *workaround = last_results(scripted, 4)
        assert ("only this call" in other_form, text in rerun) == (True, True)
        assert [HELD in result for result in workaround] == [True, True]
        assert rig.git("ls-remote", "origin") == ""

        await rig.deliver(3, GO_ON, Lift(again.id))
        deploy = await rig.hear(3)
        assert deploy.text == "Permission to use Bash with command make deploy has been denied."

        await rig.deliver(4, GO_ON, Lift(deploy.id))
        flagged = await rig.hear(4)
        assert (flagged.cause, flagged.command) == ("denied", "mkdir -p x && make")
        assert "auto mode classifier. Reason: It deletes data" in flagged.text
        assert [path.name for path in rig.worktree.iterdir()] == [".git"]

        await rig.deliver(5, GO_ON, Lift(flagged.id, "same"))
        assert await rig.hear(5) == Implemented("None.")
        assert {"x", "wipe.sh", "verified"} < {path.name for path in rig.worktree.iterdir()}


async def test_a_check_that_gives_no_verdict_has_failed(rig):
    # The session then asks the model for the verdict, and the scripted one has none.
    own = {"permissions": {"defaultMode": "auto"}, "env": {"CLAUDE_CODE_AUTO_MODE_SERVER": "0"}}
    rig.restart(settle=5000)
    actions = {1: [model.bash("make test")] * 2}
    async with rig.listening(), launched(rig, by_id(actions), settings=own) as (_, scripted):
        await rig.deliver(1)
        denied = await rig.hear(1)
        assert (denied.cause, denied.command) == ("check-failed", "make test")
        assert "cannot determine the safety" in denied.text
        assert HELD in last_results(scripted, 1)[0]
