"""A whole state as one value: for checkpoints, copies and comparisons."""

from collections.abc import Iterable
from itertools import groupby

import msgspec

from runtime.codec import DecodeError, decode, decode_actor, encode, encode_actor
from runtime.data import Data
from runtime.state import Cell, Envelope, State, Wait
from runtime.table import TABLES, Rows


class Counters(Data, tag="counters"):
    now: int
    last_id: int
    steps: int
    asleep: int = 0


class SavedActor(Data, tag="saved-actor"):
    name: str
    parent: str
    born: int
    call: int
    actor: msgspec.Raw


class SavedRow(Data, tag="saved-row"):
    table: str
    key: str
    row: msgspec.Raw


class Snapshot(Data, tag="snapshot"):
    counters: Counters
    actors: list[SavedActor]
    waits: list[Wait]
    mail: list[Envelope]
    rows: list[SavedRow]


def counters_of(state: State) -> Counters:
    return Counters(state.now, state.last_id, state.steps, state.asleep)


def saved_actor(name: str, cell: Cell) -> SavedActor:
    encoded = msgspec.Raw(cell.encoded or encode_actor(cell.actor))
    return SavedActor(name, cell.parent, cell.born, cell.call, encoded)


def save(state: State) -> bytes:
    """Equal states give equal bytes."""
    return encode(
        Snapshot(
            counters_of(state),
            [saved_actor(name, state.cells[name]) for name in sorted(state.cells)],
            [state.waits[wait] for wait in sorted(state.waits)],
            [state.mail[envelope] for envelope in sorted(state.mail)],
            [
                SavedRow(table.name, key, msgspec.Raw(encode(row)))
                for table in sorted(state.tables, key=lambda table: table.name)
                for key, row in state.tables[table].items()
            ],
        )
    )


def load(blob: bytes) -> State:
    return restore(decode(blob, Snapshot))


def restore(snapshot: Snapshot) -> State:
    counters = snapshot.counters
    state = State(counters.now, counters.last_id, counters.steps, counters.asleep)
    for saved in sorted(snapshot.actors, key=lambda saved: saved.born):
        actor = decode_actor(bytes(saved.actor))
        state.add_cell(saved.name, Cell(actor, saved.parent, saved.born, saved.call))
    for wait in sorted(snapshot.waits, key=lambda wait: wait.id):
        state.add_wait(wait)
    for envelope in sorted(snapshot.mail, key=lambda envelope: envelope.id):
        state.add_mail(envelope)
    for name, rows in groupby(snapshot.rows, lambda row: row.table):
        restore_table(state, name, ((row.key, row.row) for row in rows))
    return state


def restore_table(state: State, name: str, rows: Iterable[tuple[str, bytes | msgspec.Raw]]) -> None:
    """`rows` are all that it has."""
    if name not in TABLES:
        raise DecodeError(f"cannot read a stored row: no table is called {name!r}")
    table = TABLES[name]
    state.tables[table] = Rows(table, {key: decode(row, table.row) for key, row in rows})
