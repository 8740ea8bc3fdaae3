"""Reading a store beside its writer, and the release that owns a journal."""

import shutil

import pytest

import actors
from actors.base.words import ReadInbox
from actors.system import FORMAT_VERSION, SUPERVISOR, roots
from adapters.daemon import storage
from adapters.daemon.layout import Layout
from adapters.project.home import Home
from runtime.live import run_live
from runtime.store import Format, Store, StoreError, batch_of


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
