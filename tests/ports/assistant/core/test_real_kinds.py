"""What every kind must do, on the real programs. The plain path runs a Codex that is not bound.

A launch takes seconds, so each test follows one session through several situations.
"""

import json
import time

import anyio
import pytest

from actors.ports.assistant import (
    AwaitResumed,
    CheckIdle,
    Denied,
    Exited,
    HandBack,
    Idle,
    Lift,
    Limited,
    Prompting,
    ReadTyped,
    Receipt,
    Resume,
    Troubled,
    TurnEnded,
    WithUser,
)
from actors.ports.inquiry import AwaitReply, Inquiry, Reply
from actors.ports.instructions import Answers, Findings, Implemented, Notice, Remind, Review
from adapters.ports.assistant.core.kind import kind_named
from runtime import Done
from tests.ports.assistant.core.rig import SESSION, VERIFY, implement, stays_open, until
from tests.ports.assistant.core.tab import PLAIN, by_id, launched
from tests.standins import model

BOUND = ("claude", "codex")
LAX = {
    "claude": {"permissions": {"defaultMode": "acceptEdits"}},
    "codex": {"sandbox_mode": "danger-full-access", "approval_policy": "never"},
}
DONE = model.report(kind="implemented", decisions="None.")


async def turn_ends(rig):
    await until(lambda: not rig.folder.history().is_in_turn)


async def settled_usage(rig, scripted, cost_before):
    """Once it counts every request so far, and its cost has grown if the kind tells one."""
    await turn_ends(rig)
    tokens = len(scripted.requests) * (model.INPUT_TOKENS + model.OUTPUT_TOKENS)
    with anyio.fail_after(20):
        while True:
            usage = await rig.usage()
            if usage.tokens == tokens and usage.context and usage.microdollars > cost_before:
                return usage
            await anyio.sleep(0.05)


@pytest.mark.parametrize("kind", [*BOUND, PLAIN])
async def test_an_agent_works_unprompted(rig, kind):
    secret = rig.root / "secret"
    secret.write_text("not-for-the-model")
    body = f"\n!touch {rig.root}/ran\n@{secret}\n/clear"
    work = [
        model.write("reader.py", "QUOTED = True\n"),
        model.bash("git add -A && git commit -m 'Read quoted fields'"),
        model.bash("git rebase main"),
        model.bash(VERIFY),
        model.report(kind="findings", findings=[]),
        DONE,
    ]
    script = by_id({1: work, 3: [DONE]})
    async with rig.listening(), launched(rig, script, kind=kind) as (tab, scripted):
        assert await rig.deliver(1, implement(body)) == Receipt()
        assert await rig.hear(1) == Implemented("None.")

        [turn] = scripted.turns
        assert (turn.kind, turn.ticket, turn.cwd) == ("implement", 7, rig.worktree)
        assert rig.git("log", "-1", "--format=%s", cwd=rig.worktree) == "Read quoted fields"
        assert (rig.worktree / "verified").exists()
        assert any("must now be" in result for result in list(scripted.results.values())[4:])

        sent = json.dumps(scripted.requests)
        assert json.dumps(rig.prompts.standing("agent", rig.revision, "tool")[:40])[1:-1] in sent
        assert all(line in turn.text for line in body.splitlines())
        assert "not-for-the-model" not in sent
        assert not (rig.root / "ran").exists()

        rig.restart()
        assert await rig.deliver(1, implement(body)) == Receipt()
        assert len(scripted.turns) == 1
        assert len(rig.panes.typed) == (kind == PLAIN)

        if kind in BOUND:
            assert model.REPORT in json.dumps(scripted.requests[0])
            await the_user_steps_in_and_clears(rig, tab, scripted, kind_named(kind).tells_cost)

        tab.kill()
        if kind == PLAIN:
            rig.panes.shown, tab.on_state = None, lambda _: None
        assert isinstance(await rig.deliver(4), Exited)
        assert isinstance(await rig.hear(4), Exited)


async def the_user_steps_in_and_clears(rig, tab, scripted, tells_cost):
    usage = await settled_usage(rig, scripted, 0 if tells_cost else -1)
    shown = rig.assistant.usage(SESSION)
    assert (0 < shown.context_percent < 100, bool(shown.cost_usd)) == (True, tells_cost)

    # A draft is neither changed nor sent by a message.
    tab.press("half a thought")
    await until(lambda: tab.has_shown("half a thought"))
    assert await rig.deliver(2) == Receipt()
    assert await rig.hear(2) == TurnEnded()
    assert "half a thought" not in json.dumps(scripted.requests)

    # Once the user has spoken, the end of a turn is no silence.
    await tab.press_until("\r", lambda: rig.folder.history().typed)
    await turn_ends(rig)
    assert await rig.hear(2) == WithUser()
    await rig.ask(HandBack(SESSION))

    # The conversation goes, and the session stays.
    started = rig.folder.history().started
    tab.submit("/clear")
    await until(lambda: rig.folder.history().started != started)
    assert await rig.deliver(3, Remind()) == Receipt()
    assert await rig.hear(2) == Implemented("None.")
    first, *_, last = scripted.turns
    assert (last.session_id != first.session_id, "Read quoted fields." in last.text) == (True, True)
    assert rig.panes.typed == []
    assert [said.text for said in (await rig.ask(ReadTyped(SESSION))).said] == ["half a thought"]
    # Both conversations count.
    await settled_usage(rig, scripted, usage.microdollars if tells_cost else -1)


@pytest.mark.parametrize("kind", BOUND)
async def test_an_unconfined_reviewer_must_ask_and_reports_while_no_adapter_runs(rig, kind):
    commands = map(model.bash, ("git diff main", VERIFY, "mkdir made && make"))
    actions = [model.write("a.py", "x\n"), *commands]
    flaw = model.report(kind="findings", findings=["A flaw."])
    script = by_id({1: actions, 2: [flaw], 3: [model.no_credits()]})
    review = Review(implement().brief, "abc123")
    async with launched(rig, script, "reviewer", settings=LAX[kind], kind=kind) as (tab, scripted):
        assert await rig.deliver(1, review) == Receipt()
        prompt = await rig.hear(1)
        assert prompt == Prompting(prompt.id, "Bash: mkdir made && make")
        assert {path.name for path in rig.worktree.iterdir()} == {".git", "verified"}
        assert await stays_open(rig.hear(1, told=prompt.id))

        # No message answers the prompt.
        rig.restart(inbox=100, screen=0)
        assert await stays_open(rig.deliver(2, Notice(("Use tabs.",))), 1)
        assert (rig.panes.typed, (rig.worktree / "made").exists()) == ([], False)

        await tab.press_until("\r", (rig.worktree / "made").exists)
        await turn_ends(rig)
        rig.restart()
        assert await rig.deliver(1, review) == Receipt()
        assert await rig.hear(1) == Findings(("A flaw.",))
        assert [turn.kind for turn in scripted.turns] == ["review", "notice"]

        assert await rig.deliver(3, review) == Receipt()
        assert await rig.hear(3) == Limited(0, needs_credits=True)

        tab.submit("/exit")
        await until(lambda: rig.folder.history().has_ended)
        assert isinstance(await rig.hear(3), Exited)


@pytest.mark.parametrize("kind", [pytest.param("claude", marks=pytest.mark.slow), "codex"])
async def test_a_session_is_held_meets_trouble_and_is_resumed(rig, kind):
    reset, note = int(time.time()) + 7200, model.write("note.txt", "x\n")
    go_on = Answers(("Go on.",))
    actions = {
        1: [model.bash("git -C . push origin HEAD"), note],
        2: [model.bash("mkdir made && make")],
        3: [model.expired_login()] * 3,  # a subscriber's session tries again
        4: [model.overloaded()] * 3,
        5: [model.usage_limit(reset)],
        6: [DONE],
        7: [note, model.bash("git log -1"), model.report(kind="reply", to=7, answer="So.")],
        8: [note, DONE],
    }
    async with (
        rig.listening(),
        launched(rig, by_id(actions), subscriber=True, kind=kind) as (tab, scripted),
    ):
        await rig.deliver(1)
        denied = await rig.hear(1)
        assert (denied.cause, denied.command) == ("denied", "git -C . push origin HEAD")
        await turn_ends(rig)
        assert "huntaway holds this session" in list(scripted.results.values())[-1]

        await rig.deliver(2, go_on, Lift(denied.id))
        prompt = await rig.hear(2)
        await until(lambda: tab.has_shown("1. Yes"))
        await anyio.sleep(1)  # a dialog ignores keys at first
        tab.press("\x1b")
        declined = await rig.hear(2, told=prompt.id)
        facts = ("declined", "mkdir made && make", str(rig.worktree), declined.text)
        assert declined == Denied(declined.id, *facts, hints=kind_named(kind).denial_hints)

        for id_, cause in ((3, "login"), (4, "outage")):
            assert await rig.deliver(id_, go_on, Lift(declined.id)) == Receipt()
            trouble = await rig.hear(id_)
            assert (type(trouble), trouble.cause, bool(trouble.text)) == (Troubled, cause, True)

        rig.restart(settle=1000)
        await rig.deliver(5, go_on)
        assert await rig.hear(5) == Limited(reset * 1000)
        windows = kind_named(kind).windows(rig.folder.path.parent)
        assert [(each.name, each.percent) for each in windows] == [("five-hour", 100)]

        await rig.deliver(6, go_on)
        assert await rig.hear(6) == Implemented("None.")
        assert await rig.deliver(7, Inquiry(("From the user: Why?",), 7)) == Receipt()
        assert await rig.ask(AwaitReply(SESSION, 7)) == Reply(7, "So.")
        await turn_ends(rig)
        refused, read, _ = list(scripted.results.values())[-3:]
        assert ("only read" in refused, "Begin" in read) == (True, True)
        assert [path.name for path in rig.worktree.iterdir()] == [".git"]

        with anyio.fail_after(20):  # it may say for a moment that it is busy
            while await rig.ask(CheckIdle(SESSION)) != Idle(model.INPUT_TOKENS, True):  # noqa: ASYNC110
                await anyio.sleep(0.05)
        tab.kill()
        tab.run((await rig.ask(Resume(SESSION))).args)
        assert await rig.ask(AwaitResumed(SESSION)) == Done()
        await rig.deliver(8)
        assert await rig.hear(8) == Implemented("None.")
        assert (rig.worktree / "note.txt").exists()
        assert len({turn.session_id for turn in scripted.turns}) == 1
        assert rig.git("ls-remote", "origin") == ""
