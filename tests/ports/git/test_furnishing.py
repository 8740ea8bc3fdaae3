"""What each worktree gets: copied files, a port offset, and a set-up that follows lock files."""

import shutil
from pathlib import Path

import pytest

from actors.base.config import VerifySettings
from actors.ports import repo as port
from adapters.ports.git.port_offsets import VARIABLE, port_variables
from runtime import Done
from tests.ports.git.yard import PASS, inside


@pytest.fixture
def yard(local):
    local.commit(local.clone, {".gitignore": "*.log\n.env*\nkeys/\n", "deps.lock": "1\n"})
    (local.clone / ".env").write_text("SECRET=1\n")
    local.configure(copy=(".env",), lock_files=("*.lock",))
    return local


def leftovers(yard):
    return {each.name: each.read_text() for each in yard.home.state.glob("leftovers/*/*")}


async def test_only_ignored_files_are_copied_with_their_modes(yard):
    (yard.clone / "keys/deep").mkdir(parents=True)
    yard.script(yard.clone / "keys/deep/:sign", "true")
    (yard.clone / ".env").chmod(0o600)
    for name in (".env.test", "b.txt", "notes.txt", "unlisted.log", "mine.txt"):
        (yard.clone / name).write_text("the user's")
    with (yard.clone / ".gitignore").open("a") as uncommitted:
        uncommitted.write("mine.txt\n")
    yard.configure(copy=("**/.env*", "keys/", "*.txt", "missing"), setup=("test -e .env",))

    branch = await yard(port.CreateWorktree(1))
    assert branch.uncommitted == ()
    names = {each.name for each in inside(branch).iterdir()}
    assert names == {
        ".git",
        ".gitignore",
        ".env",
        ".env.test",
        "keys",
        "a.txt",
        "b.txt",
        "deps.lock",
    }
    assert inside(branch, "b.txt").read_text() == "b\n"
    assert inside(branch, ".env").stat().st_mode & 0o777 == 0o600
    assert inside(branch, "keys/deep/:sign").stat().st_mode & 0o777 == 0o755
    assert await yard(port.RemoveWorktree(1)) == port.Removed()
    assert leftovers(yard) == {}


@pytest.mark.parametrize("entry", ["../outside", "/etc/*"])
async def test_a_path_outside_the_repository_is_refused(yard, entry):
    yard.configure(copy=(entry,))
    assert f"`repo.copy` names {entry}" in (await yard(port.CreateWorktree(1))).error


async def test_a_copy_follows_its_original_until_it_is_edited_and_then_is_never_lost(yard):
    branch = await yard(port.CreateWorktree(1))
    (yard.clone / ".env").write_text("SECRET=2\n")
    assert await yard.verify("grep =2 .env") == port.Passed(branch.head)
    for edit in ("first", "second"):
        await yard(port.CreateWorktree(1))
        inside(branch, ".env").write_text(edit)
        assert await yard.verify(f"grep {edit} .env") == port.Passed(branch.head)
        assert (await yard(port.RemoveWorktree(1))).kept == (".env",)
    kept = {each.read_text() for each in yard.home.state.glob("leftovers/*/.env")}
    assert kept == {"first", "second"}


async def test_a_copy_in_any_commit_that_would_land_is_a_flaw(yard):
    branch = await yard(port.CreateWorktree(1))
    yard.git(branch.worktree, "add", "--force", ".env")
    yard.commit(branch.worktree, {})
    assert "`repo.copy`: .env" in str(await yard.verify("true"))

    yard.git(branch.worktree, "rm", "--cached", ".env")
    yard.commit(branch.worktree, {})
    assert isinstance(await yard.verify("true"), port.Passed)  # as one commit, which lacks it
    assert "`repo.copy`: .env" in str(await yard(port.VerifyHead(1, PASS, by_commit=True)))


async def test_a_copy_makes_way_for_a_file_that_the_base_begins_to_track(yard):
    branch = await yard.work(1, {"b.txt": "new\n"})
    yard.git(yard.clone, "add", "--force", ".env")
    yard.push({".env": "SHARED=1\n"})
    updated = await yard(port.Update(1, branch.base))
    assert await yard.verify("grep SHARED .env") == port.Passed(updated.head)


async def test_only_an_edited_copy_keeps_an_assignments_worktree(yard):
    await yard(port.OpenWorkspace("T-1"))
    await yard(port.OpenWorkspace("T-2"))
    (yard.home.state / "worktrees/T-1/.env").touch()
    (yard.home.state / "worktrees/T-2/.env").write_text("mine")
    assert await yard(port.CloseWorkspace("T-1")) == Done()
    assert ".env" in (await yard(port.CloseWorkspace("T-2"))).why


async def test_the_base_is_verified_with_the_copies_as_they_are_now(yard):
    request = port.VerifyBase(VerifySettings(("grep =2 .env",)))
    assert isinstance(await yard(request), port.Broke)
    (yard.clone / ".env").write_text("SECRET=2\n")
    assert await yard(request) == port.Passed(yard.tip())


async def test_live_worktrees_have_offsets_of_their_own(yard):
    seen = yard.folder / "seen"
    note = f'echo "$(basename "$PWD") ${VARIABLE}" >> {seen}'
    yard.configure(setup=(note,))
    first = await yard(port.CreateWorktree(1))
    await yard(port.OpenWorkspace("T-1"))
    await yard(port.VerifyBase(VerifySettings((note,))))
    await yard.verify(note)
    assert port_variables(yard.home, inside(first)) == {VARIABLE: "100"}
    assert port_variables(yard.home, yard.clone) == {}
    await yard(port.RemoveWorktree(1))
    await yard(port.CreateWorktree(2))
    await yard(port.CreateWorktree(1))
    expected = ["1 100", "T-1 200", "verify-1 300", "verify-1 300", "1 100", "2 100", "1 400"]
    assert seen.read_text().splitlines() == expected


async def test_set_up_runs_again_once_for_each_change_of_a_lock_file(yard):
    runs, verify = yard.folder / "runs", port.VerifyHead(1, PASS)
    yard.configure(setup=(f"cat deps.lock >> {runs}", "echo rewritten >> deps.lock"))
    branch = await yard.work(1, {"b.txt": "new\n"})
    assert await yard(verify) == port.Passed(branch.head)

    yard.push({"deps.lock": "2\n"})
    await yard(port.Update(1, branch.base))
    assert await yard(verify) == port.Outdated()
    assert await yard(port.SetUpAgain(1)) == await yard(port.SetUpAgain(1)) == Done()

    head = yard.commit(branch.worktree, {"deps.lock": "3\n"})
    assert await yard(verify) == port.Outdated()
    assert await yard(port.SetUpAgain(1)) == Done()
    assert await yard(verify) == port.Passed(head)
    assert runs.read_text().split() == ["1", "2", "3"]


async def test_a_set_up_that_fails_again_is_owed_still_and_restores_no_other_file(yard):
    yard.configure(setup=("grep 1 deps.lock || { echo edit >> b.txt; false; }",))
    branch = await yard.work(1, {"deps.lock": "bad\n"})
    broke = await yard(port.SetUpAgain(1))
    assert (broke.commit, broke.in_set_up, broke.outside) == (branch.head, True, False)
    assert inside(branch, "b.txt").read_text() == "b\nedit\n"
    yard.commit(branch.worktree, {"deps.lock": "1\n"})
    assert await yard.verify("true") == port.Outdated()


async def test_a_worktree_that_comes_back_gets_its_copies_again(yard):
    branch = await yard(port.CreateWorktree(1))
    shutil.rmtree(branch.worktree)
    assert await yard.verify("test -e .env") == port.Passed(branch.head)


@pytest.mark.parametrize("listed", [".claude", ".claude/rules/", ".claude/rules/**/*.md"])
@pytest.mark.parametrize("kind", ["folder", "link", "repository"])
async def test_a_folder_of_instructions_is_copied_whatever_holds_it(local, kind, listed):
    local.push({".gitignore": ".claude\n"})
    place = local.folder / "shared" if kind == "link" else local.clone / ".claude"
    (place / "rules/deep").mkdir(parents=True)
    (place / "rules/deep/style.md").write_text("Be brief.\n")
    if kind == "link":
        (local.clone / ".claude").symlink_to(place)
        (place / "rules/back").symlink_to(place / "rules")
    elif kind == "repository":
        local.git(place, "init")
    local.configure(copy=(listed,))
    folder = Path((await local(port.OpenWorkspace("planner", follows=True))).folder)
    copied = local.git(folder, "ls-files", "--others").split()
    assert copied == [".claude/rules/deep/style.md"]

    (place / "rules/deep/style.md").write_text("Be kind.\n")
    await local(port.OpenWorkspace("planner", follows=True))
    assert (folder / ".claude/rules/deep/style.md").read_text() == "Be kind.\n"
