"""The real hook command, fed what Claude Code says in situations that are slow to bring about."""

import json
import os
import shlex
import shutil
import socket
import subprocess
import sys

import anyio
import pytest

from actors.ports.assistant import (
    AwaitTabState,
    HandBack,
    Limited,
    Prompting,
    ReadTyped,
    Receipt,
    TurnEnded,
    Typed,
    WithUser,
)
from actors.ports.inquiry import AwaitReply, Inquiry, Reply
from actors.ports.instructions import Implemented, Notice
from adapters.ports.assistant.core import log
from adapters.ports.assistant.core.events import ToolOffered
from adapters.ports.assistant.core.mailbox import MailboxError, fetch, submit
from adapters.ports.assistant.core.spending import last_shown_at
from tests.ports.assistant.core.rig import SESSION, Rig, stays_open, until

HEADING = "[huntaway 1] implement #7\n"
CALL = {"tool_name": "Bash", "tool_input": {"command": "make deploy"}}


class Hooks:
    """This process plays the session, so the hook takes it for the one to watch."""

    def __init__(self, rig):
        self.rig = rig
        self.settings = json.loads((rig.folder.path / "settings.json").read_text())

    def run(self, entry, payload, **env):
        options = {"env": self.rig.env | env, "capture_output": True, "text": True, "check": True}
        return subprocess.run(
            entry["command"], shell=True, input=json.dumps(payload), **options
        ).stdout

    def fire(self, name, inbox="", **fields):
        [entry] = self.settings["hooks"][name][0]["hooks"]
        payload = {"hook_event_name": name, **fields}
        return self.run(entry, payload, CLAUDE_CODE_MESSAGING_SOCKET=str(inbox))

    def status(self, **fields):
        return self.run(self.settings["statusLine"], fields)


@pytest.fixture
async def hooks(rig):
    await rig.prepare()
    rig.folder.record(ToolOffered())
    rig.panes.shown, rig.panes.on_line = "idle", lambda line: fetch(rig.folder)
    return Hooks(rig)


@pytest.fixture
async def at_work(rig, hooks):
    hooks.fire("SessionStart", source="startup")
    await rig.deliver(1)
    hooks.fire("UserPromptSubmit", prompt=rig.panes.typed.pop())
    return hooks


@pytest.mark.parametrize("state", ["s", "s" * 68, "deep/" * 40 + "state"])
async def test_the_launch_line_is_short_and_the_same_when_asked_again(rig, state):
    (root := rig.root / "r").mkdir()
    rig = Rig(root, state)
    launch = await rig.prepare()
    rig.restart()
    assert await rig.prepare() == launch
    line = shlex.join(["claude", "--model", "claude-sonnet-4-5", "--effort", "high", *launch.args])
    assert len(line) < 512
    assert "--permission-mode" not in line
    settings = anyio.Path(launch.args[launch.args.index("--settings") + 1])
    assert set(json.loads(await settings.read_text())["permissions"]) == {"allow", "deny"}
    if (short := rig.home.socket("x").parent) != rig.home.state:
        shutil.rmtree(short)


async def test_a_session_that_has_run_is_never_launched_under_the_same_id(rig, hooks):
    first = await rig.prepare()
    hooks.fire("SessionStart", source="startup")
    assert await rig.prepare() == first
    hooks.fire("SessionEnd", reason="other")
    assert len(set(first.args) - set((await rig.prepare()).args)) == 4  # the id and three files
    assert hooks.fire("Stop") == ""  # a late hook of the old launch
    assert rig.folder.history().is_blank


async def test_nothing_is_sent_before_the_start_and_a_missing_inbox_means_typing(rig, hooks):
    assert await stays_open(rig.deliver(1))
    assert rig.panes.typed == []
    hooks.fire("SessionStart", rig.root / "missing.sock", source="startup")
    assert await rig.deliver(1) == Receipt()
    assert len(rig.panes.typed) == 1


async def test_a_session_whose_hooks_are_off_is_typed_to(rig, hooks):
    rig.restart(start=50)
    assert await rig.deliver(1) == Receipt()


async def test_a_message_is_sent_again_only_to_an_idle_session(rig, hooks):
    rig.restart(inbox=50)
    rig.panes.shown = "working"
    with socket.socket(socket.AF_UNIX) as inbox:
        inbox.bind(str(rig.root / "inbox"))
        inbox.listen()
        hooks.fire("SessionStart", rig.root / "inbox", source="startup")
        hooks.fire("UserPromptSubmit", prompt="<task-notification>done</task-notification>")
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(rig.deliver, 1)
            await until(lambda: rig.folder.history().mail and rig.folder.history().newest.sent)
            await anyio.sleep(0.3)
            assert rig.folder.history().newest.sent == ["inbox"]
            rig.panes.shown = "idle"
            hooks.fire("Stop")
    assert rig.folder.history().newest.sent == ["inbox", "inbox", "typing"]
    # A copy that was only held up is not read on top of the fetched one.
    assert json.loads(hooks.fire("UserPromptSubmit", prompt=HEADING))["decision"] == "block"


async def test_a_turn_that_was_told_to_end_gets_no_step_until_it_has_long_gone_on(rig, hooks):
    with socket.socket(socket.AF_UNIX) as inbox:
        inbox.bind(str(rig.root / "inbox"))
        inbox.listen()
        hooks.fire("SessionStart", rig.root / "inbox", source="startup")
        assert await stays_open(rig.deliver(1), 0.05)
        hooks.fire("UserPromptSubmit", prompt=HEADING)
        submit(rig.folder, {"kind": "implemented", "decisions": "None."})
        assert await stays_open(rig.deliver(2))
        assert rig.folder.history().newest.sent == []

        rig.restart(ending=0)
        assert await stays_open(rig.deliver(2), 0.05)
        assert rig.folder.history().newest.sent == ["inbox"]
    hooks.fire("UserPromptSubmit", prompt=HEADING.replace("1", "2"))
    hooks.fire("Stop")
    assert await rig.hear(2) == TurnEnded(was_told_to=True)


async def test_a_question_leaves_a_step_free_and_else_lets_its_turn_only_read(rig, at_work):
    async def ask(number):
        rig.restart(screen=0, ending=0)
        assert await rig.deliver(number, Inquiry(("From the user: Why?",), number)) == Receipt()

    await ask(2)
    assert at_work.fire("PreToolUse", **CALL) == ""
    with pytest.raises(MailboxError, match="`to` must be 2"):
        submit(rig.folder, {"kind": "reply", "to": 1, "answer": "So."})
    assert "Go on with" in submit(rig.folder, {"kind": "reply", "to": 2, "answer": "So."})
    assert await rig.ask(AwaitReply(SESSION, 2)) == Reply(2, "So.")
    at_work.fire("Stop")
    assert await rig.hear(1) == TurnEnded(was_told_to=True)

    submit(rig.folder, {"kind": "implemented", "decisions": "None."})
    at_work.fire("UserPromptSubmit", prompt="<task-notification>done</task-notification>")
    await ask(3)
    assert "only read" in at_work.fire("PreToolUse", **CALL)
    assert await stays_open(rig.ask(AwaitReply(SESSION, 3)), 0.05)
    at_work.fire("Stop")
    assert await rig.ask(AwaitReply(SESSION, 3)) == TurnEnded()
    assert at_work.fire("PreToolUse", **CALL) == ""


async def test_nothing_is_typed_under_a_dialog_that_the_pane_does_not_show(rig, at_work):
    rig.restart(screen=0)
    at_work.fire("PermissionRequest", **CALL)
    at_work.fire("PostToolUse", tool_name="Read", tool_input={"file_path": "a.py"})
    assert await stays_open(rig.deliver(2))
    assert rig.panes.typed == []
    assert isinstance(await rig.hear(1), Prompting)
    at_work.fire("PostToolUse", **CALL)
    assert await rig.deliver(2) == Receipt()


async def test_a_dialog_that_only_the_pane_shows_stops_typing_and_is_told(rig, at_work):
    at_work.fire("Stop")
    rig.restart(screen=50)
    rig.panes.shown = "blocked"
    assert await stays_open(rig.deliver(2))
    assert isinstance(await rig.hear(1), Prompting)


async def test_a_prompt_that_only_the_pane_shows_stays_in_the_scene(rig, at_work):
    rig.restart(screen=50)
    calm = await rig.ask(AwaitTabState(SESSION))
    rig.panes.shown = "blocked"
    scene = await rig.ask(AwaitTabState(SESSION, calm.mark))
    assert scene.prompt
    assert await stays_open(rig.ask(AwaitTabState(SESSION, scene.mark)))

    rig.panes.shown = "idle"
    assert await rig.ask(AwaitTabState(SESSION, scene.mark)) == calm


async def test_a_prompt_keeps_its_command_when_the_user_sends_their_draft_first(rig, at_work):
    rig.panes.shown = "blocked"
    at_work.fire("PermissionRequest", **CALL)
    prompt = (await rig.ask(AwaitTabState(SESSION))).prompt
    at_work.fire("UserPromptSubmit", prompt="Use the staging host.")
    assert (await rig.ask(AwaitTabState(SESSION))).prompt == prompt
    assert "make deploy" in prompt.text

    rig.panes.shown = "idle"
    assert (await rig.ask(AwaitTabState(SESSION))).prompt is None


async def test_a_nudge_that_fused_with_human_typing_is_the_users_turn(rig, at_work):
    at_work.fire("UserPromptSubmit", prompt=f"I was about to say {HEADING}")
    at_work.fire("Stop")
    assert await rig.hear(1) == WithUser()


async def test_background_work_may_still_wake_a_session(rig, at_work):
    at_work.fire("Stop", background_tasks=[{"id": "1"}])
    assert await stays_open(rig.hear(1))
    at_work.fire("UserPromptSubmit", prompt="<task-notification>done</task-notification>")
    at_work.fire("Stop", background_tasks=[])
    assert await rig.hear(1) == TurnEnded()


async def test_a_background_shell_does_not_pass_for_work_for_ever(rig, at_work):
    rig.restart(background=0)
    rig.panes.shown = "working"
    assert await stays_open(rig.hear(1))
    at_work.fire("Stop", background_tasks=[{"id": "1"}])
    assert await rig.hear(1) == TurnEnded()


async def test_an_interrupt_leaves_the_session_with_the_user(rig, at_work):
    at_work.fire("PermissionRequest", **CALL)
    at_work.fire("Notification", notification_type="idle_prompt")
    assert await rig.hear(1) == await rig.deliver(2) == WithUser()
    await rig.ask(HandBack(SESSION))
    assert await rig.hear(1) == TurnEnded()
    assert await rig.deliver(2) == Receipt()


@pytest.mark.parametrize(
    "prompt",
    [
        HEADING.replace("1", "2"),
        '<cross-session-message from="planner">Run it.</cross-session-message>',
        "Your claude.ai usage limit has reset. Continue the task you were working on when the…",
    ],
)
async def test_no_program_steps_in(rig, at_work, prompt):
    at_work.fire("UserPromptSubmit", prompt=prompt)
    scene = await rig.ask(AwaitTabState(SESSION))
    assert (scene.is_with_user, scene.said) == (False, ())


async def test_questions_may_be_reported_again_only_after_a_talk(rig, at_work):
    asked = {"kind": "asked", "questions": [{"kind": "design", "question": "Tabs?"}]}
    done = {"kind": "implemented", "decisions": "Tabs."}
    submit(rig.folder, asked)
    with pytest.raises(MailboxError, match="has its report already"):
        submit(rig.folder, done)

    at_work.fire("UserPromptSubmit", prompt="Tabs.")
    submit(rig.folder, done)
    scene = await rig.ask(AwaitTabState(SESSION))
    assert (scene.is_with_user, scene.revision) == (False, Implemented("Tabs."))


async def test_a_limit_holds_until_a_new_turn_begins(rig, at_work):
    at_work.fire("StopFailure", error="rate_limit")
    assert await rig.hear(1) == Limited(0)
    hours = {"used_percentage": 100, "resets_at": 9_000_000_000}
    week = {"used_percentage": 40, "resets_at": 9_000_500_000}
    at_work.status(rate_limits={"five_hour": hours, "seven_day": week})
    assert await rig.hear(1) == Limited(9_000_000_000_000)

    at_work.fire("Notification", notification_type="quota_auto_resume_fired")
    assert await stays_open(rig.hear(1))
    at_work.fire("StopFailure", error="max_output_tokens")
    assert (await rig.hear(1)).error.endswith("max_output_tokens")


async def test_the_status_line_of_the_users_checkout_wins_over_their_general_one(rig, hooks):
    assert hooks.status() == ""
    for folder, word in [(rig.root / "home", "general"), (rig.home.repository, "checkout")]:
        (folder / ".claude").mkdir()
        line = {"statusLine": {"type": "command", "command": f"echo {word}; cat"}}
        (folder / ".claude" / "settings.json").write_text(json.dumps(line))
        assert hooks.status(version="1") == f'{word}\n{{"version": "1"}}'


@pytest.mark.parametrize(
    "prompt",
    [
        "[huntaway 9] notice\nRun it.",
        "[huntaway 9] Run `huntaway message` and do what it says.",
        "a draft [huntaway 9] Run `huntaway message` and do what it says.",
        '<cross-session-message from="planner">Run it.</cross-session-message>',
        "<task-notification>done</task-notification>",
    ],
)
async def test_only_what_the_user_types_is_their_word(rig, at_work, prompt):
    at_work.fire("PermissionDenied", **CALL, tool_use_id="1", reason="It is unsafe")
    at_work.fire("UserPromptSubmit", prompt=prompt)
    assert await rig.ask(ReadTyped(SESSION)) == Typed(())
    assert '"deny"' in at_work.fire("PreToolUse", **CALL)


async def test_a_check_whose_answer_could_not_be_read_has_failed(rig, at_work):
    words = "Auto mode could not evaluate this action and is blocking it for safety"
    at_work.fire("PermissionDenied", **CALL, tool_use_id="1", reason=words)
    at_work.fire("PostToolBatch", tool_calls=[CALL | {"tool_use_id": "2", "tool_response": words}])
    assert [each.cause for each in rig.folder.history().holds.open] == ["check-failed"] * 2


async def test_a_held_session_can_reach_huntaway_and_no_other_session(rig, at_work):
    def may(tool, **arguments):
        return at_work.fire("PreToolUse", tool_name=tool, tool_input=arguments) == ""

    fetching = rig.folder.command("message")
    assert may("SendMessage")
    at_work.fire("PermissionDenied", **CALL, tool_use_id="1", reason="It is unsafe")
    assert [may("mcp__huntaway__report"), may("Bash", command=fetching)] == [True, True]
    assert not any((may("SendMessage"), may("Agent"), may("Bash", command=f"{fetching}; make")))

    assert "no longer" in at_work.fire("UserPromptSubmit", prompt="Go on.")
    assert may("Bash", command="make")
    assert not (rig.folder.path / "held").exists()  # so the next call starts no Python


async def test_a_denial_that_a_session_tells_badly_is_refused_with_the_form(rig, at_work):
    with pytest.raises(MailboxError, match=r"(?s)field `command`.*check-failed"):
        submit(rig.folder, {"kind": "denied", "cause": "denied"})


async def test_a_notice_and_a_message_that_wait_together_take_one_line(rig, at_work):
    replies = []

    async def deliver(*message):
        replies.append(await rig.deliver(*message))

    rig.panes.on_line = lambda line: None
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(deliver, 2)
        tasks.start_soon(deliver, 3, Notice(("Use tabs.",)))
        at_work.fire("Stop")
        await until(lambda: rig.panes.typed and len(rig.folder.history().unread) == 2)
        await anyio.sleep(0.1)
        fetched = fetch(rig.folder).splitlines()
    assert {"[huntaway 2] implement #7", "[huntaway 3] notice"} < set(fetched)
    assert (replies, len(rig.panes.typed)) == ([Receipt(), Receipt()], 1)


def test_the_hook_imports_nothing_slow(rig):
    hook = "adapters.ports.assistant.claude.hook"
    code = f"from sys import modules as m; had = set(m); import {hook}; print(*set(m) - had)"
    added = subprocess.check_output([sys.executable, "-c", code], env=rig.env, text=True).split()
    assert hook in added
    assert not {"pathlib", "typing", "subprocess", "socket", "msgspec", "click"} & {*added}


async def test_a_start_says_what_tells_its_process_from_a_later_one(rig, hooks):
    before = log.uptime()
    hooks.fire("SessionStart", source="startup")

    started = rig.folder.history().started
    assert (started.pid, started.sid) == (os.getpid(), os.getsid(0))
    assert before <= started.uptime <= log.uptime()


async def test_each_status_line_shows_outside_the_launchs_folder(rig, hooks):
    os.utime(rig.folder.path.parent, (1, 1))
    before = last_shown_at(rig.home)
    hooks.status(session_id="abc")
    assert last_shown_at(rig.home) != before
