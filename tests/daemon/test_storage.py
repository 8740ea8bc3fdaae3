"""Reading a store beside its writer, migrating one, and the release that owns a journal."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import actors
from actors.base.words import ReadInbox
from actors.board.task import TASKS
from actors.system import FORMAT_VERSION, SUPERVISOR, roots
from adapters.daemon import storage
from adapters.daemon.layout import Layout
from adapters.project.home import Home
from runtime.live import run_live
from runtime.store import Format, MigrationError, Store, StoreError, backup_path, batch_of
from tests.stores.upgrading import put_store


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path, tmp_path / "a state? #1")


async def test_a_reader_sees_one_moment_while_the_writer_goes_on(home):
    with storage.open_to_write(home) as store:
        async with run_live(store, roots(), {}, supervisor=SUPERVISOR) as live:
            await live.ask("inbox", ReadInbox())
            with storage.reading(home) as reader:
                before = reader.load().steps
                await live.ask("inbox", ReadInbox())
                assert reader.load().steps == before
                assert max(entry.number for entry in reader.journal()) == before
            assert storage.read_state(home).steps > before


def test_a_reader_cannot_write(home):
    with storage.open_to_write(home):
        pass
    with (
        Store(Layout(home).database, Format(FORMAT_VERSION, ""), read_only=True) as reader,
        pytest.raises(StoreError, match="readonly"),
    ):
        reader.commit(batch_of(reader.load(), [], []))


def test_a_first_start_that_was_cut_short_reads_as_empty(home):
    home.folder("store")
    Layout(home).database.touch()
    assert storage.read_state(home).cells == {}


def test_the_release_follows_the_protocols_code(tmp_path, monkeypatch):
    copy = shutil.copytree(actors.__path__[0], tmp_path / "actors")
    monkeypatch.setattr(actors, "__path__", [str(copy)])
    before = storage.release.__wrapped__()
    assert storage.release.__wrapped__() == before

    with (copy / "board" / "base.py").open("a") as source:
        source.write("LIMIT = 1\n")
    assert storage.release.__wrapped__() != before


MOMENT = "direct-between-push-and-record"
KILLED_BEFORE_THE_COMMIT = """
import os, signal, sys
from pathlib import Path
from adapters.daemon.migrations import MIGRATIONS
from runtime.store import Format, Store

def migrate(db):
    db.execute("PRAGMA cache_size = 1")  # so that its writes reach the disk
    MIGRATIONS[1](db)
    os.kill(os.getpid(), signal.SIGKILL)

Store(Path(sys.argv[1]), Format(2, "", {1: migrate}))
"""


def contents(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone(), list(db.iterdump())


def test_a_reader_sees_an_earlier_format_as_migrated_and_leaves_it_alone(home):
    path = put_store(MOMENT, home)
    before = contents(path)
    seen = storage.read_state(home).rows(TASKS).items()
    assert contents(path) == before
    assert not backup_path(path, 1).exists()

    with storage.open_to_write(home) as store:
        assert store.load().rows(TASKS).items() == seen


def test_a_migration_that_is_killed_runs_again_and_a_copy_is_kept(home):
    path = put_store(MOMENT, home)
    before = contents(path)
    killed = subprocess.run([sys.executable, "-c", KILLED_BEFORE_THE_COMMIT, path], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert contents(path) == before

    with storage.open_to_write(home) as store:
        assert len(store.load().rows(TASKS)) == 3
    assert contents(path)[0] == (FORMAT_VERSION,)
    assert contents(backup_path(path, 1)) == before


@pytest.mark.parametrize("table", ["actors", "waits", "rows", "journal"])
def test_a_migration_whose_result_does_not_load_is_refused(home, table):
    path = put_store(MOMENT, home)
    with closing(sqlite3.connect(path)) as db, db:
        strange = "json_set(CAST(value AS TEXT), '$.strange', 1)"
        db.execute(f"UPDATE {table} SET value = CAST({strange} AS BLOB)")
    before = contents(path)

    with pytest.raises(MigrationError, match="unknown field `strange`") as refusal:
        storage.open_to_write(home)
    assert "the store is as it was" in storage.explain(home, refusal.value).fix
    assert contents(path) == before
