"""Saves a store of the current format, in the middle of the bundled example.

Run `python -m tests.stores.save` for a new format. The store of a released format never changes.
"""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import msgspec

from actors.base.items import ITEMS
from actors.board.task import TASKS
from actors.system import FORMAT_VERSION
from adapters.project.plans.examples import EXAMPLE
from adapters.project.plans.read import read_plan
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import PROFILES
from runtime import snapshot
from runtime.codec import decode, encode
from runtime.store import Batch, Format, Store

HERE = Path(__file__).parent


def facts(state):
    """What must be the same in every later release."""
    items = [item for _, item in state.rows(ITEMS).items()]
    return {
        "tickets": {
            key: [task.title, task.stage, task.work.head] for key, task in state.rows(TASKS).items()
        },
        "items": {item.id: [item.first_line, item.is_open] for item in items},
        "actors": sorted(state.cells),
        "waits": len(state.waits),
        "mail": len(state.mail),
    }


def busy_moment():
    return next(filter(None, map(busy_moment_of, range(100))))


def busy_moment_of(seed):
    simulation = Simulation.of(read_plan(EXAMPLE), PROFILES["none"], seed)
    simulator, tasks, items = (
        simulation.simulator,
        simulation.watch.read(TASKS),
        simulation.watch.read(ITEMS),
    )
    while simulator.run(steps=1):
        has_finished = any(task.stage == "finished" for _, task in tasks.items())
        is_asking = any(item.numbers("open") and item.arrival == "due" for _, item in items.items())
        in_flight = sum(bool(task.agent) for _, task in tasks.items())
        if has_finished and is_asking and in_flight > 1 and simulator.state.mail:
            return simulator
    return None


def without_twins(simulator):
    saved, outside = (
        decode(snapshot.save(simulator.state), snapshot.Snapshot),
        simulator.kernel.is_outside,
    )
    values = {
        "counters": {0: encode(saved.counters)},
        "actors": {each.name: encode(each) for each in saved.actors if not outside(each.name)},
        "waits": {each.id: encode(each) for each in saved.waits if not outside(each.owner)},
        "mail": {each.id: encode(each) for each in saved.mail if not outside(each.to)},
    }
    rows = {(r.table, r.key): bytes(r.row) for r in saved.rows if not r.table.startswith("sim-")}
    return Batch(values, rows, [])


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "state.db"
        with Store(path, Format(FORMAT_VERSION, "fixture")) as store:
            store.commit(without_twins(busy_moment()))
            expected = msgspec.json.format(msgspec.json.encode(facts(store.load())))
        with closing(sqlite3.connect(path)) as live, closing(sqlite3.connect(":memory:")) as copy:
            live.backup(copy)
            dump = [*copy.iterdump(), f"PRAGMA user_version = {FORMAT_VERSION};\n"]
    (HERE / f"format-{FORMAT_VERSION}.sql").write_text("\n".join(dump), encoding="utf-8")
    (HERE / f"format-{FORMAT_VERSION}.json").write_bytes(expected + b"\n")


if __name__ == "__main__":
    main()
