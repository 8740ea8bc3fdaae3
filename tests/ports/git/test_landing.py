import http.server
import threading

import anyio
import pytest

from actors.ports import repo as port
from runtime import Failed
from tests.ports.git.yard import inside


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
    assert await hosted(port.RemoveWorktree(1, branch.head)) == port.Removed()
    assert not hosted.tip("huntaway/1")


async def test_somebody_elses_commits_on_the_published_branch_stay(hosted):
    branch = await hosted.work(1, {"new.txt": "x\n"})
    await hosted(port.Publish(1, branch.head))
    hosted.git(hosted.clone, "switch", "--detach", branch.head)
    theirs = hosted.commit(hosted.clone, {"suggestion.txt": "x\n"})
    hosted.git(hosted.clone, "push", "origin", "HEAD:huntaway/1")
    assert (await hosted(port.Publish(1, branch.head))).code == "foreign_commits"
    assert await hosted(port.RemoveWorktree(1, branch.head)) == port.Removed()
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


@pytest.mark.parametrize("place", [".git/hooks", ".husky"])
async def test_the_users_hook_sees_what_would_leave_and_may_refuse_it(hosted, place):
    if place == ".husky":
        hosted.git(hosted.clone, "config", "core.hooksPath", place)
    scan = "read _ new _ old; ! git grep KEY $new -- '*.txt'"
    hosted.script(hosted.clone / place / "pre-push", scan)
    branch = await hosted.work(1, {"new.txt": "KEY\n"})
    for request in (port.Merge(1, branch.head, branch.base), port.Publish(1, branch.head)):
        refused = await hosted(request)
        assert isinstance(refused, port.PushRefused)
        assert "new.txt:KEY" in refused.text
    assert (hosted.tip(), hosted.tip("huntaway/1")) == (branch.base, "")
    await hosted.land(await hosted.more(branch, {"new.txt": "none\n"}))


async def test_a_remote_that_is_away_is_not_taken_for_the_hooks_refusal(hosted):
    hosted.script(hosted.clone / ".git/hooks/pre-push", "true")
    hosted.git(hosted.clone, "config", "remote.origin.pushurl", hosted.folder / "nowhere")
    assert (await land(hosted, await hosted.work(1, {"new.txt": "x\n"}))).transient


@pytest.mark.parametrize(
    ("words", "is_content"),
    [
        ("big.bin is too large", True),
        ("GH001: Large files detected", True),
        ("GH013: Repository rule violations found. Push cannot contain secrets", True),
        ("GH013: Repository rule violations found. Required status check is expected", False),
        ("GH006: Protected branch update failed", False),
        ("GitLab: You are not allowed to push code to protected branches", False),
    ],
)
async def test_a_remotes_refusal_of_content_is_told_from_protection(hosted, words, is_content):
    hosted.script(hosted.bare / "hooks/pre-receive", f"echo '{words}'; exit 1")
    reply = await land(hosted, await hosted.work(1, {"new.txt": "x\n"}))
    assert words in (reply.text if is_content else reply.error)


async def test_a_pointer_leaves_only_once_others_can_fetch_it(yard):
    library = yard.folder / "library"
    yard.git(yard.folder, "clone", yard.clone, library)
    yard.git(yard.clone, "config", "--global", "protocol.file.allow", "always")
    yard.git(yard.clone, "submodule", "add", library, "sub")
    yard.push({})
    yard.configure(setup=("git submodule update --init",))
    branch = await yard(port.CreateWorktree(1))
    yard.commit(inside(branch, "sub"), {"inner.txt": "x\n"})
    branch = await yard.more(branch, {})
    assert "sub" in (await land(yard, branch)).text
    if yard.bare:
        assert "sub" in (await yard(port.Publish(1, branch.head))).text
    yard.git(inside(branch, "sub"), "push", "origin", "HEAD:refs/heads/more")
    assert await land(yard, branch) == port.Landed(branch.head)


async def test_a_repository_inside_the_worktree_does_not_land_as_a_pointer(local):
    branch = await local(port.CreateWorktree(1))
    local.git(branch.worktree, "init", "app")
    local.commit(inside(branch, "app"), {"main.txt": "x\n"})
    branch = await local.more(branch, {})
    assert isinstance(await local.verify("true"), port.Flawed)
    assert "app" in (await land(local, branch)).text
    assert inside(branch, "app/main.txt").exists()


async def test_a_landed_commit_that_is_forced_away_is_missed_and_kept(yard):
    (car,) = (await yard.land(await yard.work(1, {"new.txt": "x\n"}))).cars
    yard.reset_base(car.onto)
    assert await yard(port.FindLanded(1, car.commit)) == port.NotOnBase()
    assert yard.git(yard.clone, "for-each-ref", "--contains", car.commit, "refs/huntaway-kept.*")
    assert await yard(port.FindLanded(1, "0123456789" * 4)) == port.NotOnBase()


async def test_a_rewritten_copy_counts_only_if_it_is_whole(local):
    branch = await local.more(await local.work(1, {"one.txt": "x\n"}), {"two.txt": "x\n"})
    await local.land(branch, by_commit=True)
    local.reset_base(branch.base)
    local.push({"two.txt": "x\n"})
    copy = local.tip()
    assert await local(port.FindLanded(1, branch.head)) == port.NotOnBase()
    local.push({"one.txt": "x\n"})
    local.push({"one.txt": "later\n"})
    assert await local(port.FindLanded(1, branch.head)) == port.Landed(copy)
    local.reset_base(branch.base)
    squashed = local.push({"one.txt": "x\n", "two.txt": "x\n", "other.txt": "x\n"})
    assert await local(port.FindLanded(1, branch.head)) == port.Landed(squashed)
