import pytest

from actors.ports import repo as port
from tests.ports.git.yard import LINES, inside


def subjects(yard, branch):
    return yard.git(yard.clone, "log", "--format=%s", f"{branch.base}..{branch.head}").split("\n")


@pytest.mark.parametrize("fate", ["squashed", "dropped", "dropped and rebased by the session"])
async def test_a_stack_parents_commits_stay_behind(local, fate):
    parent = await local.work(1, {"parent.txt": "draft\n"})
    child = await local.work(2, {"child.txt": "x\n"}, start=parent.head)
    if fate == "squashed":
        local.push({"parent.txt": "final\n"})
    elif fate != "dropped":
        local.push({"other.txt": "x\n"})
        local.git(child.worktree, "rebase", "trunk")
    updated = await local(port.Update(2, child.base))
    assert (updated.base, updated.patch) == (local.tip(), child.patch)
    assert subjects(local, updated) == ["Ticket 2"]
    assert await local(port.Update(2, child.base)) == updated


@pytest.mark.parametrize("how", ["rebase", "merge"])
async def test_the_sessions_own_resolution_stands(local, how):
    branch = await local.work(1, {"b.txt": "ours\n"})
    tip = local.push({"b.txt": "theirs\n"})
    local.git(branch.worktree, how, tip, check=False)
    inside(branch, "b.txt").write_text("both\n")
    assert await local(port.Update(1, branch.base)) == port.Conflict(tip, ("b.txt",))
    local.git(branch.worktree, "add", "b.txt")
    assert f"a {how} is under way" in (await local(port.Update(1, branch.base))).error
    local.git(branch.worktree, "-c", "core.editor=true", how, "--continue")
    resolved = local.git(branch.worktree, "rev-parse", "HEAD")
    assert (await local(port.Update(1, branch.base))).head == resolved

    tip = local.push({"other.txt": "x\n"})
    updated = await local(port.Update(1, branch.base))
    assert (updated.base, updated.files) == (tip, ("b.txt",))
    assert inside(branch, "b.txt").read_text() == "both\n"


async def test_a_conflict_leaves_no_trace(local):
    branch = await local.work(1, {"b.txt": "ours\n"})
    local.push({"b.txt": "theirs\n"})
    before = local.git(branch.worktree, "status")
    assert isinstance(await local(port.Update(1, branch.base)), port.Conflict)
    assert local.git(branch.worktree, "status") == before
    assert local.worktrees() == 1


async def test_uncommitted_work_comes_along_or_stops_the_update(local):
    branch = await local.work(1, {"new.txt": "x\n"})
    for name in ("b.txt", "notes.txt"):
        inside(branch, name).write_text("mine\n")
    local.push({"other.txt": "x\n"})
    updated = await local(port.Update(1, branch.base))
    assert updated.uncommitted == ("b.txt", "notes.txt")
    local.push({"b.txt": "theirs\n"})
    assert "b.txt" in (await local(port.Update(1, updated.base))).error
    assert await local(port.Inspect(1, updated.base)) == updated
    assert inside(branch, "b.txt").read_text() == "mine\n"


async def test_a_change_that_the_base_has_already_is_dropped(local):
    branch = await local.work(1, {"b.txt": "same\n"})
    local.commit(branch.worktree, {"new.txt": "x\n"}, "Second")
    local.push({"b.txt": "same\n", "other.txt": "x\n"})
    assert subjects(local, await local(port.Update(1, branch.base))) == ["Second"]


async def test_the_users_hooks_and_rebase_settings_change_nothing(yard):
    branch = await yard.work(1, {"new.txt": "x\n"})
    yard.git(yard.clone, "branch", "bookmark", branch.head)
    yard.commit(branch.worktree, {"new.txt": "y\n"}, "fixup! Ticket 1")
    yard.commit(branch.worktree, {"new.txt": "z\n"}, "#1 begins like a comment")
    yard.push({"other.txt": "x\n"})
    for setting in (
        "rebase.autoSquash",
        "rebase.autoStash",
        "rebase.updateRefs",
        "merge.autoStash",
    ):
        yard.git(yard.clone, "config", setting, "true")
    yard.git(yard.clone, "config", "branch.trunk.mergeOptions", "--squash")
    yard.git(yard.clone, "config", "commit.cleanup", "strip")
    ran = yard.folder / "ran"
    for hook in ("post-checkout", "post-merge", "reference-transaction", "post-commit"):
        yard.script(yard.clone / ".git/hooks" / hook, f"touch {ran}; exit 1")

    updated = await yard(port.Update(1, branch.base))
    assert subjects(yard, updated) == ["#1 begins like a comment", "fixup! Ticket 1", "Ticket 1"]
    await yard(port.Merge(1, updated.head, updated.base))
    assert yard.tip() == updated.head
    assert yard.git(yard.clone, "rev-parse", "bookmark") == branch.head
    assert not ran.exists()


async def test_a_submodule_follows_the_base(local):
    library = local.folder / "library"
    local.git(local.folder, "clone", local.clone, library)
    local.git(local.clone, "config", "--global", "protocol.file.allow", "always")
    local.git(local.clone, "submodule", "add", library, "sub")
    local.push({})
    local.configure(setup=("git submodule update --init",))
    branch = await local.work(1, {"new.txt": "x\n"})
    local.commit(library, {"inner.txt": "x\n"})
    local.git(local.clone, "submodule", "update", "--remote")
    local.push({})
    assert (await local(port.Update(1, branch.base))).uncommitted == ()
    assert inside(branch, "sub/inner.txt").exists()


async def test_an_edit_that_only_a_merge_holds_comes_along(local):
    parent = await local.work(1, {"parent.txt": "draft\n"})
    child = await local.work(2, {"child.txt": "x\n"}, start=parent.head)
    local.git(child.worktree, "merge", "--no-commit", local.push({"other.txt": "1\n"}))
    local.commit(child.worktree, {"in-the-merge.txt": "x\n"})
    local.push({"parent.txt": "final\n", "other.txt": "2\n"})
    updated = await local(port.Update(2, child.base))
    assert updated.files == ("child.txt", "in-the-merge.txt")
    assert local.read(updated.head, "parent.txt") == "final"


async def test_a_branch_that_was_reset_below_its_base_and_amended_keeps_its_work(local):
    local.push({"other.txt": "x\n"})
    branch = await local.work(1, {"gone.txt": "x\n"})
    local.git(branch.worktree, "reset", "--hard", "HEAD~")
    inside(branch, "new.txt").write_text("x\n")
    local.git(branch.worktree, "add", "new.txt")
    local.git(branch.worktree, "commit", "--amend", "--no-edit")
    local.push({"later.txt": "x\n"})
    assert (await local(port.Update(1, branch.base))).files == ("new.txt",)


@pytest.mark.parametrize("then", ["stays", "rebases", "merges"])
@pytest.mark.parametrize("how", ["rebase", "merge"])
async def test_a_commit_that_the_base_dropped_stays_away(hosted, how, then):
    branch = await hosted.work(1, {"new.txt": "x\n"})
    hosted.git(branch.worktree, how, hosted.push({"secret.txt": "x\n"}))
    hosted.reset_base(branch.base)
    tip = hosted.push({"other.txt": "x\n"})
    if then != "stays":
        hosted.git(branch.worktree, then.removesuffix("s"), tip)
    updated = await hosted(port.Update(1, branch.base))
    assert (updated.base, updated.files, updated.flaws) == (tip, ("new.txt",), ())
    assert subjects(hosted, updated) == ["Ticket 1"]


async def test_work_follows_a_file_that_either_side_renamed(local):
    local.push({"c.txt": LINES.upper()})
    branch = await local.work(1, {"a.txt": f"first\n{LINES}"})
    local.git(branch.worktree, "mv", "c.txt", "ours.txt")
    local.commit(branch.worktree, {})
    local.git(local.clone, "mv", "a.txt", "theirs.txt")
    local.push({"c.txt": f"first\n{LINES.upper()}"})
    head = (await local(port.Update(1, branch.base))).head
    assert local.files(head) == {".gitignore", "b.txt", "ours.txt", "theirs.txt"}
    assert {local.read(head, name)[:5] for name in ("ours.txt", "theirs.txt")} == {"first"}


async def test_a_changelog_is_joined_only_when_asked(local):
    branch = await local.work(1, {"b.txt": "b\nours\n"})
    tip = local.push({"b.txt": "b\ntheirs\n"})
    assert await local(port.Update(1, branch.base)) == port.Conflict(tip, ("b.txt",))
    assert (await local(port.Update(1, branch.base, join=("*.txt",)))).patch == branch.patch
    assert inside(branch, "b.txt").read_text() == "b\ntheirs\nours\n"


async def test_commits_that_land_as_they_are_lose_their_merges_and_then_join_a_train(local):
    branch = await local.work(1, {"b.txt": "ours\n"})
    local.git(branch.worktree, "merge", local.push({"b.txt": "theirs\n"}), check=False)
    local.commit(branch.worktree, {"b.txt": "both\n"}, "Resolve")
    local.commit(branch.worktree, {"new.txt": "x\n"}, "Second")
    updated = await local(port.Update(1, branch.base, by_commit=True))
    assert subjects(local, updated) == ["Second", "Ticket 1"]
    await local.land(updated, by_commit=True)
    assert (local.tip(), local.read("trunk", "b.txt")) == (updated.head, "both")


async def test_a_revert_is_made_once_and_spares_later_work(yard):
    (car,) = (await yard.land(await yard.work(1, {"a.txt": f"first\n{LINES}", "c": "x"}))).cars
    await yard(port.CreateWorktree(2))
    yard.push({"a.txt": f"first\n{LINES}last\n"})
    branch = await yard(port.Revert(2, car.onto, car.commit))
    yard.push({"other.txt": "x\n"})
    assert await yard(port.Revert(2, car.onto, car.commit)) == branch
    assert (branch.files, subjects(yard, branch)) == (("a.txt", "c"), ['Revert "Change 1"'])
    assert inside(branch, "a.txt").read_text() == f"{LINES}last\n"


@pytest.mark.parametrize("has_revert", [False, True])
async def test_other_work_on_the_branch_does_not_pass_for_the_revert(local, has_revert):
    (car,) = (await local.land(await local.work(1, {"b.txt": "new\n"}))).cars
    branch = await local.work(2, {"scratch.txt": "x\n"} | ({"b.txt": "b\n"} if has_revert else {}))
    revert = port.Revert(2, car.onto, car.commit)
    assert await local(revert) == port.Conflict(car.commit, branch.files)
    assert await local(port.Inspect(2, branch.base)) == branch


@pytest.mark.parametrize(
    ("later", "left"),
    [
        ("1\n2\nlater\n", "later\n"),
        ("x1\n2\n1\n2\nlater\n", "x1\n2\nlater\n"),
        ("1\n2, edited\n", None),
        ("1\nlater\n2\n", None),
    ],
)
async def test_a_revert_takes_its_intact_lines_out_of_a_joined_file(local, later, left):
    (car,) = (await local.land(await local.work(1, {"b.txt": "b\n1\n2\n"}))).cars
    conflict = port.Conflict(local.push({"b.txt": f"b\n{later}"}), ("b.txt",))
    branch = await local(port.CreateWorktree(2))
    assert await local(port.Revert(2, car.onto, car.commit)) == conflict
    revert = port.Revert(2, car.onto, car.commit, join=("b.txt",))
    outcome = await local(revert)
    assert (outcome == conflict) == (left is None)
    assert inside(branch, "b.txt").read_text() == f"b\n{left or later}"
    assert await local(revert) == outcome


async def test_a_sessions_rebase_need_not_write_what_a_sandbox_guards(local):
    branch = await local.work(1, {"b.txt": "ours\n", ".claude/mine.md": "ours\n"})
    inside(branch, ".idea").touch(0o444)  # as while a command runs
    local.push({"b.txt": "theirs\n", "web/.vscode/a.json": "1\n", ".idea/a.xml": "1\n"})
    assert (await local(port.Update(1, branch.base))).files == ("b.txt",)
    tip = local.push({".idea/a.xml": "2\n"})
    heads = set()
    for _ in range(2):
        assert await local(port.Update(1, branch.base)) == port.Conflict(tip, ("b.txt",))
        heads.add(local.git(branch.worktree, "rev-parse", "HEAD"))
    left = local.git(branch.worktree, "diff", "--name-only", tip).split()
    assert (len(heads), left) == (1, [".claude/mine.md", "b.txt"])

    local.git(branch.worktree, "rebase", "-Xtheirs", "--onto", tip, branch.base)
    updated = await local(port.Update(1, branch.base))
    assert (subjects(local, updated), list(updated.files)) == (["Ticket 1"], left)


async def test_work_that_was_amended_into_the_commit_before_a_rebase_stays(local):
    branch = await local.work(1, {"b.txt": "ours\n"})
    local.push({"b.txt": "theirs\n", ".mcp.json": "{}\n"})
    await local(port.Update(1, branch.base))
    inside(branch, "a.txt").write_text("more\n")
    local.git(branch.worktree, "commit", "--all", "--amend", "--no-edit")
    await local(port.Update(1, branch.base))
    assert local.git(branch.worktree, "show", "HEAD:a.txt") == "more"
