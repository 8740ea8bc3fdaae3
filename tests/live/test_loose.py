"""Loose tickets through the command line, with real herdr, Claude Code, git and gh."""

import pytest

from tests.live.machine import wait_until
from tests.standins.github import GitHubStandIn

SECONDS = 240

pytestmark = pytest.mark.parametrize("site", ["real-herdr"], indirect=True)


def rests_after(checkout, count):
    def is_at_rest():
        status = checkout.read("status")
        stages = [ticket["stage"] for ticket in status["tickets"]]
        return stages == ["finished"] * count and not status["milestones"]

    wait_until(is_at_rest, SECONDS, checkout.account)


def test_a_line_of_text_lands_where_nothing_has_run_and_there_is_no_github(site):
    assert "Filed as #900001" in site.one.huntaway("add", "Add an apology").stdout

    rests_after(site.one, 1)
    assert site.one.on_remote("show", "trunk:apology.txt") == "sori\n"
    assert site.tabs.open_now() == {}


def test_a_labelled_issue_and_an_added_one_land_and_close_on_github(site):
    checkout = site.one
    with GitHubStandIn(site.root, checkout.remote) as github:
        site.env |= github.environment
        checkout.configure("huntaway.pull-request.toml", **site.tools)
        github.add_issue("Add an apology", labels=["ready"])
        github.add_issue("Add thanks", labels=["ready"])
        github.issues[2]["assignees"] = [{"login": "ann"}]

        said = checkout.huntaway("run", "--label", "ready", "--yes").stdout
        assert "#2 is passed over: it is assigned to ann." in said
        checkout.huntaway("add", "Add a toast")
        rests_after(checkout, 2)
        checkout.huntaway("down")

    issues = (each for each in github.issues.values() if "pull_request" not in each)
    assert {each["title"]: each["state"] for each in issues} == {
        "Add an apology": "closed",
        "Add thanks": "open",
        "Add a toast": "closed",
    }
    assert (len(github.merges), github.milestones) == (2, {})
