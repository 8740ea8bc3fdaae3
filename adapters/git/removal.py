"""Removes a ticket's worktree and branch, once all that they hold has landed."""

from pathlib import Path

from adapters.git import checkout, droppings
from adapters.git.messages import RefusedError, listed
from adapters.git.ticket import Ticket
from adapters.git_process import shown

_UNPUSHED = "git rev-list --max-count=1 HEAD --branches --not --remotes"


async def remove(ticket: Ticket, landed: str) -> None:
    await discard(ticket, landed)
    ticket.forget()


async def discard(ticket: Ticket, landed: str) -> None:
    """The record stays, so that the next request makes both again."""
    project = ticket.project
    head = await project.git.find(ticket.ref)
    _refuse_to_lose(await unlanded_work(ticket, head, landed))
    if others := await other_holders(ticket):
        text = f"{ticket.branch} is checked out in {others[0]}. Switch to another branch there"
        raise RefusedError(text, "in_use")
    await _unpublish(ticket)
    if ticket.record.published:  # the network may have taken minutes
        _refuse_to_lose(await _unsaved(ticket))
    if _may_hold_work(ticket):
        await droppings.put_by(ticket)
    await project.discard_worktree(ticket.folder)
    if head:
        await project.git("update-ref", "-d", ticket.ref, head)


async def other_holders(ticket: Ticket) -> list[Path]:
    async with ticket.project.shared_lock():
        holders = await checkout.holders(ticket.project.git, ticket.ref)
    return [folder for folder in holders if not _is_own(ticket, folder)]


def _refuse_to_lose(work: list[str]) -> None:
    if work:
        raise RefusedError(f"work that has not landed is kept: {'; '.join(work)}", "unlanded")


def _is_own(ticket: Ticket, folder: Path) -> bool:
    return folder.resolve() == ticket.folder.resolve()


def _may_hold_work(ticket: Ticket) -> bool:
    is_half_made = ticket.record.base and not ticket.record.is_checked_out
    return ticket.folder.exists() and not is_half_made


async def unlanded_work(ticket: Ticket, head: str, landed: str) -> list[str]:
    places = {head: f"on the branch {ticket.branch}"} if head else {}
    if _may_hold_work(ticket):
        places.setdefault(await ticket.git.find("HEAD"), f"at the HEAD of {ticket.folder}")
    commits = [
        f"commits {place}"
        for commit, place in places.items()
        if not await has_landed(ticket, commit, landed)
    ]
    return commits + await _unsaved(ticket)


async def has_landed(ticket: Ticket, commit: str, landed: str) -> bool:
    project, git = ticket.project, ticket.project.git
    if landed and await git.contains(await git.commit(landed), commit):
        return True
    known = await git.find(project.base_ref)
    if known and await git.contains(known, commit):
        return True
    return await git.contains(await project.tip(), commit)


async def _unsaved(ticket: Ticket) -> list[str]:
    if not _may_hold_work(ticket):
        return []
    git, found = ticket.git, []
    status = await checkout.status(git)
    untracked = [path for path in status.untracked if not droppings.is_disposable(ticket, path)]
    if files := {*status.tracked, *untracked}:
        found.append(f"uncommitted files in {ticket.folder} ({listed(map(shown, files))})")
    if operation := await checkout.operation(git):
        found.append(f"a {operation} under way in {ticket.folder}")
    # A worktree has its own clone of each submodule, which goes with it.
    has_submodules = (ticket.folder / ".gitmodules").exists()
    if has_submodules and await git("submodule", "--quiet", "foreach", "--recursive", _UNPUSHED):
        found.append(f"unpushed commits in a submodule of {ticket.folder}")
    return found


async def _unpublish(ticket: Ticket) -> None:
    """A branch that somebody else has pushed to, or that the remote protects, stays there."""
    remote, published = ticket.project.remote, ticket.record.published
    if remote and published and (theirs := await remote.read(ticket.branch)) in published:
        try:
            await remote.swap(ticket.branch, theirs, "")
        except RefusedError as refusal:
            if refusal.code != "rejected":
                raise
