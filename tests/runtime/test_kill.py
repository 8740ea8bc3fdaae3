import subprocess
import sys

from runtime.store import Store
from tests.checkout import ROOT
from tests.runtime.counting import FORMAT
from tests.runtime.running import replayed
from tests.runtime.toys import FLOCK


def numbers_announced_until_killed(path):
    command = [sys.executable, "-m", "tests.runtime.counting", path]
    root = ROOT
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE) as process:
        try:
            lines = [process.stdout.readline() for _ in range(25)]
        finally:
            process.kill()
        return [int(line) for line in [*lines, *process.stdout]]


def test_kill_9_loses_no_step_that_the_world_has_seen(path):
    still_open = 1
    for _ in range(2):
        announced = numbers_announced_until_killed(path)
        assert announced == list(range(still_open, still_open + len(announced)))
        with Store(path, FORMAT) as store:
            state = store.load()
            assert replayed(store).parted is None
        still_open = state.cells["counter"].actor.count
        assert still_open - announced[-1] in (0, 1)
        assert len(state.rows(FLOCK)) == still_open
