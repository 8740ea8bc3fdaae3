"""A keyed write happens once, whatever becomes of its first attempt."""

import json
import subprocess
import sys
import threading

import pytest
import trio

from actors.ports import issues as port
from actors.ports.forge import RerunChecks
from runtime import Done, Failed, Unknown
from tests.checkout import ROOT

COMMIT = "c" * 40
WRITES = {
    "issue": (port.PostIssue("key", 1, "New", ""), lambda github: len(github.issues) - 1),
    "comment": (port.Comment("key", 1, "Hello"), lambda github: len(github.comments[1])),
    "rerun": (RerunChecks("key", COMMIT), lambda github: len(github.reruns)),
}
DAEMON = """
import json, pathlib, sys, trio
from actors.ports.issues import Comment
from tests.standins.github_rig import tracker_in
trio.run(tracker_in(pathlib.Path(sys.argv[1]), json.loads(sys.argv[2])), Comment("key", 1, "Hello"))
"""


@pytest.mark.parametrize("after_effect", [True, False])
@pytest.mark.parametrize("kind", WRITES)
async def test_a_write_with_a_lost_answer(rig, github, kind, after_effect):
    request, count = WRITES[kind]
    github.default_checks = github.after_rerun = "fail"
    github.fail("POST", status=None if after_effect else 502, after_effect=after_effect)
    assert isinstance(await rig.ask(request), Unknown)
    for _ in range(2):
        assert isinstance(await rig.tracker()(request), Done | port.Commented | port.Issue)
        assert count(github) == 1


async def test_a_gh_that_outlives_a_killed_daemon_is_waited_for(rig, github):
    arrived, proceed = threading.Event(), threading.Event()
    github.before("POST", "comments", lambda: (arrived.set(), proceed.wait(60)))
    command = [sys.executable, "-c", DAEMON, rig.folder, json.dumps(rig.env)]
    daemon = await trio.lowlevel.open_process(
        command, cwd=ROOT, env=rig.env, stdin=subprocess.DEVNULL
    )
    try:
        assert await trio.to_thread.run_sync(arrived.wait, 60)
    finally:
        daemon.kill()
        await daemon.wait()
    threading.Timer(0.7, proceed.set).start()
    assert isinstance(await rig.ask(WRITES["comment"][0]), port.Commented)
    assert (len(github.writes), len(github.comments[1])) == (1, 1)


async def test_a_write_that_shows_late_is_not_repeated(rig, github):
    request = WRITES["comment"][0]
    github.fail("POST", status=504, after_effect=True)
    await rig.ask(request)
    late = github.comments[1].pop()
    github.before("GET", "comments", lambda: None)
    github.before("GET", "comments", lambda: github.comments[1].append(late))
    assert isinstance(await rig.tracker(settle=1.5)(request), port.Commented)
    assert len(github.writes) == 1


async def test_a_failed_look_leaves_an_earlier_attempt_in_doubt(rig, github):
    github.fail("POST", after_effect=True)
    await rig.ask(WRITES["comment"][0])
    github.fail("GET")
    assert isinstance(await rig.ask(WRITES["comment"][0]), Unknown)


async def test_a_refused_write_is_known_not_to_have_happened(rig):
    reply = await rig.ask(port.PostIssue("key", 7, "No such milestone", ""))
    assert reply == Failed(reply.error)
    assert "milestone is invalid" in reply.error


async def test_another_state_folder_may_use_the_same_key(rig, github):
    for state in ("one", "other", "one"):
        await rig.tracker(state=state)(WRITES["comment"][0])
    assert len(github.comments[1]) == 2
