"""The daemon's start and `huntaway status` after 10,000 tickets, beside those of an empty store.

Run it as `python -m benchmarks.big_store`. One simulated milestone gives the rows that finished
tickets leave, and these are copied under new numbers. Its steps are written over and over, with
a checkpoint as often as the daemon takes one, so the journal is what a million steps leave.
"""

import platform
import re
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import cycle

from msgspec.structs import replace

from actors.base.names import GENERAL
from adapters.daemon import storage
from adapters.daemon.layout import Layout
from adapters.project.home import Home
from adapters.project.plans.read import read_plan
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import Faults
from adapters.views.tallies import Tally, keep_tallies
from adapters.views.timeline.history import RunHistory
from benchmarks import commands
from runtime import snapshot
from runtime.codec import encode
from runtime.journal import Entry
from runtime.live import CHECKPOINT_STEPS
from runtime.state import State
from runtime.store import Batch, Store

TICKETS = 10_000
STEPS = 1_000_000
MILESTONE = 20  # tickets
TARGET = 2

_TICKET_NUMBER = re.compile(r'(#|"number":)(\d+)')


def fill(home: Home, *, tickets: int, steps: int) -> None:
    state, entries, tallies = _one_milestone(home)
    commands.start_daemon(home)
    copies = range(tickets // MILESTONE)
    with storage.open_to_write(home) as store:
        rows = {key: row for copy in copies for key, row in _copied_rows(state, copy)}
        store.commit(Batch({}, dict(rows), []))
        _write_journal(store, entries, steps)
    with closing(RunHistory(Layout(home).history)) as history:
        history.tallies.update(
            {_renamed(key, copy): tally for copy in copies for key, tally in tallies.items()}
        )
        history.save()


def _one_milestone(home: Home) -> tuple[State, list[Entry], dict[str, Tally]]:
    path = home.repository / "plan.toml"
    path.write_text(
        '[[milestone]]\ntitle = "M1 — Benchmark"\n'
        + "".join(
            f'[[milestone.ticket]]\nnumber = {n}\ntitle = "Change {n}"\nfiles = ["{n % 7}.py"]\n'
            for n in range(1, MILESTONE + 1)
        ),
        encoding="utf-8",
    )
    simulation = Simulation.of(read_plan(path), Faults(), seed=1)
    entries: list[Entry] = []
    tallies: dict[str, Tally] = {}
    keep_tallies(simulation.watch, lambda session: None, tallies)
    simulation.simulator.observers.append(
        lambda step: entries.append(Entry(step.number, step.at, step.envelope))
    )
    simulation.run()
    return simulation.simulator.state, entries, tallies


def _copied_rows(state: State, copy: int) -> Iterator[tuple[tuple[str, str], bytes]]:
    for table, rows in state.tables.items():
        if table.name.startswith("sim-"):
            continue
        for key, row in rows.items():
            new_key = f"{copy}-{key}" if table.name == "seats" else _renamed(key, copy)
            yield (table.name, new_key), _renamed(encode(row).decode(), copy).encode()


def _renamed(text: str, copy: int) -> str:
    text = _TICKET_NUMBER.sub(lambda found: f"{found[1]}{int(found[2]) + copy * MILESTONE}", text)
    # They become loose tickets, since `status` would only count those of a finished milestone.
    text = text.replace('"slug":"m1"', f'"slug":"{GENERAL}"')
    return re.sub(r"\bm1\b", f"m{copy + 1}", text)


def _write_journal(store: Store, entries: list[Entry], steps: int) -> None:
    state, recorded = store.load(), cycle(map(encode, entries))
    checkpoint = store.checkpoint(store.checkpoints()[-1])
    for _ in range(steps // CHECKPOINT_STEPS):
        numbers = range(state.steps + 1, state.steps + 1 + CHECKPOINT_STEPS)
        state.steps = numbers[-1]
        values: dict[str, dict[int | str, bytes | None]] = {
            "counters": {0: encode(snapshot.counters_of(state))},
            "journal": dict(zip(numbers, recorded, strict=False)),
        }
        taken = replace(checkpoint, number=state.steps, state=snapshot.save(state))
        store.commit(Batch(values, {}, [], taken))


def main() -> None:
    rounds = commands.rounds_asked(__doc__, 5)
    with commands.scratch() as folder:
        empty, full = commands.new_home(folder / "empty"), commands.new_home(folder / "full")
        fill(full, tickets=TICKETS, steps=STEPS)
        megabytes = Layout(full).database.stat().st_size / 1e6
        homes = {"empty": empty, "full": full}
        starts = {name: partial(commands.start_daemon, home) for name, home in homes.items()}
        statuses = {name: commands.status(home) for name, home in homes.items()}
        figures = {"daemon start": commands.best_of(rounds, starts)}
        with commands.daemon(empty), commands.daemon(full):
            figures["status"] = commands.best_of(rounds, statuses)
        figures["status with no daemon"] = commands.best_of(rounds, statuses)
    print(f"Python {platform.python_version()}, {platform.machine()}")
    print(f"full: {TICKETS:,} finished tickets and {STEPS:,} steps, in {megabytes:,.0f} MB")
    for name, best in figures.items():
        commands.print_row(f"{name}, empty", best["empty"], best["empty"])
        commands.print_row(f"{name}, full", best["full"], best["empty"], TARGET)


if __name__ == "__main__":
    main()
