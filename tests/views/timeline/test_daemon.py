"""`huntaway report` beside a real daemon, each in a process of its own."""

import json
import re

from tests.daemon.bench import bench_of, plan_of, until


def test_a_live_run_is_reported_with_its_forecast_before_and_after_a_kill(tmp_path):
    tickets = (f'title = "T{number}"' for number in (1, 2))
    path = tmp_path / "run.html"
    with bench_of(plan_of(*tickets, settings="[limits]\nagents = 1", execute="1h")) as bench:

        def reported():
            assert bench("report", path) == f"{path.as_uri()}\n"
            page = path.read_text(encoding="utf-8")
            return json.loads(re.search('application/json">(.*)</script>', page)[1])

        bench.home.config.write_text('[repo]\nbase = "main"\n')  # no GitHub to ask for CI times
        bench.start()
        until(lambda: "executing" in bench.stages())
        bench.env["HUNTAWAY_HOURS"] = "9-18"
        made = bench.json("forecast", "--runs", "9")
        assert made["basis"]["hours"] == {"from_hour": 9, "to_hour": 18, "source": "given"}

        page = reported()
        assert page["subtitle"] == "Live run"
        assert [each["bars"][-1][2] for each in page["tickets"]] == ["build", "slot"]
        assert page["tickets"][0]["messages"]
        assert page["path"][-1]["end"] == page["length"]
        median = page["epoch"] + page["forecasts"][0]["band"][1]
        assert (median, page["forecasts"][0]["finish"]) == (made["finish"]["p50"], None)

        bench.end()
        page = reported()
        assert page["subtitle"] == "Live run, with the daemon down"
        assert [each["stage"] for each in page["tickets"]] == ["executing", "queued"]


def test_the_page_hides_a_secret_that_only_a_copied_file_tells_of(tmp_path):
    secret, path = "a1b2c3d4e5f6", tmp_path / "run.html"
    with bench_of(plan_of(f'title = "Find who logs {secret}"', execute="1h")) as bench:
        bench.home.config.write_text('[repo]\nbase = "main"\ncopy = ["local.conf"]\n')
        (bench.repository / ".gitignore").write_text("local.conf\n")
        (bench.repository / "local.conf").write_text(f"STRIPE_KEY={secret}\n")
        bench.start()
        until(lambda: "executing" in bench.stages())

        bench("report", path)

    page = path.read_text(encoding="utf-8")
    assert ("Find who logs [hidden]" in page, secret in page) == (True, False)
