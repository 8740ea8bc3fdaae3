"""Layouts, settings and replies that only some versions of git, or some hosts, have."""

import shutil

import pytest

from actors.ports import repo as port
from adapters.project.home import Home
from adapters.support.errors import SetupError
from adapters.ui.setup.clean.sweep import sweep
from tests.ports.git.yard import GIT, VERSION, Yard


def needs_git(major, minor):
    return pytest.mark.skipif((major, minor) > VERSION, reason=f"needs git {major}.{minor}")


@pytest.fixture
def reftable(local):
    local.git(local.clone, "refs", "migrate", "--ref-format=reftable")
    return local


async def land(yard, branch):
    return await yard(port.Merge(1, branch.head, branch.base))


@needs_git(2, 48)
async def test_a_revert_under_way_is_seen_in_a_reftable(reftable):
    branch = await reftable.work(1, {"new.txt": "x\n"})
    reftable.git(branch.worktree, "revert", "--no-commit", "HEAD")
    assert "a revert is under way" in (await reftable(port.Inspect(1, branch.base))).error


@needs_git(2, 48)
async def test_clean_keeps_the_last_name_of_a_commit_in_a_reftable(reftable):
    folder = (await reftable(port.CreateWorktree(1))).worktree
    reftable.git(folder, "checkout", "--detach")
    lost = reftable.commit(folder, {"new.txt": "x\n"})
    shutil.rmtree(folder)
    cleaned = await sweep(reftable.home, reftable.repo, reftable.env, dry_run=False)
    assert not cleaned.removed
    assert lost in cleaned.kept[0].why[0]


@needs_git(2, 55)
async def test_hooks_that_the_config_defines_do_not_run(yard):
    branch = await yard.work(1, {"new.txt": "x\n"})
    yard.push({"other.txt": "x\n"})
    ran = yard.folder / "ran"
    yard.git(yard.clone, "config", "hook.mine.command", f"touch '{ran}'; false")
    for event in (
        *("post-checkout", "post-commit", "post-index-change", "post-merge"),
        *("prepare-commit-msg", "reference-transaction"),
    ):
        yard.git(yard.clone, "config", "--add", "hook.mine.event", event)
    updated = await yard(port.Update(1, branch.base))
    assert await land(yard, updated) == port.Landed(updated.head)
    assert not ran.exists()


@needs_git(2, 54)
async def test_a_pre_push_hook_that_the_config_defines_runs(hosted):
    hosted.git(hosted.clone, "config", "hook.mine.command", "echo a secret; false")
    hosted.git(hosted.clone, "config", "hook.mine.event", "pre-push")
    assert "a secret" in (await land(hosted, await hosted.work(1, {"new.txt": "x\n"}))).text


@pytest.mark.parametrize("why", ["incorrect old value provided", "Internal Server Error"])
async def test_a_rejection_that_will_pass_is_not_taken_for_protection(hosted, why):
    branch = await hosted.work(1, {"new.txt": "x\n"})
    verdict = rf"!\tx:refs/heads/trunk\t[remote rejected] ({why})\n"
    reject = f'case " $* " in *" push "*) printf \'{verdict}\'; exit 1;; esac'
    hosted.script(hosted.folder / "bin/git", f'{reject}\nexec {GIT} "$@"')
    hosted.env["PATH"] = f"{hosted.folder}/bin:{hosted.env['PATH']}"
    assert (await land(hosted, branch)).transient


async def test_a_signature_that_the_log_shows_hides_no_committed_copy(local):
    (local.clone / "key.log").write_text("secret")
    local.configure(copy=("key.log",))
    gpg = local.folder / "gpg"
    signature = r"-----BEGIN PGP SIGNATURE-----\nx\n-----END PGP SIGNATURE-----\n"
    created = r"\n[GNUPG:] SIG_CREATED \n"
    local.script(gpg, f"cat >/dev/null; printf '{created}' >&2; printf -- '{signature}'")
    for setting in {"gpg.program": gpg, "commit.gpgSign": "1", "log.showSignature": "1"}.items():
        local.git(local.clone, "config", *setting)
    folder = (await local(port.CreateWorktree(1))).worktree
    local.git(folder, "add", "--force", "key.log")
    local.commit(folder, {})
    assert "key.log" in (await local.verify("true")).flaws[0]


async def test_a_checkout_apart_from_its_git_folder_is_found_and_follows_a_landing(tmp_path):
    yard = Yard(tmp_path, remote=False)
    yard.git(yard.clone, "init", "--separate-git-dir", tmp_path / "apart")
    with pytest.raises(SetupError, match=r"core\.worktree"):
        Home.find(yard.clone)
    yard.git(yard.clone, "config", "core.worktree", yard.clone)  # as in any submodule
    branch = await yard.work(1, {"new.txt": "x\n"})
    assert Home.find(branch.worktree).repository == yard.clone.resolve()
    assert await land(yard, branch) == port.Landed(branch.head)
    assert (yard.clone / "new.txt").exists()
