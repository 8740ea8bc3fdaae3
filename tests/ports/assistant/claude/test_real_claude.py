"""Where the real Claude Code differs from other kinds: typing, dialogs and the status line."""

import json
import time

from actors.ports.assistant import (
    Limited,
    Receipt,
)
from actors.ports.instructions import Implemented, Remind
from adapters.ports.assistant.claude.file_names import STATUS
from adapters.ports.assistant.claude.status import status_in
from tests.ports.assistant.core.rig import until
from tests.ports.assistant.core.tab import by_id, launched
from tests.standins import model

DONE = model.report(kind="implemented", decisions="None.")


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
    line = {"type": "command", "command": "grep -q context_window && echo my-line"}
    own = {"permissions": {"defaultMode": "plan"}, "statusLine": line}
    async with rig.listening(), launched(rig, script, settings=own) as (tab, scripted):
        for id_ in (1, 2):
            assert await rig.deliver(id_) == Receipt()
            assert await rig.hear(id_) == Implemented("None.")

        offered = {tool["name"] for request in scripted.requests for tool in request["tools"]}
        assert offered.isdisjoint(call.name for call in dialogs)
        assert (rig.worktree / "a.py").exists()
        first = next(r for r in scripted.requests if "[huntaway 2]" in json.dumps(r["messages"]))
        *_, last_said = (each for each in first["messages"] if each["role"] == "assistant")
        assert [block["type"] for block in last_said["content"]] == ["text"]  # its turn had ended
        await until(lambda: tab.has_shown("my-line"))
