"""`run` with issues, and `add`, as processes against a daemon whose ports are twins."""

import pytest
from click.testing import CliRunner

from adapters.daemon import tracker_choice
from adapters.daemon.lock import is_locked
from adapters.ports.trackers.registry import PLANS
from adapters.ui.cli.main import main
from tests.daemon.bench import bench_of, plan_of, until

THREE = plan_of('title = "One"', 'title = "Two"', 'title = "Three"', title="2025 Parser")


def has_rested(bench, *stages):
    return bench.stages() == list(stages) and not bench.status().milestones


@pytest.mark.slow
def test_issues_are_shown_and_asked_about_and_run_once():
    with bench_of(THREE) as bench:
        assert "there is no issue #99" in bench("run", 1, 99, code=1)
        assert "no open issue has the label “ready”" in bench("run", "--label", "ready", code=1)
        shown = bench("run", "#2", 1, typed="n\n", code=1)
        assert "general: 2 open tickets\n  #1 One\n  #2 Two\n" in shown
        assert not is_locked(bench.home)

        assert "#2 joins the fleet" in bench("run", 1, 2, typed="y\n")
        until(lambda: has_rested(bench, "finished", "finished"))
        assert "Loose tickets\n" in bench("status")
        assert "#1 is passed over: it has run already.\nNothing new" in bench("run", 1)
        assert "Filed as #4." in bench("add", "Fix the", "--flaky login test")
        until(lambda: has_rested(bench, *["finished"] * 3))
        assert bench.status().tickets[-1].title == "Fix the --flaky login test"

        assert "2025 has begun" in bench("run", "--milestone", 2025, "--yes")
        until(lambda: bench.stages() == ["finished"] * 4)
        slugs = [ticket.slug for ticket in bench.status().tickets]
        assert slugs == ["general", "general", "2025", "general"]


def test_add_needs_no_github_and_no_earlier_run():
    with bench_of(THREE) as bench:
        bench.home.config.write_text('[repo]\nbase = "main"\n')
        assert "only issues on GitHub have labels" in bench("run", "--label", "ready", code=1)

        assert "Changes land:" in bench("add", "Fix the login")

        until(lambda: has_rested(bench, "finished"))
        assert tracker_choice.current(bench.home) is PLANS


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "1", "m1"], "give one plan file"),
        (["run", "1", "--label", "ready"], "give one plan file"),
        (["run", "--label", " "], "--label needs the name"),
        (["run", "1", "--plan"], "are for a GitHub milestone"),
        (["add", " "], "it needs words"),
    ],
)
def test_a_command_that_makes_no_sense_says_why(arguments, words):
    result = CliRunner().invoke(main, arguments)

    assert (result.exit_code, words in result.output) == (2, True)
