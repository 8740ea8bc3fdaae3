"""Discarded worktrees are deleted in the background, and none stays for good."""

import threading
from contextlib import asynccontextmanager

import anyio
import pytest

from actors.ports.repo import CreateWorktree, Removed, RemoveWorktree
from adapters.ports.git import trash
from adapters.project.home import Home
from tests.ports.git.yard import inside


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path, tmp_path / "state")


@pytest.fixture
def disk(monkeypatch):
    """The deletion of a folder named `1` hangs until the event is set."""
    is_free, delete = threading.Event(), trash.delete

    def slowly(path):
        if path.name.startswith("1-"):
            is_free.wait(60)
        delete(path)

    monkeypatch.setattr(trash, "delete", slowly)
    yield is_free
    is_free.set()


@asynccontextmanager
async def running(owner):
    with anyio.fail_after(30):
        async with anyio.create_task_group() as background:
            background.start_soon(owner.run)
            await anyio.wait_all_tasks_blocked()
            yield
            background.cancel_scope.cancel()


def waiting(home):
    return list(home.state.glob("git/trash/*/*"))


def some_folder(home, name="old"):
    (home.folder(f"{name}/deep") / "file").write_text("x")
    return home.state / name


async def emptied(home):
    while waiting(home):  # noqa: ASYNC110
        await anyio.sleep(0.01)


async def test_a_removal_does_not_wait_for_the_deletion(local, disk):
    port = local.port
    async with running(port):
        branch = await port(CreateWorktree(1))
        assert await port(RemoveWorktree(1)) == Removed()
        assert not inside(branch).exists()
        assert waiting(local.home)
        disk.set()
        await emptied(local.home)


async def test_a_stop_does_not_wait_and_the_next_start_deletes_what_is_left(home, disk):
    before = trash.Trash(home)
    place = before.take(some_folder(home, "1"))
    async with running(before):
        pass
    assert waiting(home) == [place]
    disk.set()
    before.take(some_folder(home))
    async with running(trash.Trash(home)):
        await emptied(home)


async def test_a_slow_disk_does_not_fill_up(home, disk):
    can = trash.Trash(home)
    can.take(some_folder(home, "1"))
    async with running(can):
        for _ in range(trash.MOST_WAITING + 3):
            await can.dispose_of([can.take(some_folder(home))])
        assert len(waiting(home)) == trash.MOST_WAITING


async def test_with_no_daemon_it_is_deleted_at_once_and_no_link_is_followed(home):
    can, link, target = trash.Trash(home), home.folder() / "link", home.folder("target")
    (target / "file").write_text("x")
    link.symlink_to(target)
    await can.dispose_of([can.take(some_folder(home)), can.take(link)])
    assert list(home.folder("git/trash/folders").iterdir()) == []
    assert (target / "file").exists()
