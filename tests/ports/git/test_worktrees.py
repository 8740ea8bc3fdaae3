import os
import shutil
import sys

import pytest

from actors.ports import repo as port
from actors.ports.issues import PostIssue
from adapters.ports.plan_tracker import PlanTracker
from adapters.support.errors import SetupError
from runtime import Done, Failed
from tests.ports.git.yard import LINES, inside


async def test_set_up_runs_until_it_has_worked_once(local):
    runs, ready = local.folder / "runs", local.folder / "ready"
    local.configure(setup=(f"echo run >> {runs}", f"echo not yet; test -e {ready}"))
    failed = await local(port.CreateWorktree(1))
    assert "not yet" in failed.error
    assert "repo.setup" in failed.error
    ready.touch()
    for _ in range(2):
        assert isinstance(await local(port.CreateWorktree(1)), port.Branch)
    assert runs.read_text() == "run\nrun\n"


async def test_set_up_has_a_time_limit(local):
    local.configure(setup=("sleep 60",), setup_timeout=200)
    assert "time limit" in (await local(port.CreateWorktree(1))).error


async def test_artifacts_are_not_work(local):
    local.configure(setup=("mkdir deps; echo x > deps/x; echo rewritten > b.txt",))
    branch = await local(port.CreateWorktree(1))
    assert branch.uncommitted == ()
    assert inside(branch, "b.txt").read_text() == "b\n"
    for _ in range(2):
        assert await local.verify("test -e deps/x; date >> coverage") == port.Passed(branch.head)
    tip = local.push({"coverage": "now tracked\n"})
    assert (await local(port.Update(1, branch.base))).head == tip
    assert await local(port.RemoveWorktree(1)) == port.Removed()
    assert not inside(branch).exists()


async def test_a_file_that_somebody_wrote_during_a_verify_outlasts_the_worktree(local):
    branch = await local(port.CreateWorktree(1))
    assert await local.verify("mkdir my; echo mine > my/notes") == port.Passed(branch.head)
    assert await local(port.RemoveWorktree(1)) == port.Removed()
    (kept,) = inside(branch).parents[1].glob("leftovers/1-*/my/notes")
    assert kept.read_text() == "mine\n"


async def test_an_artifact_that_somebody_edited_blocks_nothing_and_is_kept(local):
    local.configure(setup=("echo x > notes",))
    branch = await local(port.CreateWorktree(1))
    inside(branch, "notes").write_text("mine")
    assert await local.verify("true") == port.Passed(branch.head)
    assert "notes" in (await local(port.RemoveWorktree(1))).error


async def test_uncommitted_has_untracked_files_but_not_ignored_ones(local):
    local.git(local.clone, "config", "status.showUntrackedFiles", "no")
    branch = await local(port.CreateWorktree(1))
    for name in ("a.txt", "new.txt", "build.log"):
        inside(branch, name).write_text("x")
    assert (await local(port.Inspect(1, branch.base))).uncommitted == ("a.txt", "new.txt")
    assert "a.txt, new.txt" in (await local.verify("true")).error


async def test_patches_differ_by_indentation_and_by_binary_content(local):
    texts = ("x\n", "  x\n", "\0a", "\0b")
    assert len({(await local.work(1, {"new": text})).patch for text in texts}) == len(texts)


async def test_a_patch_survives_a_change_of_the_lines_around_it(local):
    branch = await local.work(1, {"a.txt": LINES.replace("line 9\n", "nine\n")})
    local.push({"a.txt": "top\n" + LINES.replace("line 7\n", "seven\n")})
    assert (await local(port.Update(1, branch.base))).patch == branch.patch


async def test_odd_file_names(local):
    names = ["-rf", "a b", 'q"uote', "new\nline", "tab\t", "日本語", ":(top)*", "$(x)", "HEAD"]
    branch = await local.work(1, dict.fromkeys(names, "ours\n"))
    assert sorted(branch.files) == sorted(names)
    assert "日本語" in await local.port.diff(1, branch.base)
    local.push(dict.fromkeys(names, "theirs\n"))
    assert sorted((await local(port.Update(1, branch.base))).files) == sorted(names)


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS allows no such name")
async def test_a_name_that_is_not_utf8_fits_in_a_message(local):
    branch = await local.work(1, {os.fsdecode(b"caf\xe9"): "x"})
    inside(branch, os.fsdecode(b"th\xe9")).touch()
    branch = await local(port.Inspect(1, branch.base))
    assert (branch.files, branch.uncommitted) == (("caf\\xe9",), ("th\\xe9",))
    assert "th\\xe9" in (await local(port.RemoveWorktree(1))).error


async def test_diff_shows_the_ticket_alone(local):
    branch = await local.work(1, {"b.txt": "changed\n"})
    local.push({"other.txt": "x\n"})
    local.git(branch.worktree, "rebase", "trunk")
    diff = await local.port.diff(1, branch.base)
    assert "-b\n+changed\n" in diff
    assert "other.txt" not in diff
    with pytest.raises(SetupError, match="no branch"):
        await local.port.diff(2, branch.base)


async def test_diff_shows_a_change_whose_branch_has_gone(local):
    branch = await local.work(1, {"b.txt": "changed\n"})
    assert "-b\n+changed\n" in await local.port.diff(2, branch.base, branch.head)
    with pytest.raises(SetupError):
        await local.port.diff(1, branch.base, "0" * 40)


async def test_bad_input_is_refused(local):
    assert (await local(port.CreateWorktree(1, "--help"))).code == "not_found"
    assert isinstance(await local(Done()), Failed)
    local.configure(base="main")
    assert "repo.base" in (await local(port.CreateWorktree(1))).error
    local.configure(remote="nowhere")
    assert (await local(port.ReadBase())).code == "unreachable"


async def test_inherited_variables_do_not_mislead(local):
    other = local.folder / "other"
    local.git(local.folder, "init", other)
    tip = local.tip()
    local.configure(setup=("git cat-file -e HEAD:a.txt",))
    local.env |= {"GIT_DIR": f"{other}/.git", "GIT_INDEX_FILE": f"{other}/index"}
    assert (await local(port.CreateWorktree(1))).head == tip
    assert not (other / "index").exists()


async def test_a_deleted_worktree_comes_back_from_its_branch(local):
    branch = await local.work(1, {"new.txt": "x"})
    shutil.rmtree(branch.worktree)
    assert await local(port.Inspect(1, branch.base)) == branch
    shutil.rmtree(local.home.state)
    assert await local(port.CreateWorktree(1)) == branch


async def test_cleanup_keeps_unpushed_commits_and_untracked_files(hosted):
    hosted.script(hosted.bare / "hooks/pre-receive", "exit 1")
    branch = await hosted.work(1, {"new.txt": "x"})
    inside(branch, "notes.txt").write_text("mine")
    assert isinstance(await hosted(port.Publish(1, branch.head)), port.PushRefused)
    error = (await hosted(port.RemoveWorktree(1))).error
    assert all(part in error for part in ("huntaway/1", branch.worktree, "notes.txt"))
    assert hosted.git(hosted.clone, "rev-parse", "huntaway/1") == branch.head
    assert inside(branch, "notes.txt").read_text() == "mine"


async def test_cleanup_keeps_commits_after_the_landed_head_and_off_the_branch(local):
    branch = await local.work(1, {"new.txt": "x"})
    local.git(branch.worktree, "switch", "--detach")
    local.commit(branch.worktree, {"later.txt": "x"})
    assert "HEAD of" in (await local(port.RemoveWorktree(1, branch.head))).error
    local.git(branch.worktree, "switch", "-C", "huntaway/1")
    assert "huntaway/1" in (await local(port.RemoveWorktree(1, branch.head))).error


async def test_cleanup_leaves_the_users_own_worktrees_listed(local):
    local.git(local.clone, "worktree", "add", local.folder / "unplugged")
    shutil.rmtree(local.folder / "unplugged")
    await local(port.CreateWorktree(1))
    assert await local(port.RemoveWorktree(1)) == port.Removed()
    assert local.worktrees() == 1
    assert not local.tip("huntaway/1")


async def test_a_posted_ticket_gets_no_number_whose_branch_or_worktree_is_kept(local):
    local.git(local.clone, "branch", "huntaway/900001")
    (local.home.folder("worktrees") / "900002").mkdir()
    tracker = PlanTracker(local.home, local.port.kept_tickets)

    assert (await tracker(PostIssue("loose 1", 0, "Fix the login", ""))).number == 900_003
