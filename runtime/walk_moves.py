"""Everything that can happen next in a walk: a delivery, an alarm or a crash."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import attrs

from runtime.behaviour import Actor
from runtime.chooser import Chooser
from runtime.codec import decode_actor, encode_actor
from runtime.data import Recovered, Started
from runtime.kernel import HandlerError, Kernel, Record
from runtime.state import KERNEL, Cell, Envelope, State, Tables
from runtime.walk_identity import EPOCH, FIRST_ID, is_current


class Budget(NamedTuple):
    """How much may go wrong on one path."""

    timers: int = 0  # alarms that ring although mail is still on its way
    faults: int = 0  # times that a stub's `chooser.chance` comes true
    crashes: int = 0


class Move(NamedTuple):
    record: Record  # with an `error` if the handler raised
    state: State
    left: Budget


def boot(actors: Mapping[str, Actor]) -> State:
    kernel = Kernel(State(now=EPOCH, last_id=FIRST_ID))
    for name, actor in actors.items():
        kernel.boot(name, actor)
    return kernel.state


def moves(state: State, left: Budget, is_aside: Callable[[Envelope], bool]) -> Iterator[Move]:
    """Leaves `state` as it is. At an end state there are none."""
    deliverable = _deliverable(state)
    # A reply that nobody waits for reaches no handler, so when it comes makes no difference.
    late = (mail for mail in deliverable if mail.answers and mail.answers not in state.waits)
    if (
        first := _next_to_boot(state)
        or next(late, None)
        or next(filter(is_aside, deliverable), None)
    ):
        yield from _steps(state, state.now, first, left)
        return

    for envelope in deliverable:
        yield from _steps(state, state.now, envelope, left)

    timed = [wait for _, wait in sorted(state.waits.items()) if wait.alarm]
    for wait in timed:
        # With no mail left, time passes by itself, or a spent budget would look like a deadlock.
        is_free = not state.mail and all(wait.due <= other.due for other in timed)
        if is_free or left.timers:
            after = left if is_free else left._replace(timers=left.timers - 1)
            yield from _steps(state, max(state.now, wait.due), wait.ring(), after)

    if left.crashes and (state.mail or timed):
        yield _crash(state, left._replace(crashes=left.crashes - 1))


def _next_to_boot(state: State) -> Envelope | None:
    """The scenario's own actors start in its order, before anything else happens."""
    oldest = state.mail[min(state.mail)] if state.mail else None
    if oldest and type(oldest.body) is Started and is_current(oldest, oldest.to, state):
        return None if state.cells[oldest.to].parent else oldest
    return None


def _deliverable(state: State) -> list[Envelope]:
    """The oldest mail of each sender to each receiver. A new actor takes `Started` first."""
    oldest: dict[tuple[str, str], Envelope] = {}
    starts: dict[str, Envelope] = {}
    for _, envelope in sorted(state.mail.items()):
        oldest.setdefault((envelope.to, envelope.sender), envelope)
        if type(envelope.body) is Started and is_current(envelope, envelope.to, state):
            starts[envelope.to] = envelope
    return [
        envelope
        for (to, _), envelope in sorted(oldest.items())
        if starts.get(to, envelope) is envelope or not is_current(envelope, to, state)
    ]


class _Branch(Chooser):
    """Makes the given choices and then the tamest, and notes the branches that it passes."""

    def __init__(self, given: list[int], faults: int) -> None:
        self.choices = []
        self.faults = faults
        self.passed: list[list[int]] = []
        self._given = given

    def below(self, bound: int) -> int:
        if len(self.choices) < len(self._given):
            self.choices.append(self._given[len(self.choices)])
        else:
            self.passed += ([*self.choices, other] for other in range(1, bound))
            self.choices.append(0)
        return self.choices[-1]

    def chance(self, probability: float) -> bool:
        strikes = probability > 0 and self.faults > 0 and self.below(2) == 1
        self.faults -= strikes
        return strikes


def _steps(state: State, now: int, envelope: Envelope, left: Budget) -> Iterator[Move]:
    """One step for each way in which its handler can choose."""
    branches: list[list[int]] = [[]]
    while branches:
        chooser = _Branch(branches.pop(0), left.faults)
        fork = _fork(state)
        if cell := fork.cells.get(envelope.to):
            cell.actor = decode_actor(encode_actor(cell.actor))
        try:
            record = Kernel(fork, chooser=chooser).step(now, envelope)
        except HandlerError as error:
            record = Record(fork.steps, now, envelope, (), error=error)
        branches += chooser.passed
        yield Move(record, fork, left._replace(faults=chooser.faults))


def _crash(state: State, left: Budget) -> Move:
    kernel = Kernel(_fork(state))
    kernel.lose_crossing_replies()
    return Move(kernel.admit(state.now, KERNEL, KERNEL, Recovered()), kernel.state, left)


def _fork(state: State) -> State:
    """A copy that shares the actors: a step changes only its receiver, which the caller copies."""
    fork = attrs.evolve(
        state,
        cells={name: _fork_cell(cell) for name, cell in state.cells.items()},
        waits=dict(state.waits),
        mail=dict(state.mail),
        tables=Tables(),
        asked={name: set(waits) for name, waits in state.asked.items()},
    )
    for table, rows in state.tables.items():
        for key, row in rows.items():
            fork.rows(table).set(key, row)
    return fork


def _fork_cell(cell: Cell) -> Cell:
    children, waits = dict(cell.children), dict(cell.waits)
    return Cell(cell.actor, cell.parent, cell.born, cell.call, b"", children, waits, cell.unread)
