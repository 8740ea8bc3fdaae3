"""Removes a ticket's worktree and branch, once all that they hold has landed."""

from pathlib import Path

from actors.ports.repo import Removed
from adapters.ports.git import artifacts, checkout, kept, leftovers
from adapters.ports.git.messages import RefusedError, listed
from adapters.ports.git.project import Project
from adapters.ports.git.worktree import Worktree
from adapters.support.git_process import shown


async def remove(tree: Worktree, landed: str) -> Removed:
    removed = await discard(tree, landed)
    tree.forget()
    await kept.release(tree.project.git, await expired(tree.project))
    return removed


async def discard(tree: Worktree, landed: str) -> Removed:
    """The record stays, so that the next request makes both again."""
    project = tree.project
    if tree.entry and not await project.git.find(tree.ref) and (known := await tree.known_head()):
        await project.git("update-ref", tree.ref, known, "")  # else every file would look new
    head = await project.git.find(tree.ref)
    _refuse_to_lose(await unlanded_work(tree, head, landed))
    if others := await other_holders(tree):
        text = f"{tree.branch} is checked out in {others[0]}. Switch to another branch there"
        raise RefusedError(text, "in_use")
    await tree.keep_history()
    await _unpublish(tree)
    if tree.record.published:  # the network may have taken minutes
        _refuse_to_lose(await _unsaved(tree))
    if not _is_half_made(tree):
        await leftovers.move_out(tree)
    await project.discard_worktree(tree.folder)
    if head:
        await project.git("update-ref", "-d", tree.ref, head)
    return leftovers.receipt(tree)


async def expired(project: Project) -> list[kept.KeptCommit]:
    """A ticket may be parked for longer, and its branch can still come back."""

    def is_needed(each: kept.KeptCommit) -> bool:
        name = int(each.owner) if each.owner.isdecimal() else each.owner
        return each.commit == Worktree(project, name).record.head

    return [each for each in await kept.read(project.git) if each.is_old and not is_needed(each)]


async def other_holders(tree: Worktree) -> list[Path]:
    async with tree.project.shared_lock():
        holders = await checkout.holders(tree.project.git, tree.ref)
    return [folder for folder in holders if not _is_own(tree, folder)]


def _refuse_to_lose(work: list[str]) -> None:
    if work:
        raise RefusedError(f"work that has not landed is kept: {'; '.join(work)}", "unlanded")


def _is_own(tree: Worktree, folder: Path) -> bool:
    return folder.resolve() == tree.folder.resolve()


def _is_half_made(tree: Worktree) -> bool:
    return bool(tree.record.base) and not tree.record.is_checked_out


def _may_hold_work(tree: Worktree) -> bool:
    return bool(tree.entry) and not _is_half_made(tree)


async def unlanded_work(tree: Worktree, head: str, landed: str) -> list[str]:
    places = {head: f"on the branch {tree.branch}"} if head else {}
    if _may_hold_work(tree) and (checked_out := await tree.git.find("HEAD")):
        places.setdefault(checked_out, f"at the HEAD of {tree.folder}")
    commits = [
        f"commits {place}"
        for commit, place in places.items()
        if not await has_landed(tree, commit, landed)
    ]
    return commits + await _unsaved(tree)


async def has_landed(tree: Worktree, commit: str, landed: str) -> bool:
    project, git = tree.project, tree.project.git
    if landed and await git.contains(await git.commit(landed), commit):
        return True
    known = await git.find(project.base_ref)
    if known and await git.contains(known, commit):
        return True
    return await git.contains(await project.tip(), commit)


async def _unsaved(tree: Worktree) -> list[str]:
    if not _may_hold_work(tree):
        return []
    git, found = tree.git, []
    status = await checkout.status(git)
    untracked = [path for path in status.untracked if not artifacts.is_disposable(tree, path)]
    if files := {*status.tracked, *untracked}:
        found.append(f"uncommitted files in {tree.folder} ({listed(map(shown, files))})")
    if operation := await checkout.operation(git):
        found.append(f"a {operation} under way in {tree.folder}")
    return found


async def _unpublish(tree: Worktree) -> None:
    """A branch that somebody else has pushed to, or that the remote protects, stays there."""
    remote, published = tree.project.pull_remote, tree.record.published
    if remote and published and (theirs := await remote.read(tree.branch)) in published:
        try:
            await remote.swap(tree.branch, theirs, "")
        except RefusedError as refusal:
            if refusal.code != "rejected":
                raise
