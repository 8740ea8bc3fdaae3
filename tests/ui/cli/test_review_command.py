"""`huntaway review` with no terminal, against a daemon whose ports are twins."""

import json

import pytest
from click.testing import CliRunner

from adapters.daemon import api, client
from adapters.support.errors import SetupError
from adapters.ui.cli.main import main
from adapters.views import shapes
from tests.daemon.bench import bench_of, plan_of, until
from tests.ui.cli.test_word_commands import say
from tests.ui.console.desk import change


def waiting(bench):
    return {each["ticket"]: each for each in json.loads(say(bench, "review --json"))["changes"]}


@pytest.mark.slow
def test_changes_are_listed_sent_back_and_approved_as_one_train():
    tickets = (f'title = "Part {n}"\nfiles = ["{n}.py"]' for n in (1, 2, 3))
    with bench_of(plan_of(*tickets, settings="[approval]\nevery_change = true")) as bench:
        bench.start()
        until(lambda: len(waiting(bench)) == 3)
        assert "#2 Part 2 • every change waits for you" in say(bench, "review")
        assert r"Files 2.py Diff --- a/one.py" in say(bench, "review 2")
        assert r"+new \x1b[2J" in say(bench, "review 2")
        assert "+up to" in json.loads(say(bench, "review 2 --json"))["changes"][0]["diff"]
        assert "`huntaway review` shows 3 changes" in say(bench, "inbox")

        first, old = (waiting(bench)[number]["question"] for number in (1, 3))
        assert "#3 goes back" in say(bench, "review 3 --send-back a")  # no letter of a choice
        new = until(lambda: waiting(bench).get(3))
        assert new["replaces"] == old
        assert f"{new['question']} --approve" in say(bench, "review 1 3 --approve", 1)
        assert "no change waits" in say(bench, f"review 1 {old} --approve", 1)
        with pytest.raises(SetupError, match="#3 no longer waits"):
            client.say(bench.home, api.Approve((first, old)))
        assert len(waiting(bench)) == 3

        assert "Approved #1, #2, #3." in say(bench, f"review 1 2 {new['question']} --approve")
        until(lambda: bench.stages() == ["finished"] * 3)
        assert [len(train.tickets) for train in bench.status().lander.ended_trains] == [3]
        assert say(bench, "review") == "No change waits for you."


@pytest.fixture
def review(monkeypatch):
    """The command, where #1 is plain and #2 has a disputed finding. It notes what it sends."""
    finding = shapes.Finding("Tests are off.", "contested", "Intended.", "They apply.")
    changes = shapes.Changes((change(1), change(2, kind="dispute", waives=(finding,))))

    def review(command):
        return CliRunner().invoke(main, ["review", *command.split()])

    review.sent = []
    monkeypatch.setattr("adapters.ui.cli.review.here", lambda: None)
    monkeypatch.setattr(client, "call", lambda *_: changes)
    monkeypatch.setattr(client, "say", lambda _, request: review.sent.append(request) or "")
    return review


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [
        ("1 2 --approve", 1, "approving #2 would waive 1 finding"),
        ("1 2 --waive", 2, "exactly one ticket"),
        ("1 2 --send-back why", 2, "exactly one ticket"),
        ("1 --send-back=", 2, "needs words"),
        ("--approve", 2, "needs the tickets"),
        ("1 --approve --send-back why", 2, "only one of"),
        ("1 9 --approve", 1, "#9 waits for no review"),
    ],
)
def test_a_word_that_is_not_clear_is_refused_whole(review, command, code, words):
    result = review(command)

    assert (result.exit_code, review.sent) == (code, [])
    assert words in result.stderr


def test_a_finding_is_shown_with_both_sides_and_waived_by_its_own_flag(review):
    assert "Tests are off.\n  Author:   Intended.\n  Reviewer: They apply." in review("2").stdout

    review("2 --waive")

    assert review.sent[-1] == api.Approve(("agent-m1-2-1.1",))


def test_show_names_all_commits_of_a_change_and_gives_its_account(monkeypatch):
    fixed = shapes.Finding("Off by one.", "fixed")
    shown = shapes.ShownTicket(
        1, "One", "", "finished", "", "", "b2", "", "a1", ("Kept it.",), ("Windows.",), (fixed,)
    )
    monkeypatch.setattr("adapters.ui.cli.inbox.here", lambda: None)
    monkeypatch.setattr(client, "call", lambda *_: shown)

    printed = " ".join(CliRunner().invoke(main, ["show", "1"]).stdout.split())

    assert printed.endswith(
        "Landed as: a1..b2 Decisions • Kept it. Untested • Windows. Findings • Fixed: Off by one."
    )
