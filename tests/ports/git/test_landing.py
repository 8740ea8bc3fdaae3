import http.server
import threading

import anyio
import pytest

from actors.ports import repo as port
from runtime import Done, Failed


async def land(yard, branch):
    return await yard(port.Merge(1, branch.head, branch.base))


def edits(yard):
    files = {path.name: path.read_bytes() for path in yard.clone.iterdir() if path.is_file()}
    files.pop("new.txt", None)
    views = (("status", "--short", "--ignored"), ("diff",), ("diff", "--cached"), ("stash", "list"))
    return files, [yard.git(yard.clone, *view) for view in views]


async def test_landing_keeps_the_users_edits(yard):
    branch = await yard.work(1, {"new.txt": "x\n"})
    (yard.clone / "a.txt").write_text("staged\n")
    yard.git(yard.clone, "add", "a.txt")
    for name in ("a.txt", "b.txt", "notes.txt"):
        (yard.clone / name).write_text("not staged\n")
    before = edits(yard)
    assert await land(yard, branch) == port.Landed(branch.head)
    assert yard.tip() == branch.head
    assert edits(yard) == before
    assert (yard.clone / "new.txt").exists() == (not yard.bare)


@pytest.mark.parametrize(
    ("name", "text"), [("b.txt", "mine"), ("b.txt", None), ("c.txt", "mine"), ("x.log", "mine")]
)
async def test_an_edit_in_the_way_stops_the_landing(local, name, text):
    local.git(local.clone, "config", "merge.autoStash", "true")
    branch = await local.work(1, {".gitignore": "", name: "ticket\n"})
    (local.clone / name).write_text(text) if text else (local.clone / name).unlink()
    before = edits(local)
    assert f"in the way: {name}." in (await land(local, branch)).error
    assert (local.tip(), edits(local)) == (branch.base, before)


async def test_a_checkout_on_another_branch_is_left_there(local):
    branch = await local.work(1, {"new.txt": "x\n"})
    local.git(local.clone, "switch", "-c", "mine")
    await land(local, branch)
    assert (local.tip(), local.tip("HEAD")) == (branch.head, branch.base)
    assert not (local.clone / "new.txt").exists()


async def test_the_base_does_not_move_under_the_users_rebase(local):
    local.push({"other.txt": "x\n"})
    branch = await local.work(1, {"new.txt": "x\n"})
    local.git(local.clone, "rebase", "--exec", "false", "HEAD~", check=False)
    assert "rebase is under way" in (await land(local, branch)).error
    assert local.tip() == branch.base


@pytest.mark.parametrize("has_main", [True, False])
async def test_main_is_neither_moved_nor_made(yard, has_main):
    if has_main:
        yard.git(yard.bare or yard.clone, "branch", "main")
    main, tip = yard.tip("main"), yard.push({"other.txt": "x\n"})
    branch = await yard.work(1, {"new.txt": "x\n"})
    await land(yard, branch)
    assert (branch.base, yard.tip(), yard.tip("main")) == (tip, branch.head, main)


async def test_the_base_is_never_forced(yard):
    branch = await yard.work(1, {"new.txt": "x\n"})
    tip = yard.push({"other.txt": "x\n"})
    assert (await yard(port.Merge(1, branch.head, tip))).code == "diverged"
    assert yard.tip() == tip


async def test_of_tickets_that_start_and_land_at_once_one_wins(yard):
    branches, outcomes = [], []

    async def work(ticket):
        branches.append(await yard.work(ticket, {f"{ticket}.txt": "x\n"}))

    async def merge(branch):
        outcomes.append(type(await land(yard, branch)).__name__)

    for job, subjects in ((work, (1, 2, 3)), (merge, branches)):
        async with anyio.create_task_group() as group:
            for subject in subjects:
                group.start_soon(job, subject)
    assert sorted(outcomes) == ["BaseMoved", "BaseMoved", "Landed"]


async def test_a_push_from_outside_just_before_ours_wins(hosted):
    branch = await hosted.work(1, {"new.txt": "x\n"})
    theirs = hosted.commit(hosted.clone, {"other.txt": "x\n"})
    hosted.git(hosted.clone, "push", "origin", "HEAD:refs/heads/side")
    first = f'git -C "$1" update-ref refs/heads/trunk {theirs}; exec git receive-pack "$1"'
    hosted.script(hosted.folder / "receive", first)
    hosted.git(hosted.clone, "config", "remote.origin.receivepack", hosted.folder / "receive")
    assert await land(hosted, branch) == port.BaseMoved()
    assert hosted.tip() == theirs


async def test_a_push_whose_answer_is_lost_has_landed(hosted):
    branch = await hosted.work(1, {"new.txt": "x\n"})
    hang_up = 'test "$1" != committed || kill -KILL $PPID'  # the hook's own receive-pack
    hosted.script(hosted.bare / "hooks/reference-transaction", hang_up)
    assert await land(hosted, branch) == port.Landed(branch.head)


async def test_a_protected_base_names_the_fix(hosted):
    hosted.script(hosted.bare / "hooks/pre-receive", "echo protected branch; exit 1")
    failed = await land(hosted, await hosted.work(1, {"new.txt": "x\n"}))
    assert (failed.code, failed.transient) == ("protected", False)
    assert "protected branch" in failed.error
    assert "pull-request" in failed.error


async def test_a_remote_that_wants_a_password_fails_without_asking(hosted):
    class Locked(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

    hosted.script(hosted.folder / "ask", f"touch {hosted.folder}/asked")
    hosted.git(hosted.clone, "config", "core.askPass", hosted.folder / "ask")
    with http.server.HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/x"
        hosted.git(hosted.clone, "remote", "set-url", "origin", url)
        failed = await hosted(port.ReadBase())
        server.shutdown()
    assert "prompts disabled" in failed.error
    assert not (hosted.folder / "asked").exists()


async def test_large_files_go_first(hosted):
    branch = await hosted.work(1, {"new.txt": "x\n"})
    (hosted.clone / ".git/lfs/objects/ab").mkdir(parents=True)
    hosted.script(hosted.folder / "bin/git-lfs", 'echo "no room for $*"; exit 1')
    hosted.env["PATH"] = f"{hosted.folder}/bin:{hosted.env['PATH']}"
    assert f"no room for push -- origin {branch.head}" in (await land(hosted, branch)).error
    assert hosted.tip() == branch.base


async def test_our_published_branch_goes_with_the_worktree(hosted):
    branch = await hosted.work(1, {"new.txt": "x\n"})
    assert await hosted(port.Publish(1, branch.head)) == port.Published("huntaway/1", "trunk")
    assert hosted.tip("huntaway/1") == branch.head
    assert await hosted(port.RemoveWorktree(1, branch.head)) == Done()
    assert not hosted.tip("huntaway/1")


async def test_somebody_elses_commits_on_the_published_branch_stay(hosted):
    branch = await hosted.work(1, {"new.txt": "x\n"})
    await hosted(port.Publish(1, branch.head))
    hosted.git(hosted.clone, "switch", "--detach", branch.head)
    theirs = hosted.commit(hosted.clone, {"suggestion.txt": "x\n"})
    hosted.git(hosted.clone, "push", "origin", "HEAD:huntaway/1")
    assert (await hosted(port.Publish(1, branch.head))).code == "foreign_commits"
    assert await hosted(port.RemoveWorktree(1, branch.head)) == Done()
    assert hosted.tip("huntaway/1") == theirs


async def test_a_head_that_the_user_pushed_from_the_worktree_may_be_replaced(hosted):
    branch = await hosted.work(1, {"new.txt": "x\n"})
    hosted.git(hosted.clone, "switch", "--detach", branch.head)
    pushed = hosted.commit(hosted.clone, {"by-hand.txt": "x\n"})
    hosted.git(hosted.clone, "push", "origin", "HEAD:refs/heads/huntaway/1")
    assert (await hosted(port.Publish(1, branch.head))).code == "foreign_commits"
    await hosted(port.Publish(1, branch.head, replaces=(pushed,)))
    assert hosted.tip("huntaway/1") == branch.head


async def test_publishing_needs_a_remote(local):
    failed = await local(port.Publish(1, local.tip()))
    assert isinstance(failed, Failed)
    assert "repo.remote" in failed.error
