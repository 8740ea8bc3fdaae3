"""A whole milestone through the command line, with real git, Claude Code and gh."""

import random
import time
from collections import Counter

import pytest

from tests.live.machine import wait_until
from tests.live.phrase_book import (
    ANSWER,
    EXAMPLE,
    FILES_AT_THE_END,
    FINDING,
    MILESTONE,
    QUESTION,
    TICKETS,
)
from tests.standins.github import GitHubStandIn

KILLS = 25
FEW_KILLS = 5
KILLS_IN_A_ROW = 5
SECONDS = 420
PAUSE = 1  # between looks, each of which starts an interpreter
CLOSING = "The work on"

# The start of each question that the run should ask, and the user's words.
ANSWERS = {
    QUESTION["question"]: ANSWER,
    "The milestone would be posted": "Approve it",
    "The planner has drafted 5 issues": "Post them all",
    CLOSING: "Close it",
}

# Each run takes minutes, and one with kills asks all that one without does.
with_and_without_kills = pytest.mark.parametrize(
    ("site", "kills"),
    [
        ("stand-in", FEW_KILLS),
        pytest.param("stand-in", KILLS, marks=pytest.mark.slow),
        ("real-herdr", KILLS),
        ("real-herdr", 0),
    ],
    indirect=["site"],
)


class User:
    """Answers what is expected, fails on anything else, and may kill the daemon now and then."""

    def __init__(self, checkout, kills=0):
        self.checkout, self.kills_left = checkout, kills
        self.asked = {}
        self._draw = random.Random(kills)

    def is_done(self):
        checkout = self.checkout
        if self.kills_left:
            self._kill()
        for question in checkout.read("inbox")["questions"]:
            words = [
                words for start, words in ANSWERS.items() if question["text"].startswith(start)
            ]
            assert words, f"{question}\n{checkout.account()}"
            self.asked[question["id"]] = question["text"]
            checkout.huntaway("answer", question["id"], words[0])
        # No milestone closes before the user is asked.
        if not any(text.startswith(CLOSING) for text in self.asked.values()):
            return False
        return [each["life"] for each in checkout.read("status")["milestones"]] == ["closed"]

    def _kill(self):
        """Once under `run`, and then a few times at any moment of a daemon's life."""
        self.checkout.kill_daemon()
        for _ in range(KILLS_IN_A_ROW - 1):
            with self.checkout.daemon() as daemon:
                time.sleep(self._draw.uniform(0.3, 2.0))
                assert daemon.poll() is None, self.checkout.account()
        self.kills_left -= KILLS_IN_A_ROW
        self.checkout.huntaway("run")

    def see_it_through(self):
        wait_until(self.is_done, SECONDS, self.checkout.account, PAUSE)
        assert self.kills_left == 0, "the run ended before all its kills"


def assert_landed_and_tidy(checkout):
    assert [ticket["stage"] for ticket in checkout.read("status")["tickets"]] == ["finished"] * 5
    for name, text in FILES_AT_THE_END.items():
        assert checkout.on_remote("show", f"trunk:{name}") == text
    assert checkout.on_remote("branch", "--format=%(refname:short)").split() == ["trunk"]
    assert checkout.git("branch", "--format=%(refname:short)").split() == ["trunk"]
    _, *worktrees = checkout.git("worktree", "list").splitlines()
    assert [each for each in worktrees if "/scratch/verify-" not in each] == []  # the lander's stay
    assert checkout.huntaway("replay").returncode == 0


def assert_each_thing_happened_once(site, *users):
    turns = site.model.turns
    assert max(Counter((turn.cwd, turn.id) for turn in turns).values()) == 1
    implemented = Counter((turn.cwd, turn.ticket) for turn in turns if turn.kind == "implement")
    told = "\n".join(turn.text for turn in turns if turn.kind == "implement")
    assert sorted(implemented.values()) == sorted([1, 1, 1, 1, 2] * len(users)), told
    reviewed = Counter((turn.cwd, turn.ticket) for turn in turns if turn.kind == "review")
    assert sorted(reviewed.values()) == sorted([1, 1, 1, 1, 2] * len(users))
    assert any("DRAFT" in turn.text for turn in turns if turn.kind == "implement")
    assert any(FINDING in turn.text for turn in turns if turn.kind == "weigh-findings")
    assert {label: tabs for label, tabs in site.tabs.ever().items() if len(tabs) > 1} == {}
    for user in users:
        assert max(Counter(user.asked.values()).values()) == 1
        assert QUESTION["question"] in user.asked.values()


@pytest.mark.slow
@with_and_without_kills
def test_a_plan_file_lands_directly(site, kills):
    checkout, user = site.one, User(site.one, kills)
    checkout.huntaway("doctor")
    checkout.huntaway("run", EXAMPLE / "plan.toml", "--yes")
    user.see_it_through()

    assert_landed_and_tidy(checkout)
    assert_each_thing_happened_once(site, user)
    assert site.tabs.open_now() == {}
    subjects = checkout.on_remote("log", "--reverse", "--format=%s", "trunk").splitlines()
    assert sorted(subjects) == sorted(["Add the check", *(t["title"] for t in TICKETS)])
    assert subjects.index("Add a greeting") < subjects.index("Add a farewell")


@with_and_without_kills
def test_a_new_github_milestone_is_planned_and_lands_by_pull_request(site, kills):
    checkout, user = site.one, User(site.one, kills)
    with GitHubStandIn(site.root, checkout.remote) as github:
        site.env |= github.environment
        checkout.configure("huntaway.pull-request.toml", **site.tools)
        text = ("--title", MILESTONE["title"], "--description", MILESTONE["description"])
        checkout.huntaway("run", "v1.2", *text, "--yes")
        user.see_it_through()
        assert_landed_and_tidy(checkout)
        checkout.huntaway("down")

    assert_each_thing_happened_once(site, user)
    assert site.tabs.open_now() == {}
    assert [(m["title"], m["state"]) for m in github.milestones.values()] == [
        (MILESTONE["title"], "closed")
    ]
    issues = [issue for issue in github.issues.values() if "pull_request" not in issue]
    assert [(issue["title"], issue["state"]) for issue in issues] == [
        (t["title"], "closed") for t in TICKETS
    ]
    assert sorted(github.merges) == sorted(github.pulls)
    assert len(github.pulls) == 5
    # Each issue is told of its landing, and the first also of the answer.
    assert [len(github.comments[issue["number"]]) for issue in issues] == [2, 1, 1, 1, 1]
    assert len(checkout.on_remote("log", "--format=%s", "trunk").splitlines()) == 6


@pytest.mark.slow
def test_two_repositories_with_one_slug_share_a_herdr_with_the_user(site):
    herdr, typed = site.herdr, site.root / "typed"
    own = herdr.call("workspace.create", {"cwd": str(site.root), "label": "mine"})
    twin = {"workspace_id": own["workspace"]["workspace_id"], "label": "agent-v1.2-1"}
    pane = herdr.call("tab.create", twin | {"cwd": str(site.one.folder)})["root_pane"]["pane_id"]
    herdr.call("pane.send_input", {"pane_id": pane, "text": f"cat > {typed}", "keys": ["enter"]})
    before = site.tabs.open_now()

    users = [User(site.one), User(site.two)]
    for user in users:
        user.checkout.huntaway("run", EXAMPLE / "plan.toml", "--yes")
    wait_until(
        lambda: all([user.is_done() for user in users]),  # noqa: C419 (each must get its turn)
        SECONDS,
        lambda: site.one.account() + site.two.account(),
        PAUSE,
    )

    for user in users:
        assert_landed_and_tidy(user.checkout)
    assert_each_thing_happened_once(site, *users)
    assert site.tabs.open_now() == before
    assert typed.read_text() == ""
    running = herdr.call("pane.process_info", {"pane_id": pane})["process_info"]
    assert running["foreground_process_group_id"] != running["shell_pid"]
