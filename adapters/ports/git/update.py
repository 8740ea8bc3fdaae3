"""Moves a ticket's branch: onto the base's tip, or to a revert.

The new commits are made outside any working tree, and the ticket's own then moves in one step. So
neither a conflict nor a kill leaves half a rebase, and any rebase there is the session's.
"""

from actors.ports.repo import Branch, Conflict, Update
from adapters.ports.git import artifacts, changes, checkout, commits, copies, trees
from adapters.ports.git.messages import DoubtError, RefusedError
from adapters.ports.git.replay import Line
from adapters.ports.git.worktree import Worktree
from adapters.support.git_process import shown


async def update(tree: Worktree, request: Update) -> Branch | Conflict:
    base, tip = await tree.git.commit(request.base), await tree.project.tip()
    if unresolved := await checkout.unmerged(tree.git):
        return Conflict(tip, tuple(map(shown, unresolved)))
    head = moved = await tree.head()
    line = await _own_line(tree, base, head, tip)
    # Commits that land as they are must not bring a merge along.
    if not await line.sits_on(tip) or (request.by_commit and not await line.is_straight()):
        replayed = await line.replay(tip, request.join)
        if replayed.conflicts:
            return Conflict(tip, tuple(map(shown, replayed.conflicts)))
        moved = replayed.commit
    await _move(tree, head, moved, tip)
    return await changes.describe(tree, tip, moved, request.by_commit)


async def revert(tree: Worktree, before: str, after: str) -> Branch | Conflict:
    git, branch = tree.git, await changes.inspect(tree, tree.record.base)
    if branch.files:
        return branch
    tip = moved = await tree.project.tip()
    before, after = await git.commit(before), await git.commit(after)
    merged = await trees.merge(git, after, tip, before)
    if merged.conflicts:
        return Conflict(tip, tuple(map(shown, merged.conflicts)))
    if merged.tree != await trees.tree_of(git, tip):
        (last,) = await commits.read(git, "--max-count=1", after)
        subject = last.message.partition("\n")[0]
        message = f'Revert "{subject}"\n\nThis reverts {before}..{after}.\n'
        moved = await commits.write(git, merged.tree, tip, message)
    await _move(tree, branch.head, moved, tip)
    return await changes.describe(tree, tip, moved)


async def _own_line(tree: Worktree, base: str, head: str, tip: str) -> Line:
    """Leaves out a stack parent's commits, and those that the base has dropped.

    Also the copies of them that a session's rebase has put below its own.
    """
    git, fork = tree.git, await changes.fork_point(tree, base, head)
    line = Line(git, head, (tip, fork, base))
    left_behind = await commits.read(git, "--no-merges", base, "--not", head, tip)
    patches = [await _patch(tree, commit) for commit in left_behind]
    for commit in await line.read() if patches else ():
        if (patch := await _patch(tree, commit)) not in patches:
            break
        patches.remove(patch)
        line = Line(git, head, (tip, fork, base, commit.id))
    return line


async def _patch(tree: Worktree, commit: commits.Commit) -> str:
    if len(commit.parents) != 1:
        return commit.id
    return await changes.identity(tree.git, commit.parents[0], commit.id)


async def _move(tree: Worktree, old: str, new: str, base: str) -> None:
    if new != old:
        await tree.keep(old)
        await _switch(tree, old, new)
    tree.record.base = base
    tree.save()


async def _switch(tree: Worktree, old: str, new: str) -> None:
    """Uncommitted work comes along."""
    untracked = (await checkout.status(tree.git)).untracked
    changed = await checkout.changed(tree.git, old, new)
    for path in {*untracked} & {*changed}:
        if artifacts.is_disposable(tree, path):
            (tree.folder / path).unlink()
    added = ("-r", "--name-only", "--no-renames", "--diff-filter=A", old, new)
    if tree.record.copies:
        copies.make_way(tree, await tree.git.fields("diff-tree", *added))
    if await tree.head() != old:
        raise RefusedError(f"{tree.branch} got a commit during its update", transient=True)
    command = ("checkout", "--quiet", "--no-overwrite-ignore", "-B", tree.branch, new)
    await checkout.move(tree.git, old, new, *command)
    await _follow_submodules(tree, changed)


async def _follow_submodules(tree: Worktree, changed: list[str]) -> None:
    """One that stayed behind would look like an uncommitted change."""
    behind = {*changed} & {*(await checkout.status(tree.git)).tracked}
    if submodules := [path for path in behind if (tree.folder / path / ".git").exists()]:
        ran = await tree.git.over_network("submodule", "update", "--recursive", "--", *submodules)
        if ran.code != 0:
            raise DoubtError(f"run `git submodule update` in {tree.folder}: {ran.complaint}")
