"""Whatever a session starts ends with it, and nothing else does."""

import os
import select
import signal
import subprocess
import sys

import pytest

from actors.ports.assistant import Prepare
from actors.ports.terminal import ClosePane, Settled, StartAgent, WaitIdle
from adapters.ports.assistant.core.events import Stopped
from adapters.ports.assistant.core.launches import Launched, Launches
from adapters.ports.herdr.sweeper import Census
from runtime import Done
from tests.ports.assistant.core.rig import stays_open
from tests.ports.herdr.bench import NAME, open_session, until, until_states

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans on")

# It runs what it is told. Each server holds a named pipe open for as long as it lives.
AGENT = r"""#!/bin/bash
printf '\033]0;some title\007'
echo "$*" >> "$HOME/launches"
serve() { "$@" sh -c 'exec 3>"$HOME/pipe"; echo >> "$HOME/up"; exec sleep 60' >/dev/null 2>&1; }
while read -r line; do eval "$line"; done
"""
SERVERS = "serve & serve nohup & (serve setsid &); (set -m; (serve &) &)"
DEAF = "(trap '' HUP TERM; serve setsid &)"


class Servers:
    def __init__(self, bench):
        self.bench = bench
        (bench.folder / "bin" / "gemini").write_text(AGENT)
        os.mkfifo(bench.folder / "pipe")
        self.reader = os.open(bench.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)

    async def start(self, line=SERVERS):
        self.tab = await open_session(self.bench.terminal(), kind="gemini")
        self.bench.type(line)
        await until(lambda: len(self.bench.notes("up")) == line.count("serve"))
        assert not self.have_ended()

    def have_ended(self):
        return bool(select.select([self.reader], [], [], 0)[0])


@pytest.fixture
def servers(bench):
    servers = Servers(bench)
    yield servers
    os.close(servers.reader)


async def test_a_close_waits_for_the_end_of_every_server_and_spares_a_bystander(bench, servers):
    await servers.start(f"{SERVERS}; {DEAF}")
    with subprocess.Popen(["sleep", "60"], cwd=bench.home().repository) as editor:  # noqa: ASYNC220
        try:
            assert await bench.terminal()(ClosePane(servers.tab.pane)) == Done()
            assert servers.have_ended()
            assert editor.poll() is None
        finally:
            editor.kill()


@pytest.mark.parametrize("end", ["closed by the user", "herdr restarts"])
async def test_servers_end_with_no_daemon(bench, servers, end):
    await servers.start()
    if end == "herdr restarts":
        bench.herdr.restart()
    else:
        bench.herdr.call("pane.close", {"pane_id": bench.pane()["pane_id"]})
    await until(servers.have_ended)


async def test_servers_end_at_an_exit_and_the_shell_is_the_users_again(bench, servers):
    await servers.start()
    bench.type("exit")
    await until_states(bench.terminal(), [])
    assert servers.have_ended()

    bench.type("gemini by hand")
    await until(lambda: "by hand" in bench.notes("launches"))
    bench.type("(serve setsid timeout 5 &); exit")
    await until(lambda: not servers.have_ended())
    await until_states(bench.terminal(), [])
    start = StartAgent(servers.tab.pane, NAME, "gemini", ())
    assert await bench.terminal()(start) == Done()
    assert await bench.terminal()(ClosePane(servers.tab.pane)) == Done()
    assert not servers.have_ended()


async def test_a_daemon_that_was_started_in_the_tab_stays(bench, servers):
    lock = bench.home().daemon_lock
    await servers.start(f"(setsid sleep 60 & echo $! > {lock}); serve &")
    await bench.terminal()(ClosePane(servers.tab.pane))
    assert servers.have_ended()
    os.kill(int(lock.read_text()), signal.SIGKILL)  # which fails if it has ended


async def test_a_stray_kill_leaves_the_sweeper_at_its_post(bench, servers):
    await servers.start("kill $PPID; sleep 0.2; serve setsid &")
    await bench.terminal()(ClosePane(servers.tab.pane))
    assert servers.have_ended()


async def test_a_session_that_suspends_itself_gives_the_shell_back(bench, servers):
    await servers.start("serve &")
    bench.type("kill -STOP $$")
    await until(lambda: "Stopped" in bench.screen())
    bench.type("fg")
    await until_states(bench.terminal(), ["idle"])
    assert not servers.have_ended()


async def test_a_pane_that_works_only_in_the_background_is_settled(bench):
    terminal, launches = bench.terminal(), Launches(bench.home())
    folder = launches.new_folder()
    launches.replace(Launched(Prepare(NAME, "agent", "claude", "", ""), folder.path.name, ()))
    tab = await open_session(terminal)
    bench.type("work")
    await until_states(terminal, ["working"])
    assert await stays_open(terminal(WaitIdle(tab.pane)))

    folder.record(Stopped(has_background_work=True))
    assert await terminal(WaitIdle(tab.pane)) == Settled("idle")


def test_where_orphans_are_not_handed_on_a_census_remembers_them_and_their_groups():
    """In a process of its own, which has no other descendants."""
    script = f"""
import os, subprocess
from {Census.__module__} import Census
census = Census(os.getppid())
line = "sleep 9 & echo $!; read _; (sleep 9 & echo $!)"
pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
shell = subprocess.Popen(["sh", "-c", line], start_new_session=True, **pipes)
seen = int(shell.stdout.readline())
first = census.take(0)
shell.stdin.close()
unseen = int(shell.stdout.readline())
shell.wait()
second = census.take(0)
os.killpg(shell.pid, 9)
assert (first, second) == ({{shell.pid, seen}}, {{seen, unseen}}), (first, second)
"""
    subprocess.run([sys.executable, "-c", script], check=True, start_new_session=True)


def test_with_a_census_a_server_ends_and_the_rest_of_the_shells_group_stays(tmp_path):
    (tmp_path / "sweep.py").write_text(f"""
import sys
from {Census.__module__} import main
sys.platform = "darwin"
sys.exit(main("lock", "no-daemon", "sh", "-c", "setsid sleep 60 & sleep 3; exit 7"))
""")
    launcher = f"sh -c '{sys.executable} sweep.py; echo $?'"
    line = f"sleep 60 & {launcher}; kill -KILL $!; wait $!; echo $?"
    # The server holds the output open for as long as it lives.
    said = subprocess.check_output(
        ["sh", "-c", line], cwd=tmp_path, start_new_session=True, timeout=30, text=True
    )
    assert said.split() == ["7", str(128 + signal.SIGKILL)]
