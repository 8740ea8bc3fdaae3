"""Repositories whose files pass through a filter, with the real git-crypt and Git LFS."""

import shutil
from pathlib import Path

import pytest

from actors.base.config import VerifySettings
from actors.ports.repo import (
    Branch,
    CreateWorktree,
    Inspect,
    Passed,
    Publish,
    PushRefused,
    RemoveWorktree,
    VerifyCommit,
)
from adapters.support import process
from tests.ports.git.yard import inside

ATTRIBUTES = "secret/** filter=git-crypt diff=git-crypt\n"
TEXT, NEW_TEXT = "the recipe is mostly nutmeg\n", "the recipe is mostly ginger\n"
PASSWORD = "hunter2-Zx81-kkQ4"


def require(yard, program):
    if not (found := shutil.which(program)):
        pytest.skip(f"{program} is not on the PATH")
    yard.env["PATH"] += f":{Path(found).parent}"


@pytest.fixture
def crypt(hosted):
    require(hosted, "git-crypt")
    hosted.git(hosted.clone, "crypt", "init")
    files = {
        "secret/recipe": TEXT,
        "secret/app.env": f"A=long enough\nB=long as well\nPASSWORD={PASSWORD}\n",
    }
    hosted.push({".gitattributes": ATTRIBUTES, **files})
    return hosted


def has_sent(yard, text):
    command = "!git cat-file --batch-all-objects --batch | grep -ac"
    return yard.git(yard.bare, "-c", f"alias.count={command}", "count", text, check=False) != "0"


async def test_a_change_to_encrypted_files_is_verified_in_the_clear_and_lands_encrypted(crypt):
    branch = await crypt.work(1, {"secret/recipe": NEW_TEXT, "secret/new": NEW_TEXT})
    assert (branch.flaws, branch.uncommitted) == ((), ())
    verify = VerifySettings(("grep ginger secret/recipe", "grep PASSWORD secret/app.env"))
    assert await crypt.verify(*verify.commands) == Passed(branch.head)
    crypt.push({"b.txt": "moved on\n"})
    [car] = (await crypt.land(branch)).cars
    assert await crypt(VerifyCommit(car.commit, verify)) == Passed(car.commit)
    assert has_sent(crypt, "moved on")
    assert not has_sent(crypt, "mostly")

    await crypt(RemoveWorktree(1, branch.head))
    assert not inside(branch).exists()
    crypt.git(crypt.clone, "pull", "origin", "trunk")
    assert (crypt.clone / "secret/new").read_text() == NEW_TEXT


async def test_plain_text_goes_back_to_the_agent_and_is_never_pushed(crypt):
    branch = await crypt(CreateWorktree(1))
    for files, cause in (
        (
            {".gitattributes": "", "secret/recipe": NEW_TEXT},
            "secret/recipe, but the change has plain",
        ),
        ({"moved": TEXT}, "the text of secret/recipe"),
        ({"app.py": f"connect('{PASSWORD}')\n"}, "secret value"),
    ):
        crypt.git(branch.worktree, "reset", "--hard", branch.base)
        assert cause in " ".join((await crypt.more(branch, files)).flaws)
        crypt.git(branch.worktree, "read-tree", "--reset", "-u", branch.base)
        crypt.git(branch.worktree, "commit", "-m", "Take it back")
        mended = await crypt.more(branch, {"fine.txt": "fine\n"})
        assert mended.flaws == ()
        assert isinstance(await crypt(Publish(1, mended.head)), PushRefused)
    inside(branch, ".gitattributes").unlink()
    crypt.git(branch.worktree, "commit", "-m", "Tidy up", ".gitattributes")
    assert "no longer encrypt" in " ".join((await crypt(Inspect(1, branch.base))).flaws)
    assert not any(has_sent(crypt, text) for text in ("mostly", PASSWORD))


async def test_plain_text_is_found_before_more_output_than_is_ever_kept(crypt, monkeypatch):
    monkeypatch.setitem(process.run.__kwdefaults__, "keep", 100_000)

    [flaw] = (await crypt.work(1, {"a-copy": TEXT, "b.csv": "1,2\n" * 50_000})).flaws

    assert "the text of secret/recipe" in flaw


async def test_a_locked_repository_names_the_fix(crypt):
    branch = await crypt(CreateWorktree(1))
    crypt.git(crypt.clone, "crypt", "export-key", crypt.folder / "key")
    crypt.git(crypt.clone, "crypt", "lock")
    crypt.commit(branch.worktree, {"secret/recipe": NEW_TEXT})  # git now takes it as it is
    for request in (Inspect(1, branch.base), CreateWorktree(2)):
        assert "`git-crypt unlock`" in (await crypt(request)).error

    crypt.git(crypt.clone, "config", "filter.git-crypt.required", "false")
    early = await crypt(CreateWorktree(3))
    assert inside(early, "secret/recipe").read_bytes()[1:9] == b"GITCRYPT"
    reads = VerifyCommit(early.head, VerifySettings(("grep nutmeg secret/recipe",)))
    assert await crypt(VerifyCommit(early.head, VerifySettings(("true",)))) == Passed(early.head)
    inside(early, "secret/app.env").write_text("edited\n")
    assert "must encrypt" in (await crypt(Inspect(1, branch.base))).flaws[0]

    crypt.git(crypt.clone, "crypt", "unlock", crypt.folder / "key")
    assert inside(await crypt(CreateWorktree(2)), "secret/recipe").read_text() == TEXT
    assert (await crypt(Inspect(3, early.base))).uncommitted == ("secret/app.env",)
    assert inside(early, "secret/recipe").read_text() == TEXT
    assert inside(early, "secret/app.env").read_text() == "edited\n"
    assert await crypt(reads) == Passed(early.head)


async def test_a_filter_that_does_not_work_is_named(local):
    local.push({".gitattributes": "b.txt filter=vault\n"})
    local.git(local.clone, "config", "filter.vault.smudge", "no-such-program")
    local.git(local.clone, "config", "filter.vault.required", "true")
    error = (await local(CreateWorktree(1))).error
    assert "no-such-program" in error
    assert "Fix: a filter" in error
    local.git(local.clone, "config", "filter.vault.smudge", "cat")
    local.git(local.clone, "config", "filter.vault.clean", "cat")
    assert isinstance(await local(CreateWorktree(1)), Branch)


@pytest.mark.slow
async def test_large_files_are_whole_in_each_checkout_and_reach_the_remote(hosted):
    require(hosted, "git-lfs")
    hosted.git(hosted.clone, "lfs", "install", "--local")
    hosted.push({".gitattributes": "*.bin filter=lfs -text\n", "old.bin": TEXT})
    branch = await hosted.work(1, {"new.bin": NEW_TEXT})
    assert branch.files == ("new.bin",)
    [car] = (await hosted.land(branch)).cars
    verify = VerifySettings(("grep nutmeg old.bin", "grep ginger new.bin"))
    assert await hosted(VerifyCommit(car.commit, verify)) == Passed(car.commit)
    stored = hosted.bare.glob("lfs/objects/*/*/*")
    assert {file.read_text() for file in stored} == {TEXT, NEW_TEXT}


async def test_what_git_lfs_stores_is_searched_for_secrets_too(hosted):
    require(hosted, "git-lfs")
    hosted.git(hosted.clone, "lfs", "install", "--local")
    hosted.push({".gitattributes": "*.bin filter=lfs -text\n"})
    (hosted.clone / "env.log").write_text(f"PASSWORD={PASSWORD}\n")
    (hosted.clone / "data.log").write_text("\0private")
    hosted.configure(copy=("*.log",))

    branch = await hosted.work(1, {"dump.bin": f"\0{PASSWORD}", "data.bin": "\0private"})

    assert "PASSWORD in env.log to dump.bin" in " ".join(branch.flaws)
    assert "private file data.log as data.bin" in " ".join(branch.flaws)
