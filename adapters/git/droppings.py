"""Tells what the set-up and verify commands leave in a worktree from somebody's work.

A dropping is an untracked file that was written while they ran. The stamp holds the time of their
start, and the guard touches it at their end, even if the daemon has died by then.
"""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import chain, count
from pathlib import Path

import anyio

from adapters.git import checkout, copies
from adapters.git.ticket import Ticket
from adapters.git_process import shown

LEFTOVERS = "leftovers"


@asynccontextmanager
async def watch(ticket: Ticket) -> AsyncIterator[Path]:
    ticket.stamp.touch()
    ticket.stamp.write_text(str(ticket.stamp.stat().st_mtime_ns))  # by the file system's clock
    yield ticket.stamp
    await note(ticket)


async def note(ticket: Ticket) -> None:
    """Also catches up on commands that a cancel or a kill cut short."""
    stamp = anyio.Path(ticket.stamp)
    if not await stamp.exists():
        return
    began = await stamp.read_text()
    if began.isdigit() and ticket.record.is_checked_out and ticket.folder.exists():
        await _note_between(ticket, int(began), (await stamp.stat()).st_mtime_ns)
    await stamp.unlink()


async def uncommitted(ticket: Ticket) -> tuple[str, ...]:
    """A dropping stays one when it is rewritten, as by a session that runs the tests itself."""
    status = await checkout.status(ticket.git)
    known = {*ticket.record.droppings, *ticket.record.copies}
    untracked = set(map(shown, status.untracked)) - known
    return tuple(sorted({*map(shown, status.tracked), *untracked}))


def is_disposable(ticket: Ticket, path: str) -> bool:
    """A dropping that is just as the commands left it does not hold up a removal."""
    found = _stat(ticket.folder / path)
    is_dropping = found and ticket.record.droppings.get(shown(path)) == _fingerprint(found)
    return is_dropping or copies.is_untouched(ticket, path)


async def put_by(ticket: Ticket) -> None:
    """Moves out the edited copies, and the droppings, of which a person may have written one."""
    untracked = (await checkout.status(ticket.git)).untracked
    paths = {path for path in untracked if not copies.is_untouched(ticket, path)}
    kept = _unused(ticket.project.home.state / LEFTOVERS, f"{ticket.name}-{ticket.record.base[:8]}")
    for path in {*paths, *copies.edited(ticket)}:
        (kept / path).parent.mkdir(parents=True, exist_ok=True)
        (ticket.folder / path).replace(kept / path)


def _unused(parent: Path, name: str) -> Path:
    """A ticket that is taken up again must not replace what it left the first time."""
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    return next(parent / each for each in names if not (parent / each).exists())


async def _note_between(ticket: Ticket, began: int, ended: int) -> None:
    def is_theirs(found: os.stat_result | None) -> bool:
        return found is None or began <= found.st_ctime_ns <= ended

    status = await checkout.status(ticket.git)
    for path in status.untracked:
        if (found := _stat(ticket.folder / path)) and is_theirs(found):
            ticket.record.droppings[shown(path)] = _fingerprint(found)
    ticket.save()
    restorable = await _restorable(ticket, status.tracked)
    if rewritten := [path for path in restorable if is_theirs(_stat(ticket.folder / path))]:
        options = ("--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul")
        await ticket.git("restore", *options, stdin=os.fsencode("\0".join(rewritten)))


async def _restorable(ticket: Ticket, changed: list[str]) -> list[str]:
    """A lock file that the set-up rewrites is no part of the ticket."""
    if not ticket.record.is_set_up:
        return changed  # no session has been here yet
    if ticket.record.lock_files:
        return []  # it was a verify
    # Somebody may be at work here by now, so any other change stays.
    patterns = ticket.project.settings.lock_files
    return sorted({*changed} & {*await checkout.matching(ticket.git, "repo.lock_files", patterns)})


def _stat(path: Path) -> os.stat_result | None:
    try:
        return path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None


def _fingerprint(found: os.stat_result) -> str:
    return f"{found.st_size}:{found.st_mtime_ns}"
