"""Keyed tables of frozen rows, for state that grows. Only changed rows are ever written."""

from bisect import bisect_left, insort
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, Generic, TypeAlias, TypeVar

from msgspec import Struct

from runtime.data import Data

Row = TypeVar("Row", bound=Data)

# Where an index has filed a row: its groups, and its order in each of them.
_Place: TypeAlias = tuple[Sequence[Hashable], Any]

TABLES: dict[str, "Table[Any]"] = {}


class Table(Generic[Row]):
    """Declares a table. Every actor may read it; `writers` are the tags of those that write."""

    def __init__(self, name: str, row: type[Row], *, writers: Iterable[str]) -> None:
        if name in TABLES:
            raise TypeError(f"the table name {name!r} is taken")
        self.name = name
        self.row = row
        self.writers = frozenset(writers)
        self.indexes: list[Index[Row]] = []
        TABLES[name] = self

    def index(
        self,
        groups: Callable[[Row], Sequence[Hashable]],
        order: Callable[[Row], Any] = lambda row: 0,
    ) -> "Index[Row]":
        """Files each row under each of its groups, sorted by `order` and then by key."""
        self.indexes.append(Index(groups, order))
        return self.indexes[-1]


class Index(Generic[Row]):
    def __init__(
        self, groups: Callable[[Row], Sequence[Hashable]], order: Callable[[Row], Any]
    ) -> None:
        self.groups = groups
        self.order = order

    def place_of(self, row: Row) -> _Place | None:
        return (groups, self.order(row)) if (groups := self.groups(row)) else None


class Write(Struct, frozen=True, gc=False):
    """One change of one row. `None` stands for no row."""

    table: Table[Any]
    key: str
    old: Any
    new: Any


class _Filing(Generic[Row]):
    """The keys of a table's rows, as one index files them."""

    def __init__(self, index: Index[Row], rows: dict[str, Row]) -> None:
        self.places: dict[str, _Place] = {
            key: place for key, row in rows.items() if (place := index.place_of(row))
        }
        self.groups: dict[Hashable, list[tuple[Any, str]]] = {}
        for key, (groups, order) in self.places.items():
            for group in set(groups):
                self.groups.setdefault(group, []).append((order, key))
        for entries in self.groups.values():
            entries.sort()

    def move(self, key: str, place: _Place | None) -> None:
        if left := self.places.pop(key, None):
            for group in set(left[0]):
                entries = self.groups[group]
                del entries[bisect_left(entries, (left[1], key))]
                if not entries:
                    del self.groups[group]
        if place:
            self.places[key] = place
            for group in set(place[0]):
                insort(self.groups.setdefault(group, []), (place[1], key))


class _Filings(dict[Index[Row], _Filing[Row]]):
    """An index is built when it is first read, so it costs neither a start nor a write before."""

    def __init__(self, rows: dict[str, Row]) -> None:
        self._rows = rows

    def __missing__(self, index: Index[Row]) -> _Filing[Row]:
        return self.setdefault(index, _Filing(index, self._rows))


class View(Generic[Row]):
    """Reads a table. Every listing is sorted, so none depends on how the rows got there."""

    def __init__(self, table: Table[Row], rows: dict[str, Row] | None = None) -> None:
        self.table = table
        self._rows = rows or {}
        self._filings = _Filings(self._rows)
        self.get: Callable[[str], Row | None] = self._rows.get  # the commonest call of all

    def __getitem__(self, key: str) -> Row:
        return self._rows[key]

    def __contains__(self, key: str) -> bool:
        return key in self._rows

    def __len__(self) -> int:
        return len(self._rows)

    def items(self) -> list[tuple[str, Row]]:
        """Every row, by key. This grows with the table: handlers use an index."""
        return [(key, self._rows[key]) for key in sorted(self._rows)]

    def scan(self, index: Index[Row], group: Hashable) -> Iterator[Row]:
        """The rows of a group, lazily. Use `find` to write while looping."""
        return (self._rows[key] for _, key in self._filings[index].groups.get(group, ()))

    def find(self, index: Index[Row], group: Hashable) -> list[Row]:
        entries = self._filings[index].groups.get(group)
        return [self._rows[key] for _, key in entries] if entries else []

    def first(self, index: Index[Row], group: Hashable) -> Row | None:
        entries = self._filings[index].groups.get(group)
        return self._rows[entries[0][1]] if entries else None

    def count(self, index: Index[Row], group: Hashable) -> int:
        return len(self._filings[index].groups.get(group, ()))


class Rows(View[Row]):
    """The kernel's side of a table."""

    def set(self, key: str, row: Row | None) -> Row | None:
        """Gives the row that was there."""
        if row is None:
            for filing in self._filings.values():
                filing.move(key, None)
            return self._rows.pop(key, None)
        moves = []  # made afterwards, so that an index function that raises changes nothing
        for index, filing in self._filings.items():
            place = (groups, index.order(row)) if (groups := index.groups(row)) else None
            if place != filing.places.get(key):
                moves.append((filing, place))
        for filing, place in moves:
            filing.move(key, place)
        old = self._rows.get(key)
        self._rows[key] = row
        return old

    def require_fileable(self, row: Row) -> None:
        """Raises what the first read of an index would raise over this row."""
        for index in self.table.indexes:
            if index not in self._filings:
                index.place_of(row)


class Writer(Generic[Row]):
    """Changes a table within one step. The step's own reads see the change at once."""

    __slots__ = ("_rows", "_writes")

    def __init__(self, rows: Rows[Row], writes: list[Write]) -> None:
        self._rows = rows
        self._writes = writes

    def put(self, key: str, row: Row) -> None:
        self._writes.append(Write(self._rows.table, key, self._rows.set(key, row), row))

    def delete(self, key: str) -> None:
        if (old := self._rows.set(key, None)) is not None:
            self._writes.append(Write(self._rows.table, key, old, None))
