"""The real Claude Code in the real herdr, behind a dialog, with no login, and with no inbox."""

import json
import threading
import time
from pathlib import Path

import pytest

from tests.live.machine import wait_until
from tests.standins.model import bash, expired_login, report, write

TICKET = '[[milestone.ticket]]\nnumber = {0}\ntitle = "Greet {0}"\n'
PLAN = '[[milestone]]\ntitle = "M1"\n' + TICKET.format(1) + TICKET.format(2)
LOGGED_OUT = "claude is not logged in: agent-m1-1, agent-m1-2"

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("site", ["real-herdr"], indirect=True)]


class Account:
    def __init__(self):
        self.is_logged_in = threading.Event()

    def __call__(self, turn):
        if not self.is_logged_in.is_set():
            yield expired_login()
        elif turn.kind in ("write-plan", "remind"):
            yield report(kind="plan", text="Greet.", files=[f"{turn.ticket}.txt"])
        elif turn.kind == "implement":
            yield write(f"{turn.ticket}.txt", "hello\n")
            yield bash("git add -A && git commit -m Greet")
            yield report(kind="implemented", decisions="None.")
        else:
            yield report(kind="findings", findings=[])


def test_each_is_one_question_and_the_same_sessions_land_their_tickets(site):
    checkout, account = site.one, Account()
    site.model.script = account
    state = Path(site.env["CLAUDE_CONFIG_DIR"]) / ".claude.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | {"projects": {}}))
    (site.root / "plan.toml").write_text(PLAN)

    def soon(condition, seconds):
        return wait_until(condition, seconds, checkout.account, pause=2)

    def asked(about):
        return [each for each in checkout.read("inbox")["questions"] if about in each["text"]]

    checkout.huntaway("run", site.root / "plan.toml", "--yes")
    [dialog] = soon(lambda: asked("shows a dialog at its start"), 60)
    assert "trust" in dialog["text"]
    assert not checkout.read("inbox")["reports"]
    for pane in site.herdr.call("pane.list")["panes"]:
        for key in ("down", "enter"):
            site.herdr.call("pane.send_keys", {"pane_id": pane["pane_id"], "keys": [key]})
            time.sleep(1)

    soon(lambda: checkout.read("status")["troubles"] == [LOGGED_OUT], 60)
    [login] = soon(lambda: asked("is not logged in"), 15)
    assert not asked("dialog")
    account.is_logged_in.set()
    checkout.huntaway("answer", login["id"], "a")

    soon(lambda: asked("Close the milestone?"), 180)
    assert {each["stage"] for each in checkout.read("status")["tickets"]} == {"finished"}
    authors = {turn.session_id for turn in site.model.turns if turn.kind != "review"}
    assert len(authors) == 2


def test_a_session_that_refuses_its_inbox_is_typed_to_with_no_question(site):
    checkout = site.one
    account = site.model.script = Account()
    account.is_logged_in.set()
    own = Path(site.env["CLAUDE_CONFIG_DIR"]) / "settings.json"
    own.write_text(json.dumps(json.loads(own.read_text()) | {"crossSessionInbound": "refuse"}))
    (site.root / "plan.toml").write_text(PLAN.removesuffix(TICKET.format(2)))

    checkout.huntaway("run", site.root / "plan.toml", "--yes")
    [first] = wait_until(lambda: checkout.read("inbox")["questions"], 240, checkout.account, 3)
    assert "Close the milestone?" in first["text"], first["text"]
    assert [turn.kind for turn in site.model.turns] == ["write-plan", "implement", "review"]
