"""An assignment's worktree and its check."""

import time
from pathlib import Path

import anyio
import pytest

from actors.base.output import unmarked
from actors.ports.repo import Checked, CloseWorkspace, Kept, OpenWorkspace, RunCheck
from adapters.ports.git import shell, workspace
from adapters.sim.twins.repo import LeaveWork
from runtime import Done
from tests.standins.twins import Twins


async def opened(yard):
    folder = Path((await yard(OpenWorkspace("T-1"))).folder)
    await anyio.sleep(0.02)  # a tick of the file system's clock
    return folder


@pytest.mark.parametrize("side", ["twin", "git"])
async def test_every_request_may_come_twice(local, side):
    repo = Twins() if side == "twin" else local

    async def twice(request):
        first = await repo(request)
        assert await repo(request) == first
        return first

    await twice(OpenWorkspace("T-1"))
    assert (await twice(RunCheck("true", "T-1"))).passed
    assert await twice(RunCheck("false", "T-1")) == Checked(False, "╎ [exit code 1]")
    assert await twice(CloseWorkspace("T-1")) == Done()
    folder = (await twice(OpenWorkspace("T-2"))).folder
    if side == "twin":
        await repo(LeaveWork("T-2"), "repo")
    else:
        local.commit(folder, {"may.md": "7\n"})
    assert "huntaway/T-2" in (await twice(CloseWorkspace("T-2"))).why


async def test_an_untouched_workspace_goes_and_the_users_checkout_stays_as_it_is(local):
    local.configure(setup=("echo ready > setup.log",))
    (local.clone / "b.txt").write_text("mine\n")
    folder = await opened(local)
    assert (folder / "b.txt").read_text() == "b\n"
    assert await local(CloseWorkspace("T-1")) == Done()
    assert (folder.exists(), local.tip("huntaway/T-1")) == (False, "")
    assert (local.clone / "b.txt").read_text() == "mine\n"


@pytest.mark.parametrize("name", ["b.txt", "new.txt", "ignored.log"])
async def test_a_workspace_with_any_work_is_kept(local, name):
    folder = await opened(local)
    (folder / name).write_text("work\n")
    assert await opened(local) == folder
    kept = await local(CloseWorkspace("T-1"))
    assert isinstance(kept, Kept)
    assert name in kept.why
    assert (folder / name).read_text() == "work\n"


async def test_with_no_config_it_begins_at_the_users_branch(local):
    local.configure(base="HEAD")
    assert local.git(await opened(local), "rev-parse", "HEAD") == local.tip()
    assert await local(CloseWorkspace("T-1")) == Done()


async def test_a_check_runs_in_the_root_and_sees_only_the_variables_named(local):
    local.env |= {"SECRET": "s", "WANTED": "w"}
    command = 'echo "$(pwd -P) $(basename "$HUNTAWAY_WORKTREE") $WANTED$SECRET"'
    checked = await local(RunCheck(command, "T-1", ("WANTED",)))
    assert checked == Checked(True, f"╎ {local.clone.resolve()} T-1 w")


async def test_a_check_has_a_limit_on_its_time_and_its_output(local, monkeypatch):
    assert len(unmarked((await local(RunCheck("seq 100000", "T-1"))).output)) <= shell.CHECK_BYTES
    monkeypatch.setattr(workspace, "CHECK_TIME", 200)
    began = time.monotonic()
    checked = await local(RunCheck("sleep 60", "T-1"))
    assert (checked.passed, "time limit" in checked.output) == (False, True)
    assert time.monotonic() - began < 20


FOLLOW = OpenWorkspace("planner-m1", follows=True)


async def test_a_readers_workspace_follows_the_tip_and_is_set_up_for_its_lock_files(yard):
    yard.push({"lock": "1\n"})
    yard.configure(setup=("cat lock >> setup.log",), lock_files=("lock",))
    folder = Path((await yard(FOLLOW)).folder)
    for files in {"b.txt": "new\n"}, {"lock": "2\n"}:
        tip = yard.push(files)
        await yard(FOLLOW)
        assert yard.git(folder, "rev-parse", "HEAD") == tip
    assert (folder / "setup.log").read_text() == "1\n2\n"
    assert await yard(CloseWorkspace("planner-m1")) == Done()
    assert yard.worktrees() == 0


async def test_a_readers_workspace_follows_a_mended_set_up_and_a_forced_base(local):
    first = local.tip()
    local.configure(setup=("test -f mended",))
    assert "`test -f mended` failed" in (await local(FOLLOW)).error
    local.push({"mended": ""})
    folder = (await local(FOLLOW)).folder
    local.reset_base(first)
    await local(FOLLOW)
    assert local.git(folder, "rev-parse", "HEAD") == first


@pytest.mark.parametrize("is_committed", [True, False])
async def test_a_readers_workspace_loses_no_edit(local, is_committed):
    folder = Path((await local(FOLLOW)).folder)
    (folder / "b.txt").write_text("mine\n")
    if is_committed:
        local.commit(folder, {})
    local.push({"b.txt": "theirs\n"})
    assert "b.txt" in (await local(FOLLOW)).error
    assert isinstance(await local(CloseWorkspace("planner-m1")), Kept)
    assert (folder / "b.txt").read_text() == "mine\n"


async def test_a_readers_ignored_files_are_moved_out_and_named(local):
    folder = Path((await local(FOLLOW)).folder)
    (folder / "ideas.log").write_text("mine\n")
    assert "ideas.log" in (await local(CloseWorkspace("planner-m1"))).why
    assert local.worktrees() == 0
    assert [file.read_text() for file in local.home.state.rglob("ideas.log")] == ["mine\n"]


async def test_a_branch_of_that_name_that_huntaway_did_not_make_stays(local):
    local.git(local.clone, "branch", "huntaway/planner-m1")
    assert await local(CloseWorkspace("planner-m1")) == Done()
    assert local.tip("huntaway/planner-m1")
