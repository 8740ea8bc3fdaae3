"""The worktrees, branches and records of tickets, assignments and roles, and the scratch ones."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import attrs

from actors.assignments.rows import ID_PREFIX
from actors.board.stages import Stage
from adapters.ports.git import artifacts, copies, removal, workspace
from adapters.ports.git.clean_checkouts import PREFIX as CLEAN_CHECKOUT
from adapters.ports.git.locks import BusyError
from adapters.ports.git.messages import DoubtError, RefusedError, listed
from adapters.ports.git.preflight import SCRATCH as PREFLIGHT
from adapters.ports.git.project import Project
from adapters.ports.git.worktree import Worktree
from adapters.ui.setup.clean.remnants import Cleaned, Kind, Remnant
from adapters.ui.setup.clean.uses import Uses

_NAME = re.compile(rf"[1-9][0-9]*|{ID_PREFIX}[\w-]+|(planner|orchestrator)-\S+")
_SCRATCH = re.compile(rf"base|{PREFLIGHT}|{CLEAN_CHECKOUT}[0-9]+|update-([0-9]+)")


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
                self.cleaned.in_use.append(Remnant.at("worktree", folder, why))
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
            self.cleaned.in_use.append(Remnant.at(kind, folder, "huntaway is at work there"))
        except (RefusedError, DoubtError, OSError) as error:
            self.cleaned.failed.append(Remnant.at(kind, folder, str(error)))

    async def _sweep(self, name: int | str) -> None:
        tree, cleaned = Worktree(self.project, name), self.cleaned
        uses = Uses(self.project.home)  # it may have been taken up since the first look
        if why := uses.of_worktree(name):
            cleaned.in_use.append(Remnant.at("worktree", tree.folder, why))
            return
        task = uses.ticket(name)
        landed = task.work.head if task and task.has_landed else ""
        entries = await self.project.entries_of(tree.folder)
        parts = await _parts(tree, entries)
        if work := await _work_in(tree, entries, landed):
            kind, where = (parts[0].kind, parts[0].where) if parts else ("branch", tree.branch)
            cleaned.kept.append(Remnant.at(kind, where, *work))
        elif not tree.record.base:
            await self._discard("record", tree.folder)
        else:
            may_return = task is not None and task.stage == Stage.CANCELLED
            if not cleaned.dry_run:
                await artifacts.note(tree)
                await (removal.discard if may_return else removal.remove)(tree, landed)
            cleaned.removed += parts or ([] if may_return else [Remnant.at("record", tree.folder)])

    async def _discard(self, kind: Kind, folder: Path) -> None:
        if not self.cleaned.dry_run:
            await self.project.discard_worktree(folder)
        self.cleaned.removed.append(Remnant.at(kind, folder))


async def _parts(tree: Worktree, entries: list[Path]) -> list[Remnant]:
    parts = [Remnant.at("worktree", tree.folder)] if tree.folder.exists() else []
    if tree.record.base and await tree.project.git.find(tree.ref):
        parts.append(Remnant.at("branch", tree.branch))
    if entries and not tree.folder.exists():
        parts.append(Remnant.at("record", tree.folder))
    return parts


async def _work_in(tree: Worktree, entries: list[Path], landed: str) -> list[str]:
    """Every reason to leave it alone."""
    found = [why for entry in entries for why in await _held_by(entry, tree, landed)]
    if not tree.record.base:  # only a record proves that huntaway made a folder or a branch
        return ["huntaway has no record of making it"] if tree.folder.exists() else found
    head = await tree.project.git.find(tree.ref)
    found += await removal.unlanded_work(tree, head, landed)
    # What was pushed for a pull request is another commit than the head that has landed by it.
    for pushed in () if landed else tree.record.published[-1:]:
        if pushed != head and not await removal.has_landed(tree, pushed, landed):
            found.append(f"commits that were pushed as {tree.branch}, up to {pushed}")
    if edited := copies.edited(tree):
        found.append(f"edited copies in {tree.folder} ({listed(edited)})")
    if made := await workspace.ignored_and_new(tree):
        found.append(f"new files that git ignores in {tree.folder} ({listed(made)})")
    others = await removal.other_holders(tree)
    return found + [f"{tree.branch} is checked out in {folder}" for folder in others]


async def _held_by(entry: Path, tree: Worktree, landed: str) -> list[str]:
    """git's record of a deleted worktree may be all that still names a commit."""
    if (entry / "locked").exists():
        return ["it is locked: `git worktree unlock` frees it"]
    git, ref = tree.project.git, f"worktrees/{entry.name}/HEAD"
    # Not by the file HEAD, which always names a branch where the refs are in a reftable.
    if tree.folder.exists() or (await git.attempt("symbolic-ref", "--quiet", ref)).code == 0:
        return []
    head = await git.find(ref)
    is_safe = not head or await removal.has_landed(tree, head, landed)
    return [] if is_safe else [f"commits of a deleted worktree, up to {head}"]
