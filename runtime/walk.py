"""Walks every interleaving of a few actors, breadth first, so that each failure comes shortest."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeAlias

import attrs
import msgspec

from runtime.behaviour import Actor
from runtime.data import Recovered, tag_of
from runtime.kernel import Record
from runtime.state import CLOCK, Envelope, State
from runtime.walk_identity import fingerprint, readable
from runtime.walk_moves import Budget, Move, boot, moves

MAX_STATES = 500_000
MAX_SECONDS = 300.0
_DETAIL_WIDTH = 100

Facts: TypeAlias = tuple[str, ...]
Check: TypeAlias = Callable[[State, Facts], Iterable[str]]  # gives what is wrong


@attrs.frozen
class Scenario:
    """Checks may read only the state and the facts, since paths that agree on both are merged."""

    name: str
    actors: Mapping[str, Actor]
    budget: Budget = attrs.Factory(Budget)
    # What to remember of a step. Facts are counted, and their order is forgotten.
    witness: Callable[[Record], Iterable[str]] = lambda record: ()
    always: Check = lambda state, facts: ()
    at_end: Check = lambda state, facts: ()
    # Mail that bears on no other, so that one order stands for all. It goes ahead of the rest.
    is_aside: Callable[[Envelope], bool] = lambda envelope: False


class Walked(msgspec.Struct, frozen=True):
    scenario: str
    states: int
    steps: int
    ends: int
    finished: bool  # False if a limit left states unvisited
    failures: list[str]  # for each thing that went wrong, the shortest way there
    rules: list[str]  # those that fired on some path
    seconds: float


class Position(NamedTuple):
    state: State
    left: Budget
    facts: Facts = ()

    @property
    def key(self) -> bytes:
        return fingerprint(self.state, self.left, self.facts)

    def after(self, move: Move, scenario: Scenario) -> "Position":
        facts = sorted((*self.facts, *scenario.witness(move.record)))
        return Position(move.state, move.left, tuple(facts))


def walk(
    scenario: Scenario, *, max_states: int = MAX_STATES, max_seconds: float = MAX_SECONDS
) -> Walked:
    began = time.monotonic()
    search = _Search(scenario, max_states)
    while search.frontier and not search.is_full and time.monotonic() - began < max_seconds:
        search.expand(*search.frontier.popleft())
    finished = not search.frontier and not search.is_full
    if finished:
        search.look_for_a_trap()
    return Walked(
        scenario=scenario.name,
        states=len(search.trails),
        steps=search.steps,
        ends=len(search.ends),
        finished=finished,
        failures=[_tell(wrong, trail) for wrong, trail in search.failures.items()],
        rules=sorted(search.rules),
        seconds=round(time.monotonic() - began, 3),
    )


class _Trail(NamedTuple):
    """A path, from its last step backwards."""

    record: Record
    is_fault: bool
    before: "_Trail | None"


class _Search:
    def __init__(self, scenario: Scenario, max_states: int) -> None:
        start = Position(boot(scenario.actors), scenario.budget)
        self.frontier = deque([(start.key, start)])
        self.trails: dict[bytes, _Trail | None] = {start.key: None}
        self.ends: set[bytes] = set()
        self.failures: dict[str, _Trail | None] = {}
        self.rules: set[str] = set()
        self.steps = 0
        self.is_full = False
        self._scenario = scenario
        self._max_states = max_states
        self._sources: defaultdict[bytes, list[bytes]] = defaultdict(list)
        self._failing: set[bytes] = set()  # the states from which one step fails

    def expand(self, key: bytes, position: Position) -> None:
        possible = list(moves(position.state, position.left, self._scenario.is_aside))
        if not possible:
            self.ends.add(key)
            self._fail(self._scenario.at_end(position.state, position.facts), self.trails[key])
        for move in possible:
            self._follow(key, position, move)

    def look_for_a_trap(self) -> None:
        """Actors that go round for ever reach no end state, so no check would see them."""
        reached = self.ends | self._failing
        unvisited = list(reached)
        while unvisited:
            sources = set(self._sources[unvisited.pop()]) - reached
            reached |= sources
            unvisited += sources
        traps = (trail for key, trail in self.trails.items() if key not in reached)
        for trail in traps:
            self._fail(["no path from here ever ends"], trail)

    def _follow(self, source: bytes, position: Position, move: Move) -> None:
        self.steps += 1
        self.rules.update(move.record.rules)
        trail = _Trail(move.record, move.left.faults < position.left.faults, self.trails[source])
        reached = position.after(move, self._scenario)
        error = move.record.error
        wrongs = [str(error)] if error else [*self._scenario.always(reached.state, reached.facts)]
        if wrongs:
            self._fail(wrongs, trail)
            self._failing.add(source)
            return
        key = reached.key
        self._sources[key].append(source)
        if key in self.trails:
            return
        if len(self.trails) >= self._max_states:
            self.is_full = True
        else:
            self.trails[key] = trail
            self.frontier.append((key, reached))

    def _fail(self, wrongs: Iterable[str], trail: _Trail | None) -> None:
        for wrong in wrongs:
            self.failures.setdefault(wrong, trail)


def _tell(wrong: str, trail: _Trail | None) -> str:
    lines: list[str] = []
    while trail is not None:
        lines.append(_line(trail.record) + (" (meets a fault)" if trail.is_fault else ""))
        trail = trail.before
    numbered = (f"{number:3}. {line}" for number, line in enumerate(reversed(lines), 1))
    return "\n".join((readable(wrong), *numbered))


def _line(record: Record) -> str:
    envelope, body = record.envelope, record.envelope.body
    if isinstance(body, Recovered):
        return "a crash, and a restart"
    if envelope.sender == CLOCK:
        return readable(f"a timer of {envelope.to} rings")
    detail = readable(" ".join(repr(value) for value in msgspec.structs.astuple(body)))
    if len(detail) > _DETAIL_WIDTH:
        detail = f"{detail[: _DETAIL_WIDTH - 1]}…"
    return readable(f"{envelope.sender} -> {envelope.to}: {tag_of(body)} {detail}").rstrip()
