"""A repository that is moved finds its state again, and no other repository does."""

import json
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from adapters.daemon.server.moving import settle
from adapters.ports.herdr.claims import PaneClaims
from adapters.ports.plan_tracker import PlanTracker
from adapters.project.home import Home
from adapters.support.errors import SetupError


def run_git(place, *arguments):
    return subprocess.check_output(["git", *map(str, arguments)], cwd=place, text=True).strip()


def begin(checkout):
    """Gives the home, with a ticket's worktree in it."""
    found = Home.find(checkout)
    run_git(checkout, "worktree", "add", "-q", "-B", "huntaway/1", found.folder("worktrees") / "1")
    return found


def repository_of(state):
    return Home.find(state / "worktrees/1").repository


@pytest.fixture(params=["this release", "the first release"])
def running(request, home):
    begin(home.repository)
    if request.param == "this release":  # the first left no mark, and the next look makes one
        assert Home.find(home.repository) == home
    return home


def test_a_moved_repository_has_its_state_its_tag_and_its_worktrees(running, folder):
    moved = running.repository.rename(folder / "new name")
    found = Home.find(moved)
    assert (found, found.tag) == (Home(moved, running.state), running.tag)
    assert repository_of(running.state) == moved
    assert Home.find(moved.rename(running.repository)) == running


@pytest.mark.parametrize("asks_first", ["the clone", "the original"])
def test_a_clone_at_the_old_path_gets_a_state_of_its_own(running, folder, asks_first):
    moved = running.repository.rename(folder / "moved")
    run_git(folder, "clone", "-q", moved, running.repository)
    if asks_first == "the original":
        Home.find(moved)
    clone = begin(running.repository)
    assert clone.tag != running.tag
    assert [Home.find(each) for each in (moved, clone.repository)] == [
        Home(moved, running.state),
        clone,
    ]
    assert (repository_of(running.state), repository_of(clone.state)) == (moved, clone.repository)


def test_a_copy_runs_apart_from_its_original(running, folder):
    copy = shutil.copytree(running.repository, folder / "copy")
    Home.find(copy).folder()
    assert begin(copy).state != running.state
    assert Home.find(running.repository) == running
    assert repository_of(running.state) == running.repository
    assert repository_of(Home.find(copy).state) == copy


@pytest.mark.parametrize("name", ["repo", "copy"])
def test_a_copy_of_a_repository_that_is_not_to_be_found_asks_which_it_is(home, folder, name):
    Home.find(begin(home.repository).repository)
    moved = home.repository.rename(folder / "moved")
    copy = shutil.copytree(moved, folder / name)
    with pytest.raises(SetupError, match="is a copy of the repository that was at"):
        Home.find(copy)
    assert Home.find(moved).state == home.state != Home.find(copy).state

    shutil.rmtree(moved)
    with pytest.raises(SetupError, match=f"touch {copy}/.git/huntaway-moved"):
        Home.find(copy)
    (copy / ".git/huntaway-moved").touch()
    assert (Home.find(copy).state, repository_of(home.state)) == (home.state, copy)


@pytest.mark.parametrize("name", ["repo", "copy"])
@pytest.mark.parametrize("replaces", [False, True])
def test_a_copy_does_not_take_the_first_releases_run_unasked(home, folder, name, replaces):
    link = begin(home.repository).state / "worktrees/1/.git"
    moved = home.repository.rename(folder / "moved")
    time.sleep(0.02)  # the file system's clock ticks coarsely
    copy = shutil.copytree(moved, folder / name)
    with pytest.raises(SetupError, match=f"(?s)looks like a copy.*touch {link}"):
        Home.find(copy)
    if replaces:
        link.touch()
    owner, other = (copy, moved) if replaces else (moved, copy)
    assert Home.find(owner).state == home.state != Home.find(other).state
    assert repository_of(home.state) == owner


def last_seen(home, **facts):
    file = home.state / "repository.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | facts))


@pytest.mark.parametrize("differs", ["device", "device and not the inode", "state_inode"])
def test_on_another_disk_it_asks_too_and_then_the_records_follow(home, folder, differs):
    old, plan = home.repository, '[[milestone]]\ntitle = "M1"\n'
    (old / "plan.toml").write_text(f'{plan}[[milestone.ticket]]\nnumber = 1\ntitle = "First"\n')
    PlanTracker(home).add(old / "plan.toml")
    Home.find(old)
    copy = shutil.copytree(old, folder / "elsewhere")
    old.rename(folder / "unplugged")
    last_seen(home, **{differs.split()[0]: -1})
    if differs.endswith("not the inode"):
        last_seen(home, inode=(copy / ".git").stat().st_ino)
    with pytest.raises(SetupError, match="is a copy of the repository that was at"):
        Home.find(copy)

    (copy / ".git/huntaway-moved").touch()
    settle(moved := Home.find(copy))
    assert (moved.state, PlanTracker(moved).latest) == (home.state, copy / "plan.toml")
    assert not (copy / ".git/huntaway-moved").exists()  # or its own copies would not ask
    assert Home.find(folder / "unplugged").state != home.state


@pytest.mark.parametrize(
    "facts", [{"device": -1}, {"inode": -1, "state_inode": -1}], ids=["remounted", "restored"]
)
def test_at_its_own_path_a_remounted_or_restored_repository_is_no_copy(home, facts):
    Home.find(begin(home.repository).repository)
    last_seen(home, **facts)
    assert Home.find(home.repository) == home


def test_submodules_follow_and_the_users_worktrees_are_left_alone(home, folder):
    run_git(folder, "clone", "-q", home.repository, "library")
    run_git(home.repository, "worktree", "add", "-q", folder / "mine")
    worktree, mine = begin(home.repository).state / "worktrees/1", folder / "mine/.git"
    run_git(worktree, "submodule", "add", "-q", folder / "library", "vendor/the library")
    before = mine.read_text()
    (folder / "deeper").mkdir()
    Home.find(home.repository.rename(folder / "deeper/repo"))
    assert "A  vendor/the library" in run_git(worktree, "status", "-s").replace('"', "")
    assert run_git(worktree / "vendor/the library", "log", "--format=%s") == "Begin"
    assert mine.read_text() == before


def test_the_daemons_records_follow_once(running, folder):
    old, plan = running.repository, '[[milestone]]\ntitle = "M1"\n'
    (old / "plan.toml").write_text(f'{plan}[[milestone.ticket]]\nnumber = 1\ntitle = "First"\n')
    PlanTracker(running).add(old / "plan.toml")
    PaneClaims(running).new_claim("operator-m1", str(old))
    Home.find(old.rename(folder / "on the way"))
    moved = Home.find((folder / "on the way").rename(old.with_name("moved")))
    settle(moved)
    assert PlanTracker(moved).latest == moved.repository / "plan.toml"
    assert str(old) not in (moved.state / "plans.json").read_text()
    assert PaneClaims(moved).claims["operator-m1"].cwd == str(moved.repository)

    old.mkdir()
    PlanTracker(moved).add(Path(shutil.copy(moved.repository / "plan.toml", old)))
    settle(moved)
    assert PlanTracker(moved).latest == old / "plan.toml"
