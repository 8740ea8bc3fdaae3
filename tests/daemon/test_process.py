"""The daemon as a process: one of it, its ends, and what it says when it cannot go on."""

import json
import os
import resource
import signal
import socket
import sqlite3
import stat
from contextlib import closing

import pytest

from actors.base.words import RetryTicket, Say
from actors.system import FORMAT_VERSION
from adapters.daemon import api, client, control, tracker_choice
from adapters.daemon.lock import holder, is_locked, locked
from adapters.ports.trackers.registry import PLANS
from adapters.support.errors import SetupError
from tests.daemon.bench import CONFIG, bench_of, plan_of, until

ASKS = plan_of('title = "One"', 'title = "Two"', settings="[approval]\nevery_plan = true")


@pytest.fixture
def bench():
    with bench_of(ASKS) as bench:
        yield bench


@pytest.fixture(scope="module")
def running():
    with bench_of(ASKS) as bench:
        bench.start()
        until(lambda: bench.status().open_questions == 2)
        yield bench


def test_starts_at_the_same_moment_share_one_detached_daemon(bench):
    starts = [bench.popen("run", bench.plan, "--yes") for _ in range(2)]
    outputs = [start.communicate() for start in starts]

    assert [start.returncode for start in starts] == [0, 0], outputs
    assert sum("The daemon has started" in said for said, _ in outputs) == 1
    assert bench.layout.log.read_text().count(" starts for ") == 1
    assert os.getsid(bench.pid) == bench.pid
    assert stat.S_IMODE(bench.layout.socket.stat().st_mode) == 0o600
    assert stat.S_IMODE(bench.home.state.stat().st_mode) == 0o700
    assert "already runs" in bench("daemon", code=4)

    bench.end(by=signal.SIGTERM)
    assert not bench.layout.pid.exists()
    assert not bench.layout.socket.exists()
    assert bench("down") == "The daemon is not running.\n"


def test_a_killed_daemon_is_noticed_and_the_next_goes_on(bench):
    bench.start()
    until(lambda: bench.status().open_questions == 2)
    bench.end()
    assert bench.layout.socket.exists()
    with bench.layout.story.open("ab") as story:
        story.write(b'{"at": 1')

    down = bench.json("status")
    assert (down["running"], down["open_questions"]) == (False, 2)
    assert "was killed" in down["problem"]
    assert "was killed" in bench("inbox", code=3)

    assert "The daemon has started" in bench("run")
    for question in bench.json("inbox")["questions"]:
        client.say(bench.home, api.Word(Say(question["id"], "a")))
    until(lambda: bench.stages() == ["finished", "finished"])
    story = bench("log")
    assert [story.count(line) for line in ("huntaway starts", "#1 starts", "#1 lands")] == [2, 1, 1]
    assert bench.json("replay")["same"]


def test_what_a_client_was_shown_outlasts_a_kill_on_a_slow_disk(bench):
    bench.env["TWINS_COMMIT_SECONDS"] = "0.1"
    bench.start()
    shown = until(lambda: bench.status().open_questions)
    bench.end()

    assert bench.json("status")["open_questions"] >= shown


def test_only_the_holder_of_the_lock_is_named_as_safe_to_kill(bench, monkeypatch):
    bench.start()
    assert holder(bench.home) == bench.pid
    bench.end()
    assert bench.layout.pid.exists()
    assert holder(bench.home) is None

    monkeypatch.setattr(control, "STOP_SECONDS", 0)
    with locked(bench.home), pytest.raises(SetupError) as stuck:
        control.stop(bench.home)
    assert stuck.value.fix.endswith(f"safe to kill the process {os.getpid()}")


def test_a_full_disk_ends_it_with_last_words_and_loses_nothing(bench):
    def limit_files(size):
        return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    bench.start()
    bench("down")
    assert "disk is full" in bench("run", code=1, preexec_fn=limit_files(100))

    bench("run", preexec_fn=limit_files(400_000))
    with pytest.raises(SetupError, match="disk is full"):
        until(lambda: client.say(bench.home, api.MarkSeen(())))
    until(lambda: not is_locked(bench.home))
    said = bench("pause", code=3)
    assert "disk is full" in said
    assert "free some space" in said

    bench("run")
    until(lambda: bench.status().open_questions == 2)


def test_a_store_that_cannot_be_read_is_named_and_left_alone(bench):
    bench.start()
    bench("down")
    database = bench.layout.database
    with closing(sqlite3.connect(database)) as db:
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    newer = database.read_bytes()

    for content, command, words in (
        (newer, "run", "Fix: upgrade huntaway"),
        (b"no database" * 999, "run", "the store is damaged"),
        (b"no database" * 999, "status", "Fix: restore"),
        (b"", "run", "missing or empty"),
    ):
        database.write_bytes(content)
        assert words in bench(command, code=1)
        assert database.read_bytes() == content


def test_the_live_ports_fit_and_neither_missing_tools_nor_a_broken_config_kill_it(bench):
    nowhere = bench.repository / "nowhere"
    tools = "".join(f'{name} = "{nowhere}"\n' for name in ("herdr_socket", "claude", "gh"))
    bench.home.config.write_text(f'[repo]\nbase = "main"\n[tools]\n{tools}')
    assert "nothing was started" in bench("run", bench.plan, "--yes", code=1, twins=False)
    assert not is_locked(bench.home)

    tracker_choice.choose(bench.home, PLANS)
    with bench.popen("daemon", twins=False) as daemon:
        try:
            assert "The daemon runs" in daemon.stderr.readline()
            assert client.say(bench.home, api.BeginPlan(str(bench.plan))) == "m1 has begun."
            until(lambda: bench.stages() == ["failed", "failed"])  # the repository has no commit

            bench.home.config.write_text("[repo\n")
            assert "huntaway.toml" in bench.status().problem
            client.say(bench.home, api.Word(RetryTicket("#1")))
            until(lambda: "huntaway.toml" in bench("inbox"))
        finally:
            daemon.send_signal(signal.SIGINT)
    assert daemon.returncode == 0
    assert "Traceback" not in bench.layout.log.read_text()


def test_a_config_that_breaks_in_mid_run_is_shown_until_it_is_mended(running):
    running.home.config.write_text("[repo\n")
    try:
        assert "huntaway.toml" in running.status().problem
    finally:
        running.home.config.write_text(CONFIG)
    assert running.status().problem == ""


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"nonsense\n", "cannot read the request"),
        (b'{"op": "dance"}\n', "cannot read the request"),
        (b'{"op": "show", "subject": "\xff"}\n', "cannot read the request"),
        (b"x" * (api.REQUEST_BYTES + 1), "the request is over"),
    ],
    ids=["no JSON", "no such request", "no UTF-8", "too long"],
)
def test_a_bad_request_is_refused_while_a_silent_client_holds_nothing_up(running, line, cause):
    with socket.socket(socket.AF_UNIX) as silent, socket.socket(socket.AF_UNIX) as connection:
        silent.connect(str(running.layout.socket))
        connection.connect(str(running.layout.socket))
        connection.sendall(line)
        assert cause in json.loads(connection.recv(4096))["cause"]
        assert running.status().running
