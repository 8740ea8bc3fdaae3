"""Holding the machine awake, with stand-ins for the system's programs."""

import os
import shutil
import subprocess
import sys
from functools import partial

import anyio
import pytest

from actors.base.items import Choice, Question
from actors.ports.assistant import Deliver
from actors.ports.instructions import Asked, Implement
from adapters.daemon.server.keep_awake import HOLDERS, keep_awake, work_runs

LOOK = 0.02
DAEMON = """
import anyio
from adapters.daemon.server.keep_awake import keep_awake
anyio.run(keep_awake, lambda: True, backend="trio")
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Gives the file in which the program notes its arguments, and then its command's end."""
    (tmp_path / "cat").symlink_to(shutil.which("cat"))
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(name, rest='for last; do :; done; "$last"; echo over >> "$0.log"'):
        (tmp_path / name).write_text(f'#!/bin/sh\necho $$ "$@" >> "$0.log"\n{rest}\n')
        (tmp_path / name).chmod(0o700)
        (log := tmp_path / f"{name}.log").touch()
        return log

    return install


async def until(condition):
    with anyio.fail_after(20):
        while not condition():  # noqa: ASYNC110
            await anyio.sleep(LOOK)


def has_ended(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


@pytest.mark.parametrize("name", HOLDERS)
async def test_it_holds_while_work_runs_and_only_then(install, name):
    log, work = install(name), []
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(keep_awake, lambda: bool(work), LOOK)
        await anyio.sleep(5 * LOOK)
        assert log.read_text() == ""
        work.append("a ticket")
        await until(log.read_text)
        await anyio.sleep(5 * LOOK)
        pid, arguments = log.read_text().split(maxsplit=1)
        assert arguments == " ".join(HOLDERS[name]) + "\n"
        assert not has_ended(int(pid))
        work.clear()
        await until(partial(has_ended, int(pid)))
        tasks.cancel_scope.cancel()


async def test_the_hold_ends_with_a_daemon_that_is_killed(install):
    log = install("caffeinate")
    async with await anyio.open_process(
        [sys.executable, "-c", DAEMON], stderr=subprocess.STDOUT
    ) as daemon:
        await until(log.read_text)
        daemon.kill()
    await until(lambda: log.read_text().endswith("over\n"))


async def test_a_refusal_is_logged_once(install, caplog):
    log = install("systemd-inhibit", "echo Access denied >&2; exit 1")
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(keep_awake, lambda: True, LOOK)
        await until(lambda: "Access denied" in caplog.text)
        await anyio.sleep(5 * LOOK)
        tasks.cancel_scope.cancel()
    assert len(log.read_text().splitlines()) == 1


def test_waiting_for_the_user_is_no_work(t):
    choices = (Choice("keep", "Keep it", "It stays."), Choice("drop", "Drop it", "It goes."))
    t.ticket(1)
    t.session("agent", Implement, Asked((Question("scope", "Keep the flag?", choices, "keep"),)))
    t.begin()
    state = t.simulation.simulator.state
    t.expect(Deliver, instruction=Implement)
    t.passes("10s")
    assert work_runs(state)
    t.question("Keep the flag?")
    assert not work_runs(state)
    t.settle()
    assert not work_runs(state)
