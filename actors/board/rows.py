"""What the board keeps beside its tasks: schemas, notes, claims, relations and history."""

from typing import Protocol, TypeVar

from msgspec import field

from actors.base.board_settings import (
    Dispatch,
    Independence,
    Lifecycle,
    NoteSpec,
    Resource,
    SeatSpec,
)
from actors.base.phases import LivePhase, Phase
from runtime import Data, Table, View

Row = TypeVar("Row", bound=Data)


class BoardReader(Protocol):
    """The tables at one moment. An actor's context is one."""

    @property
    def now(self) -> int: ...

    def read(self, table: Table[Row]) -> View[Row]: ...


class Schema(Data, tag="board.schema"):
    """A type with its traits worked in. Its key is its version, which tasks pin."""

    lifecycle: Lifecycle = "auto"
    notes: tuple[NoteSpec, ...] = ()
    seats: tuple[SeatSpec, ...] = ()
    resources: tuple[Resource, ...] = ()
    dispatch: dict[LivePhase, Dispatch] = field(default_factory=dict)
    independence: Independence = "warn"

    @property
    def has_review(self) -> bool:
        return any(note.role == "review" for note in self.notes)

    def note(self, key: str) -> NoteSpec | None:
        return next((note for note in self.notes if note.key == key), None)

    def seat(self, name: str) -> SeatSpec | None:
        return next((seat for seat in self.seats if seat.name == name), None)


class Author(Data, tag="board.author"):
    principal: str = ""  # empty if nobody is named
    seat: str = ""
    verified: bool = True  # a token proved the name


class Note(Data, tag="board.note"):
    task: str
    key: str
    role: LivePhase
    body: str
    author: Author = Author()  # its last writer
    version: int = 1
    order: int = 0  # of its creation, among the notes of its task
    updated: int = 0


class TaskClaim(Data, tag="board.task-claim"):
    task: str
    holder: str
    ttl: int
    expires: int


class Relation(Data, tag="board.relation"):
    """An edge that holds nothing up."""

    source: str
    target: str


class Change(Data, tag="board.change"):
    at: int
    event: str  # a trigger, `cascade`, `created` and the like
    by: str = ""
    before: Phase | None = None
    after: Phase | None = None
    summary: str = ""


class TaskHistory(Data, tag="board.history"):
    changes: tuple[Change, ...] = ()  # oldest first
    dropped: int = 0


SCHEMAS = Table("schemas", Schema, writers=["board"])
NOTES = Table("notes", Note, writers=["board"])
CLAIMS = Table("claims", TaskClaim, writers=["board"])  # by task
RELATIONS = Table("relations", Relation, writers=["board"])
HISTORIES = Table("histories", TaskHistory, writers=["board"])  # by task

NOTES_OF = NOTES.index(lambda note: (note.task,), lambda note: note.order)
HELD_BY = CLAIMS.index(lambda claim: (claim.holder,))
RELATIONS_OF = RELATIONS.index(lambda relation: (relation.source, relation.target))


def note_key(task: str, key: str) -> str:
    return f"{task} {key}"


def notes_of(board: BoardReader, task: str) -> dict[str, Note]:
    return {note.key: note for note in board.read(NOTES).scan(NOTES_OF, task)}


def relation_key(source: str, target: str) -> str:
    return f"{source} {target}"
