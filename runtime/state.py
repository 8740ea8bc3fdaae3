"""Everything that a kernel holds between steps."""

from typing import Any, Literal

import attrs

from runtime.behaviour import Actor
from runtime.data import AnyMessage, AnyStep, Data, Elapsed, Retry
from runtime.table import Row, Rows, Table

CLOCK = "(clock)"
KERNEL = "(kernel)"

# What a sleep does to an alarm: puts it off for as long, leaves it, or makes it ring on waking.
AfterSleep = Literal["later", "on-time", "at-once"]


class Envelope(Data, tag="envelope"):
    id: int
    sender: str
    to: str
    body: AnyMessage
    ask: int = 0  # the wait that a reply to this would end
    answers: int = 0  # the wait that this ends


class Wait(Data, tag="wait"):
    """An open ask, call or timer."""

    id: int
    owner: str
    then: AnyStep | None  # None when the owner is a client outside the kernel
    target: str = ""  # empty for a timer
    request: AnyMessage | None = None  # None for a call or a timer
    within: int | None = None
    retry: Retry | None = None
    attempts: int = 0  # that have failed; -1 during one that a sleep broke into, which is free
    pausing: bool = False
    alarm: int = 0  # the id of the one alarm that still counts
    due: int = 0
    in_doubt: bool = False  # an earlier attempt may have had its effect
    after_sleep: AfterSleep = "later"
    postponed: int = 0  # for how long in all

    @property
    def is_postponed(self) -> bool:
        return self.pausing and self.after_sleep == "on-time"

    def ring(self) -> Envelope:
        return Envelope(self.alarm, CLOCK, self.owner, Elapsed(), 0, self.id)


@attrs.define
class Cell:
    """A live actor and what the kernel knows of it."""

    actor: Actor
    parent: str
    born: int  # mail with a lower id was meant for an earlier holder of the name
    call: int = 0  # the parent's wait for the result
    encoded: bytes = b""

    # Rebuilt at load. These dicts serve as ordered sets.
    children: dict[str, None] = attrs.Factory(dict)
    waits: dict[int, None] = attrs.Factory(dict)
    unread: int = 0


class Tables(dict[Table[Any], Rows[Any]]):
    """A table is empty until its first use."""

    def __missing__(self, table: Table[Any]) -> Rows[Any]:
        return self.setdefault(table, Rows(table))


@attrs.define
class State:
    now: int = 0
    last_id: int = 0
    steps: int = 0
    asleep: int = 0  # how much of the time up to now the machine has slept
    cells: dict[str, Cell] = attrs.Factory(dict)
    waits: dict[int, Wait] = attrs.Factory(dict)
    mail: dict[int, Envelope] = attrs.Factory(dict)
    tables: Tables = attrs.Factory(Tables)

    # The waits on each name. They may outlast its holder, and must then be the same after a load.
    asked: dict[str, set[int]] = attrs.Factory(dict)

    def next_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def rows(self, table: Table[Row]) -> Rows[Row]:
        return self.tables[table]

    def add_cell(self, name: str, cell: Cell) -> None:
        self.cells[name] = cell
        if parent := self.cells.get(cell.parent):
            parent.children[name] = None

    def add_wait(self, wait: Wait) -> None:
        self.waits[wait.id] = wait
        if owner := self.cells.get(wait.owner):
            owner.waits[wait.id] = None
        if asked := self.asked.get(wait.target):
            asked.add(wait.id)
        elif wait.target:
            self.asked[wait.target] = {wait.id}

    def remove_wait(self, wait: Wait) -> None:
        del self.waits[wait.id]
        if owner := self.cells.get(wait.owner):
            owner.waits.pop(wait.id, None)
        if wait.target:
            asked = self.asked[wait.target]
            asked.remove(wait.id)
            if not asked:
                del self.asked[wait.target]

    def add_mail(self, envelope: Envelope) -> None:
        self.mail[envelope.id] = envelope
        cell = self.cells.get(envelope.to)
        if cell and envelope.id > cell.born:
            cell.unread += 1
