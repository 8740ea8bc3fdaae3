"""Live, a step fails if what it leaves behind would not load again. So it does in the explorer."""

from adapters.sim.promises.violations import Violations
from runtime import Data
from runtime.codec import DecodeError, decode_actor, encode_actor, require_storable
from runtime.kernel import Record
from runtime.simulator import Simulator

# Trying every step would double a run's time, and steps of one shape come from the same code.
TRIED_OF_A_SHAPE = 2


class StorableSteps:
    def __init__(self, simulator: Simulator, violations: Violations) -> None:
        self._simulator = simulator
        self._require = violations.require
        self._tried: dict[tuple[object, ...], int] = {}
        simulator.observers.append(self._stepped)

    def _stepped(self, record: Record) -> None:
        state = self._simulator.state
        cell = state.cells.get(record.envelope.to)
        if cell and cell.actor.outside:
            return
        waits = [state.waits[each] for each in record.waits if each in state.waits]
        values: list[object] = [envelope.body for envelope in record.sent]
        values += [write.new for write in record.writes if write.new is not None]
        values += [wait.then for wait in waits if wait.then is not None]
        shape = (cell and type(cell.actor), type(record.envelope.body), *map(type, values))
        tried = self._tried[shape] = self._tried.get(shape, 0) + 1
        if tried > TRIED_OF_A_SHAPE:
            return
        try:
            for value in values:
                require_storable(value, type(value) if isinstance(value, Data) else Data)
            for name in (record.envelope.to, *record.actors):
                if name in state.cells:
                    decode_actor(encode_actor(state.cells[name].actor))
        except DecodeError as error:
            self._require(False, "progress", f"{record.envelope.to} would fail live: {error}")
