"""From a title to a landed ticket, with real git and Claude Code."""

import pytest

from tests.live.machine import wait_until
from tests.standins.model import bash, report, write

PLAN = '[[milestone]]\ntitle = "M1"\ndescription = "Greet."\ndraft = true\n'
DRAFT = {"title": "Add a greeting", "body": "Say hello.", "files": ["greeting.txt"]}


class Script:
    def __init__(self):
        self.seen = {}  # by the planner, in its folder, at each step

    def __call__(self, turn):
        if turn.kind in ("draft-issues", "sort-findings"):
            self.seen[turn.kind] = turn.cwd, {path.name for path in turn.cwd.iterdir()}
        match turn.kind:
            case "draft-issues":
                return [report(kind="drafts", drafts=[DRAFT])]
            case "write-plan":
                return [report(kind="plan", text="Write it.", files=DRAFT["files"])]
            case "implement":
                commit = [bash("git add greeting.txt"), bash('git commit -m "Greet"')]
                done = report(kind="implemented", decisions="None.", follow_ups=["It is curt."])
                return [write("greeting.txt", "helo\n"), *commit, done]
            case "sort-findings":
                drop = {"action": "drop", "title": "It is curt.", "body": "It will do."}
                return [report(kind="proposals", proposals=[drop])]
        return [report(kind="findings", findings=[])]


@pytest.mark.slow
def test_two_approvals_start_a_draft_and_its_planner_reads_what_has_landed(site):
    checkout, script, asked = site.one, Script(), []
    site.model.script = script
    config = checkout.folder / "huntaway.toml"
    config.write_text(config.read_text().replace("[repo]\n", '[repo]\nsetup = ["touch set-up"]\n'))
    (site.root / "plan.toml").write_text(PLAN)

    def is_closed():
        for question in checkout.read("inbox")["questions"]:
            asked.append(question["text"])
            checkout.huntaway("answer", question["id"], "a")
        return [each["life"] for each in checkout.read("status")["milestones"]] == ["closed"]

    checkout.huntaway("run", site.root / "plan.toml", "--yes", "--close")
    wait_until(is_closed, 300, checkout.account, 1)

    milestone, drafts = asked
    assert milestone.startswith("The milestone would be posted")
    assert drafts.startswith("The planner has drafted")
    (folder, before), (_, after) = script.seen["draft-issues"], script.seen["sort-findings"]
    assert "set-up" in before
    assert after - before == {"greeting.txt"}
    assert not (checkout.folder / "greeting.txt").exists()

    checkout.huntaway("clean")
    assert folder.exists()
    checkout.huntaway("stop", "planner-m1")
    wait_until(lambda: not folder.exists(), 120, checkout.account)
    wait_until(lambda: not checkout.git("branch", "--list", "huntaway/*"), 30, checkout.account)
