"""A question to an agent whose change is in review, on the real Claude Code."""

import threading

import pytest

from tests.live.machine import wait_until
from tests.standins.model import bash, report, write

PLAN = '[[milestone]]\ntitle = "M1"\n[[milestone.ticket]]\nnumber = 1\ntitle = "Greet"\n'
ANSWER = "The issue named no language."


class Sessions:
    """The agent takes the question for an order. The reviewer waits for the test."""

    def __init__(self):
        self.may_pass = threading.Event()

    def __call__(self, turn):
        match turn.kind:
            case "write-plan":
                yield report(kind="plan", text="Greet.", files=["hello.txt"])
            case "implement":
                yield write("hello.txt", "hello\n")
                yield bash("git add -A && git commit -m Greet")
                yield report(kind="implemented", decisions="In English.")
            case "inquiry":
                yield bash("git log -1 --format='seen %s'")
                yield write("bonjour.txt", "bonjour\n")
                yield bash("git commit --allow-empty -m French")
                number = int(turn.text.partition('"to": ')[2].partition(",")[0])
                yield report(kind="reply", to=number, answer=ANSWER)
            case _:
                self.may_pass.wait(120)
                yield report(kind="findings", findings=[])


@pytest.mark.slow
def test_a_question_is_answered_and_changes_nothing(site):
    checkout, turns = site.one, site.model.turns
    sessions = site.model.script = Sessions()
    (site.root / "plan.toml").write_text(PLAN)
    checkout.huntaway("run", site.root / "plan.toml", "--yes")
    wait_until(lambda: any(turn.kind == "review" for turn in turns), 120, checkout.account)

    assert ANSWER in checkout.huntaway("ask", "1", "Why not in French?").stdout
    assert "your question on #1" in checkout.huntaway("inbox").stdout
    assert "seen Greet" in site.model.results.values()
    assert not (turns[0].cwd / "bonjour.txt").exists()

    sessions.may_pass.set()
    wait_until(
        lambda: checkout.read("status")["tickets"][0]["stage"] == "finished", 60, checkout.account
    )
    assert [turn.kind for turn in turns] == ["write-plan", "implement", "review", "inquiry"]
    assert checkout.on_remote("ls-tree", "--name-only", "trunk").split() == [
        "check.sh",
        "hello.txt",
    ]
