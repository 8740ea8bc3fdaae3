"""Moves a ticket's branch: onto the base's tip, or to a revert.

The new commits are made outside any working tree, and the ticket's own then moves in one step. So
neither a conflict nor a kill leaves half a rebase, and any rebase there is the session's.
"""

import attrs

from actors.base.output import as_output
from actors.ports.repo import Branch, Conflict, Revert, Update
from adapters.ports.git import (
    artifacts,
    before_rebase,
    changes,
    checkout,
    commits,
    copies,
    dropped,
    joins,
    placeholders,
    trees,
)
from adapters.ports.git.command import Git
from adapters.ports.git.messages import DoubtError, RefusedError
from adapters.ports.git.replay import Line
from adapters.ports.git.worktree import Worktree
from adapters.support.git_process import shown


async def update(tree: Worktree, request: Update) -> Branch | Conflict:
    base, tip = await tree.git.commit(request.base), await tree.project.tip()
    if unresolved := await checkout.unmerged(tree.git):
        return Conflict(tip, tuple(map(shown, unresolved)))
    head = await tree.head()
    own = moved = await before_rebase.without_commit(tree.git, head)
    line = await _own_line(tree, base, own, tip)
    # Commits that land as they are must not bring a merge along.
    if not await line.sits_on(tip) or (request.by_commit and not await line.is_straight()):
        replayed = await line.replay(tip, request.join)
        if replayed.conflicts:
            ready = await before_rebase.add_commit(tree, base, own, tip)
            if not await trees.are_same(tree.git, head, ready):
                await _switch(tree, head, ready)
            return Conflict(tip, tuple(map(shown, replayed.conflicts)))
        moved = replayed.commit
    await _move(tree, head, moved, tip)
    return await changes.describe(tree, tip, moved, request.by_commit)


async def revert(tree: Worktree, request: Revert) -> Branch | Conflict:
    git, branch = tree.git, await changes.inspect(tree, tree.record.base)
    before, after = await git.commit(request.before), await git.commit(request.after)
    tip = moved = await tree.project.tip()
    onto = branch.base if branch.files else tip
    merged = await trees.merge(git, after, onto, before, request.join, joins.take_out)
    if branch.files:  # a `Branch` lands unreviewed, so it must hold the revert and nothing else
        own = await commits.read(git, branch.head, "--not", branch.base)
        is_revert = not merged.conflicts and [commit.tree for commit in own] == [merged.tree]
        return branch if is_revert else Conflict(tip, branch.files)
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

    Also the exact copies that a session's rebase has made of them. An edited one may hold work.
    """
    git, survey = tree.git, await dropped.survey(tree)
    fork = await changes.fork_point(survey, base, head)
    unwanted = await survey.find(tip, head)
    line = Line(git, head, (tip, fork, *(each.id for each in unwanted if not each.is_copy), base))
    originals = await commits.read(git, base, "--not", head, tip)
    if marks := {each.mark for each in unwanted if each.is_copy}:
        ids = [each.id for each in survey.lost if each.mark in marks]
        originals += await commits.read(git, "--no-walk", *ids)
    if not (patches := {await _patch(git, commit) for commit in originals} - {""}):
        return line
    own = await commits.read(git, "--topo-order", head, "--not", *line.others)
    return attrs.evolve(line, copies=tuple([c for c in own if await _patch(git, c) in patches]))


async def _patch(git: Git, commit: commits.Commit) -> str:
    parents = commit.parents
    return await changes.identity(git, parents[0], commit.id) if len(parents) == 1 else ""


async def _move(tree: Worktree, old: str, new: str, base: str) -> None:
    if new != old:
        await _switch(tree, old, new)
    tree.record.base = base
    tree.save()


async def _switch(tree: Worktree, old: str, new: str) -> None:
    """Uncommitted work comes along."""
    untracked = (await checkout.status(tree.git)).untracked
    changed = await checkout.changed(tree.git, old, new)
    placeholders.make_way(tree.folder, changed)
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
            said = as_output(ran.complaint)
            raise DoubtError(f"run `git submodule update` in {tree.folder}: {said}")
