"""A ticket that the user takes over, and one that meets the usage limit, on real programs."""

import re
import time
from pathlib import Path

import pytest

from tests.live.machine import wait_until
from tests.standins.model import bash, report, usage_limit, write

pytestmark = pytest.mark.parametrize("site", ["real-herdr"], indirect=True)

PLAN = """
[[milestone]]
title = "v1 — Thanks"

[[milestone.ticket]]
number = 1
title = "Add thanks"
files = ["thanks.txt"]
"""
SECONDS = 150


def begin(site, script):
    """`script` has the actions for the kinds of turn that differ from a plain ticket's."""
    plain = {
        "write-plan": lambda: [report(kind="plan", text="Write it.", files=["thanks.txt"])],
        "review": lambda: [report(kind="findings", findings=[])],
        "stop": lambda: [report(kind="findings", findings=[])],
    }
    site.model.script = lambda turn: (plain | script)[turn.kind]()
    plan = site.root / "plan.toml"
    plan.write_text(PLAN, encoding="utf-8")
    site.one.huntaway("run", plan, "--yes")


class Status:
    """Each reading also checks that the ticket's cost has not fallen."""

    def __init__(self, checkout):
        self.checkout, self.cost = checkout, 0

    def read(self):
        status = self.checkout.read("status")
        for ticket in status["tickets"]:
            assert (ticket["cost_usd"] or 0) >= self.cost
            self.cost = ticket["cost_usd"] or 0
        return status

    def until(self, holds):
        wait_until(lambda: holds(self.read()), SECONDS, self.checkout.account)

    def reaches(self, stage):
        self.until(lambda status: [ticket["stage"] for ticket in status["tickets"]] == [stage])


def kinds(site):
    return [turn.kind for turn in site.model.turns if turn.kind != "stop"]


def test_a_commit_by_hand_lands_after_a_verify_and_a_review(site):
    checkout, status = site.one, Status(site.one)

    def dawdle():
        while not taken:
            time.sleep(0.2)
        return []

    taken = ""
    begin(site, {"implement": dawdle})
    try:
        status.until(lambda _: "implement" in kinds(site))
        taken = checkout.huntaway("take", "1").stdout
    finally:
        taken = taken or "It failed."

    worktree = Path(re.search(r"Worktree:\s+(\S+)", taken)[1])
    (label,) = site.tabs.open_now().values()
    assert f"Session: {label.split()[0]}, " in taken
    assert re.search(r"#1 +taken", checkout.huntaway("status").stdout)
    (worktree / "thanks.txt").write_text("diolch yn fawr\n")
    refused = checkout.huntaway("give-back", "1", check=False)
    assert refused.returncode
    assert "thanks.txt" in refused.stdout + refused.stderr

    status.read()
    checkout.huntaway("down")
    assert status.read()["tickets"][0]["cost_usd"] > 0
    checkout.huntaway("run")
    checkout.git("-C", worktree, "add", "thanks.txt")
    checkout.git("-C", worktree, "commit", "-m", "Thank by hand")
    assert "verified and reviewed" in checkout.huntaway("give-back", "1").stdout

    status.reaches("finished")
    assert checkout.on_remote("log", "-1", "--format=%s", "trunk") == "Thank by hand\n"
    assert kinds(site) == ["write-plan", "implement", "review"]
    assert not worktree.exists()


def test_a_usage_limit_pauses_a_ticket_until_the_reset_and_then_it_lands(site):
    checkout, status = site.one, Status(site.one)
    site.herdr.env["CLAUDE_CODE_OAUTH_TOKEN"] = site.herdr.env.pop("ANTHROPIC_API_KEY")
    site.herdr.restart()  # only a subscriber's sessions show the usage windows

    def build():
        commit = (bash("git add -A"), bash('git commit -m "Add thanks"'))
        return [write("thanks.txt", "diolch\n"), *commit, report(kind="implemented", decisions="")]

    begin(site, {"implement": lambda: [usage_limit(int(time.time()) + 15)], "remind": build})
    status.reaches("quota_blocked")
    status.until(lambda found: found["keeps_reserve"])
    assert "five-hour 100%" in checkout.huntaway("status").stdout
    assert kinds(site) == ["write-plan", "implement"]

    status.reaches("finished")
    assert checkout.on_remote("show", "trunk:thanks.txt") == "diolch\n"
    assert not status.read()["keeps_reserve"]


@pytest.mark.slow
@pytest.mark.parametrize(("first", "second"), [("claude", "codex"), ("codex", "claude")])
def test_another_kind_finishes_what_one_at_its_limit_has_begun(site, first, second):
    checkout, status = site.one, Status(site.one)
    site.herdr.env["CLAUDE_CODE_OAUTH_TOKEN"] = site.herdr.env.pop("ANTHROPIC_API_KEY")
    site.herdr.restart()
    with (checkout.folder / "huntaway.toml").open("a") as settings:
        both = f'["{first}", "{second}"]'
        settings.write(f"[sessions.kinds]\nagent = {both}\nreviewer = {both}\n")

    def build():
        if site.model.turns[-1].assistant == first:
            return [write("thanks.txt", "diolch\n"), usage_limit(int(time.time()) + 3600)]
        assert "begun by another assistant" in str(site.model.requests[-1])
        commit = (bash("git add -A"), bash('git commit -m "Add thanks"'))
        return [*commit, report(kind="implemented", decisions="")]

    begin(site, {"implement": build, "notice": list})
    status.reaches("finished")

    assert checkout.on_remote("show", "trunk:thanks.txt") == "diolch\n"
    steps = (turn for turn in site.model.turns if turn.kind not in ("notice", "stop"))
    assert [(turn.assistant, turn.kind) for turn in steps] == [
        *((first, kind) for kind in ("write-plan", "implement")),
        *((second, kind) for kind in ("implement", "review")),
    ]
    assert [each["kind"] for each in status.read()["usage_limits"]] == [first]
    assert f"{first} is at its usage limit" in checkout.huntaway("status").stdout
