"""Steps a second of the live driver with 30 busy agents, beside SQLite's synced commits of one row.

The real roles take tickets from start to finish on a real store. Each port is its twin, which
answers at once, and whose CPU time counts against huntaway. Both sides are timed by the wall clock.
"""

import argparse
import sqlite3
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import anyio
import attrs

from actors.base.config import Ci, Config, Limits
from actors.board.task import TASKS
from actors.system import FORMAT_VERSION, SUPERVISOR, roots
from adapters.project.plans.model import Plan, PlannedMilestone, PlannedTicket
from adapters.project.plans.simulation import Durations, SimulationSettings
from adapters.sim import setup
from adapters.sim.twins.faults import Faults
from adapters.sim.twins.twin import World
from adapters.sim.user import USER
from benchmarks.measuring import best_of, print_versions
from runtime import Message
from runtime.chooser import Chooser
from runtime.kernel import Record
from runtime.live import run_live
from runtime.simulator import Simulator
from runtime.store import Format, Store

AGENTS = 30
ROWS = 2000
_ASKER = "huntaway"


class InstantWorld:
    """Serves the ports from twins in virtual time, so that no agent waits for a model."""

    def __init__(self, plan: Plan, world: World) -> None:
        self._simulator = Simulator(Chooser(1), clients=(_ASKER,), digest=False)
        self._simulator.observers.append(self._note_reply)
        self._answered: dict[int, anyio.Event] = {}
        self._replies: dict[int, Message] = {}
        twins = setup.twins(plan, world)
        self.ports = {name: partial(self._ask, name) for name in twins}
        for name, twin in twins.items():
            self._simulator.boot(name, twin)

    async def _ask(self, port: str, request: Message) -> Message:
        ask = self._simulator.admit(_ASKER, port, request, ask=True)
        answered = self._answered[ask] = anyio.Event()
        self._simulator.run()
        await answered.wait()
        return self._replies.pop(ask)

    def _note_reply(self, record: Record) -> None:
        if answered := self._answered.pop(record.envelope.answers, None):
            self._replies[record.envelope.answers] = record.envelope.body
            answered.set()


@attrs.define
class Progress:
    unfinished: int
    finished: anyio.Event = attrs.Factory(anyio.Event)

    def __call__(self, record: Record) -> None:
        if record.error:
            raise record.error
        for write in record.writes:
            if write.table is TASKS and write.new.has_ended and not write.old.has_ended:
                self.unfinished -= 1
        if not self.unfinished:
            self.finished.set()


def plan_of(tickets: int) -> Plan:
    """No two share a file. CI is off, since a look at it would wait in real time."""
    planned = tuple(
        PlannedTicket(number, f"Ticket {number}", files=(f"src/part_{number}.py",))
        for number in range(1, tickets + 1)
    )
    config = Config(limits=Limits(agents=AGENTS, verifies=AGENTS), ci=Ci(enabled=False))
    return Plan((PlannedMilestone("M1", planned),), config, SimulationSettings(Durations(answer=1)))


async def seconds_for_a_step(path: Path, tickets: int) -> float:
    plan = plan_of(tickets)
    world, progress = World(plan.simulation, Faults()), Progress(tickets)
    actors, ports = roots() | {USER: setup.user(plan, world)}, InstantWorld(plan, world).ports
    with Store(path, Format(FORMAT_VERSION, "benchmark")) as store:
        began = time.perf_counter()
        async with run_live(
            store, actors, ports, supervisor=SUPERVISOR, chooser=Chooser(1), observer=progress
        ) as live:
            await progress.finished.wait()
            return (time.perf_counter() - began) / live.state.steps


def on_huntaway(folder: Path | None, tickets: int) -> float:
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        return anyio.run(seconds_for_a_step, Path(scratch, "store.db"), tickets, backend="trio")


def on_sqlite(folder: Path | None) -> float:
    """With the store's own settings."""
    with (
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        closing(sqlite3.connect(Path(scratch, "rows.db"), isolation_level=None)) as db,
    ):
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "fullfsync = ON"):
            db.execute(f"PRAGMA {pragma}")
        db.execute("CREATE TABLE rows (id INTEGER PRIMARY KEY, value BLOB)")
        began = time.perf_counter()
        for number in range(ROWS):
            db.execute("INSERT INTO rows VALUES (?, ?)", (number, bytes(200)))
        return (time.perf_counter() - began) / ROWS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="on the disk to measure")
    parser.add_argument("--tickets", type=int, default=4 * AGENTS)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    sides = {
        "SQLite, commits": partial(on_sqlite, options.folder),
        "huntaway, steps": partial(on_huntaway, options.folder, options.tickets),
    }
    best = best_of(options.rounds, sides)
    print_versions()
    for name, seconds in best.items():
        print(f"{name:16} {1 / seconds:8,.0f} a second  {best['SQLite, commits'] / seconds:.2f}×")


if __name__ == "__main__":
    main()
