"""The commits of a pull request."""

import pytest

from actors.ports import repo as port
from tests.ports.git.yard import inside, reviewed


async def publish(yard, branch, previous=""):
    packed = await yard(port.Pack(reviewed(branch), previous))
    assert await yard(port.Pack(reviewed(branch), previous)) == packed
    assert yard.git(yard.clone, "diff", packed.commit, branch.head) == ""
    assert isinstance(await yard(port.Publish(1, packed.commit)), port.Published)
    return packed.commit


def has_left(yard, text):
    return text in yard.git(yard.bare, "log", "--all", "--patch")


async def test_each_round_is_one_commit_with_what_was_reviewed(hosted):
    branch = await hosted.more(await hosted.work(1, {"c": "secret\n"}), {"c": "one\n"})
    first = await publish(hosted, branch)
    assert await publish(hosted, branch, first) == first
    branch = await hosted.more(await hosted.more(branch, {"c": "secret\n"}), {"c": "two\n"})
    second = await publish(hosted, branch, first)
    assert hosted.log(branch.base, second, "%H") == [first, second]
    assert not has_left(hosted, "secret")

    tip = hosted.push({"other.txt": "x\n"})
    third = await publish(hosted, await hosted(port.Update(1, branch.base)), second)
    assert [hosted.read(each, "c") for each in hosted.log(tip, third, "%H")] == ["one", "two"]


async def test_rounds_that_conflict_with_the_new_base_become_one(hosted):
    branch = await hosted.work(1, {"b.txt": "ours\n"})
    first = await publish(hosted, branch)
    tip = hosted.push({"b.txt": "theirs\n"})
    hosted.git(branch.worktree, "merge", tip, check=False)
    branch = await hosted.more(branch, {"b.txt": "both\n"})
    assert hosted.log(tip, await publish(hosted, branch, first), "%P") == [tip]


@pytest.mark.parametrize("was_packed", [True, False])
async def test_an_earlier_round_does_not_bring_back_what_the_base_dropped(hosted, was_packed):
    tip = hosted.tip()
    hosted.push({"secret.txt": "x\n"})
    branch = await hosted.work(1, {"new.txt": "x\n"})
    first = await publish(hosted, branch) if was_packed else branch.head
    hosted.reset_base(tip)
    second = await publish(hosted, await hosted(port.Update(1, branch.base)), first)
    assert hosted.log(tip, second, "%P") == [tip]


async def test_a_round_builds_on_a_head_that_was_pushed_as_it_was(hosted):
    branch = await hosted.work(1, {"new.txt": "x\n"})
    await hosted(port.Publish(1, branch.head))
    second = await publish(hosted, await hosted.more(branch, {"new.txt": "y\n"}), branch.head)
    assert hosted.log(branch.head, second, "%P") == [branch.head]


async def test_a_round_that_was_refused_is_no_part_of_the_next(hosted):
    hosted.script(hosted.clone / ".git/hooks/pre-push", "read _ new _; ! git grep secret $new")
    branch = await hosted.work(1, {"new.txt": "x\n"})
    first = await publish(hosted, branch)
    refused = await hosted(port.Pack(reviewed(await hosted.more(branch, {"c": "secret"})), first))
    assert isinstance(await hosted(port.Publish(1, refused.commit)), port.PushRefused)
    second = await publish(hosted, await hosted.more(branch, {"c": "none"}), refused.commit)
    assert hosted.log(branch.base, second, "%H") == [first, second]


async def test_somebody_elses_commit_stops_a_round_until_the_branch_takes_it_in(hosted):
    branch = await hosted.work(1, {"new.txt": "x\n"})
    first = await publish(hosted, branch)
    hosted.git(hosted.clone, "switch", "--detach", first)
    theirs = hosted.commit(hosted.clone, {"suggestion.txt": "x\n"})
    hosted.git(hosted.clone, "push", "origin", "HEAD:huntaway/1")
    branch = await hosted.more(branch, {"more.txt": "x\n"})
    packed = await hosted(port.Pack(reviewed(branch), first))
    assert (await hosted(port.Publish(1, packed.commit))).code == "foreign_commits"
    hosted.git(inside(branch), "merge", theirs)
    second = await publish(hosted, await hosted(port.Inspect(1, branch.base)), first)
    assert hosted.log(branch.base, second, "%H") == [first, theirs, second]
