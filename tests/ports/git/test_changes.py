"""What counts as a ticket's change, when two are the same, and which must not land."""

import pytest

from actors.ports import repo as port
from adapters.ports.git import submodules
from adapters.support import process
from tests.ports.git.yard import LINES, inside

CONFLICT = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> trunk\n"


async def look(yard, branch, *, by_commit=False):
    return await yard(port.Inspect(1, branch.base, by_commit))


async def flaws(yard, branch, *, by_commit=False):
    return " ".join((await look(yard, branch, by_commit=by_commit)).flaws)


def drop(yard, onto):
    """A teammate force-pushes the base back."""
    if yard.bare:
        yard.git(yard.bare, "update-ref", "refs/heads/trunk", onto)
    else:
        yard.git(yard.clone, "reset", "--hard", onto)


async def test_a_patch_is_exact(local):
    branch = await local(port.CreateWorktree(1))
    texts = ("x\n", "  x\n", "x \n", "x\r\n", "x", "x\n\n", "\0a", "\0b", "", "@@ 1\n", "@@ 2\n")
    patches = [(await local.work(1, {"b.txt": text})).patch for text in texts]
    inside(branch, "b.txt").chmod(0o755)
    patches.append((await local.work(1, {})).patch)
    assert len(set(patches)) == len(patches)


async def test_a_patch_is_blind_to_its_place_also_in_a_file_that_is_called_binary(local):
    local.push({".gitattributes": "a.txt -diff\n"})
    branch = await local.work(1, {"a.txt": LINES.replace("line 9\n", "nine\n")})
    local.push({"a.txt": "top\n" + LINES.replace("line 7\n", "seven\n")})
    local.git(local.clone, "config", "diff.algorithm", "patience")
    inside(branch, "a.txt").write_text(
        (local.clone / "a.txt").read_text().replace("line 9\n", "nine\n")
    )
    local.git(branch.worktree, "reset", "--soft", "trunk")
    moved = await local.work(1, {})
    assert (moved.base, moved.patch) == (local.tip(), branch.patch)


async def test_a_patch_that_is_too_long_to_hold_does_not_depend_on_its_commit(local, monkeypatch):
    monkeypatch.setitem(process.run.__kwdefaults__, "keep", 20_000)
    first = await local.work(1, {"big": "a\n" * 20_000})
    local.git(first.worktree, "commit", "--amend", "-m", "Reworded")
    assert (await look(local, first)).patch == first.patch
    assert (await local.work(1, {"big": "b\n" + "a\n" * 19_999})).patch != first.patch


async def test_by_commit_a_file_that_came_and_went_makes_another_patch(local):
    branch = await local.work(1, {"b.txt": "new\n"})
    assert (await look(local, branch, by_commit=True)).patch == branch.patch
    await local.work(1, {"key": "secret\n"})
    inside(branch, "key").unlink()
    assert (await local.work(1, {})).patch == branch.patch
    each = (await look(local, branch, by_commit=True)).patch
    assert each != branch.patch
    local.push({"other.txt": "x\n"})
    local.git(branch.worktree, "merge", "trunk")
    assert (await look(local, branch, by_commit=True)).patch == each


@pytest.mark.parametrize("text", [CONFLICT, CONFLICT.replace("\n", "\r\n"), "a\n>>>>>>> trunk\n"])
async def test_conflict_markers_go_back_to_the_agent_unverified(local, text):
    branch = await local.work(1, {"b.txt": text})
    (flaw,) = branch.flaws
    assert "conflict markers to b.txt" in flaw
    assert await local.verify("true") == port.Flawed(branch.flaws)
    assert (await local.work(1, {"b.txt": "resolved\n"})).flaws == ()


async def test_headings_and_test_data_are_no_conflict_markers(local):
    local.push({"old.case": CONFLICT, "moved.case": LINES + CONFLICT})
    branch = await local(port.CreateWorktree(1))
    inside(branch, "moved.case").rename(inside(branch, "renamed.case"))
    files = {"README.md": "Heading\n=======\n", "old.case": CONFLICT * 2, "new.case": CONFLICT}
    (flaw,) = (await local.work(1, files)).flaws
    assert "markers to new.case." in flaw
    assert "conflict-marker-size=32" in flaw
    excused = await local.work(1, {".gitattributes": "new.case conflict-marker-size=32\n"})
    assert excused.flaws == ()


async def test_a_folder_with_a_git_of_its_own_does_not_land_and_is_not_deleted(local):
    branch = await local(port.CreateWorktree(1))
    local.git(branch.worktree, "init", "app")
    inner = local.commit(inside(branch, "app"), {"main.py": "work\n"})
    branch = await local.work(1, {})
    assert "app has a .git of its own" in branch.flaws[0]
    assert await local.verify("true") == port.Flawed(branch.flaws)
    assert (await local(port.RemoveWorktree(1))).code == "unlanded"
    removed = await local(port.RemoveWorktree(1, branch.head))
    assert removed.kept == ("app",)
    assert local.git(f"{removed.kept_in}/app", "rev-parse", "HEAD") == inner


@pytest.mark.parametrize("protocol", ["2", "0"])
async def test_a_submodules_commit_must_be_where_others_can_fetch_it(hosted, protocol):
    for setting in (("protocol.file.allow", "always"), ("protocol.version", protocol)):
        hosted.git(hosted.folder, "config", "--global", *setting)
    hosted.git(hosted.folder, "clone", "--bare", hosted.bare, "library.git")
    branch = await hosted(port.CreateWorktree(1))
    hosted.git(branch.worktree, "submodule", "add", "../library.git", "sub")
    hosted.git(branch.worktree, "config", "--file=.gitmodules", "submodule.sub.ignore", "all")
    sound = await hosted.work(1, {})
    assert sound.flaws == ()

    inner = hosted.commit(inside(branch, "sub"), {"inner.txt": "x"})
    hosted.git(branch.worktree, "update-index", "sub")
    hosted.git(branch.worktree, "commit", "--allow-empty", "-m", "Point")
    assert (await look(hosted, branch)).patch != sound.patch
    assert f"sub points at {inner[:12]}, which others cannot fetch" in await flaws(hosted, branch)
    hosted.commit(inside(branch, "sub"), {"later.txt": "x"})
    hosted.git(inside(branch, "sub"), "push", "origin", "HEAD")
    assert await flaws(hosted, branch) == ""


async def test_a_submodule_that_is_fetched_from_the_worktree_is_a_flaw(local):
    branch = await local(port.CreateWorktree(1))
    local.git(branch.worktree, "init", "app")
    local.commit(inside(branch, "app"), {"main.py": "work\n"})
    local.git(branch.worktree, "submodule", "add", inside(branch, "app"), "app")
    assert "goes with the ticket" in (await local.work(1, {})).flaws[0]


@pytest.mark.parametrize(
    ("parent", "url", "expected"),
    [
        ("https://example.com/us/app.git", "../lib.git", "https://example.com/us/lib.git"),
        ("git@example.com:us/app/", "../../them/lib", "git@example.com:them/lib"),
        ("/srv/app", "./lib", "/srv/app/lib"),
    ],
)
def test_a_relative_address(parent, url, expected):
    assert submodules.resolve(url, parent) == expected


async def test_a_copy_is_a_flaw_in_whatever_would_land(local):
    (local.clone / "key.log").write_text("secret")
    local.configure(copy=("key.log",))
    branch = await local(port.CreateWorktree(1))
    local.git(branch.worktree, "add", "--force", "key.log")
    assert "key.log" in (await local.work(1, {"b.txt": "new\n"})).flaws[0]
    assert isinstance(await local.verify("true"), port.Flawed)
    local.git(branch.worktree, "rm", "--cached", "key.log")
    assert (await local.work(1, {})).flaws == ()
    assert "key.log" in await flaws(local, branch, by_commit=True)


@pytest.mark.parametrize("way", ["local", "reflog", "no reflog", "by address"])
async def test_a_commit_that_the_base_dropped_is_not_the_tickets_own(request, way):
    yard = request.getfixturevalue("local" if way == "local" else "hosted")
    if way == "no reflog":
        yard.git(yard.clone, "config", "core.logAllRefUpdates", "false")
    branch = await yard.work(1, {"b.txt": "mine\n"})
    gone = yard.commit(yard.clone, {"leak.txt": "x\n"}, "Leak")
    if yard.bare:
        yard.git(yard.bare, "fetch", yard.clone, "trunk:trunk")
        source = yard.bare if way == "by address" else "origin"
        yard.git(branch.worktree, "pull", "--rebase", source, "trunk")
        if way != "by address":
            yard.git(branch.worktree, "fetch", "origin", "HEAD")  # FETCH_HEAD forgets
    else:
        yard.git(branch.worktree, "rebase", "trunk")
    drop(yard, branch.base)
    await yard(port.ReadBase())

    now = await look(yard, branch)
    assert (now.base, now.patch, now.flaws) == (gone, branch.patch, ())
    updated = await yard(port.Update(1, branch.base))
    assert (updated.base, updated.files) == (branch.base, ("b.txt",))


@pytest.mark.parametrize("command", ["rebase", "merge"])
async def test_a_dropped_commit_among_the_tickets_own_is_a_flaw(local, command):
    branch = await local.work(1, {"b.txt": "mine\n"})
    local.push({"leak.txt": "x\n"})
    local.git(branch.worktree, "rebase", "trunk")
    drop(local, branch.base)
    local.push({"other.txt": "x\n"})
    local.git(branch.worktree, command, "trunk")
    for _ in range(2):
        assert "removed from trunk" in await flaws(local, branch)


async def test_the_tickets_own_commits_stay_its_own_when_the_base_drops_them(yard):
    branch = await yard.work(1, {"b.txt": "mine\n"})
    await yard(port.Merge(1, branch.head, branch.base))
    drop(yard, branch.base)
    await yard(port.ReadBase())
    assert await look(yard, branch) == branch


async def test_a_change_behind_a_linked_config_is_a_change_of_the_config(local):
    local.home.config.symlink_to("current/h.toml")
    (local.clone / "current").symlink_to("conf")
    local.push({"conf/h.toml": "", "lax/h.toml": ""})
    assert (await local.work(1, {"conf/other": ""})).files == ("conf/other",)
    assert (await local.work(2, {"conf/h.toml": "#"})).files == ("conf/h.toml", "huntaway.toml")
    branch = await local(port.CreateWorktree(3))
    inside(branch, "current").unlink()
    inside(branch, "current").symlink_to("lax")
    assert (await local.more(branch, {})).files == ("current", "huntaway.toml")
