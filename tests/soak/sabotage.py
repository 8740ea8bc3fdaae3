"""Does, to a real run, each kind of harm that the soak counts."""

import json
import socket
import time

from tests.live.machine import wait_until
from tests.soak import rote


def harm_the_run(fleet):
    (fleet.desk / "lose-implemented").touch()
    first = wait_until(
        lambda: next((entry for entry in fleet.diary() if entry.event == "heard"), None),
        120,
        fleet.checkout.account,
    )
    _repeat_message(fleet, first)
    # Nobody will close it, so it is both doubled and lost.
    (space,) = fleet.herdr.call("workspace.list")["workspaces"]
    label = f"{first.session} [copy]"
    fleet.herdr.call("tab.create", {"workspace_id": space["workspace_id"], "label": label})
    time.sleep(1)


def harm_the_base(fleet):
    """Takes the last landing off, and puts the first ticket's commit on again."""
    git = fleet.checkout.on_remote
    earlier = git("rev-parse", "trunk@{1}").strip()
    commit = git("commit-tree", "-p", earlier, "-m", rote.subject(1), f"{earlier}^{{tree}}")
    commit = git("commit-tree", "-p", commit.strip(), "-m", rote.subject(1), f"{earlier}^{{tree}}")
    git("update-ref", "refs/heads/trunk", commit.strip())


def _repeat_message(fleet, heard):
    """With the mark gone by which the hook would refuse it."""
    (mark,) = fleet.checkout.state.glob(f"sessions/*/messages/{heard.message}.read")
    mark.unlink()
    line = {"message": {"content": mark.with_suffix(".md").read_text()}}
    with socket.socket(socket.AF_UNIX) as inbox:
        inbox.connect(str(fleet.desk / f"{heard.pid}.sock"))
        inbox.sendall(json.dumps(line).encode() + b"\n")
