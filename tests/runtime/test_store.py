import sqlite3
from contextlib import closing

import pytest

from runtime import live as live_module
from runtime import snapshot
from runtime import store as store_module
from runtime.journal import Checkpoint
from runtime.kernel import Kernel
from runtime.store import CHECKPOINTS_KEPT, Format, Store, StoreError, batch_of
from tests.runtime.running import act, replayed, running
from tests.runtime.toys import FLOCK, Note, Sheep, Then, Toy, do


def stock(_, ctx):
    for number in range(100):
        ctx.write(FLOCK).put(str(number), Sheep("east"))
    ctx.ask("a", Note(), then=Then(), within=5)


def take_step(kernel, deed):
    admitted = kernel.admit(0, "client", "a", do(deed))
    return [admitted, kernel.step(0, admitted.envelope)]


@pytest.fixture
def kernel(path):
    """A kernel with two actors, rows, a wait and mail, all of them in a store of format 1."""
    kernel = Kernel()
    records = [kernel.boot("a", Toy()), kernel.boot("b", Toy()), *take_step(kernel, stock)]
    batch = batch_of(kernel.state, records, [])
    batch.checkpoint = Checkpoint(2, (), "a", snapshot.save(kernel.state))
    with Store(path, Format(1, "1.0")) as store:
        store.commit(batch)
    return kernel


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def empty_the_pens(db):
    db.execute("DELETE FROM rows")


def test_a_store_gives_back_the_state_and_knows_its_format(kernel, store, path):
    assert snapshot.save(store.load()) == snapshot.save(kernel.state)
    assert sql(path, "PRAGMA user_version") == [(1,)]
    assert sql(path, "PRAGMA journal_mode") == [("wal",)]


def test_only_what_changed_is_written(kernel, store):
    def change(_, ctx):
        ctx.write(FLOCK).put("1", Sheep("west"))
        ctx.write(FLOCK).delete("2")

    batch = batch_of(kernel.state, take_step(kernel, change), [])
    store.commit(batch)
    assert list(batch.rows) == [("test.flock", "1"), ("test.flock", "2")]
    assert list(batch.values["actors"]) == ["a"]
    assert snapshot.save(store.load()) == snapshot.save(kernel.state)


def test_a_commit_that_fails_halfway_writes_nothing(kernel, store):
    before = snapshot.save(store.load())
    batch = batch_of(kernel.state, take_step(kernel, lambda _, ctx: ctx.stop("b")), [])
    batch.set_aside = [(1, b"", "twice")] * 2
    with pytest.raises(StoreError, match="cannot write"):
        store.commit(batch)
    assert snapshot.save(store.load()) == before


def test_a_newer_format_is_refused_and_left_alone(path):
    with Store(path, Format(2, "2.0")):
        pass
    before = path.read_bytes()
    with pytest.raises(StoreError, match=r"has format 2.*upgrade huntaway"):
        Store(path, Format(1, "1.0"))
    assert path.read_bytes() == before


@pytest.mark.usefixtures("kernel")
def test_migrations_run_once_and_in_order(path):
    ran = []
    migrations = {2: lambda _: ran.append(2), 1: lambda db: (empty_the_pens(db), ran.append(1))}
    for _ in range(2):
        with Store(path, Format(3, "1.0", migrations)) as store:
            assert (ran, len(store.load().rows(FLOCK)), store.checkpoints()) == ([1, 2], 0, [])


@pytest.mark.parametrize(
    ("second", "complaint"),
    [({}, "no migration from 2 to 3"), ({2: lambda db: db.execute("nonsense")}, "cannot open")],
)
def test_a_migration_that_cannot_finish_changes_nothing(kernel, path, second, complaint):
    with pytest.raises(StoreError, match=complaint):
        Store(path, Format(3, "3.0", {1: empty_the_pens, **second}))
    with Store(path, Format(1, "1.0")) as store:
        assert snapshot.save(store.load()) == snapshot.save(kernel.state)


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("damage", [lambda data: b"text" * 100, lambda data: data[:5000]])
def test_a_damaged_file_is_named_and_left_alone(path, damage):
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(StoreError, match=path.name), Store(path, Format(1, "1.0")) as store:
        store.load()
    assert path.read_bytes() == damaged


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("table", ["counters", "actors", "waits", "rows"])
def test_a_damaged_value_is_refused(store, path, table):
    sql(path, f"UPDATE {table} SET value = substr(value, 1, 20)")
    with pytest.raises(StoreError, match="cannot read the store"):
        store.load()


@pytest.mark.usefixtures("kernel")
def test_a_release_sees_only_its_own_checkpoints(store, path):
    with Store(path, Format(1, "1.1")) as later:
        assert (store.checkpoints(), later.checkpoints()) == ([2], [])
    with pytest.raises(StoreError, match="no checkpoint at step 3"):
        store.checkpoint(3)


async def test_the_journal_is_trimmed_though_each_release_writes_one_checkpoint(path, monkeypatch):
    monkeypatch.setattr(store_module, "STEPS_KEPT", 10)
    for release in range(5):
        with Store(path, Format(1, f"1.{release}")) as store:
            async with running(store) as live:
                for _ in range(5):
                    await act(live, "a", lambda toy, _: toy.heard.append(Note()))
            assert replayed(store).parted is None
            first, [checkpoint] = next(store.journal()).number, store.checkpoints()
    assert first == checkpoint - 9 > 1


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize(("table", "past"), [("rows", False), ("journal", True)])
def test_a_damaged_page_is_found(path, table, past):
    [(page,)] = sql(path, f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
    [(size,)] = sql(path, "PRAGMA page_size")
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    with Store(path, Format(1, "1.0")) as store, pytest.raises(StoreError, match="cannot read"):
        store.verify(past=past)


async def test_old_checkpoints_go_with_the_journal_before_them(store, monkeypatch):
    monkeypatch.setattr(live_module, "CHECKPOINT_STEPS", 5)
    async with running(store) as live:
        for _ in range(20):
            await act(live, "a", lambda toy, _: toy.heard.append(Note()))
    assert len(store.checkpoints()) == CHECKPOINTS_KEPT
    numbers = [entry.number for entry in store.journal()]
    assert numbers == list(range(store.checkpoints()[0] + 1, store.load().steps + 1))
    assert replayed(store).parted is None
