"""The daemon captions its sessions in real herdr, through restarts, and jumps to their tabs."""

import threading

import pytest

from adapters.daemon import api, client
from adapters.project.home import Home
from tests.live.machine import wait_until
from tests.standins.model import report

PLAN = """
[[milestone]]
title = "v1"

[[milestone.ticket]]
number = 1
title = "Add a \\u001b[31m greeting"
files = ["greeting.txt"]
"""


@pytest.mark.parametrize("site", ["real-herdr"], indirect=True)
def test_the_sidebar_follows_a_ticket(site, request):
    may_plan, is_over = threading.Event(), threading.Event()
    request.addfinalizer(is_over.set)

    def dawdle(turn):
        if turn.kind == "write-plan":
            may_plan.wait(120)
            yield report(kind="plan", text="Write it.", files=["greeting.txt"], questions=[])
        else:
            is_over.wait(120)

    def seen(key):
        return site.herdr.call("session.snapshot")["snapshot"][key]

    def until_it_shows(stage):
        wanted = f"#1 {stage} · Add a \\x1b[31m greeting"
        return wait_until(
            lambda: [p["pane_id"] for p in seen("panes") if p.get("display_agent") == wanted],
            90,
            lambda: f"{seen('panes')}\n{site.one.account()}",
        )

    site.model.script = dawdle
    site.herdr.call("workspace.create", {"cwd": str(site.one.folder), "focus": True})
    (site.root / "plan.toml").write_text(PLAN)
    site.one.huntaway("run", site.root / "plan.toml", "--yes")
    until_it_shows("planning")

    site.one.kill_daemon()
    site.one.huntaway("run")
    may_plan.set()
    until_it_shows("executing")

    site.herdr.restart()
    [pane] = until_it_shows("executing")
    assert seen("focused_pane_id") != pane
    said = client.say(Home(site.one.folder, site.one.state), api.Focus(1))
    assert (said, seen("focused_pane_id")) == ("herdr shows agent-v1-1.", pane)
