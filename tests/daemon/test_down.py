"""What `huntaway down` has stopped stays stopped."""

import signal

import pytest

from adapters.daemon.lock import is_locked
from tests.daemon.bench import bench_of, plan_of, until
from tests.daemon.board_tools.board import Caller, board_of

ASSIGN = ("assign", "Tidy up", "--done", "It is tidy.", "--proposal")


def test_no_client_of_the_board_starts_a_run_that_the_user_has_stopped():
    with bench_of(plan_of('title = "One"', settings="[approval]\nevery_plan = true")) as bench:
        bench.start()
        until(lambda: bench.status().open_questions == 1)
        bench("down")

        for command in (("task", "list"), ASSIGN):
            assert "Fix: `huntaway run`" in bench(*command, code=3)
        error = Caller(bench)("items_read", select="list")["error"]
        assert error["code"] == "unavailable"
        assert "`huntaway down`" in error["message"]
        # As one that a client had just spawned when the user said so.
        assert "`huntaway down`" in bench("daemon", "--detach", code=3)
        assert bench.layout.log.read_text().count(" starts for ") == 1

        bench("run")
        assert "One" in bench("task", "list")


@pytest.mark.slow
@pytest.mark.parametrize(("by", "code"), [(signal.SIGINT, 3), (signal.SIGKILL, 0)])
def test_ctrl_c_counts_as_down_and_a_crash_does_not(by, code):
    with board_of(config=None) as bench:
        bench(*ASSIGN)
        bench.end(by=by)
        bench("task", "list", code=code)
        assert is_locked(bench.home) == (code == 0)


@pytest.mark.slow
def test_with_nothing_under_way_the_board_still_starts_it():
    with bench_of(plan_of('title = "One"')) as bench:
        bench.start()
        until(lambda: bench.status().milestones[0].life == "done")
        bench("task", "add", "Mine")
        bench("down")
        assert "Mine" in bench("task", "list")
