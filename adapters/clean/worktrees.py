"""The worktrees, branches and records of tickets and assignments, and the scratch worktrees."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import attrs

from actors.board.assignments.rows import ID_PREFIX
from actors.board.stages import Stage
from adapters.clean.findings import Cleaned, Finding, Kind
from adapters.clean.uses import Uses
from adapters.git import copies, droppings, removal, workspace
from adapters.git.locks import BusyError
from adapters.git.messages import DoubtError, RefusedError, listed
from adapters.git.project import Project
from adapters.git.rehearsal import SCRATCH as REHEARSAL
from adapters.git.ticket import Ticket

_NAME = re.compile(rf"[1-9][0-9]*|{ID_PREFIX}[\w-]+")
_SCRATCH = re.compile(rf"base|{REHEARSAL}|update-([0-9]+)")


@attrs.frozen
class WorktreeSweep:
    project: Project
    cleaned: Cleaned

    async def run(self) -> None:
        state, before = self.project.home.state, Uses(self.project.home)
        records = [*state.glob("git/*.json"), *state.glob("workspaces/*.json")]
        found = {*await self._names_in("worktrees"), *(file.stem for file in records)}
        for text in sorted(filter(_NAME.fullmatch, found), key=lambda text: (len(text), text)):
            name, folder = int(text) if text.isdecimal() else text, state / "worktrees" / text
            if why := before.of_worktree(name):
                self.cleaned.in_use.append(Finding.at("worktree", folder, why))
            else:
                await self._under_lock(text, "worktree", folder, partial(self._sweep, name))
        for text in sorted(await self._names_in("scratch")):
            if ours := _SCRATCH.fullmatch(text):
                folder = state / "scratch" / text
                discard = partial(self._discard, "scratch", folder)
                await self._under_lock(ours[1] or text, "scratch", folder, discard)

    async def _names_in(self, place: str) -> set[str]:
        parent = (self.project.home.state / place).resolve()
        async with self.project.shared_lock():
            folders = (*await self.project.entries(), *parent.glob("*"))
        return {folder.name for folder in folders if folder.parent == parent}

    async def _under_lock(
        self, lock: str, kind: Kind, folder: Path, sweep: Callable[[], Awaitable[None]]
    ) -> None:
        """The daemon takes the same lock for all that it does there."""
        try:
            async with self.project.lock(lock, waits=False):
                await sweep()
        except BusyError:
            self.cleaned.in_use.append(Finding.at(kind, folder, "huntaway is at work there"))
        except (RefusedError, DoubtError, OSError) as error:
            self.cleaned.failed.append(Finding.at(kind, folder, str(error)))

    async def _sweep(self, name: int | str) -> None:
        ticket, cleaned = Ticket(self.project, name), self.cleaned
        uses = Uses(self.project.home)  # it may have been taken up since the first look
        if why := uses.of_worktree(name):
            cleaned.in_use.append(Finding.at("worktree", ticket.folder, why))
            return
        task = uses.ticket(name)
        landed = task.work.merged_head if task and task.has_landed else ""
        entries = await self.project.entries_of(ticket.folder)
        parts = await _parts(ticket, entries)
        if work := await _work_in(ticket, entries, landed):
            kind, where = (parts[0].kind, parts[0].where) if parts else ("branch", ticket.branch)
            cleaned.kept.append(Finding.at(kind, where, *work))
        elif not ticket.record.base:
            await self._discard("record", ticket.folder)
        else:
            may_return = task is not None and task.stage == Stage.CANCELLED
            if not cleaned.dry_run:
                await droppings.note(ticket)
                await (removal.discard if may_return else removal.remove)(ticket, landed)
            cleaned.removed += parts or (
                [] if may_return else [Finding.at("record", ticket.folder)]
            )

    async def _discard(self, kind: Kind, folder: Path) -> None:
        if not self.cleaned.dry_run:
            await self.project.discard_worktree(folder)
        self.cleaned.removed.append(Finding.at(kind, folder))


async def _parts(ticket: Ticket, entries: list[Path]) -> list[Finding]:
    parts = [Finding.at("worktree", ticket.folder)] if ticket.folder.exists() else []
    if ticket.record.base and await ticket.project.git.find(ticket.ref):
        parts.append(Finding.at("branch", ticket.branch))
    if entries and not ticket.folder.exists():
        parts.append(Finding.at("record", ticket.folder))
    return parts


async def _work_in(ticket: Ticket, entries: list[Path], landed: str) -> list[str]:
    """Every reason to leave it alone."""
    found = [why for entry in entries for why in await _held_by(entry, ticket, landed)]
    if not ticket.record.base:  # only a record proves that huntaway made a folder or a branch
        return ["huntaway has no record of making it"] if ticket.folder.exists() else found
    head = await ticket.project.git.find(ticket.ref)
    found += await removal.unlanded_work(ticket, head, landed)
    for pushed in ticket.record.published[-1:]:
        if pushed != head and not await removal.has_landed(ticket, pushed, landed):
            found.append(f"commits that were pushed as {ticket.branch}, up to {pushed}")
    if edited := copies.edited(ticket):
        found.append(f"edited copies in {ticket.folder} ({listed(edited)})")
    if made := await workspace.ignored_and_new(ticket):
        found.append(f"new files that git ignores in {ticket.folder} ({listed(made)})")
    others = await removal.other_holders(ticket)
    return found + [f"{ticket.branch} is checked out in {folder}" for folder in others]


async def _held_by(entry: Path, ticket: Ticket, landed: str) -> list[str]:
    """git's record of a deleted worktree may be all that still names a commit."""
    if (entry / "locked").exists():
        return ["it is locked: `git worktree unlock` frees it"]
    git, ref = ticket.project.git, f"worktrees/{entry.name}/HEAD"
    # Not by the file HEAD, which always names a branch where the refs are in a reftable.
    if ticket.folder.exists() or (await git.attempt("symbolic-ref", "--quiet", ref)).code == 0:
        return []
    head = await git.find(ref)
    is_safe = not head or await removal.has_landed(ticket, head, landed)
    return [] if is_safe else [f"commits of a deleted worktree, up to {head}"]
