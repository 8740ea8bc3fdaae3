"""One ticket with every optional session, a correction, and handoffs, on the real Claude Code."""

import pytest

from tests.live.machine import wait_until
from tests.live.phrase_book import QUESTION
from tests.standins.model import ToolCall, bash, report, write

PLAN = """
[approval]
every_plan = true
[sessions]
operator = true
orchestrator = true
[[milestone]]
title = "M1"
[[milestone.ticket]]
number = 1
title = "Add a greeting"
files = ["greeting.txt"]
"""
RULING = "The rest of the book is Welsh."
CORRECTION = "End it with `$(a smile)`"


class Script:
    def __init__(self):
        self.plans = []
        self.to_pass_on = []

    def __call__(self, turn):
        match turn.kind:
            case "write-plan":
                self.plans.append(turn.text)
                questions = [QUESTION] * (len(self.plans) == 1)
                plan = {"text": f"Plan {len(self.plans)}", "files": ["greeting.txt"]}
                return [report(kind="plan", **plan, questions=questions)]
            case "advise":
                rulings = [{"question": 1, "choice": 2, "reason": RULING}]
                return [report(kind="rulings", rulings=rulings)]
            case "implement":
                text = "helo :)\n" if CORRECTION in "".join((*self.plans, turn.text)) else "helo\n"
                commit = [bash("git add -A"), bash('git commit -m "Greet"')]
                done = report(kind="implemented", decisions="Wrote it.")
                return [write("greeting.txt", text), *commit, done]
            case "write-handoff":
                return [report(kind="handover", prompt=f"Go on from {turn.session_id}.")]
            case "host-inbox" | "take-over":
                return [report(kind="ready")]
            case "notice" if "Pass it on" in turn.text:
                return [ToolCall("mcp__huntaway__pass_on", each) for each in self.to_pass_on]
            case "notice":
                return []
        return [report(kind="findings", findings=[])]


@pytest.mark.slow
def test_a_ticket_is_advised_corrected_handed_off_and_approved_in_the_operators_tab(site):
    checkout, model, herdr = site.one, site.model, site.herdr
    script = model.script = Script()

    def soon(condition):
        return wait_until(condition, 120, checkout.account)

    def asked(start):
        questions = checkout.read("inbox")["questions"]
        return next((each["id"] for each in questions if start in each["text"]), None)

    def turns(kind):
        return [turn for turn in model.turns if turn.kind == kind]

    def tabs(start):
        return [tab for tab, label in site.tabs.open_now().items() if label.startswith(start)]

    (site.root / "plan.toml").write_text(PLAN)
    checkout.huntaway("run", site.root / "plan.toml", "--yes")
    soon(lambda: asked("is ready: Plan 1"))  # a ruling needs no new plan

    for count, session in enumerate(("1", "operator-m1"), 1):
        checkout.huntaway("hand-off", session)
        soon(lambda count=count: len(turns("take-over")) == count)
    for old, new in zip(turns("write-handoff"), turns("take-over"), strict=True):
        assert old.session_id != new.session_id
        assert f"Go on from {old.session_id}." in new.text
    soon(lambda: len(tabs("operator-m1")) == len(tabs("agent-m1-1")) == 1)

    checkout.huntaway("correct", "1", CORRECTION)
    question = soon(lambda: asked("is ready: Plan 2"))
    ruled = [line for line in script.plans[1].splitlines() if RULING in line]
    assert ruled
    assert "From the user" not in "".join(ruled)
    (pane,) = (p for p in herdr.call("pane.list")["panes"] if p["tab_id"] in tabs("operator-m1"))
    herdr.call(
        "pane.send_input", {"pane_id": pane["pane_id"], "text": "Approve it", "keys": ["enter"]}
    )
    soon(lambda: "Approve it" in str(model.requests[-1]["messages"][-2:]))
    script.to_pass_on = [{"question": question, "words": w} for w in ("Abort it", "Approve it")]
    checkout.huntaway("tell", "operator-m1", "Pass it on")

    checkout.huntaway("answer", soon(lambda: asked("The work on")), "Close it")
    assert checkout.on_remote("show", "trunk:greeting.txt") == "helo :)\n"
    checkout.huntaway("stop", "planner-m1")
    soon(lambda: checkout.huntaway("stop", "operator-m1", check=False).returncode == 0)
    soon(lambda: site.tabs.open_now() == {})
    assert checkout.huntaway("replay").returncode == 0
