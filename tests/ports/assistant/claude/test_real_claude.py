"""A launch takes seconds, so each test follows one session through several situations."""

import json
import time

import anyio

from actors.ports.assistant import (
    Exited,
    HandBack,
    Limited,
    Prompting,
    ReadTyped,
    Receipt,
    TurnEnded,
    WithUser,
)
from actors.ports.instructions import Findings, Implemented, Notice, Remind, Review
from adapters.ports.assistant.claude.file_names import STATUS
from adapters.ports.assistant.claude.status import status_in
from tests.ports.assistant.claude.tab import by_id, launched
from tests.ports.assistant.core.rig import SESSION, VERIFY, implement, stays_open, until
from tests.standins import model

DONE = model.report(kind="implemented", decisions="None.")


async def settled_usage(rig, scripted, cost_before=0):
    """Once it counts every request so far, and its cost has grown."""
    await until(lambda: not rig.folder.history().is_in_turn)
    tokens = len(scripted.requests) * (model.INPUT_TOKENS + model.OUTPUT_TOKENS)
    with anyio.fail_after(20):
        while True:
            usage = await rig.usage()
            if usage.tokens == tokens and usage.microdollars > cost_before:
                return usage
            await anyio.sleep(0.05)


async def test_an_agent_works_unprompted(rig):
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
    own = {"statusLine": {"type": "command", "command": "grep -q context_window && echo my-line"}}
    async with (
        rig.listening(),
        launched(rig, by_id({1: work, 3: [DONE]}), settings=own) as (tab, scripted),
    ):
        assert await rig.deliver(1, implement(body)) == Receipt()
        assert await rig.hear(1) == Implemented("None.")

        [turn] = scripted.turns
        assert (turn.kind, turn.ticket, turn.cwd) == ("implement", 7, rig.worktree)
        assert rig.git("log", "-1", "--format=%s", "ticket") == "Read quoted fields"
        assert (rig.worktree / "verified").exists()
        assert "implemented" in list(scripted.results.values())[4]

        assert DONE.name in [tool["name"] for tool in scripted.requests[0]["tools"]]
        sent = json.dumps(scripted.requests)
        assert json.dumps(rig.prompts.standing("agent", rig.revision, "tool")[:80])[1:-1] in sent
        assert all(line in turn.text for line in body.splitlines())
        assert "not-for-the-model" not in sent
        assert not (rig.root / "ran").exists()

        await until(lambda: tab.has_shown("my-line"))
        usage = await settled_usage(rig, scripted)
        assert 0 < usage.context < 100
        assert rig.assistant.usage(SESSION).cost_usd > 0

        # A draft is neither changed nor sent by a message.
        await until(lambda: not rig.folder.history().is_in_turn)
        tab.press("half a thought")
        await until(lambda: tab.has_shown("half a thought"))
        assert await rig.deliver(2) == Receipt()
        assert await rig.hear(2) == TurnEnded()
        assert "half a thought" not in json.dumps(scripted.requests)

        # Once the user has spoken, the end of a turn is no silence.
        tab.press("\r")
        await until(lambda: "half a thought" in json.dumps(scripted.requests[-1]))
        await until(lambda: not rig.folder.history().is_in_turn)
        assert await rig.hear(2) == WithUser()
        await rig.ask(HandBack(SESSION))

        # The conversation goes, and the session stays.
        started = rig.folder.history().started
        tab.submit("/clear")
        await until(lambda: rig.folder.history().started != started)
        assert await rig.deliver(3, Remind()) == Receipt()
        assert await rig.hear(2) == Implemented("None.")
        assert "Read quoted fields." in scripted.turns[-1].text
        assert rig.panes.typed == []
        assert [said.text for said in (await rig.ask(ReadTyped(SESSION))).said] == [
            "half a thought"
        ]
        await settled_usage(rig, scripted, usage.microdollars)  # both conversations count

        tab.kill()
        assert await rig.deliver(4) == Exited()
        assert await rig.hear(4) == Exited()


async def test_an_unconfined_reviewer_must_ask_to_write_and_reports_while_no_adapter_runs(rig):
    actions = [model.bash("git diff main"), model.bash(VERIFY), model.bash("touch a.py")]
    flaw = model.report(kind="findings", findings=["A flaw."])
    script = by_id({1: actions, 2: [flaw], 3: [model.no_credits()]})
    review = Review(implement().brief, "abc123")
    own = {"permissions": {"defaultMode": "acceptEdits"}}
    async with launched(rig, script, role="reviewer", settings=own) as (tab, scripted):
        assert await rig.deliver(1, review) == Receipt()
        prompt = await rig.hear(1)
        assert prompt == Prompting(prompt.id, "Bash: touch a.py")
        offered = {tool["name"] for tool in scripted.requests[0]["tools"]}
        assert offered.isdisjoint(("Edit", "Write", "NotebookEdit"))
        assert (rig.worktree / "verified").exists()
        assert await stays_open(rig.hear(1, told=prompt.id))

        # No message answers the prompt.
        rig.restart(inbox=100, screen=0)
        assert await stays_open(rig.deliver(2, Notice(("Use tabs.",))))
        assert rig.panes.typed == []
        rig.restart()

        with anyio.fail_after(30):
            while not (rig.worktree / "a.py").exists():  # a dialog ignores keys at first
                tab.press("\r")
                await anyio.sleep(0.2)
        await until(lambda: not rig.folder.history().is_in_turn)
        rig.restart()
        assert await rig.deliver(1, review) == Receipt()
        assert await rig.hear(1) == Findings(("A flaw.",))
        assert [turn.kind for turn in scripted.turns] == ["review", "notice"]

        assert await rig.deliver(3, review) == Receipt()
        assert await rig.hear(3) == Limited(0, needs_credits=True)

        tab.submit("/exit")
        await until(lambda: rig.folder.history().has_ended)
        assert await rig.hear(3) == Exited()


async def test_a_session_that_refuses_its_inbox_is_typed_to_and_meets_a_limit(rig):
    reset = int(time.time()) + 7200
    script = by_id({1: [model.usage_limit(reset)], 2: [DONE]})
    own = {"crossSessionInbound": "refuse"}
    rig.restart(inbox=700, settle=1000)
    async with launched(rig, script, subscriber=True, settings=own) as (_, scripted):
        assert await rig.deliver(1) == Receipt()
        assert len(rig.panes.typed) == 1

        assert isinstance(await rig.hear(1), Limited)
        await until(lambda: str(reset) in (rig.folder.path / STATUS).read_text())
        rig.restart()
        assert await rig.hear(1) == Limited(reset * 1000)

        rig.restart(inbox=700, dialog=5000)
        assert await rig.deliver(2, Remind()) == Receipt()
        assert await rig.hear(1) == Implemented("None.")
        assert [turn.id for turn in scripted.turns] == [1, 2]


async def test_nothing_is_typed_into_a_dialog_of_which_no_hook_tells(rig):
    rig.restart(inbox=100, dialog=1000)
    async with launched(rig, by_id({})) as (tab, _):
        await until(lambda: rig.folder.history().has_tool and tab.has_shown("manual mode"))
        tab.submit("/model")
        await until(lambda: status_in(rig.folder.history().started.listing) == "waiting")
        assert (await rig.deliver(1)).cause == "opening"
        assert rig.panes.typed == []

        tab.press("\x1b")
        rig.restart()
        assert await rig.deliver(1) == Receipt()


async def test_no_dialog_can_be_opened_and_no_step_comes_with_the_end_of_the_last(rig):
    options = [{"label": label, "description": label} for label in ("Tabs", "Spaces")]
    question = {"question": "Which?", "header": "Indent", "options": options, "multiSelect": False}
    dialogs = [
        model.ToolCall("AskUserQuestion", {"questions": [question]}),
        model.ToolCall("EnterPlanMode", {}),
        model.ToolCall("ExitPlanMode", {}),
    ]
    lingering = model.bash("git status && sleep 1")
    script = by_id({1: [*dialogs, model.write("a.py", ""), DONE, lingering], 2: [DONE]})
    own = {"permissions": {"defaultMode": "plan"}}
    async with rig.listening(), launched(rig, script, settings=own) as (_, scripted):
        for id_ in (1, 2):
            assert await rig.deliver(id_) == Receipt()
            assert await rig.hear(id_) == Implemented("None.")

        offered = {tool["name"] for request in scripted.requests for tool in request["tools"]}
        assert offered.isdisjoint(call.name for call in dialogs)
        assert (rig.worktree / "a.py").exists()
        first = next(r for r in scripted.requests if "[huntaway 2]" in json.dumps(r["messages"]))
        *_, last_said = (each for each in first["messages"] if each["role"] == "assistant")
        assert [block["type"] for block in last_said["content"]] == ["text"]  # its turn had ended
