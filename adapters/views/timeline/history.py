"""A live run's history on disk. Neither opening it nor adding to it costs more as it grows."""

import sqlite3
from collections.abc import Iterator, MutableMapping
from contextlib import closing, contextmanager
from pathlib import Path

import attrs
import msgspec

from adapters.support.errors import SetupError
from adapters.views.tallies import Tally
from adapters.views.timeline.facts import FORMAT, AnyFact, Sent

# The oldest go first.
FACTS_KEPT = 1_000_000
MESSAGES_KEPT = 200_000
UNSAVED_KEPT = 10_000  # while the disk is full

_SCHEMA = f"""
BEGIN;
CREATE TABLE facts (id INTEGER PRIMARY KEY, at INTEGER, slug TEXT, body TEXT);
CREATE TABLE messages (
    id INTEGER PRIMARY KEY, at INTEGER, ticket TEXT,
    sender TEXT, receiver TEXT, kind TEXT, text TEXT
);
CREATE TABLE tallies (ticket TEXT PRIMARY KEY, is_open INTEGER, body TEXT) WITHOUT ROWID;
CREATE INDEX open_tallies ON tallies (ticket) WHERE is_open;
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_RECENT_FACTS = """
WITH recent AS (SELECT DISTINCT slug FROM facts WHERE at >= :since)
SELECT body FROM facts WHERE slug = '' OR slug IN recent ORDER BY id
"""
_FACT: msgspec.json.Decoder[AnyFact] = msgspec.json.Decoder(AnyFact)
_TALLY = msgspec.json.Decoder(Tally)


class NewerFormatError(SetupError):
    def __init__(self, path: Path, version: int) -> None:
        cause = f"a newer huntaway wrote {path}: it has format {version}"
        super().__init__(f"{cause}, and this one reads up to {FORMAT}", "upgrade huntaway")


@attrs.define
class Past:
    facts: list[AnyFact] = attrs.Factory(list)
    messages: list[Sent] = attrs.Factory(list)

    def add(self, entry: AnyFact | Sent) -> None:
        if isinstance(entry, Sent):
            self.messages.append(entry)
        else:
            self.facts.append(entry)


class Tallies(MutableMapping[str, Tally]):
    """Each is read when it is first needed."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._known: dict[str, Tally | None] = {}
        self.unsaved: dict[str, Tally] = {}

    def __getitem__(self, ticket: str) -> Tally:
        if ticket not in self._known:
            self._known[ticket] = self._read(ticket)
        if (tally := self._known[ticket]) is None:
            raise KeyError(ticket)
        return tally

    def __setitem__(self, ticket: str, tally: Tally) -> None:
        self._known[ticket] = self.unsaved[ticket] = tally

    def __delitem__(self, ticket: str) -> None:
        raise TypeError("a tally lasts as long as its ticket")

    def __iter__(self) -> Iterator[str]:
        saved = (ticket for (ticket,) in self._database.execute("SELECT ticket FROM tallies"))
        return iter(dict.fromkeys((*saved, *self.unsaved)))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _read(self, ticket: str) -> Tally | None:
        """They only inform, so a damaged one counts as none."""
        try:
            query = "SELECT body FROM tallies WHERE ticket = ?"
            row = self._database.execute(query, (ticket,)).fetchone()
            return _TALLY.decode(row[0]) if row else None
        except (sqlite3.Error, msgspec.DecodeError):
            return None


class RunHistory:
    """The writer's side. With no path, nothing outlasts it."""

    def __init__(self, path: Path | None) -> None:
        self._database = database = sqlite3.connect(path or ":memory:", timeout=0.1)
        self._unsaved = Past()
        self.tallies = Tallies(database)
        try:
            version = _version(database, path or Path())
            database.execute("PRAGMA journal_mode = WAL")
            # No commit waits for the disk. A power cut may cost the last ones, but never the file.
            database.execute("PRAGMA synchronous = NORMAL")
            if version == 0:
                database.executescript(_SCHEMA)
            elif version < FORMAT:
                database.execute(f"PRAGMA user_version = {FORMAT}")
            begun = database.execute("SELECT ticket FROM tallies WHERE is_open")
            self.left_unfinished: list[str] = [ticket for (ticket,) in begun]
        except BaseException:
            database.close()
            raise

    def add(self, entry: AnyFact | Sent) -> None:
        waiting = self._unsaved.messages if isinstance(entry, Sent) else self._unsaved.facts
        if len(waiting) < UNSAVED_KEPT:
            self._unsaved.add(entry)

    def save(self) -> None:
        """After an error, the next call tries the same again."""
        past, tallies = self._unsaved, self.tallies.unsaved
        if not (past.facts or past.messages or tallies):
            return
        with self._database as database:
            database.executemany(
                "INSERT INTO facts VALUES (NULL, ?, ?, ?)",
                [(fact.at, fact.slug, _encoded(fact)) for fact in past.facts],
            )
            database.executemany(
                "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                map(msgspec.structs.astuple, past.messages),
            )
            database.executemany(
                "INSERT OR REPLACE INTO tallies VALUES (?, ?, ?)",
                [(key, tally.ended is None, _encoded(tally)) for key, tally in tallies.items()],
            )
            for table, kept in (("facts", FACTS_KEPT), ("messages", MESSAGES_KEPT)):
                oldest = f"(SELECT max(id) FROM {table}) - {kept}"
                database.execute(f"DELETE FROM {table} WHERE id <= {oldest}")
        self._unsaved = Past()
        tallies.clear()

    def close(self) -> None:
        self._database.close()


def read_past(path: Path, within: int) -> Past:
    """All of each milestone in which something happened so long before the last fact."""
    with _reading(path) as database:
        if database is None:
            return Past()
        [(last,)] = database.execute("SELECT coalesce(max(at), 0) FROM facts WHERE slug != ''")
        bodies = database.execute(_RECENT_FACTS, {"since": last - within})
        facts = [_FACT.decode(body) for (body,) in bodies]
        tickets = {fact.ticket for fact in facts if fact.slug}
        rows = database.execute(
            "SELECT at, ticket, sender, receiver, kind, text FROM messages ORDER BY id"
        )
        return Past(facts, [Sent(*row) for row in rows if row[1] in tickets])


def read_facts(path: Path, since: int) -> list[AnyFact]:
    with _reading(path) as database:
        query = "SELECT body FROM facts WHERE at >= ? ORDER BY id"
        rows = database.execute(query, (since,)) if database else ()
        return [_FACT.decode(body) for (body,) in rows]


def read_tallies(path: Path) -> dict[str, Tally]:
    with _reading(path) as database:
        rows = database.execute("SELECT ticket, body FROM tallies") if database else ()
        return {ticket: _TALLY.decode(body) for ticket, body in rows}


@contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection | None]:
    """The history at one moment, or None if there is none. Safe beside a running daemon."""
    if not path.exists():
        yield None
        return
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.execute("BEGIN")
            yield database if _version(database, path) else None
    except (sqlite3.Error, msgspec.DecodeError) as error:
        fix = "restore it from a backup, or delete it while the daemon is down. No work is in it"
        raise SetupError(f"cannot read the history {path}: {error}", fix) from error


def _version(database: sqlite3.Connection, path: Path) -> int:
    [(version,)] = database.execute("PRAGMA user_version")
    if version > FORMAT:
        raise NewerFormatError(path, version)
    return int(version)


def _encoded(value: object) -> str:
    return msgspec.json.encode(value).decode()
