"""A line is typed only into a safe screen. Whatever else holds a message up is named."""

import os
from contextlib import asynccontextmanager

import anyio
import pytest

from actors.ports.assistant import (
    AwaitClear,
    AwaitResumed,
    AwaitTabState,
    CheckIdle,
    InUse,
    Receipt,
    Resume,
    TabState,
    TryAgain,
)
from adapters.ports.assistant.core import log
from adapters.ports.assistant.core.events import Prompted, Started, Stopped, ToolOffered
from adapters.ports.assistant.core.mailbox import fetch, submit
from runtime import Done
from tests.ports.assistant.core.rig import SESSION, stays_open, until

TRUST = "Do you trust this folder?\n> 1. Yes\n  2. No"
REPORT = {"kind": "implemented", "decisions": "None."}
BRIEF = 0.1  # seconds


@pytest.fixture
async def panes(rig):
    rig.restart(dialog=0)
    await rig.prepare("gemini")
    rig.panes.shown, rig.panes.on_line = "idle", lambda line: fetch(rig.folder)
    return rig.panes


@asynccontextmanager
async def watched(rig):
    """As a session's tab always is."""
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(rig.ask, AwaitTabState(SESSION, TabState().mark))
        yield
        tasks.cancel_scope.cancel()


async def end_turn(rig, screen):
    rig.panes.text = screen
    submit(rig.folder, REPORT)
    async with watched(rig):
        await until(lambda: rig.folder.history().screens.left)


@pytest.mark.parametrize("state", ["idle", "blocked"])
async def test_a_dialog_at_start_is_named_with_the_screen_until_it_is_answered(rig, panes, state):
    panes.shown, panes.text = state, TRUST
    trouble = await rig.deliver(1)
    assert (trouble.cause, trouble.can_type) == ("opening", state == "idle")
    assert "Do you trust this folder?" in trouble.text
    rig.restart(dialog=0, screen=0)
    assert await rig.ask(AwaitTabState(SESSION)) == TabState()  # so the user is told only once
    assert await rig.ask(TryAgain(SESSION, 1)) == Done()
    assert await stays_open(rig.ask(AwaitClear(SESSION, 1, "opening")), BRIEF)

    panes.shown, panes.text = "idle", "Ready."
    assert await rig.ask(AwaitClear(SESSION, 1, "opening")) == Done()
    assert panes.typed == []
    assert await rig.deliver(1) == Receipt()


async def test_the_users_word_to_type_holds_only_for_the_dialog_that_was_named(rig, panes):
    panes.text = "What shall we build?"
    await rig.deliver(1)
    panes.text = TRUST
    await rig.ask(TryAgain(SESSION, 1, types=True))
    assert panes.typed == []

    panes.text, panes.on_line = "What shall we build?", lambda line: None
    await rig.deliver(1)
    for _ in range(2):  # as after a crash
        await rig.ask(TryAgain(SESSION, 1, types=True))
    assert len(panes.typed) == 1


@pytest.mark.parametrize(
    ("left", "later", "cause"),
    [
        ("Done.", "Done.\nhalf a thou", "changed"),
        ("Done.\n> ", "Done.\n> half a thou", "draft"),
        ("Done.\n> ", "Session status\nModel: x", "changed"),
        ("Done.\n> ", f"Done.\n{TRUST}", "dialog"),
    ],
)
async def test_nothing_is_typed_until_the_screen_is_as_the_turn_left_it(
    rig, panes, left, later, cause
):
    panes.text = left.removeprefix("Done.")
    await rig.deliver(1)
    await end_turn(rig, left)
    panes.text = later
    rig.restart(dialog=0)

    assert isinstance(await rig.ask(CheckIdle(SESSION)), InUse)
    assert (await rig.deliver(2)).cause == cause
    assert await stays_open(rig.ask(AwaitClear(SESSION, 2, cause)), BRIEF)
    assert len(panes.typed) == 1
    panes.text = left
    assert await rig.ask(AwaitClear(SESSION, 2, cause)) == Done()
    assert await rig.deliver(2) == Receipt()


@pytest.mark.parametrize(("left", "cause"), [("Done.\n> half a", "draft"), (TRUST, "dialog")])
async def test_a_draft_or_a_dialog_that_the_turn_itself_left_counts_too(rig, panes, left, cause):
    panes.text = "> "
    await rig.deliver(1)
    panes.text = left
    submit(rig.folder, REPORT)
    async with watched(rig):
        await anyio.sleep(BRIEF)
        assert (await rig.deliver(2)).cause == cause
    assert len(panes.typed) == 1


async def test_a_turn_of_the_users_own_leaves_a_screen_that_is_safe(rig, panes):
    await rig.deliver(1)
    await end_turn(rig, "Done.")
    async with watched(rig):
        panes.shown, panes.text = "working", "Done.\nWhy tabs\nThe issue says so."
        await until(lambda: not rig.folder.history().screens.left)
        panes.shown = "idle"
        assert await rig.deliver(2) == Receipt()


async def test_a_screen_that_never_stands_still_is_named(rig, panes):
    async def scroll(session):
        panes.text += "more "
        return panes.text

    panes.screen = scroll
    rig.restart(steady=60, dialog=100)
    assert (await rig.deliver(1)).cause == "changed"
    assert panes.typed == []


async def test_a_command_that_cannot_write_is_named_and_can_be_tried_again(rig, panes):
    def fail(line):
        panes.shown, panes.text = "working", "Cannot write: Read-only file system"

    async def end_each_turn():
        await until(lambda: rig.folder.history().screens.has_worked)
        panes.shown = "idle"

    panes.on_line = fail
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(end_each_turn)
        rig.restart(typing=150, unread=150, steady=30)
        trouble = await rig.deliver(1)
    assert (trouble.cause, "Read-only file system" in trouble.text) == ("unread", True)
    assert str(rig.folder.path.parent) in trouble.fix
    assert await stays_open(rig.ask(AwaitClear(SESSION, 1, "unread")), 2 * BRIEF)

    panes.on_line = lambda line: fetch(rig.folder)
    await rig.ask(TryAgain(SESSION, 1))
    assert await rig.deliver(1) == Receipt()


async def test_a_session_that_ends_before_it_has_read_anything_leaves_its_screen(rig, panes):
    panes.shown, panes.text = None, "error: unknown option --effort"
    assert "unknown option --effort" in (await rig.deliver(1)).screen


@pytest.fixture
async def started(rig):
    """This process plays a session with hooks, and with no inbox."""
    rig.restart(dialog=0)
    await rig.prepare()
    (transcript := rig.root / "talk.jsonl").touch()
    started = Started(os.getpid(), transcript=str(transcript), uptime=log.uptime())
    for event in (started, ToolOffered()):
        rig.folder.record(event)
    rig.panes.shown, rig.panes.on_line = "idle", lambda line: fetch(rig.folder)
    assert await rig.deliver(1) == Receipt()
    rig.folder.record(Prompted("huntaway"))
    rig.folder.record(Stopped())
    return started


async def test_the_typed_fallback_of_a_kind_with_hooks_is_as_careful(rig, started):
    await end_turn(rig, "Done.")
    rig.panes.text = "Done.\nA panel"
    assert (await rig.deliver(2)).cause == "changed"
    assert len(rig.panes.typed) == 1


async def test_a_line_that_the_model_never_saw_names_the_login(rig, started):
    def refuse(line):
        rig.folder.record(Prompted("huntaway"))
        rig.folder.record(Stopped("authentication_failed", at=log.now() + 1))

    rig.panes.on_line = refuse
    assert (await rig.deliver(2)).cause == "login"
    rig.restart(typing=0)
    rig.panes.on_line = lambda line: fetch(rig.folder)
    await rig.ask(TryAgain(SESSION, 2))
    assert await rig.deliver(2) == Receipt()


async def test_a_resume_that_opens_with_a_dialog_before_any_hook_is_no_exit(rig, started):
    transcript = started.transcript
    rig.folder.record(Started(started.pid, transcript=transcript, uptime=10**12, at=log.now() - 1))
    await rig.ask(Resume(SESSION))
    rig.panes.shown, rig.panes.text = "blocked", TRUST
    assert await rig.ask(AwaitResumed(SESSION)) == Done()
    assert (await rig.deliver(2)).cause == "opening"

    rig.panes.shown, rig.panes.text = "idle", ""
    assert await stays_open(rig.deliver(2), BRIEF)  # for its hooks
    for event in (Started(started.pid, transcript=transcript), ToolOffered()):
        rig.folder.record(event)
    assert await rig.deliver(2) == Receipt()
