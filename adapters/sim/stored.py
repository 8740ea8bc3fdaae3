"""What a live store would hold of a simulated run: nothing of the twins' insides."""

from msgspec.structs import replace

from runtime import snapshot
from runtime.codec import decode
from runtime.journal import Entry
from runtime.kernel import Record
from runtime.simulator import Simulator
from runtime.state import CLOCK, State

_TWINS_TABLES = "sim-"


def journal_of(simulator: Simulator) -> list[Entry]:
    """The list grows with each step from now on."""
    entries: list[Entry] = []

    def note(record: Record) -> None:
        envelope, is_outside = record.envelope, simulator.kernel.is_outside
        if not (
            is_outside(envelope.to) and (envelope.sender == CLOCK or is_outside(envelope.sender))
        ):
            entries.append(Entry(record.number, record.at, envelope))

    simulator.observers.append(note)
    return entries


def stored_state(simulator: Simulator) -> State:
    whole = decode(snapshot.save(simulator.state), snapshot.Snapshot)
    is_outside = simulator.kernel.is_outside
    inside = replace(
        whole,
        actors=[each for each in whole.actors if not is_outside(each.name)],
        waits=[each for each in whole.waits if not is_outside(each.owner)],
        mail=[each for each in whole.mail if not is_outside(each.sender)],
        rows=[each for each in whole.rows if not each.table.startswith(_TWINS_TABLES)],
    )
    return snapshot.restore(inside)
