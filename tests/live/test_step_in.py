"""The user in an agent's tab, on the real herdr and the real Claude Code."""

import threading
import time

import pytest

from tests.live.machine import wait_until
from tests.standins.model import bash, report, write

AGENT = "agent-m1-1"
PLAN = '[[milestone]]\ntitle = "M1"\n[[milestone.ticket]]\nnumber = 1\ntitle = "Greet"\n'
DRAFT, REST = "Call the file", " hello.txt please"
STASH = "ctrl+s"
COMMAND = "touch allowed"
PROMPT_WITHIN = 10  # seconds
DIALOG_TAKES_KEYS_AFTER = 1  # seconds
TURN = 20  # seconds, after which a session that is alone gets a reminder


class Agent:
    """Its model keeps the session waiting until the test lets it go on."""

    def __init__(self):
        self.may_plan, self.thinks, self.was_interrupted = (threading.Event() for _ in range(3))
        self.asked_at = 0.0

    def __call__(self, turn):
        match turn.kind:
            case "write-plan":
                self.may_plan.wait(120)
                yield report(kind="plan", text="Greet.", files=["hello.txt"])
            case "implement":
                self.asked_at = time.monotonic()
                yield bash(COMMAND)
                self.thinks.set()
                self.was_interrupted.wait(120)
            case "remind":
                yield write("hello.txt", "hello\n")
                yield bash("git add -A")
                yield bash("git commit -m Greet")
                yield report(kind="implemented", decisions="Named as the user said.")
            case _:
                yield report(kind="findings", findings=[])


@pytest.mark.parametrize("site", ["real-herdr"], indirect=True)
def test_a_draft_a_prompt_and_a_visit(site):
    checkout, turns = site.one, site.model.turns
    agent = site.model.script = Agent()
    (site.root / "plan.toml").write_text(PLAN)
    with (checkout.folder / "huntaway.toml").open("a") as config:
        config.write(f'[waits]\nturn = "{TURN}s"\n[confinement]\nenabled = false\n')

    def soon(condition):
        return wait_until(condition, 45, lambda: f"{screen()}{checkout.account()}")

    def screen():
        return site.herdr.call("pane.read", {"pane_id": pane, "source": "visible"})["read"]["text"]

    def enter(**keystrokes):
        site.herdr.call("pane.send_input", {"pane_id": pane, **keystrokes})

    def is_with_user():
        return "with you" in checkout.huntaway("status").stdout

    checkout.huntaway("run", site.root / "plan.toml", "--yes")
    wait_until(lambda: turns, 90, checkout.account)
    [tab] = [tab for tab, label in site.tabs.open_now().items() if label.startswith(AGENT)]
    panes = site.herdr.call("pane.list")["panes"]
    [pane] = [each["pane_id"] for each in panes if each["tab_id"] == tab]

    enter(text=DRAFT)
    soon(lambda: DRAFT in screen())
    agent.may_plan.set()

    line = f"{AGENT} waits at a prompt in the tab of that name: Bash: {COMMAND}"
    soon(lambda: checkout.read("inbox")["blocked"] == [line])
    assert time.monotonic() - agent.asked_at < PROMPT_WITHIN
    assert checkout.huntaway("answer", "1", "yes", check=False).returncode
    checkout.huntaway("give-back", "1", check=False)
    assert checkout.huntaway("inbox").stdout.startswith(f"{AGENT} waits at a prompt")
    assert not (turns[0].cwd / "allowed").exists()
    assert DRAFT in screen()
    assert not is_with_user()

    enter(keys=[STASH])  # Claude Code takes no answer while there is a draft
    soon(lambda: "Send or clear" not in screen())
    time.sleep(DIALOG_TAKES_KEYS_AFTER)
    assert not agent.thinks.is_set()
    enter(keys=["enter"])
    soon(agent.thinks.is_set)
    assert (turns[0].cwd / "allowed").exists()
    soon(lambda: not checkout.read("inbox")["blocked"])
    enter(keys=[STASH])
    soon(lambda: DRAFT in screen())
    assert DRAFT not in str(site.model.requests)
    assert not is_with_user()

    enter(keys=["esc"])
    soon(is_with_user)
    agent.was_interrupted.set()
    enter(text=REST)
    soon(lambda: DRAFT + REST in screen())
    enter(keys=["enter"])
    soon(lambda: DRAFT + REST in str(site.model.requests))
    time.sleep(TURN + 5)
    assert is_with_user()
    assert [turn.kind for turn in turns] == ["write-plan", "implement"]

    checkout.huntaway("give-back", "1")
    soon(lambda: checkout.read("status")["tickets"][0]["stage"] == "finished")
    [review] = [turn for turn in turns if turn.kind == "review"]
    assert f"From the user: {DRAFT}{REST}" in review.text
