"""The bundled example under the live driver, with the twins, SQLite and a mock clock."""

import anyio
import pytest

from actors.board.task import TASKS
from actors.system import FORMAT_VERSION, SUPERVISOR, roots
from adapters.project.plans.examples import EXAMPLE
from adapters.project.plans.read import read_plan
from adapters.sim import setup
from adapters.sim.promises.checker import Promises
from adapters.sim.twins.faults import Faults
from adapters.sim.twins.twin import World
from adapters.sim.user import USER
from adapters.support.observer import Observer
from runtime.chooser import Chooser
from runtime.journal import replay
from runtime.live import run_live
from runtime.store import Format, Store
from tests.runtime.clock import clock

__all__ = ["clock"]

FORMAT = Format(FORMAT_VERSION, "test")
SECONDS_TO_FINISH = 30 * 24 * 3600


class LiveRun:
    """The observer and the chooser outlast a restart; all else comes from the store."""

    def __init__(self, path):
        self.path = path
        self.plan = read_plan(EXAMPLE)
        self.chooser = Chooser(1)
        self.watch = Observer(lambda: self.live.state)
        self.promises = Promises(self.watch)

    async def run(self, seconds):
        world = World(self.plan.simulation, Faults())
        actors = setup.twins(self.plan, world) | roots() | {USER: setup.user(self.plan, world)}
        with Store(self.path, FORMAT) as store:
            async with run_live(
                store,
                actors,
                {},
                supervisor=SUPERVISOR,
                chooser=self.chooser,
                observer=self.watch.see,
            ) as self.live:
                await anyio.sleep(seconds)

    def unfinished(self):
        planned = {ticket.number for each in self.plan.milestones for ticket in each.tickets}
        return planned - {task.number for _, task in self.watch.read(TASKS).items() if task.is_done}


@pytest.mark.parametrize("seconds_between_stops", [[], [600, 1200, 1800]], ids=["whole", "stopped"])
async def test_the_example_runs_to_its_end_and_replays(clock, tmp_path, seconds_between_stops):
    run = LiveRun(tmp_path / "state.db")
    assert len(run.plan.milestones) == 3
    for seconds in seconds_between_stops:
        await run.run(seconds)
        assert run.unfinished()
    await run.run(SECONDS_TO_FINISH)

    run.promises.at_rest()
    assert run.promises.violations.found == []
    assert run.unfinished() == set()
    with Store(run.path, FORMAT) as store:
        assert store.set_aside() == []
        [start] = store.checkpoints()
        replayed = replay(store.checkpoint(start), store.journal(after=start), store.load())
    assert (replayed.parted, replayed.steps) == (None, run.live.state.steps - start)
