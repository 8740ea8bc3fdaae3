"""The `[board]` table of the config: types of task, traits and shared resources."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, field

from actors.base.phases import LivePhase, TriggerName
from runtime import Data

MAX_NAME = 100  # characters of a type, tag, trait or key
MAX_NOTE = 65_536


Lifecycle = Literal["auto", "manual", "permanent", "none"]
Independence = Literal["off", "warn", "reject"]
Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME)]
Ttl = Annotated[int, Meta(ge=0, title="duration")]

TICKET, ASSIGNMENT = "ticket", "assignment"  # the types that huntaway keeps for itself
COORDINATOR = "coordinator"


class NoteSpec(Data, tag="board.note-spec"):
    key: Name
    role: LivePhase
    required: bool = False
    description: str = ""
    guidance: str = ""
    skill: str = ""
    max_length: Annotated[int, Meta(ge=1, le=MAX_NOTE)] = MAX_NOTE
    seat: str = ""
    shared: bool = False
    independent_of: tuple[Name, ...] = ()  # seats


class SeatSpec(Data, tag="board.seat-spec"):
    name: Name
    phase: LivePhase
    enters: bool = False  # it may start its task into its phase
    transitions: tuple[TriggerName, ...] = ("block", "hold")

    def __post_init__(self) -> None:
        if self.name == COORDINATOR:
            raise ValueError(f"every run has a {COORDINATOR}, so no seat may have that name")
        if self.enters and not {"complete", "cancel"}.isdisjoint(self.transitions):
            raise ValueError("a seat that enters a phase may not complete or cancel")


class Resource(Data, tag="resource"):
    """Something that a task uses while it is in work."""

    key: Name
    mode: Literal["exclusive", "advisory"] = "exclusive"
    ttl: Ttl = 0  # 0 leaves it to the registry


class Registered(Data, tag="board.registered"):
    description: str = ""
    ttl: Ttl = 0


class Dispatch(Data, tag="board.dispatch"):
    """Advice for whoever hands out a phase's work."""

    agent: str = ""
    model: str = ""
    effort: str = ""


class TaskType(Data, tag="board.task-type"):
    lifecycle: Lifecycle = "auto"
    default_traits: tuple[Name, ...] = ()
    notes: tuple[NoteSpec, ...] = ()
    seats: tuple[SeatSpec, ...] = ()

    def __post_init__(self) -> None:
        _require_distinct("note", (note.key for note in self.notes))
        _require_distinct("seat", (seat.name for seat in self.seats))


class Trait(Data, tag="board.trait"):
    notes: tuple[NoteSpec, ...] = ()
    seats: tuple[SeatSpec, ...] = ()
    resources: tuple[Resource, ...] = ()
    dispatch: dict[LivePhase, Dispatch] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _require_distinct("note", (note.key for note in self.notes))
        _require_distinct("seat", (seat.name for seat in self.seats))
        _require_distinct("resource", (resource.key for resource in self.resources))


class BoardSettings(Data, tag="config.board"):
    independence: Independence = "warn"
    schemas: dict[Name, TaskType] = field(default_factory=dict)
    traits: dict[Name, Trait] = field(default_factory=dict)
    resources: dict[Name, Registered] = field(default_factory=dict)

    def __post_init__(self) -> None:
        of_traits = {seat.name for trait in self.traits.values() for seat in trait.seats}
        of_types = {seat.name for kind in self.schemas.values() for seat in kind.seats}
        for name, kind in self.schemas.items():
            if name in (TICKET, ASSIGNMENT):
                raise ValueError(f"the schema {name!r} is built in; choose another name")
            for wanted in kind.default_traits:
                if wanted not in self.traits:
                    raise ValueError(f"the schema {name!r} names the unknown trait {wanted!r}")
            seats = of_traits | {seat.name for seat in kind.seats}
            _require_known_seats(f"schema {name!r}", kind.notes, seats)
        for name, trait in self.traits.items():
            _require_known_seats(f"trait {name!r}", trait.notes, of_traits | of_types)


def _require_distinct(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"the {what} {name!r} is listed more than once")


def _require_known_seats(owner: str, notes: Iterable[NoteSpec], seats: set[str]) -> None:
    for note in notes:
        where = f"the note {note.key!r} of the {owner}"
        for seat in filter(None, (note.seat, *note.independent_of)):
            if seat not in seats:
                raise ValueError(f"{where} names the unknown seat {seat!r}")
        if note.seat in note.independent_of:
            raise ValueError(f"{where} cannot be independent of its own seat")
