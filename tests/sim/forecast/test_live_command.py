"""`huntaway forecast` beside a real daemon, with the real gh and a stand-in for GitHub."""

import json
import os
import sqlite3
import time
from contextlib import closing
from unittest import mock

from click.testing import CliRunner

from adapters.ports.github import read_ci_times
from adapters.ports.plan_tracker import PlanTracker
from adapters.ui.cli.main import main
from adapters.views.saved_forecasts import read_forecasts
from runtime import MINUTE
from tests.daemon.bench import CONFIG, bench_of, plan_of, until
from tests.standins.github import GitHubStandIn
from tests.standins.tools import bare_environment, tool


def stored(bench):
    address = f"{bench.layout.database.as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, uri=True)) as database:
        return list(database.iterdump())


def stored_at_rest(bench):
    first = stored(bench)
    time.sleep(0.3)
    return first == stored(bench) and first


def test_a_live_run_is_forecast_and_left_as_it_is(tmp_path, monkeypatch):
    tickets = (f'title = "T{number}"' for number in (1, 2))
    plan = plan_of(*tickets, settings="[limits]\nagents = 1", execute="1h")
    with bench_of(plan) as bench, GitHubStandIn(tmp_path) as github:
        bench.env |= github.environment
        bench.home.config.write_text(f'{CONFIG}[tools]\ngh = "{tool("gh")}"\n')
        monkeypatch.chdir(bench.repository)
        monkeypatch.setattr("adapters.sim.forecast.trials.cores", lambda: 1)
        github.add_past_run("a", minutes=0.05)

        def forecast(*options, code=0):
            with mock.patch.dict(os.environ, bench.env, clear=True):
                result = CliRunner().invoke(main, ["forecast", "--runs", "9", *options])
            assert result.exit_code == code, result.output
            return " ".join(result.output.split())

        assert "nothing has run here yet" in forecast(code=1)
        assert "such as 9-18" in forecast("--hours", "9-25", code=2)
        bench.start()
        until(lambda: "executing" in bench.stages())
        before = until(lambda: stored_at_rest(bench))

        made = json.loads(forecast("--json", "--hours", "9-18"))
        assert (made["tickets"], made["unfinished_runs"], made["daemon_is_down"]) == (
            2,
            0,
            False,
        ), made
        assert 30 * MINUTE < made["finish"]["p50"] - made["at"] < 8 * 60 * MINUTE
        assert made["basis"]["durations"]["plan"]["cases"] == 1
        assert made["basis"]["ci_from_github"] == 1
        assert made["basis"]["hours"] == {"from_hour": 9, "to_hour": 18, "source": "given"}
        assert bench.stages() == ["executing", "queued"]

        bench.end()
        PlanTracker(bench.home).add(bench.plan)  # its twin keeps no record of the file
        github.fail(status=404, message="Not Found", times=9)
        after_the_daemon = stored(bench), bench.layout.database.read_bytes()
        text = forecast()
        assert "The daemon is down" in text
        assert "CI 1 s assumed" in text
        assert "GitHub gave no CI times" in text
        assert (stored(bench), bench.layout.database.read_bytes()) == after_the_daemon
        assert after_the_daemon[0] == before
        assert github.writes == []
        assert [each.at for each in read_forecasts(bench.home)][:-1] == [made["at"]]


def test_ci_times_are_those_of_whole_green_first_tries(tmp_path):
    with GitHubStandIn(tmp_path) as github:
        github.add_past_run("plain", 5)
        github.add_past_run("two workflows", 3)
        github.add_past_run("two workflows", 4)  # an hour later
        github.add_past_run("red", 1, conclusion="failure")
        github.add_past_run("rerun", 300, run_attempt=2)
        github.add_past_run("running", 1, conclusion=None)
        github.add_past_run("plain", 90, event="schedule")
        env = bare_environment(tmp_path / "home") | github.environment
        times = read_ci_times("acme/widgets", str(tool("gh")), env)

    assert times == {"plain": 5 * MINUTE, "two workflows": 64 * MINUTE}
