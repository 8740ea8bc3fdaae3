"""A session of another kind: it is typed to, and answers with the real commands."""

import json
import re
import subprocess

import anyio
import pytest

from actors.ports.assistant import (
    CheckIdle,
    Exited,
    Idle,
    InUse,
    Launch,
    Prompting,
    Receipt,
    TurnEnded,
)
from actors.ports.instructions import Answers, Implemented, Remind
from adapters.ports.assistant.core.delivery import TYPED_LINES
from adapters.ports.assistant.core.mailbox import REPORT_BYTES
from adapters.ports.assistant.core.panes import PaneError
from runtime import Failed
from tests.ports.assistant.core.rig import SESSION, implement, stays_open, until

DONE = json.dumps({"kind": "implemented", "decisions": "None."})


class Scripted:
    """Runs the commands that it is told of, through a shell, as a model would."""

    def __init__(self, rig):
        self.rig = rig
        self.printed = []

    def shell(self, command, stdin=""):
        options = {"env": self.rig.env, "cwd": self.rig.root, "capture_output": True, "text": True}
        return subprocess.run(command, shell=True, input=stdin, check=False, **options)

    def obey(self, line, options=""):
        self.printed.append(self.shell(re.search("`(.+)`", line)[1] + options).stdout)

    def report(self, text):
        command = self.rig.folder.command("session-report")
        assert command in self.printed[0]
        return self.shell(command, text)


@pytest.fixture
async def session(rig):
    assert await rig.prepare("gemini") == Launch(())
    scripted = Scripted(rig)
    rig.panes.shown, rig.panes.on_line = "idle", scripted.obey
    return scripted


async def test_only_a_fixed_line_is_typed_and_the_standing_prompt_comes_once(rig, session):
    assert await rig.deliver(1, implement("!rm -r @src \x1b]0;title\x07")) == Receipt()
    assert await rig.deliver(2, Remind()) == Receipt()

    command = rig.folder.command("message")
    assert rig.panes.typed == [
        f"[huntaway {n}] Run `{command}` and do what it says." for n in (1, 2)
    ]
    first, second = session.printed
    assert first.startswith("[huntaway 1] implement #7\n")
    assert second.startswith("[huntaway 2] remind #7\n")
    assert "!rm -r @src" in first
    assert "\x1b" not in first
    standing = rig.folder.briefing.read_text()
    assert (standing in first, standing in second) == (True, False)


async def test_it_is_idle_only_at_rest_with_no_draft_and_cannot_be_resumed(rig, session):
    await rig.deliver(1)
    session.report(DONE)
    assert await rig.ask(CheckIdle(SESSION)) == Idle(can_resume=False)

    for shown, text in (("working", ""), ("blocked", ""), ("idle", f"{'─' * 80}\n> Use ta")):
        rig.panes.shown, rig.panes.text = shown, text
        assert isinstance(await rig.ask(CheckIdle(SESSION)), InUse)


async def test_a_ring_brings_a_report_before_any_poll(rig, session):
    await rig.deliver(1)
    rig.restart(poll=3_600_000)
    async with rig.listening(), anyio.create_task_group() as tasks:
        tasks.start_soon(anyio.to_thread.run_sync, session.report, DONE)
        assert await rig.hear(1) == Implemented("None.")


async def test_a_report_outlives_its_session_the_adapter_and_the_terminal(rig, session):
    await rig.deliver(1)
    assert session.report(DONE).returncode == 0
    rig.panes.shown, rig.panes.error = None, PaneError("herdr does not run")
    rig.restart()
    assert await rig.deliver(1) == Receipt()
    assert await rig.hear(1) == Implemented("None.")


async def test_a_bad_report_is_refused_in_words_and_can_be_corrected(rig, session):
    await rig.deliver(1)
    await rig.deliver(2, Answers(("Yes.",)))
    too_long = json.dumps({"kind": "implemented", "decisions": "x" * REPORT_BYTES})
    for text, complaint in [
        ("", "one JSON object"),
        ("[]", "one JSON object"),
        ('{"kind": "findings", "findings": []}', "implemented"),
        (too_long, "Shorten it"),
    ]:
        refused = session.report(text)
        assert refused.returncode == 2
        assert complaint in refused.stderr
    assert session.report(DONE).returncode == 0
    assert await rig.hear(2) == Implemented("None.")


async def test_prompt_accepted_never_submitted(rig, session):
    rig.panes.on_line = lambda line: None
    rig.restart(typing=30)
    assert (await rig.deliver(1)).cause == "unread"
    rig.restart(typing=30)
    assert (await rig.deliver(1)).cause == "unread"
    assert len(rig.panes.typed) == TYPED_LINES

    session.obey(rig.panes.typed[0])  # the message is still there
    assert await rig.deliver(1) == Receipt()


async def test_prompt_failed_but_was_delivered(rig, session):
    def fail(line):
        raise PaneError("agent_prompt_stalled")

    async def start_late():
        await until(lambda: rig.panes.typed)
        await anyio.to_thread.run_sync(session.obey, rig.panes.typed[0])

    rig.panes.on_line = fail
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(start_late)
        assert await rig.deliver(1) == Receipt()
    assert len(rig.panes.typed) == 1


async def test_delivered_again(rig, session):
    for _ in range(2):
        assert await rig.deliver(1) == Receipt()
        assert session.report(DONE).returncode == 0
        rig.restart()
    assert len(rig.panes.typed) == len(rig.folder.history().reports) == 1
    assert "already" in session.report(DONE.replace("None", "Other")).stderr

    session.obey(rig.panes.typed[0])
    session.obey(rig.panes.typed[0], " --again")
    first, repeated, asked_for = session.printed
    assert repeated.startswith("No new message")
    assert asked_for == first


async def test_a_line_that_the_terminal_refuses_is_typed_again(rig, session):
    def refuse(line):
        raise PaneError("agent_not_ready")

    rig.panes.on_line = refuse
    rig.restart(typing=10)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(rig.deliver, 1)
        await until(lambda: len(rig.panes.typed) > TYPED_LINES)  # refusals spend no attempt
        rig.panes.on_line = session.obey
    assert await rig.deliver(1) == Receipt()
    assert len(session.printed) == 1


@pytest.mark.parametrize("state", ["working", "blocked"])
async def test_nothing_is_typed_into_a_pane_that_is_not_idle(rig, session, state):
    rig.panes.shown = state
    assert await stays_open(rig.deliver(1))
    assert rig.panes.typed == []


async def test_a_later_message_takes_the_place_of_one_given_up(rig, session):
    rig.panes.shown = "working"
    assert await stays_open(rig.deliver(1), 0.1)
    rig.panes.shown = "idle"
    assert await rig.deliver(2) == Receipt()
    assert isinstance(await rig.deliver(1), Failed)
    assert [text.splitlines()[0] for text in session.printed] == ["[huntaway 2] implement #7"]


async def test_the_screen_is_believed_only_once_it_has_stayed_so(rig, session):
    await rig.deliver(1)
    assert await stays_open(rig.hear(1))
    rig.restart(screen=50)
    assert await rig.hear(1) == TurnEnded()
    rig.panes.shown = "blocked"
    prompt = await rig.hear(1)
    assert isinstance(prompt, Prompting)
    assert await stays_open(rig.hear(1, told=prompt.id))
    rig.panes.shown = None
    assert await rig.hear(1) == Exited()


async def test_a_dead_terminal_is_no_dead_session(rig, session):
    rig.panes.error = PaneError("herdr does not run")
    assert await rig.deliver(1) == Failed("herdr does not run", transient=True)
    assert await rig.hear(1) == Failed("herdr does not run", transient=True)


async def test_a_fresh_launch_has_none_of_the_last_and_voids_its_token(rig, session):
    await rig.deliver(1)
    session.report(DONE)
    old_command = rig.folder.command("session-report")
    await rig.prepare("gemini")
    assert await rig.hear(1) == Implemented("None.")  # it still ran

    rig.panes.shown = None
    await rig.prepare("gemini")
    rig.panes.shown = "working"
    assert "not the token of a current session" in session.shell(old_command, DONE).stderr
    assert "no report is due" in session.shell(rig.folder.command("session-report"), DONE).stderr
    assert await stays_open(rig.hear(1))


async def test_a_record_cut_short_spoils_no_other(rig, session):
    await rig.deliver(1)
    with (rig.folder.path / "events.jsonl").open("ab") as log:
        log.write(b'\n{"event":"reported","argu')
    assert await stays_open(rig.hear(1), 0.1)
    session.report(DONE)
    assert await rig.hear(1) == Implemented("None.")
