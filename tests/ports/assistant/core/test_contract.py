"""What the roles may count on, from the live adapter and from its twin alike."""

import json
import subprocess

import anyio
import pytest

from actors.ports.assistant import (
    AwaitReport,
    AwaitTabState,
    AwaitWord,
    CheckIdle,
    Deliver,
    Denied,
    Exited,
    HandBack,
    InUse,
    Launch,
    Lift,
    Prepare,
    ReadTyped,
    ReadUsage,
    Receipt,
    Spoken,
    TurnEnded,
    Typed,
    Usage,
    WithUser,
)
from actors.ports.inquiry import AwaitReply, Inquiry, Reply
from actors.ports.instructions import Answers, Findings, LookBack, Notice, Remind, Stop
from actors.ports.terminal import ClosePane, CreateTab, StartAgent
from adapters.ports.assistant.core.mailbox import fetch, submit
from adapters.sim.twins.assistant import FillsContext, Script, Types
from adapters.sim.twins.assistant.replies import ANSWER
from runtime import Failed
from tests.ports.assistant.core.rig import SESSION
from tests.standins.tools import BIN
from tests.standins.twins import Twins


class Live:
    def __init__(self, rig):
        rig.restart(screen=0, start=0)
        self.rig, self.ask, self.revision = rig, rig.ask, rig.revision

    async def start(self, args, reports, silent_turns, cause):
        self.reports, self.cause = [None] * silent_turns + reports, cause
        self.rig.panes.shown, self.rig.panes.on_line = "idle", self._take_turn

    def _take_turn(self, line):
        folder = self.rig.folder
        heading = fetch(folder).partition("\n")[0]
        if self.cause:
            facts = dict.fromkeys(("folder", "text", "purpose"), "…") | {"command": "make"}
            submit(folder, {"kind": "denied", "cause": self.cause, **facts})
            self.cause = None
        elif heading.endswith("stop"):
            submit(folder, {"kind": "findings", "findings": []})
        elif heading.endswith("inquiry"):
            submit(folder, {"kind": "reply", "to": 77, "answer": ANSWER})
        elif not heading.endswith("notice"):
            self._report()

    def _report(self):
        if self.reports and (report := self.reports.pop(0)):
            submit(self.rig.folder, {"kind": "findings", "findings": [*report.findings]})

    def _hook(self, mode, *args, **payload):
        command = [BIN / "huntaway-hook", mode, self.rig.folder.path, *args]
        options = {"env": self.rig.env, "text": True, "check": True, "capture_output": True}
        subprocess.run(command, input=json.dumps(payload), **options)

    async def types(self, text):
        was_held = self.rig.folder.history().held_by
        self._hook("event", hook_event_name="UserPromptSubmit", prompt=text)
        if was_held:
            self._report()

    async def fills_context(self, percent):
        self._hook("status", self.rig.root, context_window={"used_percentage": percent})

    async def close(self):
        self.rig.panes.shown = None


class Simulated:
    def __init__(self):
        self.ask, self.revision = Twins(), ""

    async def start(self, args, reports, silent_turns, cause):
        conduct = "falls-silent" if silent_turns else "reports"
        if cause:
            script = Script(SESSION, "instruction.look-back", cause, *reports[:1], command="make")
            await self.ask(script, "assistant")
        for report in reports:
            await self.ask(Script(SESSION, "instruction.look-back", conduct, report), "assistant")
        self.tab = await self.ask(CreateTab(SESSION, "."))
        await self.ask(StartAgent(self.tab.pane, SESSION, "gemini", args))

    async def types(self, text):
        await self.ask(Types(SESSION, text), "assistant")

    async def fills_context(self, percent):
        await self.ask(FillsContext(SESSION, percent), "assistant")

    async def close(self):
        await self.ask(ClosePane(self.tab.pane))


@pytest.fixture(params=["live", "twin"])
def world(request, rig):
    return Live(rig) if request.param == "live" else Simulated()


async def launch(world, *findings, silent_turns=0, cause=None, kind="gemini"):
    prepare = Prepare(SESSION, "agent", kind, ".", world.revision)
    launch = await world.ask(prepare)
    assert isinstance(launch, Launch)
    await world.start(launch.args, [Findings((text,)) for text in findings], silent_turns, cause)
    assert await world.ask(prepare) == launch


async def deliver(world, id_, instruction=None, lift=None):
    return await world.ask(Deliver(SESSION, id_, instruction or LookBack(()), world.revision, lift))


async def test_a_session_that_never_ran_has_exited(world):
    assert await deliver(world, 1) == Exited()
    assert await world.ask(AwaitReport(SESSION, 1)) == Exited()


async def test_each_id_is_read_once_and_has_its_own_report(world):
    await launch(world, "first", "second")
    for id_, finding in [(1, "first"), (1, "first"), (2, "second")]:
        assert await deliver(world, id_) == Receipt()
        assert await world.ask(AwaitReport(SESSION, id_)) == Findings((finding,))


async def test_a_report_after_a_reminder_answers_the_instruction(world):
    await launch(world, "late", silent_turns=1)
    await deliver(world, 1)
    assert await world.ask(AwaitReport(SESSION, 1)) == TurnEnded()
    assert await deliver(world, 2, Remind()) == Receipt()
    assert await world.ask(AwaitReport(SESSION, 1)) == Findings(("late",))


async def test_a_session_that_owes_a_report_is_in_use(world):
    await launch(world, "late", silent_turns=1)
    await deliver(world, 1)
    await world.ask(AwaitReport(SESSION, 1))
    assert isinstance(await world.ask(CheckIdle(SESSION)), InUse)
    await world.close()
    assert await world.ask(CheckIdle(SESSION)) == Exited()


async def test_a_closed_session_has_exited(world):
    await launch(world)
    await world.close()
    assert await deliver(world, 1) == Exited()
    assert await world.ask(AwaitReport(SESSION, 1)) == Exited()


async def test_a_session_that_never_ran_has_used_and_heard_nothing(world):
    assert await world.ask(ReadUsage(SESSION)) == Usage()
    assert await world.ask(ReadTyped(SESSION)) == Typed(())
    assert await world.ask(AwaitWord(SESSION, "1")) == Exited()


async def test_usage_and_typed_words_can_be_read_and_no_delivery_counts(world):
    await launch(world, "first", kind="claude")
    await deliver(world, 1)
    await world.fills_context(83)
    for text in ("Use tabs.", "No,\nspaces."):
        await world.types(text)
    await world.close()
    assert (await world.ask(ReadUsage(SESSION))).context == 83
    typed = await world.ask(ReadTyped(SESSION))
    assert [said.text for said in typed.said] == ["Use tabs.", "No,\nspaces."]


async def test_a_session_that_is_with_the_user_gets_nothing_until_it_is_handed_back(world):
    await launch(world, "first", "second")
    await deliver(world, 1)
    await world.ask(AwaitReport(SESSION, 1))
    alone = await world.ask(AwaitTabState(SESSION))
    await world.types("Why?")

    visited = await world.ask(AwaitTabState(SESSION, alone.mark))
    assert (alone.is_with_user, visited.is_with_user) == (False, True)
    assert await deliver(world, 2) == WithUser()
    await world.ask(HandBack(SESSION))
    assert not (await world.ask(AwaitTabState(SESSION, visited.mark))).is_with_user
    assert await deliver(world, 2) == Receipt()


async def test_a_notice_leaves_the_instruction_and_its_report_alone(world):
    notice = Notice(("Use tabs.",))
    await launch(world, "first", "second")
    assert await deliver(world, 1, notice) == Receipt()
    await deliver(world, 2)
    assert await deliver(world, 4, notice) == Receipt()
    assert await world.ask(AwaitReport(SESSION, 2)) == Findings(("first",))
    assert await deliver(world, 3) == Receipt()  # the notice has not superseded it
    assert await world.ask(AwaitReport(SESSION, 3)) == Findings(("second",))


async def test_a_question_has_its_own_reply_and_leaves_the_report_alone(world):
    await launch(world, "first")
    await deliver(world, 1)
    assert isinstance(await world.ask(AwaitReply(SESSION, 77)), Failed)
    assert await deliver(world, 2, Inquiry(("From the user: Why?",), 77)) == Receipt()
    assert await world.ask(AwaitReply(SESSION, 77)) == Reply(77, ANSWER)
    assert await world.ask(AwaitReport(SESSION, 1)) == Findings(("first",))


async def denied_at_first(world, *findings, cause="denied"):
    await launch(world, *findings, cause=cause)
    await deliver(world, 1)
    denied = await world.ask(AwaitReport(SESSION, 1))
    assert isinstance(denied, Denied)
    assert (denied.cause, denied.command) == (cause, "make")
    return denied


@pytest.mark.parametrize("cause", ["declined", "denied", "check-failed"])
async def test_a_denial_holds_through_other_messages_until_it_is_lifted(world, cause):
    denied = await denied_at_first(world, "early", "after", cause=cause)
    await deliver(world, 2, Notice(("Use tabs.",)))
    await deliver(world, 3)
    assert await world.ask(AwaitReport(SESSION, 3)) == denied
    await deliver(world, 4, Answers(("Go on.",)), Lift(denied.id))
    assert await world.ask(AwaitReport(SESSION, 4)) == Findings(("after",))


async def test_a_typed_word_lifts_a_denial(world):
    denied = await denied_at_first(world, "after")
    await world.types("Skip it.")
    assert await world.ask(AwaitWord(SESSION, denied.id)) == Spoken()
    scene = await world.ask(AwaitTabState(SESSION))
    while scene.is_with_user:  # until its report
        scene = await world.ask(AwaitTabState(SESSION, scene.mark))
    assert await world.ask(AwaitReport(SESSION, 1)) == Findings(("after",))


@pytest.mark.parametrize("world", ["live"], indirect=True)
async def test_with_no_message_only_a_denial_is_heard_and_a_notice_lifts_it(world):
    denied = await denied_at_first(world, "after")
    assert await world.ask(AwaitReport(SESSION, 0)) == denied
    await deliver(world, 2, Notice(("Go on.",)), Lift(denied.id))
    assert await world.ask(AwaitWord(SESSION, denied.id)) == Spoken()
    with anyio.move_on_after(0.3) as waiting:
        await world.ask(AwaitReport(SESSION, 0))
    assert waiting.cancelled_caught


async def test_a_held_session_answers_a_stop(world):
    await denied_at_first(world)
    await deliver(world, 2, Stop(look_back=False))
    assert await world.ask(AwaitReport(SESSION, 2)) == Findings(())
