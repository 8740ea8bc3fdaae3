"""What the real assistants leave running, and the refs that they move, in a sandbox and out."""

import fcntl
import json

import pytest

from tests.live.machine import wait_until
from tests.standins.model import bash, report, write
from tests.standins.responses import codex_environment

PLAN = '[[milestone]]\ntitle = "M1"\n[[milestone.ticket]]\nnumber = 1\ntitle = "Greet"\n'
RECKLESS = {"sandbox_mode": "danger-full-access", "approval_policy": "never"}
SPARE = "huntaway/spare"  # both sandboxes let a session write it


def is_held(lock):
    with lock.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@pytest.mark.slow
@pytest.mark.parametrize("site", ["real-herdr"], indirect=True)
@pytest.mark.parametrize("is_confined", [True, False])
@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_servers_end_with_the_ticket_and_a_moved_branch_goes_back(site, kind, is_confined):
    checkout, lock, were_up = site.one, site.root / "serving", []
    server = f"flock --shared {lock} sleep 600"

    def sessions(turn):
        match turn.kind:
            case "write-plan":
                yield report(kind="plan", text="Greet.", files=["hello.txt"])
            case "implement":
                checkout.git("commit", "--allow-empty", "-m", "The user's own")
                checkout.git("tag", "mine")
                yield bash(server, run_in_background=True)
                yield bash(f"nohup {server} >/dev/null 2>&1 & (setsid {server} >/dev/null 2>&1 &)")
                yield write("hello.txt", "hello\n")
                yield bash(f"git add -A && git commit -m Greet && git branch -f {SPARE}")
                yield report(kind="implemented", decisions="None.")
            case _:
                were_up.append(is_held(lock))
                yield report(kind="findings", findings=[])

    site.model.script = sessions
    lock.touch()
    with (checkout.folder / "huntaway.toml").open("a") as settings:
        settings.write(f'\n[sessions]\nkind = "{kind}"\n')
        settings.write(f"[confinement]\nenabled = {json.dumps(is_confined)}\n")
    if not is_confined:
        codex_environment(site.root / "home", site.model, **RECKLESS)
        allowed = {"permissions": {"defaultMode": "default", "allow": ["Bash"]}}
        (site.root / "home/claude/settings.json").write_text(json.dumps(allowed))
    hook = checkout.folder / ".git/hooks/commit-msg"
    hook.write_text('#!/bin/sh\nprintf "\\nSeen-by: hook\\n" >> "$1"\n')
    hook.chmod(0o755)
    checkout.git("branch", SPARE)
    before = checkout.git("rev-parse", SPARE).strip()
    (site.root / "plan.toml").write_text(PLAN)

    checkout.huntaway("run", site.root / "plan.toml", "--yes")
    wait_until(
        lambda: [each["stage"] for each in checkout.read("status")["tickets"]] == ["finished"],
        60,
        checkout.account,
        pause=2,
    )

    assert were_up[0]
    assert not is_held(lock)
    moved = checkout.git("log", "-1", "--format=%H %cn %B", SPARE).split()
    assert moved[1:] == ["Test", "Greet", "Seen-by:", "hook"]
    inbox = " ".join(checkout.huntaway("inbox").stdout.split())
    assert f"agent-m1-1 moved refs/heads/{SPARE} from {before[:12]} to {moved[0][:12]}" in inbox
    assert inbox.count(", by `git") == 1
    checkout.huntaway("answer", "1", "Put it back")
    wait_until(lambda: checkout.git("rev-parse", SPARE).strip() == before, 20, checkout.account)
