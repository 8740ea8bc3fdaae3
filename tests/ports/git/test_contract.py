"""What the actors rely on, from the twin and from real git alike."""

import shutil

import pytest
from msgspec.structs import replace

from actors.base.config import Config, VerifySettings
from actors.ports import repo as port
from adapters.sim.twins.repo import (
    AlreadyDone,
    CommitsByHand,
    CommitsConflictMarkers,
    DeleteWorktree,
    ForcePush,
    HookRefuses,
    MovesRef,
    NeedsIgnoredFile,
    Push,
)
from runtime import Done
from tests.ports.git.test_strays import SESSION, Session
from tests.ports.git.yard import PASS, Yard, inside
from tests.standins.twins import Twins


class TwinRepo(Twins):
    async def work(self, ticket, files, start=""):
        branch = await self(port.CreateWorktree(ticket, start))
        await self(CommitsByHand(ticket, (*files,)), "repo")
        return await self(port.Inspect(ticket, branch.base))


@pytest.fixture(params=["twin", "local", "hosted"])
def repo(request, tmp_path):
    if request.param == "twin":
        return TwinRepo(conflict=1.0)
    return Yard(tmp_path, remote=request.param == "hosted")


async def push(repo, name):
    if isinstance(repo, Yard):
        repo.push({name: "theirs\n"})
    else:
        await repo(Push((name,)), "repo")
    return (await repo(port.ReadBase())).commit


def change(ticket, branch):
    return port.ReviewedChange(ticket, branch.base, branch.head, f"Ticket {ticket}")


async def train_of(repo, branches, **options):
    changes = tuple(change(*each) for each in branches.items())
    return await repo(port.BuildTrain(changes, **options))


async def clashes_of(repo, branches, **options):
    """Of the first, with the rest."""
    first, *others = (change(*each) for each in branches.items())
    return (await repo(port.TrialMerge(first, tuple(others), **options))).clashes


async def merge(repo, train):
    return await repo(port.Merge(train.cars[-1].ticket, train.cars[-1].commit, train.tip))


async def land(repo, ticket, branch):
    return (await merge(repo, await train_of(repo, {ticket: branch}))).commit


async def drop_the_tip(repo):
    """Somebody force-pushes another commit in its place."""
    if isinstance(repo, Yard):
        theirs = repo.folder / "theirs"
        repo.git(repo.folder, "clone", repo.bare, theirs)
        repo.git(theirs, "reset", "--hard", "HEAD~")
        repo.commit(theirs, {"instead.txt": "theirs\n"})
        repo.git(theirs, "push", "--force")
    else:
        await repo(ForcePush(), "repo")


async def test_a_ticket_from_start_to_end_with_every_request_sent_twice(repo):
    async def twice(request):
        first = await repo(request)
        assert await repo(request) == first
        return first

    tip = (await twice(port.ReadBase())).commit
    empty = await twice(port.CreateWorktree(1))
    assert empty == port.Branch(empty.worktree, tip, tip)
    branch = await repo.work(1, {"new.txt": "new\n"})
    assert (branch.base, branch.files) == (tip, ("new.txt",))
    assert await repo(port.CreateWorktree(1)) == branch
    assert await repo(port.Update(1, tip)) == branch

    stale = await train_of(repo, {1: branch})
    moved = await push(repo, "other.txt")
    assert await merge(repo, stale) == port.BaseMoved()
    updated = await twice(port.Update(1, tip))
    assert updated == replace(branch, base=moved, head=updated.head)
    assert updated.head != branch.head

    assert await twice(port.VerifyHead(1, PASS)) == port.Passed(updated.head)
    assert await twice(port.VerifyBase(PASS)) == port.Passed(moved)
    assert (await repo(port.RemoveWorktree(1))).code == "unlanded"
    train = await train_of(repo, {1: updated})
    (car,) = train.cars
    assert await twice(port.VerifyCommit(car.commit, PASS)) == port.Passed(car.commit)
    assert await twice(port.FindLanded(1, car.commit)) == port.NotOnBase()
    assert await merge(repo, train) == port.Landed(car.commit)
    assert await repo(port.ReadBase()) == port.BaseTip(car.commit)
    await push(repo, "later.txt")
    assert await merge(repo, train) == port.Landed(car.commit)
    assert await twice(port.FindLanded(1, car.commit)) == port.Landed(car.commit)
    assert await twice(port.RemoveWorktree(1, landed=updated.head)) == port.Removed()


async def test_only_a_guarded_path_is_held(repo):
    async def held(ticket, *names):
        branch = await repo.work(ticket, dict.fromkeys(names, "text\n"))
        found = await repo(port.FindGuarded(branch.base, branch.head, Config()))
        return [hold.path for hold in found.holds]

    assert await held(1, "new.txt") == []
    guarded = [".github/workflows/ci.yml", "huntaway.toml"]
    assert await held(2, "new.txt", *guarded) == guarded


async def test_a_train_lands_each_change_as_a_commit_and_changes_no_branch(repo):
    branches = {n: await repo.work(n, {f"{n}.txt": "new\n"}) for n in (1, 2, 3)}
    tip = await push(repo, "other.txt")
    train = await train_of(repo, branches)
    commits = tuple(car.commit for car in train.cars)
    cars = tuple(map(port.Car, branches, (tip, *commits), commits))
    assert train == port.BuiltTrain(tip, cars)
    assert await repo(port.Inspect(2, branches[2].base)) == branches[2]
    await merge(repo, train)
    assert await repo(port.ListLanded(tip, commits[-1])) == port.LandedCommits(commits)
    assert (await train_of(repo, branches)) == port.BuiltTrain(commits[-1], landed=cars)


async def test_a_train_can_be_built_on_an_earlier_commit(repo):
    branch = await repo.work(1, {"b.txt": "1\n"})
    earlier = await push(repo, "other.txt")
    await push(repo, "b.txt")
    train = await train_of(repo, {1: branch}, onto=earlier)
    assert (train.tip, [car.onto for car in train.cars]) == (earlier, [earlier])


async def test_a_train_holds_the_head_that_it_is_given_whatever_came_after(repo):
    reviewed = await repo.work(1, {"new.txt": "new\n"})
    await repo.work(1, {"later.txt": "later\n"})
    await land(repo, 1, reviewed)
    assert await repo(port.ReadLanded(reviewed.base)) == port.LandedFiles(("new.txt",))
    assert (await repo(port.RemoveWorktree(1, landed=reviewed.head))).code == "unlanded"


async def test_a_change_that_somebody_else_has_pushed_is_empty(repo):
    branch = await repo.work(1, {"new.txt": "theirs\n"})
    if isinstance(repo, Yard):
        await push(repo, "new.txt")
    else:
        await repo(AlreadyDone(1), "repo")
    train = await train_of(repo, {1: branch})
    assert train == port.BuiltTrain(train.tip, left_out=(port.LeftOut(1, "empty"),))
    assert not (await repo(port.Update(1, branch.base))).patch


async def test_what_two_changes_add_to_a_joined_file_is_no_conflict(repo):
    first, second = await repo.work(1, {"b.txt": "b\n1\n"}), await repo.work(2, {"b.txt": "b\n2\n"})
    assert len((await train_of(repo, {1: first, 2: second}, join=("b.*",))).cars) == 2
    tip = await land(repo, 1, first)
    assert isinstance(await repo(port.Update(2, second.base)), port.Conflict)
    assert (await repo(port.Update(2, second.base, join=("b.*",)))).base == tip


async def test_trees_are_the_same_for_the_same_changes_in_any_order(repo):
    first, second = await repo.work(1, {"1.txt": "1\n"}), await repo.work(2, {"2.txt": "2\n"})
    verified = (await train_of(repo, {1: first, 2: second})).cars[-1].commit
    half = await land(repo, 2, second)
    assert await repo(port.CompareTrees(verified, half)) == port.TreesDiffer()
    assert await repo(port.CompareTrees(verified, await land(repo, 1, first))) == Done()


async def test_a_revert_touches_the_files_of_the_change_and_is_made_once(repo):
    branch = await repo.work(1, {"new.txt": "new\n"})
    landed = await land(repo, 1, branch)
    await repo(port.CreateWorktree(2))
    revert = await repo(port.Revert(2, branch.base, landed))
    assert (revert.base, revert.files, bool(revert.patch)) == (landed, ("new.txt",), True)
    assert await repo(port.Revert(2, branch.base, landed)) == revert


async def test_a_revert_conflicts_with_a_later_change_of_the_same_lines(repo):
    branch = await repo.work(1, {"b.txt": "1\n"})
    landed, tip = await land(repo, 1, branch), await push(repo, "b.txt")
    await repo(port.CreateWorktree(2))
    assert await repo(port.Revert(2, branch.base, landed)) == port.Conflict(tip, ("b.txt",))


@pytest.mark.parametrize("repo", ["twin", "hosted"], indirect=True)
async def test_a_commit_that_a_force_push_dropped_is_not_on_the_base_and_can_land_again(repo):
    branch = await repo.work(1, {"new.txt": "new\n"})
    landed = await land(repo, 1, branch)
    await drop_the_tip(repo)
    assert await repo(port.FindLanded(1, landed)) == port.NotOnBase()
    again = await land(repo, 1, branch)
    assert await repo(port.FindLanded(1, landed)) == port.Landed(again)


@pytest.mark.parametrize("repo", ["twin", "hosted"], indirect=True)
async def test_a_hook_refuses_both_the_merge_and_the_branch(repo):
    branch = await repo.work(1, {"new.txt": "new\n"})
    if isinstance(repo, Yard):
        repo.script(repo.clone / ".git/hooks/pre-push", "echo a secret; exit 1")
    else:
        await repo(HookRefuses(1), "repo")
    assert isinstance(await merge(repo, await train_of(repo, {1: branch})), port.PushRefused)
    assert isinstance(await repo(port.Publish(1, branch.head)), port.PushRefused)
    assert await repo(port.ReadBase()) == port.BaseTip(branch.base)


async def test_a_change_that_needs_an_ignored_file_passes_only_in_its_own_folder(repo):
    branch, verify = await repo.work(1, {"new.txt": "new\n"}), VerifySettings(("test -f my.log",))
    if isinstance(repo, Yard):
        inside(branch, "my.log").write_text("needed\n")
    else:
        await repo(NeedsIgnoredFile(1), "repo")
    assert await repo(port.VerifyHead(1, verify)) == port.Passed(branch.head)
    broke = await repo(port.VerifyCommit(branch.head, verify))
    assert (broke.commit, broke.outside) == (branch.head, False)
    (ignored,) = (await repo(port.Inspect(1, branch.base))).ignored
    assert (await repo(port.RemoveWorktree(1, landed=branch.head))).kept == (ignored,)


async def test_conflict_markers_are_a_flaw_and_nothing_is_verified(repo):
    await repo.work(1, {"b.txt": "<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> theirs\n"})
    if not isinstance(repo, Yard):
        await repo(CommitsConflictMarkers(1), "repo")
    flaws = (await repo(port.CreateWorktree(1))).flaws
    assert flaws
    assert await repo(port.VerifyHead(1, PASS)) == port.Flawed(flaws)


async def test_a_deleted_worktree_comes_back_at_its_head(repo):
    branch = await repo.work(1, {"new.txt": "new\n"})
    if isinstance(repo, Yard):
        shutil.rmtree(branch.worktree)
    else:
        await repo(DeleteWorktree(1), "repo")
    assert await repo(port.Inspect(1, branch.base)) == branch


async def test_what_has_landed_is_read_from_a_branchs_base_on(repo):
    await push(repo, "before.txt")
    branch = await repo.work(1, {"own.txt": "new\n"})
    assert await repo(port.ReadLanded(branch.base)) == port.LandedFiles(())
    for name in "b.txt", "a.txt":
        await push(repo, name)
    assert await repo(port.ReadLanded(branch.base)) == port.LandedFiles(("a.txt", "b.txt"))


async def test_a_conflict_names_its_files_and_holds_up_nobody_else(repo):
    first, second = await repo.work(1, {"b.txt": "1\n"}), await repo.work(2, {"b.txt": "2\n"})
    third = await repo.work(3, {"c.txt": "3\n"})
    train = await train_of(repo, {1: first, 2: second, 3: third})
    assert [car.ticket for car in train.cars] == [1, 3]
    assert train.left_out == (port.LeftOut(2, "conflict"),)
    tip = (await merge(repo, train)).commit
    assert await repo(port.Update(2, second.base)) == port.Conflict(tip, ("b.txt",))
    assert await repo(port.Inspect(2, second.base)) == second


async def test_a_trial_merge_names_the_changes_that_a_train_cannot_take_with_this_one(repo):
    first = await repo.work(1, {"b.txt": "b\n1\n", "c.txt": "1\n"})
    second, third = await repo.work(2, {"b.txt": "b\n2\n"}), await repo.work(3, {"d.txt": "3\n"})
    assert await clashes_of(repo, {1: first, 2: second, 3: third}) == (port.Clash(2, ("b.txt",)),)
    assert await clashes_of(repo, {2: second, 1: first}) == (port.Clash(1, ("b.txt",)),)
    assert await clashes_of(repo, {1: first, 2: second}, join=("b.*",)) == ()
    assert await repo(port.Inspect(1, first.base)) == first


async def test_a_clash_with_the_tip_neither_hides_nor_makes_one_with_another_change(repo):
    first = await repo.work(1, {"b.txt": "1\n", "c.txt": "1\n"})
    second, third = await repo.work(2, {"c.txt": "2\n"}), await repo.work(3, {"d.txt": "3\n"})
    await push(repo, "b.txt")
    with_tip, with_second = port.Clash(0, ("b.txt",)), port.Clash(2, ("c.txt",))
    assert {*await clashes_of(repo, {1: first, 2: second, 3: third})} == {with_tip, with_second}
    assert await clashes_of(repo, {2: second, 1: first}) == (port.Clash(1, ("c.txt",)),)
    assert await clashes_of(repo, {3: third, 1: first}) == ()


async def test_a_stacked_ticket_holds_only_its_own_changes(repo):
    parent = await repo.work(1, {"parent.txt": "1\n"})
    child = await repo.work(2, {"child.txt": "2\n"}, start=parent.head)
    assert (child.base, child.files) == (parent.head, ("child.txt",))
    tip = await land(repo, 1, parent)
    updated = await repo(port.Update(2, child.base))
    assert updated == replace(child, base=tip, head=updated.head)
    await land(repo, 2, child)
    assert await repo(port.ReadLanded(tip)) == port.LandedFiles(("child.txt",))


async def test_an_empty_branch_follows_the_base(repo):
    branch = await repo(port.CreateWorktree(1))
    tip = await push(repo, "other.txt")
    assert await repo(port.Update(1, branch.base)) == port.Branch(branch.worktree, tip, tip)
    assert await repo(port.RemoveWorktree(1)) == port.Removed()


async def test_a_head_that_landed_as_another_commit_may_go(repo):
    branch = await repo.work(1, {"new.txt": "new\n"})
    assert await repo(port.RemoveWorktree(1, landed=branch.head)) == port.Removed()


async def test_a_ticket_without_a_worktree_is_not_found(repo):
    tip = (await repo(port.ReadBase())).commit
    for request in (port.Inspect(9, tip), port.Update(9, tip), port.VerifyHead(9, PASS)):
        assert (await repo(request)).code == "not_found"


@pytest.mark.parametrize("repo", ["twin", "hosted"], indirect=True)
async def test_publishing_again_replaces_our_own_push(repo):
    branch = await repo.work(1, {"new.txt": "new\n"})
    packed = await repo(port.Pack(change(1, branch)))
    assert await repo(port.CompareTrees(branch.head, packed.commit)) == Done()
    assert await repo(port.Pack(change(1, branch), packed.commit)) == packed
    published = await repo(port.Publish(1, packed.commit))
    assert published.branch == "huntaway/1"
    await push(repo, "other.txt")
    updated = await repo(port.Update(1, branch.base))
    repacked = await repo(port.Pack(change(1, updated), packed.commit))
    assert await repo(port.Publish(1, repacked.commit)) == published


@pytest.mark.parametrize("repo", ["twin", "local"], indirect=True)
@pytest.mark.parametrize("put_back", [True, False])
async def test_a_sessions_move_of_the_base_counts_only_once_it_is_left(repo, put_back):
    one, two = await repo.work(1, {"one.txt": "1\n"}), await repo.work(2, {"two.txt": "2\n"})
    if isinstance(repo, Yard):
        Session(repo, one)('git -C "$checkout" merge --ff-only huntaway/1')
    else:
        await repo(MovesRef(SESSION), "repo")
    [move] = (await repo(port.FindStrayMoves())).moves
    assert (move.session, move.before, move.is_base) == (SESSION, one.base, True)
    assert await repo(port.ReadBase()) == port.BaseTip(one.base)
    assert (await train_of(repo, {2: two})).code == port.STRAYED

    for _ in range(2):
        assert await repo(port.SettleMoves((move,), put_back)) == Done()
    assert await repo(port.FindStrayMoves()) == port.StrayMoves()
    assert ((await train_of(repo, {2: two})).tip == one.base) == put_back
