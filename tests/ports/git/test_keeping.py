"""No head and no file of a ticket is lost, whoever deletes what."""

import datetime
import json
import shutil
from pathlib import Path

import pytest

from actors.base.config import VerifySettings
from actors.ports import repo as port
from adapters.ports.git import kept, leftovers
from tests.ports.git.yard import inside


def write(folder, *names):
    for name in names:
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(name)


def files_in(folder):
    return {str(each.relative_to(folder)) for each in Path(folder).rglob("*") if each.is_file()}


def is_held(yard, commit):
    return bool(yard.git(yard.clone, "for-each-ref", "--contains", commit, "refs/huntaway-kept.*"))


async def test_an_ignored_file_that_the_change_needs_is_named_and_kept(local):
    local.push({".gitignore": "lib/\n"})
    branch = await local(port.CreateWorktree(1))
    write(branch.worktree, "src/lib/util.sh")
    branch = await local.work(1, {"run.sh": "cat src/lib/util.sh\n"})
    assert await local.verify("chmod -R u+x src", "sh run.sh") == port.Passed(branch.head)
    assert (await local(port.Inspect(1, branch.base))).ignored == ("src/lib/util.sh",)
    alone = await local(port.VerifyCommit(branch.head, VerifySettings(("sh run.sh",))))
    assert isinstance(alone, port.Broke)

    removed = await local(port.RemoveWorktree(1, branch.head))
    assert removed.kept == ("src/lib/util.sh",)
    assert files_in(removed.kept_in) == {"src/lib/util.sh"}
    assert await local(port.RemoveWorktree(1, branch.head)) == removed


async def test_caches_and_output_go_and_only_the_rest_is_kept(local):
    local.push({".gitignore": "*.log\nnode_modules\ndist\nbuild\nout\n", "package.json": "{}"})
    local.configure(setup=("mkdir out; touch out/set-up unignored",))
    branch = await local(port.CreateWorktree(1))
    mine = ("notes.log", "out/mine", "src/build/tool.sh")
    write(branch.worktree, "node_modules/a/index.js", "dist/app.js", ".venv/bin/python", *mine)
    inside(branch, ".venv/.gitignore").write_text("*")
    assert await local.verify("touch out/verify verify.log") == port.Passed(branch.head)
    assert sorted((await local(port.Inspect(1, branch.base))).ignored) == [*mine]
    removed = await local(port.RemoveWorktree(1))
    assert (removed.kept, files_in(removed.kept_in)) == (mine, {*mine})


async def test_the_lists_are_bounded_and_no_cache_is_read(local, monkeypatch):
    local.push({".gitignore": "data/\nnode_modules/\n"})
    branch = await local(port.CreateWorktree(1))
    write(branch.worktree, "node_modules/a/b.js", *(f"data/{number}" for number in range(200)))
    entered, iterdir = [], Path.iterdir
    monkeypatch.setattr(Path, "iterdir", lambda path: entered.append(path.name) or iterdir(path))
    assert len((await local(port.Inspect(1, branch.base))).ignored) == leftovers.NAMES_GIVEN
    removed = await local(port.RemoveWorktree(1))
    assert ("data" in entered, "node_modules" in entered) == (True, False)
    assert (len(removed.kept), len(files_in(removed.kept_in))) == (leftovers.NAMES_GIVEN, 200)


async def test_what_git_does_not_show_is_kept_and_the_stash_stays(local):
    write(local.clone, "src/main.py", ".git/info/exclude")
    (local.clone / ".git/info/exclude").write_text("private\n")
    local.push({})
    branch = await local(port.CreateWorktree(1))
    write(branch.worktree, "a.txt")
    local.git(branch.worktree, "stash")
    local.git(branch.worktree, "update-index", "--assume-unchanged", "a.txt", ".gitignore")
    local.git(branch.worktree, "update-index", "--skip-worktree", "b.txt")
    write(branch.worktree, "a.txt", "b.txt", "private")
    local.git(branch.worktree, "init", "src")
    inner = local.commit(inside(branch, "src"), {})

    seen = await local(port.Inspect(1, branch.base))
    assert (seen.uncommitted, sorted(seen.ignored)) == ((), ["a.txt", "b.txt", "private"])
    removed = await local(port.RemoveWorktree(1))
    assert removed.kept == ("a.txt", "b.txt", "private", "src/.git")
    assert local.git(f"{removed.kept_in}/src", "rev-parse", "HEAD") == inner
    assert local.git(local.clone, "show", "stash:a.txt") == "a.txt"


@pytest.fixture
async def with_submodule(hosted):
    """It is pinned to a commit that only a tag holds."""
    library = hosted.folder / "library"
    hosted.git(hosted.folder, "config", "--global", "protocol.file.allow", "always")
    hosted.git(hosted.folder, "clone", hosted.bare, library)
    hosted.git(library, "switch", "--detach")
    hosted.commit(library, {"release.txt": "1\n"})
    hosted.git(library, "tag", "-a", "-m", "One", "v1")
    hosted.git(library, "switch", "trunk")
    hosted.git(hosted.clone, "submodule", "add", library, "sub")
    hosted.git(hosted.clone / "sub", "switch", "--detach", "v1")
    hosted.push({})
    hosted.configure(setup=("git submodule update --init",))
    return await hosted(port.CreateWorktree(1))


async def test_a_submodule_that_is_pinned_to_a_tag_is_cleaned_up(hosted, with_submodule):
    assert inside(with_submodule, "sub/release.txt").exists()
    assert await hosted(port.RemoveWorktree(1)) == port.Removed()
    assert not inside(with_submodule).exists()


async def test_a_sessions_rebase_leaves_no_submodule_behind(hosted, with_submodule):
    hosted.commit(with_submodule.worktree, {"b.txt": "ours\n"})
    hosted.git(hosted.clone / "sub", "switch", "trunk")
    tip = hosted.push({"b.txt": "theirs\n"})
    assert await hosted(port.Update(1, with_submodule.base)) == port.Conflict(tip, ("b.txt",))
    hosted.git(with_submodule.worktree, "rebase", "-Xtheirs", tip)
    assert hosted.git(with_submodule.worktree, "status", "--short") == ""
    assert not inside(with_submodule, "sub/release.txt").exists()


async def test_a_submodules_own_commits_and_ignored_files_are_kept(hosted, with_submodule):
    sub = inside(with_submodule, "sub")
    inner = hosted.commit(sub, {"inner.txt": "x", "notes.log": "x"})
    hosted.git(sub, "tag", "mine")
    hosted.git(sub, "switch", "--detach", "v1")
    removed = await hosted(port.RemoveWorktree(1))
    assert removed.kept == (".submodules/sub.git", "sub/notes.log")
    assert hosted.git(Path(removed.kept_in, removed.kept[0]), "rev-parse", "mine") == inner


@pytest.mark.parametrize("deleted", ["folder branch", "folder entry branch", "branch", "entry"])
async def test_what_is_deleted_comes_back_at_its_known_head(local, deleted):
    branch = await local.work(1, {"new.txt": "x"})
    if "folder" in deleted:
        shutil.rmtree(branch.worktree)
    if "entry" in deleted:
        shutil.rmtree(local.clone / ".git/worktrees/1")
    if "branch" in deleted:
        local.git(local.clone, "update-ref", "-d", "refs/heads/huntaway/1")
    local.git(local.clone, "reflog", "expire", "--expire=now", "--all")
    local.git(local.clone, "gc", "--prune=now")
    assert await local(port.Inspect(1, branch.base)) == branch


async def test_a_worktree_that_is_deleted_in_mid_step_comes_back(local):
    branch = await local.work(1, {"new.txt": "x"})
    assert (await local.verify(f"rm -r {branch.worktree}; false")).transient
    assert await local.verify("test -e new.txt") == port.Passed(branch.head)

    shutil.rmtree(branch.worktree)
    write(branch.worktree, "late.txt")  # by a session that has not noticed
    assert await local(port.CreateWorktree(1)) == branch
    assert [each.read_text() for each in local.home.state.glob("leftovers/*/*")] == ["late.txt"]


async def test_every_head_stays_under_a_ref_for_thirty_days(local, monkeypatch):
    first = await local.work(1, {"1.txt": "x"})
    local.git(first.worktree, "reset", "--hard", first.base)
    unseen = local.commit(first.worktree, {"2.txt": "x"})
    local.git(first.worktree, "reset", "--hard", first.base)
    last = await local.work(1, {"3.txt": "x"})
    parked = await local.work(2, {"4.txt": "x"})
    await local(port.RemoveWorktree(1, last.head))

    today = kept.today()
    for days, are_held in ((30, True), (31, False)):
        monkeypatch.setattr(kept, "today", lambda days=days: today + datetime.timedelta(days))
        await local(port.RemoveWorktree(3))
        assert [is_held(local, each) for each in (first.head, unseen, last.head)] == [are_held] * 3
        assert is_held(local, parked.head)


async def test_a_mirror_gets_nothing_that_is_only_kept_and_gc_takes_none_of_it(local):
    old_tip = local.push({"leak.txt": "x"})
    tried = await local.work(1, {"1.txt": "x"})
    local.reset_base(f"{old_tip}~")
    local.git(tried.worktree, "reset", "--hard", "trunk")
    local.git(local.clone, "reflog", "expire", "--expire=now", "--all")
    local.git(tried.worktree, "gc", "--prune=now")
    mirror = local.folder / "mirror.git"
    local.git(local.folder, "init", "--bare", mirror)

    local.git(local.clone, "push", "--mirror", mirror)

    sent = local.git(mirror, "for-each-ref", "--format=%(refname)").split()
    assert sent == ["refs/heads/huntaway/1", "refs/heads/trunk"]
    assert local.git(mirror, "cat-file", "-t", old_tip, check=False) == ""
    assert local.read(tried.head, "1.txt") == "x"


async def test_a_landed_commit_that_is_force_pushed_away_is_kept(hosted):
    branch = await hosted.work(1, {"new.txt": "x"})
    change = port.ReviewedChange(1, branch.base, branch.head, "New")
    (car,) = (await hosted(port.BuildTrain((change,)))).cars
    await hosted(port.Merge(1, car.commit, car.onto))
    hosted.git(hosted.bare, "update-ref", "refs/heads/trunk", branch.base)
    assert await hosted(port.FindLanded(1, car.commit)) == port.NotOnBase()
    assert is_held(hosted, car.commit)
    assert await hosted(port.Inspect(1, branch.base)) == branch


async def test_a_record_of_the_first_release_still_serves(local):
    branch = await local.work(1, {"new.txt": "x", "notes.log": "x"})
    record = {"base": branch.base, "is_checked_out": True, "is_set_up": True}
    record |= {"droppings": {}, "copies": {}, "lock_files": "", "published": []}
    (local.home.state / "git/1.json").write_text(json.dumps(record))
    assert await local(port.Inspect(1, branch.base)) == branch
    assert (await local(port.RemoveWorktree(1, branch.head))).kept == ("notes.log",)


async def test_a_branch_called_huntaway_is_named_with_its_fix(local):
    local.git(local.clone, "branch", "huntaway")
    assert "git branch -m huntaway" in (await local(port.CreateWorktree(1))).error
    local.git(local.clone, "branch", "-m", "huntaway", "another-name")
    assert isinstance(await local(port.CreateWorktree(1)), port.Branch)
