"""`huntaway clean`, on real git and a real store."""

import datetime
import json
import os
import shutil
import time

import anyio
import pytest
from click.testing import CliRunner

from actors.assignments.rows import ASSIGNMENTS, USER, Assignment, Closure
from actors.base.config import VerifySettings
from actors.board.stages import Stage
from actors.board.task import TASKS, Task, Work
from actors.consult import Voice
from actors.ports import repo as port
from actors.ports.assistant import Prepare
from actors.session.tabs import TABS, ListedTab, Seat
from adapters.daemon import storage
from adapters.ports.assistant.core.launches import Launched, Launches
from adapters.ports.git import kept
from adapters.project.home import Home
from adapters.ui.cli.main import main
from adapters.ui.setup.clean.sweep import sweep
from runtime.codec import encode
from runtime.store import Batch
from tests.ports.git.yard import appears, inside

CLOSED = Closure("confirmed", 0, "user", "yes")


def put(yard, table, key, row):
    with storage.open_to_write(yard.home) as store:
        store.commit(Batch({}, {(table.name, key): encode(row)}, []))


def ticket(yard, number, stage=Stage.FINISHED, slug="m1", **fields):
    task = Task(f"#{number}", "Title", slug=slug, number=number, stage=stage, **fields)
    put(yard, TASKS, task.id, task)


def assignment(yard, number, **fields):
    name = f"T-{number}"
    row = Assignment(name, number, "h", "Title", "", "", USER, 0, workspace=name, **fields)
    put(yard, ASSIGNMENTS, name, row)


def old_file(yard, name, days=2):
    path = yard.home.state / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("text")
    for each in (path, path.parent):
        os.utime(each, (time.time() - days * 86400,) * 2)
    return path


async def clean(yard, *, dry_run=False):
    cleaned = await sweep(yard.home, yard.repo, yard.env, dry_run=dry_run)
    assert cleaned.failed == []
    return cleaned


def named(yard, findings):
    return {(each.kind, each.where.removeprefix(f"{yard.home.state}/")) for each in findings}


def everything(yard):
    """Every ref, and every file but the locks and the store."""
    paths = (path for path in yard.home.state.rglob("*") if path.is_file())
    files = {p: p.read_bytes() for p in paths if p.suffix != ".lock" and p.parent.name != "store"}
    return files, yard.git(yard.clone, "show-ref"), yard.git(yard.clone, "worktree", "list")


async def test_what_has_landed_or_holds_nothing_goes_and_a_dry_run_only_says_so(local):
    landed, squashed = await local.work(1, {"1.txt": "1"}), await local.work(2, {"2.txt": "2"})
    await local(port.Merge(1, landed.head, landed.base))
    shutil.rmtree((await local(port.CreateWorktree(3))).worktree)
    await local(port.OpenWorkspace("T-1"))
    ticket(local, 1)
    ticket(local, 2, work=Work(head=squashed.head))
    assignment(local, 1, closure=CLOSED)
    local.git(local.clone, "worktree", "add", "--detach", local.home.state / "scratch/update-1")
    old_file(local, "git/trash/9/tmp1/file")

    before = everything(local)
    foreseen = await clean(local, dry_run=True)
    assert everything(local) == before
    assert (await clean(local)).removed == foreseen.removed
    assert named(local, foreseen.removed) == {
        *(("worktree", f"worktrees/{name}") for name in (1, 2, "T-1")),
        *(("branch", f"huntaway/{name}") for name in (1, 2, 3, "T-1")),
        ("record", "worktrees/3"),
        ("scratch", "scratch/update-1"),
        ("scratch", "git/trash/9/tmp1"),
    }
    assert local.worktrees() == 0
    assert local.git(local.clone, "branch", "--list", "huntaway/*") == ""
    assert (await clean(local)).removed == []


async def test_unlanded_work_is_listed_with_its_place_and_not_touched(local):
    (local.clone / "key.log").write_text("key")
    local.configure(copy=("key.log",))
    await local.work(1, {"1.txt": "1"})
    for number, name in {2: "b.txt", 3: "notes.txt", 4: "key.log"}.items():
        inside(await local(port.CreateWorktree(number)), name).write_text("mine")
    detached = await local(port.CreateWorktree(5))
    local.git(detached.worktree, "checkout", "--detach")
    lost = local.commit(detached.worktree, {"5.txt": "5"})
    shutil.rmtree(detached.worktree)
    local.git(local.clone, "worktree", "lock", (await local(port.CreateWorktree(6))).worktree)
    await local(port.OpenWorkspace("T-1"))
    await anyio.sleep(0.02)  # a file system's clock is coarse
    old_file(local, "worktrees/T-1/product.log")
    old_file(local, "leftovers/7-abc/deep/idea.txt")
    ticket(local, 1, Stage.CANCELLED)

    before = everything(local)
    cleaned = await clean(local)
    assert (cleaned.removed, everything(local)) == ([], before)
    words = ("branch huntaway/1", "b.txt", "notes.txt", "key.log", lost, "locked", "product.log")
    for finding, word in zip(cleaned.kept, (*words, "deep/idea.txt"), strict=True):
        assert word in " ".join(finding.why)


async def test_commits_that_only_the_pushed_branch_holds_are_kept(hosted):
    branch = await hosted.work(1, {"1.txt": "1"})
    await hosted(port.Publish(1, branch.head))
    hosted.git(branch.worktree, "reset", "--hard", branch.base)
    assert branch.head in (await clean(hosted)).kept[0].why[0]
    assert hosted.tip("huntaway/1") == branch.head


async def test_a_ticket_that_landed_by_another_commit_goes_and_its_heads_a_month_later(
    hosted, monkeypatch
):
    branch = await hosted.work(1, {"1.txt": "1", "notes.log": "mine"})
    packed = await hosted(port.Pack(port.ReviewedChange(1, branch.base, branch.head, "One")))
    await hosted(port.Publish(1, packed.commit))
    hosted.push({"1.txt": "1"})
    ticket(hosted, 1, work=Work(head=branch.head))
    cleaned = await clean(hosted)
    assert [each.kind for each in cleaned.removed] == ["worktree", "branch"]
    assert "notes.log" in cleaned.kept[0].why[0]

    later = kept.today() + datetime.timedelta(31)
    monkeypatch.setattr(kept, "today", lambda: later)
    foreseen = await clean(hosted, dry_run=True)
    assert any(each.where.endswith(branch.head) for each in foreseen.removed)
    assert (await clean(hosted)).removed == foreseen.removed
    assert hosted.git(hosted.clone, "for-each-ref", "refs/huntaway-kept.*") == ""


async def test_an_idle_checkout_of_the_landers_goes_and_is_made_again(local):
    local.configure(setup=("mkdir node_modules; touch node_modules/x",))
    request = port.VerifyCommit(local.tip(), VerifySettings(("test -e node_modules/x",)))
    assert await local(request) == port.Passed(local.tip())
    assert named(local, (await clean(local)).removed) == {("scratch", "scratch/verify-1")}
    assert local.worktrees() == 0
    assert await local(request) == port.Passed(local.tip())


async def test_what_is_live_stays_though_it_holds_nothing(local):
    folders = [(await local(port.CreateWorktree(number))).worktree for number in (1, 2, 3, 4)]
    await local(port.OpenWorkspace("T-1"))
    ticket(local, 1, Stage.APPROVED, parked=True)
    ticket(local, 2, Stage.CANCELLED, agent="agent-m1-2")
    ticket(local, 3)
    seat = Seat("agent-m1-3", "agent", Voice("m1", "agent-m1-3"), folders[2])
    put(local, TABS, seat.name, ListedTab(seat, "tab", "pane"))
    assignment(local, 1)
    begun, go = local.folder / "begun", local.folder / "go"
    slow = VerifySettings((f"echo >> {begun}; until test -e {go}; do sleep 0.05; done",))

    async with anyio.create_task_group() as daemon:
        for request in (port.VerifyHead(4, slow), port.VerifyBase(slow)):
            begun.unlink(missing_ok=True)
            daemon.start_soon(local, request)
            await appears(begun)
        cleaned = await clean(local)
        go.touch()
    assert (cleaned.removed, cleaned.kept, len(cleaned.in_use)) == ([], [], 6)
    assert local.worktrees() == 6


async def test_what_huntaway_did_not_make_stays(local):
    local.git(local.clone, "branch", "huntaway/1")
    local.git(local.clone, "worktree", "add", "--detach", local.folder / "own")
    shutil.rmtree(local.folder / "own")
    for name in ("worktrees/2", "scratch/mine", "drafts/m1", "sessions/mine", "attachments/mine"):
        old_file(local, f"{name}/notes.md")
    ticket(local, 1)

    before = everything(local)
    cleaned = await clean(local)
    assert (cleaned.removed, everything(local)) == ([], before)
    assert named(local, cleaned.kept) == {("worktree", "worktrees/2")}


async def test_an_aborted_ticket_gets_its_worktree_back_if_it_is_taken_up_again(local):
    branch = await local(port.CreateWorktree(1))
    ticket(local, 1, Stage.CANCELLED)
    assert len((await clean(local)).removed) == 2
    assert (await clean(local)).removed == []
    assert await local(port.Update(1, branch.base)) == branch


async def test_old_files_go_unless_something_live_may_need_them(local):
    ticket(local, 1)
    ticket(local, 2, Stage.APPROVED, slug="m2")
    ticket(local, 3, Stage.APPROVED, slug="general")
    needed = old_file(local, f"attachments/{'a' * 16}/input.txt")
    assignment(local, 1, attachments=(str(needed),))
    gone = ("drafts/m1/issues.md", "drafts/general/plan-9.md", f"attachments/{'b' * 16}/x.txt")
    for name in (*gone, "drafts/m2/issues.md", "drafts/general/plan-3.md"):
        old_file(local, name)
    old_file(local, "drafts/m1/plan-1.md", days=0)
    old_file(local, f"attachments/{'c' * 16}/x.txt", days=0)
    launches, keys = Launches(local.home), {}
    for number in (1, 2):
        cwd = str(local.home.state / f"worktrees/{number}")
        keys[number] = launches.new_folder().path.name
        prepare = Prepare(f"agent-m{number}-{number}", "agent", "claude", cwd, "")
        launches.replace(Launched(prepare, keys[number], ()))
    starting = launches.new_folder()

    assert named(local, (await clean(local)).removed) == {
        ("draft", gone[0]),
        ("draft", gone[1]),
        ("attachment", f"attachments/{'b' * 16}"),
        ("session", f"sessions/{keys[1]}"),
    }
    assert not any((local.home.state / name).exists() for name in (*gone, f"sessions/{keys[1]}"))
    assert starting.exists


@pytest.mark.parametrize("has_config", [True, False])
def test_the_command(local, monkeypatch, has_config):
    monkeypatch.chdir(local.clone)
    env = dict.fromkeys(os.environ) | local.env | {"HUNTAWAY_STATE_DIR": str(local.folder / "all")}
    monkeypatch.setenv("HUNTAWAY_STATE_DIR", env["HUNTAWAY_STATE_DIR"])
    local.home = Home.find(local.clone)

    def run(*flags):
        result = CliRunner().invoke(main, ["clean", *flags], env=env, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    assert run() == "There is nothing to remove.\n"
    if has_config:
        local.home.config.write_text('[repo]\nbase = "trunk"\n')
    anyio.run(local, port.CreateWorktree(1), backend="trio")
    inside(anyio.run(local, port.CreateWorktree(2), backend="trio"), "\x1b[2J").touch()
    shown = run("--dry-run")
    assert "Would remove:" in shown
    assert "\\x1b[2J" in shown
    said = json.loads(run("--json"))
    assert said["removed"][1] == {"kind": "branch", "where": "huntaway/1", "why": []}
    assert [each["kind"] for each in said["kept"]] == ["worktree"]
    assert local.worktrees() == 1


async def test_the_checkout_of_a_planner_that_has_no_session_goes(local):
    await local(port.OpenWorkspace("planner-v1.2", follows=True))
    assert named(local, (await clean(local)).removed) == {
        ("worktree", "worktrees/planner-v1.2"),
        ("branch", "huntaway/planner-v1.2"),
    }
