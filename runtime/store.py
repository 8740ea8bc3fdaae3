"""Keeps a kernel's state and journal in SQLite. A group of steps is one synced transaction."""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

import attrs
from msgspec.structs import replace

from runtime import snapshot
from runtime.codec import DecodeError, decode, encode
from runtime.journal import Checkpoint, Entry
from runtime.kernel import Record
from runtime.snapshot import Counters, SavedActor, Snapshot
from runtime.state import Envelope, State, Wait
from runtime.table import Table

Migration = Callable[[sqlite3.Connection], None]

CHECKPOINTS_KEPT = 3
STEPS_KEPT = 200_000  # of the journal, while there are fewer checkpoints

_TABLES = """
CREATE TABLE counters (id INTEGER PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE actors (id TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE waits (id INTEGER PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE mail (id INTEGER PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE rows (name TEXT, key TEXT, value BLOB NOT NULL, PRIMARY KEY (name, key));
CREATE TABLE journal (id INTEGER PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE checkpoints (
    id INTEGER PRIMARY KEY, release TEXT NOT NULL, value BLOB NOT NULL, state BLOB NOT NULL
);
CREATE TABLE set_aside (id INTEGER PRIMARY KEY, value BLOB NOT NULL, error TEXT NOT NULL)
"""
# The check of the first also covers the list of free pages.
_PRESENT = ("sqlite_master", "counters", "actors", "waits", "mail", "rows")


class StoreError(Exception):
    """The store cannot be opened, read or written. What it held is untouched."""


class FormatError(StoreError):
    """The store is sound, but of another format. One that was never set up has format 0."""

    def __init__(self, message: str, version: int) -> None:
        super().__init__(message)
        self.version = version


class MigrationError(StoreError):
    """The store could not be brought up to date, and still has its earlier format."""


@attrs.frozen
class Format:
    """The version of what is stored. `migrations[n]` takes a store from version n to n + 1."""

    version: int
    release: str  # only the release that wrote a checkpoint can replay from it
    migrations: Mapping[int, Migration] = attrs.Factory(dict)


@attrs.define
class Batch:
    """The changes of a group of steps, encoded, so that another thread can write them."""

    values: dict[str, dict[int | str, bytes | None]]  # None deletes
    rows: dict[tuple[str, str], bytes | None]
    set_aside: list[tuple[int, bytes, str]]
    checkpoint: Checkpoint | None = None
    restarts_journal: bool = False  # no replay can get past this checkpoint from an earlier one


def batch_of(state: State, records: Sequence[Record], entries: Sequence[Entry]) -> Batch:
    names = {name for record in records for name in (record.envelope.to, *record.actors)}
    waits = {wait for record in records for wait in record.waits}
    mail = {envelope.id for record in records for envelope in (record.envelope, *record.sent)}
    rows = {(write.table.name, write.key): write.new for r in records for write in r.writes}
    cells = {name: state.cells.get(name) for name in names}
    return Batch(
        values={
            "counters": {0: encode(snapshot.counters_of(state))},
            "actors": {
                name: _encoded(cell and snapshot.saved_actor(name, cell))
                for name, cell in cells.items()
            },
            "waits": {wait: _encoded(state.waits.get(wait)) for wait in waits},
            "mail": {envelope: _encoded(state.mail.get(envelope)) for envelope in mail},
            "journal": {entry.number: encode(entry) for entry in entries},
        },
        rows={key: _encoded(row) for key, row in rows.items()},
        set_aside=[
            (record.number, encode(record.envelope), repr(record.error))
            for record in records
            if record.error
        ],
    )


class Store:
    """With `read_only`, all reads show one moment, even while another process writes.

    A store of an earlier format is migrated as it opens: by a reader only in its own memory, and by
    a writer in one transaction, after it has made the copy at `backup_path`.
    """

    def __init__(self, path: Path, format_: Format, *, read_only: bool = False) -> None:
        self.path = path
        self._format = format_
        address = f"{path.absolute().as_uri()}?mode={'ro' if read_only else 'rwc'}"
        with self._errors("open"):
            self._db = sqlite3.connect(
                address, uri=True, isolation_level=None, check_same_thread=False
            )
        try:
            if read_only:
                self._prepare_to_read()
            else:
                self._prepare()
        except BaseException:
            self._db.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._db.close()

    def load(self, *, without: Collection[Table[Any]] = ()) -> State:
        """A state `without` some tables is only for looking at."""
        left_out = {table.name for table in without}
        with self._errors("read"), self._transaction():
            counters = self._all("counters", Counters) or [Counters(0, 0, 0)]
            actors, waits = self._all("actors", SavedActor), self._all("waits", Wait)
            mail = self._all("mail", Envelope)
            state = snapshot.restore(Snapshot(counters[0], actors, waits, mail, rows=[]))
            for (name,) in self._db.execute("SELECT DISTINCT name FROM rows").fetchall():
                if name not in left_out:
                    rows = self._db.execute("SELECT key, value FROM rows WHERE name = ?", (name,))
                    snapshot.restore_table(state, name, rows)
            return state

    def commit(self, batch: Batch) -> None:
        db = self._db
        with self._errors("write"), self._transaction():
            for table, values in batch.values.items():
                kept = [(key, value) for key, value in values.items() if value is not None]
                gone = [(key,) for key, value in values.items() if value is None]
                db.executemany(f"INSERT OR REPLACE INTO {table} VALUES (?, ?)", kept)
                db.executemany(f"DELETE FROM {table} WHERE id = ?", gone)
            for (name, key), row in batch.rows.items():
                if row is None:
                    db.execute("DELETE FROM rows WHERE name = ? AND key = ?", (name, key))
                else:
                    db.execute("INSERT OR REPLACE INTO rows VALUES (?, ?, ?)", (name, key, row))
            db.executemany("INSERT INTO set_aside VALUES (?, ?, ?)", batch.set_aside)
            if batch.restarts_journal:
                db.execute("DELETE FROM checkpoints")
            if batch.checkpoint:
                self._add_checkpoint(batch.checkpoint)

    def checkpoints(self) -> list[int]:
        """The steps at which this release wrote a checkpoint, oldest first."""
        query = "SELECT id FROM checkpoints WHERE release = ? ORDER BY id"
        with self._errors("read"):
            return [number for (number,) in self._db.execute(query, (self._format.release,))]

    def checkpoint(self, number: int, *, with_state: bool = True) -> Checkpoint:
        """Without its state it is quick to read, however large that is."""
        column = "state" if with_state else "x''"
        query = f"SELECT value, {column} FROM checkpoints WHERE id = ?"
        with self._errors("read"):
            if row := self._db.execute(query, (number,)).fetchone():
                return replace(decode(row[0], Checkpoint), state=row[1])
        raise StoreError(f"{self.path} has no checkpoint at step {number}")

    def journal(self, after: int = 0) -> Iterator[Entry]:
        query = "SELECT value FROM journal WHERE id > ? ORDER BY id"
        with self._errors("read"):
            for (value,) in self._db.execute(query, (after,)):
                yield decode(value, Entry)

    def set_aside(self) -> list[tuple[Envelope, str]]:
        """The messages whose handlers raised, each with its error."""
        with self._errors("read"):
            rows = self._db.execute("SELECT value, error FROM set_aside ORDER BY id")
            return [(decode(value, Envelope), error) for value, error in rows]

    def verify(self, *, past: bool = True) -> None:
        """Reads every page, so that damage shows now and not in the middle of a run.

        Without the `past`, it leaves out the journal and the checkpoints, which are most of them.
        """
        with self._errors("read"):
            for scope in ("1",) if past else _PRESENT:
                (finding,) = self._db.execute(f"PRAGMA quick_check({scope})").fetchone()
                if finding != "ok":
                    raise StoreError(f"cannot read the store {self.path}: {finding}")

    def _version(self) -> int:
        version: int = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > self._format.version:
            raise FormatError(
                f"{self.path} has format {version}, and this release reads up to"
                f" {self._format.version}: upgrade huntaway",
                version,
            )
        return version

    def _prepare_to_read(self) -> None:
        with self._errors("open"):
            self._db.execute("BEGIN")
            if (version := self._version()) == self._format.version:
                return
            if version == 0:
                raise FormatError(f"{self.path} is not set up yet", version)
            with closing(self._db) as stored:
                self._db = sqlite3.connect(
                    ":memory:", isolation_level=None, check_same_thread=False
                )
                stored.backup(self._db)
            with self._transaction():
                self._migrate(version)
            self._db.execute("PRAGMA query_only = ON")

    def _prepare(self) -> None:
        db, current = self._db, self._format.version
        with self._errors("open"):
            version = self._version()
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA fullfsync = ON")  # macOS does not reach the disk without it
            if version == current:
                return
            if version:
                with closing(sqlite3.connect(backup_path(self.path, version))) as copy:
                    db.backup(copy)
            with self._transaction():
                if version == 0:
                    for statement in _TABLES.split(";"):
                        db.execute(statement)
                else:
                    self._migrate(version)
                    self._require_loadable(version)
                db.execute(f"PRAGMA user_version = {current}")

    def _migrate(self, version: int) -> None:
        with self._migration_errors(version):
            for older in range(version, self._format.version):
                if older not in self._format.migrations:
                    raise StoreError(f"this release has no migration from {older} to {older + 1}")
                self._format.migrations[older](self._db)
        self._db.execute("DELETE FROM checkpoints")  # they hold states of the old format

    def _require_loadable(self, version: int) -> None:
        with self._migration_errors(version):
            self.load()
            self.set_aside()
            for _ in self.journal():
                pass

    def _add_checkpoint(self, checkpoint: Checkpoint) -> None:
        db = self._db
        head = encode(replace(checkpoint, state=b""))
        row = (checkpoint.number, self._format.release, head, checkpoint.state)
        db.execute("INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?)", row)
        kept = self.checkpoints()[-CHECKPOINTS_KEPT:]
        db.execute("DELETE FROM checkpoints WHERE id < ?", (kept[0],))
        # Each new release begins with no checkpoint, and the journal must not grow for that.
        is_full = len(kept) == CHECKPOINTS_KEPT
        dropped = kept[0] if is_full else min(kept[0], checkpoint.number - STEPS_KEPT)
        db.execute("DELETE FROM journal WHERE id <= ?", (dropped,))

    def _all(self, table: str, kind: type[Any]) -> list[Any]:
        return [decode(value, kind) for (value,) in self._db.execute(f"SELECT value FROM {table}")]

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        if self._db.in_transaction:  # a reader's only one, or a migration's
            yield
            return
        self._db.execute("BEGIN")
        with self._db:
            yield

    @contextmanager
    def _errors(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, DecodeError) as error:
            raise StoreError(f"cannot {verb} the store {self.path}: {error}") from error

    @contextmanager
    def _migration_errors(self, version: int) -> Iterator[None]:
        """Plain JSON of an unforeseen shape can raise nearly anything."""
        try:
            yield
        except sqlite3.Error:
            raise
        except Exception as error:
            cause = error if isinstance(error, StoreError) else repr(error)
            formats = f"from format {version} to {self._format.version}"
            raise MigrationError(f"cannot bring {self.path} {formats}: {cause}") from error


def backup_path(path: Path, version: int) -> Path:
    """Where a store is kept as it was before its migration from that format."""
    return path.with_name(f"{path.stem}.format-{version}{path.suffix}")


def _encoded(value: object) -> bytes | None:
    return None if value is None else encode(value)
