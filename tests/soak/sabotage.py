"""Does, to a real run, each kind of harm that the soak counts."""

import json
import socket
import time

from tests.live.machine import wait_until
from tests.soak import rote


def harm_the_run(fleet):
    (fleet.desk / "lose-implemented").touch()
    (fleet.desk / "lose-conversation").touch()
    first = wait_until(lambda: _first_message(fleet), 120, fleet.checkout.account)
    _repeat_message(fleet, first)
    # Nobody will close it, so it is both doubled and lost.
    (space,) = fleet.herdr.call("workspace.list")["workspaces"]
    label = f"{first.session} [copy]"
    fleet.herdr.call("tab.create", {"workspace_id": space["workspace_id"], "label": label})
    time.sleep(1)


def harm_the_base(fleet):
    """Takes the teammate's first push and all since off the base, and puts commits on twice."""
    git = fleet.checkout.on_remote
    push = next(entry for entry in fleet.diary() if entry.event == "pushed")
    tip = f"{push.commit}^"
    for subject in (rote.subject(1), push.subject) * 2:
        tip = git("commit-tree", "-p", tip, "-m", subject, f"{tip}^{{tree}}").strip()
    git("update-ref", "refs/heads/trunk", tip)


def _first_message(fleet):
    """To a reviewer: a repeat to an author could hide its lost report, or its rest."""
    heard = (entry for entry in fleet.diary() if entry.event == "heard")
    return next((entry for entry in heard if entry.session.startswith("reviewer")), None)


def _repeat_message(fleet, heard):
    """With the mark gone by which the hook would refuse it."""
    (mark,) = fleet.checkout.state.glob(f"sessions/*/messages/{heard.message}.read")
    mark.unlink()
    line = {"message": {"content": mark.with_suffix(".md").read_text()}}
    with socket.socket(socket.AF_UNIX) as inbox:
        inbox.connect(str(fleet.desk / f"{heard.pid}.sock"))
        inbox.sendall(json.dumps(line).encode() + b"\n")
