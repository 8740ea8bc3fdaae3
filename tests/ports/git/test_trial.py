"""A trial merge gives a train's verdict, and disturbs nothing."""

import anyio
import pytest
from msgspec.structs import replace

from actors.ports.repo import Clash, ReadBase, TrialMerge
from adapters.ports.git import locks
from tests.ports.git.yard import LINES, reviewed


def edited(word, *numbers, text=LINES):
    for number in numbers:
        text = text.replace(f"line {number}\n", f"{word}\n")
    return {"a.txt": text}


async def clashes(yard, branch, *others):
    return (await yard(TrialMerge(reviewed(branch), tuple(map(reviewed, others))))).clashes


@pytest.mark.parametrize(
    ("theirs", "files"),
    [
        pytest.param(edited("theirs", 15), (), id="other lines"),
        pytest.param(edited("theirs", 5), ("a.txt",), id="the same line"),
        pytest.param(edited("theirs", 6), ("a.txt",), id="the next line"),
        pytest.param(edited("ours", 5, 15), ("a.txt",), id="a part is the same edit"),
        pytest.param({"new.txt/below": "x\n"}, ("new.txt/below",), id="a folder for a file"),
    ],
)
async def test_two_changes_clash_if_a_train_leaves_one_out(local, theirs, files):
    ours = await local.work(1, edited("ours", 5) | {"new.txt": "x\n"})
    other = await local.work(2, theirs)
    assert await clashes(local, ours, other) == ((Clash(2, files),) if files else ())
    assert bool((await local.train(ours, other)).left_out) == bool(files)


async def test_a_conflict_with_the_tip_is_laid_to_no_change_that_came_after_it(local):
    stale = await local.work(1, edited("stale", 5, 10))
    landed = edited("landed", 5)["a.txt"]
    local.push({"a.txt": landed})
    apart = await local.work(2, edited("apart", 15, text=landed))
    meets = await local.work(3, edited("meets", 10, text=landed))
    on_tip, on_meets = Clash(0, ("a.txt",)), Clash(3, ("a.txt",))
    assert await clashes(local, stale, apart, meets) == (on_tip, on_meets)
    assert await clashes(local, apart, stale) == ()
    assert await clashes(local, meets, stale) == (Clash(1, ("a.txt",)),)


async def test_it_fetches_nothing_signs_nothing_and_waits_for_no_lock(hosted):
    ours, other = await hosted.work(1, edited("ours", 5)), await hosted.work(2, edited("2", 15))
    theirs = hosted.folder / "theirs"
    hosted.git(hosted.folder, "clone", hosted.bare, theirs)
    hosted.commit(theirs, edited("theirs", 5))
    hosted.git(theirs, "push")
    hosted.git(hosted.clone, "config", "commit.gpgSign", "true")
    hosted.git(hosted.clone, "config", "gpg.program", "false")
    refs, folder = hosted.git(hosted.clone, "for-each-ref"), hosted.home.folder("git")
    async with locks.hold(folder / "repository.lock"), locks.hold(folder / "1.lock"):
        with anyio.fail_after(30):
            assert await clashes(hosted, ours, other) == ()
    assert hosted.git(hosted.clone, "for-each-ref") == refs
    await hosted(ReadBase())
    assert await clashes(hosted, ours, other) == (Clash(0, ("a.txt",)),)


async def test_only_the_id_of_a_commit_is_taken(local):
    change = reviewed(await local.work(1, edited("ours", 5)))
    for head in ("f" * 40, "trunk", "--all"):
        refusal = await local(TrialMerge(change, (replace(change, ticket=2, head=head),)))
        assert refusal.code == "not_found"
