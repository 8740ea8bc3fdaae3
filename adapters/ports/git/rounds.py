"""Makes the commits of a pull request: one for each round, with the tree that was reviewed."""

from msgspec.structs import replace

from actors.ports.repo import Packed, ReviewedChange
from adapters.ports.git import changes, commits, dropped, made_commits, trees
from adapters.ports.git.replay import Line
from adapters.ports.git.worktree import Worktree


async def pack(tree: Worktree, given: ReviewedChange, previous: str) -> Packed:
    project, git = tree.project, tree.project.git
    change = replace(given, base=await git.commit(given.base), head=await git.commit(given.head))
    if change.by_commit:
        return Packed(change.head)
    previous = await _last_round(tree, change.head, previous)
    key = made_commits.key(change, previous)
    made = made_commits.read(project, change.ticket).rounds.get(key)
    if made and await git.find(made.commit):
        return Packed(made.commit)
    commit = await _rounds_on(tree, previous, change.base) if previous else change.base
    reviewed = await trees.tree_of(git, change.head)
    if commit == change.base or reviewed != await trees.tree_of(git, commit):
        message = commits.with_trailer(change.message, change.ticket)
        commit = await commits.write(git, reviewed, commit, message)
    if commit != previous:
        await tree.keep(commit)
        async with made_commits.edit(project, change.ticket) as record:
            record.rounds[key] = made_commits.Made(change.head, change.base, commit, previous)
    return Packed(commit)


async def _last_round(tree: Worktree, head: str, given: str) -> str:
    """What the new round builds on, or "" if it is the first."""
    project, git = tree.project, tree.project.git
    record = made_commits.read(project, int(tree.name))
    before = {made.commit: made.previous for made in record.rounds.values()}
    previous = given
    while previous in record.refused:  # it may hold the very secret that this round takes out
        record.refused.remove(previous)
        previous = before.get(previous, "")
    # Somebody else's commits there stay, once the branch has taken them in.
    remote = project.pull_remote
    theirs = await remote.read(tree.branch) if remote else ""
    is_foreign = theirs and theirs not in tree.record.published
    if is_foreign and await git.find(theirs) and await git.contains(head, theirs):
        return theirs
    if previous and previous == theirs and remote and not await git.find(previous):
        async with project.shared_lock():
            await remote.fetch(tree.branch)
    return await git.commit(previous) if previous else ""


async def _rounds_on(tree: Worktree, previous: str, base: str) -> str:
    """The earlier rounds on `base`, or `base` itself if they do not all apply there."""
    rounds = made_commits.read(tree.project, int(tree.name)).rounds.values()
    git = tree.project.git
    old_bases = {made.onto for made in rounds if await git.find(made.onto)}
    fork = await changes.fork_point(await dropped.survey(tree), base, previous)
    line = Line(git, previous, (base, *old_bases, fork))
    if await line.sits_on(base):
        return previous
    replayed = await line.replay(base)
    return base if replayed.has_folded else replayed.commit
