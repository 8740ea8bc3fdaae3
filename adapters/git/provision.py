"""Makes a ticket's worktree. Each step is recorded, so that a second try goes on from there."""

import hashlib
import os
from pathlib import Path

from actors.ports.repo import Branch
from adapters.git import changes, checkout, copies, droppings, shell
from adapters.git.messages import RefusedError
from adapters.git.offsets import port_variables
from adapters.git.project import Project
from adapters.git.ticket import Ticket
from adapters.git_process import unattended


async def create(ticket: Ticket, start: str) -> Branch:
    await provide(ticket, start)
    return await changes.inspect(ticket, ticket.record.base)


async def provide(ticket: Ticket, start: str = "") -> None:
    if not ticket.record.base:
        await _begin(ticket, start)
    await make_ready(ticket)


async def make_ready(ticket: Ticket) -> None:
    """Also brings back, from its branch, a worktree that somebody has deleted."""
    record = ticket.record
    if not record.base:
        raise RefusedError(f"ticket {ticket.name} has no worktree", "not_found")
    if not (record.is_checked_out and ticket.folder.exists()):
        await _check_out(ticket)
    if record.is_set_up:
        return
    if failure := await set_up_ticket(ticket):
        raise RefusedError(
            f"the set-up command `{failure.command}` failed in {ticket.folder}:\n{failure.output}\n"
            "Correct `repo.setup` or `repo.setup_timeout` in huntaway.toml",
            "setup",
        )


async def is_outdated(ticket: Ticket) -> bool:
    """Whether a lock file has changed since the set-up."""
    return await _lock_files(ticket) != ticket.record.lock_files


async def set_up_ticket(ticket: Ticket) -> shell.Failure | None:
    await copies.refresh(ticket)
    record, lock_files = ticket.record, await _lock_files(ticket)
    record.lock_files = ""  # half an install fits neither the old lock files nor the new
    ticket.save()
    async with droppings.watch(ticket) as stamp:
        failure = await set_up(ticket.project, ticket.folder, stamp)
    if not failure:
        record.is_set_up, record.lock_files = True, lock_files
        ticket.save()
    return failure


async def set_up(project: Project, folder: Path, stamp: Path | None = None) -> shell.Failure | None:
    settings = project.settings
    env = unattended(project.git.env) | port_variables(project.home, folder)
    return await shell.run_in_order(settings.setup, folder, env, settings.setup_timeout, stamp)


async def _lock_files(ticket: Ticket) -> str:
    patterns = ticket.project.settings.lock_files
    entries = await checkout.matching(ticket.git, "repo.lock_files", patterns, "--stage")
    return hashlib.sha256(os.fsencode("\0".join(entries))).hexdigest() if patterns else ""


async def _begin(ticket: Ticket, start: str) -> None:
    project, record = ticket.project, ticket.record
    record.base = await project.git.commit(start) if start else await project.tip()
    if (ticket.folder / ".git").exists():
        record.is_checked_out = record.is_set_up = True  # only the record was lost
    elif ticket.folder.exists() and any(ticket.folder.iterdir()):
        raise RefusedError(f"{ticket.folder} is in the way of a worktree. Move it away", "exists")
    ticket.save()


async def _check_out(ticket: Ticket) -> None:
    project, record = ticket.project, ticket.record
    record.is_checked_out = record.is_set_up = False
    ticket.save()
    if not await project.git.find(ticket.ref):
        await project.git("branch", "--no-track", ticket.branch, record.base)
    await project.add_worktree(ticket.folder, ticket.branch)
    record.is_checked_out = True
    ticket.save()
