"""Keyed tables of frozen rows, for state that grows. Only changed rows are ever written."""

from bisect import bisect_left, insort
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from runtime.data import Data

Row = TypeVar("Row", bound=Data)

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


# Where an index has filed a row: its groups, and its order in each of them.
_Place: TypeAlias = tuple[Sequence[Hashable], Any]
_Groups: TypeAlias = dict[Hashable, list[tuple[Any, str]]]


class Write(NamedTuple):
    """One change of one row. `None` stands for no row."""

    table: Table[Any]
    key: str
    old: Any
    new: Any


def _place(index: Index[Row], row: Row) -> _Place | None:
    return (groups, index.order(row)) if (groups := index.groups(row)) else None


class _Indexes(dict[Index[Row], _Groups]):
    """Builds an index when it is first wanted, so that a long past does not slow a start."""

    def __init__(self, rows: dict[str, Row]) -> None:
        self._rows = rows

    def __missing__(self, index: Index[Row]) -> _Groups:
        groups: _Groups = {}
        for key, row in self._rows.items():
            if place := _place(index, row):
                for group in set(place[0]):
                    groups.setdefault(group, []).append((place[1], key))
        for entries in groups.values():
            entries.sort()
        return self.setdefault(index, groups)


class View(Generic[Row]):
    """Reads a table. Every listing is sorted, so none depends on how the rows got there."""

    def __init__(self, table: Table[Row], rows: dict[str, Row] | None = None) -> None:
        self.table = table
        self._rows = rows or {}
        self._groups = _Indexes(self._rows)

    def __getitem__(self, key: str) -> Row:
        return self._rows[key]

    def __contains__(self, key: str) -> bool:
        return key in self._rows

    def __len__(self) -> int:
        return len(self._rows)

    def get(self, key: str) -> Row | None:
        return self._rows.get(key)

    def items(self) -> list[tuple[str, Row]]:
        """Every row, by key. This grows with the table: handlers use an index."""
        return [(key, self._rows[key]) for key in sorted(self._rows)]

    def scan(self, index: Index[Row], group: Hashable) -> Iterator[Row]:
        """The rows of a group, lazily. Use `find` to write while looping."""
        return (self._rows[key] for _, key in self._groups[index].get(group, ()))

    def find(self, index: Index[Row], group: Hashable) -> list[Row]:
        return [self._rows[key] for _, key in self._groups[index].get(group, ())]

    def first(self, index: Index[Row], group: Hashable) -> Row | None:
        entries = self._groups[index].get(group)
        return self._rows[entries[0][1]] if entries else None

    def count(self, index: Index[Row], group: Hashable) -> int:
        return len(self._groups[index].get(group, ()))


class Rows(View[Row]):
    """The kernel's side of a table."""

    def __init__(self, table: Table[Row], rows: dict[str, Row] | None = None) -> None:
        super().__init__(table, rows)
        # Of each row that was written, in each index in turn. Most changes leave them as they are.
        self._places: dict[str, list[_Place | None]] = {}
        self._nowhere: list[_Place | None] = [None] * len(table.indexes)

    def set(self, key: str, row: Row | None) -> Row | None:
        """Gives the row that was there."""
        if self._nowhere:
            self._file(key, row)  # first: an index function that raises leaves the table as it was
        if row is None:
            return self._rows.pop(key, None)
        old = self._rows.get(key)
        self._rows[key] = row
        return old

    def _file(self, key: str, row: Row | None) -> None:
        before = self._places.get(key) or self._places_as_loaded(key)
        if row is None:
            after = self._nowhere
            self._places.pop(key, None)
        else:
            after = [
                (groups, index.order(row)) if (groups := index.groups(row)) else None
                for index in self.table.indexes
            ]
            if after == before:
                return
            self._places[key] = after
        for index, left, joined in zip(self.table.indexes, before, after, strict=True):
            if left != joined:
                _move(key, self._groups[index], left, joined)

    def _places_as_loaded(self, key: str) -> list[_Place | None]:
        row = self._rows.get(key)
        return self._nowhere if row is None else [_place(each, row) for each in self.table.indexes]


def _move(key: str, groups: _Groups, left: _Place | None, joined: _Place | None) -> None:
    if left:
        entry = left[1], key
        for group in set(left[0]):
            entries = groups[group]
            del entries[bisect_left(entries, entry)]
            if not entries:
                del groups[group]
    if joined:
        entry = joined[1], key
        for group in set(joined[0]):
            insort(groups.setdefault(group, []), entry)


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
