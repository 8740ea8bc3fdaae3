"""Moves a ticket's own commits onto the base's tip.

The new commits are made in a scratch worktree, and the ticket's own then moves in one step. So
neither a conflict nor a kill leaves half a rebase, and any rebase there is the session's.
"""

from actors.ports.repo import Branch, Conflict
from adapters.ports.git import artifacts, changes, checkout, copies
from adapters.ports.git.command import Git
from adapters.ports.git.messages import DoubtError, RefusedError
from adapters.ports.git.worktree import Worktree
from adapters.support.git_process import shown


async def update(tree: Worktree, base: str) -> Branch | Conflict:
    base, tip = await tree.git.commit(base), await tree.project.tip()
    if unresolved := await checkout.unmerged(tree.git):
        return Conflict(tip, tuple(map(shown, unresolved)))
    head = await tree.head()
    moved = await _rebuild(tree, base, head, tip)
    if isinstance(moved, Conflict):
        return moved
    if moved != head:
        await _switch(tree, head, moved)
    tree.record.base = tip
    tree.save()
    return await changes.describe(tree, tip, moved)


async def _rebuild(tree: Worktree, base: str, head: str, tip: str) -> str | Conflict:
    async def commits(*selection: str) -> list[str]:
        order = ("--reverse", "--topo-order")
        return (await tree.git("rev-list", *order, *selection, f"^{tip}", "--")).split()

    unlanded = await commits(head)
    merges = await commits("--merges", head)
    # This leaves out a stack parent's commits, and the copies that a session's rebase made of them.
    own = await commits("--no-merges", "--right-only", "--cherry-pick", f"{base}...{head}")
    is_all_own = {*unlanded} == {*own, *merges}
    if is_all_own and await tree.git.contains(head, tip):
        return head
    if not own and not merges:
        return tip
    # A merge may hold the resolution of a conflict, which a replay would lose.
    keeps_merges = is_all_own and bool(merges)
    name = f"update-{tree.name}"
    async with tree.project.scratch(name, head if keeps_merges else tip) as scratch:
        if keeps_merges:
            conflicts = await _merge(scratch, tip, tree.project.settings.base)
        else:
            conflicts = await _replay(scratch, own)
        return (
            Conflict(tip, tuple(map(shown, conflicts))) if conflicts else await scratch.find("HEAD")
        )


async def _replay(git: Git, commits: list[str]) -> list[str]:
    """Gives the files in conflict. Unlike a rebase, a cherry-pick has no settings to surprise."""
    options = ("--allow-empty", "--allow-empty-message", "--cleanup=verbatim")
    for commit in commits:
        ran = await git.attempt("cherry-pick", *options, commit)
        if ran.code == 0:
            continue
        if conflicts := await checkout.unmerged(git):
            return conflicts
        if ran.code != 1 or (await checkout.status(git)).tracked:
            raise git.refusal("cherry-pick", ran)
        await git("cherry-pick", "--skip")  # the base has this change already
    return []


async def _merge(git: Git, tip: str, name: str) -> list[str]:
    ran = await git.attempt("merge", "--ff", "--no-verify-signatures", "-m", f"Merge {name}", tip)
    conflicts = await checkout.unmerged(git)
    if ran.code != 0 and not conflicts:
        raise git.refusal("merge", ran)
    return conflicts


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
