"""Whatever a set-up, a verify or a check starts ends with it."""

import os
import select
import sys

import anyio
import pytest

from actors.base.config import VerifySettings
from actors.ports import repo as port
from tests.ports.git.test_kills import kill_at
from tests.ports.git.yard import appears

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans on")


class Server:
    """It holds a named pipe open for as long as it or a child of it lives."""

    def __init__(self, yard):
        self.pipe, self.up = yard.folder / "pipe", yard.folder / "up"
        self.yard, self.program = yard, yard.folder / "server"
        os.mkfifo(self.pipe)
        self.reader = os.open(self.pipe, os.O_RDONLY | os.O_NONBLOCK)

    def start(self, launcher="", first=":"):
        self.yard.script(self.program, f"exec 3>{self.pipe}; {first}; touch {self.up}; sleep 30")
        wait = f"until test -e {self.up}; do sleep 0.01; done"
        return f"{launcher} {self.program} >/dev/null 2>&1 & {wait}"

    def has_ended(self):
        assert self.up.exists()
        return bool(select.select([self.reader], [], [], 5)[0])


@pytest.fixture
def server(local):
    server = Server(local)
    yield server
    os.close(server.reader)


@pytest.mark.parametrize("launcher", ["", "nohup", pytest.param("setsid", marks=ON_LINUX)])
async def test_a_server_lasts_through_the_verify_and_no_longer(local, server, launcher):
    branch, pid = await local(port.CreateWorktree(1)), local.folder / "pid"
    commands = (server.start(launcher, f"echo $$ > {pid}"), f"sleep 0.1; kill -0 $(cat {pid})")
    async with await anyio.open_process(["sleep", "30"], cwd=branch.worktree) as bystander:
        try:
            assert await local.verify(*commands) == port.Passed(branch.head)
            assert bystander.returncode is None
        finally:
            bystander.kill()
    assert server.has_ended()


async def test_a_set_ups_server_ends_though_it_will_not_listen(local, server):
    local.configure(setup=(server.start(first="trap '' TERM"),))
    assert isinstance(await local(port.CreateWorktree(1)), port.Branch)
    assert server.has_ended()


async def test_a_checks_server_ends(local, server):
    assert (await local(port.RunCheck(server.start(), "T-1"))).passed
    assert server.has_ended()


@ON_LINUX
async def test_a_cancel_ends_a_server_that_has_left_the_group(local, server):
    await local(port.CreateWorktree(1))
    async with anyio.create_task_group() as group:
        group.start_soon(local.verify, f"trap '' TERM; {server.start('setsid')}; sleep 30")
        await appears(server.up)
        group.cancel_scope.cancel()
    assert server.has_ended()


@ON_LINUX
async def test_the_daemons_death_ends_a_server_that_has_left_the_group(local, server):
    await local(port.CreateWorktree(1))
    verify = VerifySettings((server.start("setsid"), "sleep 30"))
    await kill_at(server.up, local, port.VerifyHead(1, verify))
    assert server.has_ended()


async def test_a_command_that_ends_its_own_group_skips_no_other(local):
    await local(port.CreateWorktree(1))
    broke = await local.verify("trap '' TERM; echo first; kill 0", "echo second; false", "true")
    assert (broke.command, broke.output) == ("echo second; false", "╎ second\n╎ [exit code 1]")
