"""What watching costs while nothing happens, and which process counts as a session's."""

import os

import anyio
import pytest
from msgspec.structs import replace

from actors.ports.assistant import Exited, Launch, Receipt, Resume, TurnEnded
from actors.ports.instructions import Implemented, Notice
from adapters.ports.assistant.core import log, monitor
from adapters.ports.assistant.core.events import Prompted, Started, Stopped, ToolOffered
from adapters.ports.assistant.core.mailbox import fetch, submit
from tests.ports.assistant.core.rig import SESSION, stays_open

REPORT = {"kind": "implemented", "decisions": "Done."}


@pytest.fixture
async def started(rig):
    """This process plays the session, which has read its instruction."""
    await rig.prepare()
    (transcript := rig.root / "talk.jsonl").touch()
    started = Started(
        os.getpid(), transcript=str(transcript), sid=os.getsid(0), uptime=log.uptime()
    )
    rig.folder.record(started)
    rig.folder.record(ToolOffered())
    rig.panes.shown, rig.panes.on_line = "idle", lambda line: fetch(rig.folder)
    assert await rig.deliver(1) == Receipt()
    return started


async def hear_after(rig, happening):
    async def happen():
        await anyio.sleep(0.1)
        happening()

    async with rig.listening(), anyio.create_task_group() as tasks:
        tasks.start_soon(happen)
        return await rig.hear(1)


async def test_rounds_with_no_news_wake_no_monitor(rig, started, monkeypatch):
    looks = []
    monkeypatch.setattr(monitor, "Observation", _counting(monitor.Observation, looks))

    assert await stays_open(rig.hear(1))
    assert len(looks) == 1


async def test_a_report_is_heard_at_its_ring_with_no_call_to_the_terminal(rig, started):
    rig.restart(poll=600_000)

    def report():
        rig.panes.error = AssertionError("the terminal was asked")
        submit(rig.folder, REPORT)

    assert await hear_after(rig, report) == Implemented("Done.")


async def test_a_time_that_runs_out_between_rounds_is_noticed(rig, started):
    rig.restart(poll=600_000, settle=200)
    rig.folder.record(Stopped())

    assert await rig.hear(1) == TurnEnded()


async def test_a_round_notices_a_pane_that_has_gone(rig, started):
    assert await hear_after(rig, lambda: setattr(rig.panes, "shown", None)) == Exited()


@pytest.mark.parametrize("field", ["sid", "uptime"])
async def test_another_process_with_the_same_id_does_not_block_a_resume(rig, started, field):
    assert "still in its conversation" in (await rig.ask(Resume(SESSION))).error

    rig.folder.record(replace(started, **{field: getattr(started, field) + 10**8}))
    assert isinstance(await rig.ask(Resume(SESSION)), Launch)


def _counting(make, calls):
    return lambda *arguments: calls.append(arguments) or make(*arguments)


@pytest.mark.parametrize("is_reminded", [True, False])
async def test_a_notice_waits_a_while_for_a_broken_turn_to_go_on(rig, started, is_reminded):
    rig.folder.record(Prompted("huntaway"))
    rig.folder.record(replace(started, is_blank=True, at=log.now()))
    rig.restart(start=600_000)
    notice = Notice(("Mind the tabs.",))
    assert await stays_open(rig.deliver(2, notice))
    assert not rig.folder.history().mail[2].sent

    if is_reminded:
        rig.folder.record(Prompted("huntaway"))
        rig.folder.record(Stopped())
    else:
        rig.restart(start=100)
    assert await rig.deliver(2, notice) == Receipt()
