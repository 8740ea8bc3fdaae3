"""What the actors rely on, from the twin and from real git alike."""

import pytest
from msgspec.structs import replace

from actors.ports import repo as port
from adapters.sim.twins.history import WORKTREES
from adapters.sim.twins.repo import Push
from runtime import Done
from tests.ports.git.yard import PASS, Yard
from tests.standins.twins import Twins


class TwinRepo(Twins):
    async def work(self, ticket, files, start=""):
        branch = await self(port.CreateWorktree(ticket, start))
        rows, mark = self.simulator.state.rows(WORKTREES), f"work-{ticket}"
        rows.set(str(ticket), replace(rows[str(ticket)], head=mark, patch=mark, files=(*files,)))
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


async def land(repo, ticket, branch):
    return await repo(port.Merge(ticket, branch.head, branch.base))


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

    moved = await push(repo, "other.txt")
    assert await land(repo, 1, branch) == port.BaseMoved()
    updated = await twice(port.Update(1, tip))
    assert updated == replace(branch, base=moved, head=updated.head)
    assert updated.head != branch.head

    assert await twice(port.VerifyHead(1, PASS)) == port.Passed(updated.head)
    assert await twice(port.VerifyBase(PASS)) == port.Passed(moved)
    assert (await repo(port.RemoveWorktree(1))).code == "unlanded"
    assert await land(repo, 1, updated) == port.Landed(updated.head)
    assert await repo(port.ReadBase()) == port.BaseTip(updated.head)
    await push(repo, "later.txt")
    assert await land(repo, 1, updated) == port.Landed(updated.head)
    assert await twice(port.RemoveWorktree(1)) == Done()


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
    await land(repo, 1, first)
    assert await repo(port.Update(2, second.base)) == port.Conflict(first.head, ("b.txt",))
    assert await repo(port.Inspect(2, second.base)) == second
    third = await repo(port.Update(3, third.base))
    assert await land(repo, 3, third) == port.Landed(third.head)


async def test_a_stacked_ticket_holds_only_its_own_changes(repo):
    parent = await repo.work(1, {"parent.txt": "1\n"})
    child = await repo.work(2, {"child.txt": "2\n"}, start=parent.head)
    assert (child.base, child.files) == (parent.head, ("child.txt",))
    await land(repo, 1, parent)
    assert await repo(port.Update(2, child.base)) == child


async def test_an_empty_branch_follows_the_base(repo):
    branch = await repo(port.CreateWorktree(1))
    tip = await push(repo, "other.txt")
    assert await repo(port.Update(1, branch.base)) == port.Branch(branch.worktree, tip, tip)
    assert await repo(port.RemoveWorktree(1)) == Done()


async def test_a_head_that_landed_as_another_commit_may_go(repo):
    branch = await repo.work(1, {"new.txt": "new\n"})
    assert await repo(port.RemoveWorktree(1, landed=branch.head)) == Done()


async def test_a_ticket_without_a_worktree_is_not_found(repo):
    tip = (await repo(port.ReadBase())).commit
    for request in (port.Inspect(9, tip), port.Update(9, tip), port.VerifyHead(9, PASS)):
        assert (await repo(request)).code == "not_found"


@pytest.mark.parametrize("repo", ["twin", "hosted"], indirect=True)
async def test_publishing_again_replaces_our_own_push(repo):
    branch = await repo.work(1, {"new.txt": "new\n"})
    published = await repo(port.Publish(1, branch.head))
    assert published.branch == "huntaway/1"
    await push(repo, "other.txt")
    updated = await repo(port.Update(1, branch.base))
    assert await repo(port.Publish(1, updated.head)) == published
