"""A store that takes the place of another."""

import shutil

from actors.base.words import RunLoose
from adapters.daemon import api, client, tracker_choice
from adapters.ports.trackers.registry import PLANS
from tests.daemon.bench import bench_of, plan_of


def test_an_added_ticket_is_not_taken_for_one_of_a_store_that_was_moved_away():
    with bench_of(plan_of()) as bench:
        nowhere = bench.repository / "nowhere"
        bench.home.config.write_text(
            f'[repo]\nbase = "main"\n[tools]\nherdr_socket = "{nowhere}"\n'
        )

        def add_to_a_new_store(text):
            shutil.rmtree(bench.layout.store, ignore_errors=True)
            tracker_choice.choose(bench.home, PLANS)
            with bench.popen("daemon", twins=False) as daemon:
                try:
                    assert "The daemon runs" in daemon.stderr.readline()
                    return client.say(bench.home, api.Word(RunLoose(text=text)))
                finally:
                    daemon.terminate()

        assert "Filed as #900001" in add_to_a_new_store("One")
        assert "Filed as #900002" in add_to_a_new_store("Two")
