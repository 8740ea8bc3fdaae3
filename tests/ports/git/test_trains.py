import shutil
import subprocess

import pytest

from actors.base.config import Landing
from actors.ports import repo as port
from tests.ports.git.yard import LINES, VERSION, inside

LOG = "# Changes\n\n- old\n"
JOIN = ("**/CHANGELOG*",)


def entry(text):
    return LOG.replace("- old", f"- {text}\n- old")


async def test_each_ticket_is_one_commit_and_what_came_between_never_leaves(hosted):
    first = await hosted.work(1, {"key.txt": "secret\n"})
    key = hosted.git(hosted.clone, "rev-parse", f"{first.head}:key.txt")
    inside(first, "key.txt").unlink()
    first = await hosted.more(first, {"a.txt": f"first\n{LINES}"})
    second = await hosted.work(2, {"a.txt": f"{LINES}last\n"})
    tip = hosted.push({"other.txt": "x\n"})
    await hosted.land(first, second)
    shape = "%s by %an, %(trailers:key=Huntaway-Ticket,valueonly,separator=%x2C)"
    assert hosted.log(tip, hosted.tip(), shape) == ["Change 1 by Test, 1", "Change 2 by Test, 2"]
    assert hosted.read(hosted.tip(), "a.txt") == f"first\n{LINES}last"
    assert key not in hosted.git(hosted.bare, "cat-file", "--batch-all-objects", "--batch-check")


@pytest.mark.parametrize("kind", ["ssh", "openpgp"])
async def test_commits_are_signed_as_the_user_signs(local, kind):
    branch, key = await local.work(1, {"new.txt": "x\n"}), local.folder / "key"
    local.push({"other.txt": "x\n"})
    settings = {"commit.gpgSign": "yes", "gpg.format": kind, "user.signingKey": key}
    for setting in (settings | {"gpg.openpgp.program": key}).items():
        local.git(local.clone, "config", *setting)
    assert "Make `git commit` work" in (await local.train(branch)).error
    if kind == "openpgp":  # the real one would leave its agent running
        signature = r"-----BEGIN PGP SIGNATURE-----\nx\n-----END PGP SIGNATURE-----\n"
        created = r"\n[GNUPG:] SIG_CREATED \n"
        local.script(key, f"cat >/dev/null; printf '{created}' >&2; printf -- '{signature}'")
    else:
        make_key(local, key)
    for by_commit in (False, True):
        (car,) = (await local.train(branch, by_commit=by_commit)).cars
        assert "\ngpgsig -----BEGIN" in local.git(local.clone, "cat-file", "commit", car.commit)


def make_key(yard, key):
    program = shutil.which("ssh-keygen")
    if not program or VERSION < (2, 34):
        pytest.skip("git cannot sign with ssh here")
    subprocess.run([program, "-q", "-t", "ed25519", "-N", "", "-f", key], env=yard.env, check=True)


async def test_kept_commits_keep_their_authors_and_messages(local):
    branch = await local.work(1, {"new.txt": "x\n"})
    local.git(branch.worktree, "commit", "--amend", "-m", "#1 é", "--author=Ann <a@example.com>")
    branch = await local.more(branch, {"new.txt": "y\n"})
    assert (await local.train(branch, by_commit=True)).cars[0].commit == branch.head
    tip = local.push({"other.txt": "x\n"})
    train = await local.land(branch, by_commit=True)
    shape = "%an %ae %ad %B"
    assert local.log(tip, "trunk", shape) == local.log(branch.base, branch.head, shape)
    assert (await local.train(branch, by_commit=True)).landed == train.cars


async def test_a_stacked_ticket_brings_only_its_own_change(local):
    parent = await local.work(1, {"parent.txt": "x\n"})
    child = await local.work(2, {"child.txt": "x\n"}, start=parent.head)
    for by_commit in (False, True):
        (car,) = (await local.train(child, by_commit=by_commit)).cars
        assert local.files(car.commit) - local.files("trunk") == {"child.txt"}


async def test_each_reason_to_be_left_out_holds_up_nobody_else(local):
    branches = [
        await local.work(1, {"b.txt": "1\n", "dir": "x\n"}),
        await local.work(2, {"b.txt": "2\n"}),
        await local.work(3, {"b.txt": "1\n"}),
        await local.work(4, {"b.txt": "1\n", "more.txt": "x\n"}),
        await local(port.CreateWorktree(5)),
        await local.work(6, {"dir/file": "x\n"}),
        await local.work(7, {"new.txt": "x\n"}),
    ]
    train = await local.train(*branches)
    assert [car.ticket for car in train.cars] == [1, 7]
    assert train.cars[1].onto == train.cars[0].commit
    assert {each.ticket: each.why for each in train.left_out} == {
        2: "conflict",
        3: "empty",
        4: "differs",
        5: "empty",
        6: "conflict",
    }
    assert (local.tip(), train.landed) == (train.tip, ())


async def test_modes_links_odd_names_and_folders_that_were_files_come_through(local):
    branch = await local(port.CreateWorktree(1))
    inside(branch, "b.txt").unlink()
    inside(branch, "a.txt").chmod(0o755)
    inside(branch, "link").symlink_to("a.txt")
    branch = await local.more(branch, {"b.txt/x": "x\n", 'a "b"\n\udcff*': "x\n"})
    local.push({"a.txt": f"first\n{LINES}"})
    await local.land(branch)
    assert local.git(local.clone, "diff", "--numstat", branch.head, "trunk") == "1\t0\ta.txt"
    assert local.git(local.clone, "diff", "--summary", branch.head, "trunk") == ""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
async def test_lines_that_all_add_to_a_changelog_are_all_kept(local, end):
    local.push({"CHANGELOG.md": LOG.replace("\n", end)})
    branches = [
        await local.work(n, {"CHANGELOG.md": entry(n).replace("\n", end)}) for n in (1, 2, 3)
    ]
    await local.land(*branches, join=JOIN)
    expected = entry("1\n- 2\n- 3").replace("\n", end)
    assert (local.clone / "CHANGELOG.md").read_bytes() == expected.encode()


@pytest.mark.parametrize(
    ("name", "old", "ours"),
    [
        ("notes.md", LOG, entry(2)),
        ("CHANGELOG.md", LOG, LOG.replace("old", "edited")),
        ("CHANGELOG.bin", f"{LOG}\0", f"{entry(2)}\0"),
    ],
)
async def test_nothing_else_is_joined(local, name, old, ours):
    local.push({name: old})
    branch = await local.work(2, {name: ours})
    local.push({name: old.replace(LOG, entry(1))})
    assert (await local.train(branch, join=JOIN)).left_out == (port.LeftOut(2, "conflict"),)


@pytest.mark.parametrize("driver", ["union", "mine"])
async def test_the_users_merge_settings_hide_no_conflict(local, driver):
    local.push({".gitattributes": f"* merge={driver}\n"})
    for setting in {"merge.mine.driver": "true", "rerere.enabled": "true"}.items():
        local.git(local.clone, "config", *setting)
    branch = await local.work(1, {"b.txt": "ours\n"})
    tip = local.push({"b.txt": "theirs\n"})
    assert (await local.train(branch)).left_out == (port.LeftOut(1, "conflict"),)
    assert await local(port.Update(1, branch.base)) == port.Conflict(tip, ("b.txt",))


async def test_what_has_landed_is_known_by_its_car_or_its_own_head(local):
    old, new = await local.work(1, {"one.txt": "x\n"}), await local.work(2, {"two.txt": "x\n"})
    local.git(local.clone, "merge", "--ff-only", old.head)
    (car,) = (await local.land(new)).cars
    tip = local.push({"two.txt": "later\n"})
    landed = (port.Car(1, old.base, old.head), car)
    assert await local.train(old, new) == port.BuiltTrain(tip, landed=landed)
    assert (await local.train(await local.more(new, {"three.txt": "x\n"}))).landed == ()


async def test_a_train_outlives_its_branches_and_a_gc(local):
    branch = await local.work(1, {"new.txt": "x\n"})
    train = await local.train(branch)
    local.git(local.clone, "worktree", "remove", branch.worktree)
    local.git(local.clone, "branch", "-D", "huntaway/1")
    local.git(local.clone, "gc", "--prune=now")
    assert "new.txt" in local.files(train.cars[0].commit)
    assert await local.land(branch) == train


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(
    ("command", "conflicts"), [("mv d e", True), ("mv d/x e", False), ("rm -r d", False)]
)
async def test_a_new_file_in_a_folder_that_has_moved_is_a_conflict(
    local, first, command, conflicts
):
    local.push({"d/x": "x\n", "d/y": "y\n"})
    mover = await local(port.CreateWorktree(1))
    local.git(mover.worktree, *command.split())
    branches = [await local.more(mover, {}), await local.work(2, {"d/sub/new": "new\n"})]
    train = await local.train(branches[first], branches[1 - first])
    assert [each.why for each in train.left_out] == ["conflict"] * conflicts


@pytest.mark.parametrize(
    ("join", "joined", "others"),
    [
        (Landing().join, {"NEWS", "a/b/CHANGES.rst"}, {"history.py", "HISTORY.c", "CHANGES/a.py"}),
        (("**/NEWS*", "notes", "doc/**"), {"a/NEWS.x", "notes/a", "doc/a/b"}, {"NEWSLETTER/s.py"}),
    ],
)
async def test_only_the_files_that_are_named_are_joined(local, join, joined, others):
    local.push(dict.fromkeys(joined | others, LOG))
    branch = await local.work(1, dict.fromkeys(joined | others, entry("ours")))
    local.push(dict.fromkeys(joined | others, entry("theirs")))
    assert {*(await local(port.Update(1, branch.base, join=join))).files} == others
