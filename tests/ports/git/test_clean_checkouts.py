import shutil

import anyio
import pytest

from actors.base.config import VerifySettings
from actors.ports import repo as port
from tests.ports.git.yard import inside


async def verify(yard, commit, *commands):
    return await yard(port.VerifyCommit(commit, VerifySettings(commands, timeout=20_000)))


async def passes(yard, commit, *commands):
    assert await verify(yard, commit, *commands) == port.Passed(commit)


@pytest.mark.parametrize("command", ["sh src/lib/util.sh", "src/lib/util.sh"])
async def test_a_commit_that_needs_an_ignored_file_fails_and_names_it(local, command):
    branch = await local.work(1, {".gitignore": "lib/\n", "src/lib/util.sh": "true\n"})
    inside(branch, "src/lib/util.sh").chmod(0o755)
    assert await local.verify(command) == port.Passed(branch.head)
    broke = await verify(local, branch.head, command)
    assert "src/lib/util.sh" in broke.output
    assert not broke.outside


async def test_nothing_stays_of_an_earlier_verify_or_commit(local):
    (local.clone / "key.log").write_text("key")
    local.configure(copy=("key.log",), setup=("mkdir made; echo made > made/file",))
    old, new = local.tip(), local.push({"new.txt": "x\n"})
    sound = 'test "$(cat key.log made/* b.txt; ls)" = "$(printf "keymade\\nb\\n%s" "$LS")"'
    for commit, extra, mess in (
        (new, " new.txt", "touch x.log made/more; git init -q nested"),
        (new, " new.txt", "echo more >> made/file"),
        (new, " new.txt", "rm key.log"),
        (new, " new.txt", "git update-index --skip-worktree b.txt; echo more >> b.txt"),
        (old, "", "true"),
    ):
        listing = f"LS=$(printf '%s\\n' a.txt b.txt key.log made{extra})"
        await passes(local, commit, f"{listing}; {sound}", mess)


async def test_what_set_up_makes_from_the_source_is_never_stale(local):
    local.configure(setup=("test -e out.log || cp b.txt out.log",), lock_files=("a.txt",))
    await passes(local, local.tip(), "grep b out.log")
    await passes(local, local.push({"b.txt": "new\n"}), "grep new out.log")


async def test_kept_folders_stay_until_a_lock_file_changes_or_a_verify_touches_them(local):
    runs = local.folder / "runs"
    install = f"mkdir node_modules && cp a.txt node_modules && printf i >> {runs}"
    setup = (f"printf s >> {runs}", f"test -e node_modules || ({install})")
    local.configure(setup=setup, lock_files=("a.txt",), keep=("node_modules",))
    fits = "cmp a.txt node_modules/a.txt && test ! -e node_modules/cache"
    for files, then, expected in (
        ({"1": ""}, "touch node_modules/cache", "si"),
        ({}, "touch node_modules/cache", ""),
        ({"2": ""}, "true", "s"),
        ({"a.txt": "new\n"}, "echo more >> node_modules/a.txt", "si"),
        ({"3": ""}, "true", "si"),
    ):
        runs.write_text("")
        await passes(local, local.push(files) if files else local.tip(), fits, then)
        assert runs.read_text() == expected


async def test_no_package_outlives_its_commit_unless_the_user_keeps_it(local):
    local.configure(setup=("mkdir -p node_modules; cat b.txt >> node_modules/b",))
    local.configure(lock_files=("a.txt",))
    for commit in (local.tip(), local.push({"b.txt": "new\n"})):
        await passes(local, commit, "cmp b.txt node_modules/b")


async def test_nothing_is_kept_after_a_failure(local):
    local.configure(setup=("mkdir -p vendor/gems/x; cat b.txt >> vendor/gems/b",))
    local.configure(lock_files=("a.txt",), keep=("vendor/gems/", "vendor/gems/x", "absent"))
    fits = "cmp b.txt vendor/gems/b"
    await passes(local, local.tip(), fits)
    new = local.push({"b.txt": "new\n"})
    assert isinstance(await verify(local, new, fits), port.Broke)
    await passes(local, new, fits)


async def test_only_a_folder_in_the_repository_can_be_kept(local):
    local.configure(keep=(str(local.clone),))
    assert "`repo.keep` names" in (await verify(local, local.tip(), "true")).error


@pytest.mark.parametrize(
    "command",
    [
        "echo fixed > b.txt; git -c user.name=A -c user.email=a@example.com commit -qam Fix",
        "git checkout -q @~",
        "rm .git; git init",
    ],
)
async def test_a_verify_that_leaves_the_commit_proves_nothing(local, command):
    tip = local.push({"new.txt": "x\n"})
    assert "moved HEAD" in (await verify(local, tip, command)).output
    await passes(local, tip, "grep -x b b.txt && test -e new.txt")


async def test_a_set_up_that_fails_is_the_commits_failure_unless_its_cause_is_outside(local):
    for command, outside in (("false", False), ("no-such-program", True)):
        local.configure(setup=(command,))
        broke = await verify(local, local.tip(), "true")
        assert (broke.in_set_up, broke.outside) == (True, outside)


async def test_a_verify_that_repairs_the_commit_proves_nothing(local):
    broke = await verify(local, local.tip(), "echo fixed > b.txt", "grep fixed b.txt")
    assert "b.txt" in broke.output


async def test_a_deleted_checkout_is_made_again(local):
    await passes(local, local.tip(), "true")
    shutil.rmtree(local.home.state / "scratch")
    await passes(local, local.tip(), "test -e a.txt")


async def test_the_checkout_is_full_in_a_sparse_partial_and_shallow_clone(hosted):
    hosted.push({"far/c.txt": "x\n"})
    hosted.git(hosted.bare, "config", "uploadpack.allowFilter", "true")
    shutil.rmtree(hosted.clone)
    odd = ("--sparse", "--filter=blob:none", "--depth=1")
    hosted.git(hosted.folder, "clone", *odd, hosted.bare.as_uri(), hosted.clone)
    settings = hosted.git(hosted.clone, "config", "--list")
    (car,) = (await hosted.land(await hosted.work(1, {"new.txt": "x\n"}))).cars
    await passes(hosted, car.commit, "grep x far/c.txt new.txt", "test -z $(git status --short)")
    assert not (hosted.clone / "far").exists()
    assert hosted.git(hosted.clone, "config", "--list") == settings


async def test_verifies_at_once_have_a_checkout_each(local):
    async with anyio.create_task_group() as group:
        for own, other in ("xy", "yx"):
            meet = f"cd {local.folder}; touch {own}; until test -e {other}; do sleep .05; done"
            group.start_soon(passes, local, local.push({"b.txt": own}), meet, f"grep {own} b.txt")
