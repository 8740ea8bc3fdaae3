"""Tells ahead of a train which changes it could not take together.

It makes the train's merges, but of trees alone: it takes no lock, fetches nothing, and makes no
commit, which might have to be signed. So a change that lands commit by commit counts as a whole.
"""

from typing import NamedTuple

import attrs

from actors.ports.repo import Clash, Clashes, ReviewedChange, TrialMerge
from adapters.ports.git import changes, checkout, trees
from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError
from adapters.ports.git.project import Project
from adapters.support.git_process import shown

_TIP = 0  # in the place of a ticket's number


async def merge(project: Project, request: TrialMerge) -> Clashes:
    git, change = project.git, request.change
    await _check_commits(git, (change, *request.others))
    trial = _Trial(git, await _last_read_tip(project), request.join)
    on_tip = await trial.place(change, trial.tip)
    found = {_TIP: on_tip.misfits}
    for other in request.others:
        found[other.ticket] = await trial.between(change, on_tip, other)
    return Clashes(
        tuple(
            Clash(ticket, tuple(map(shown, sorted(files))))
            for ticket, files in found.items()
            if files
        )
    )


class _Placed(NamedTuple):
    tree: str
    misfits: set[str]  # the files for which a train would leave the change out


@attrs.frozen
class _Trial:
    git: Git
    tip: str
    join: tuple[str, ...]

    async def place(self, change: ReviewedChange, onto: str) -> _Placed:
        merged = await trees.merge(self.git, change.base, onto, change.head, self.join)
        if merged.conflicts or not merged.overlaps:
            return _Placed(merged.tree, {*merged.conflicts})
        return _Placed(merged.tree, await self._altered(change, onto, merged.tree))

    async def between(
        self, change: ReviewedChange, on_tip: _Placed, other: ReviewedChange
    ) -> set[str]:
        """The files in which the two clash. For most pairs, one merge shows that there are none."""
        if not on_tip.misfits:
            behind = await self.place(other, on_tip.tree)
            if not behind.misfits or not (await self.place(other, self.tip)).misfits:
                return behind.misfits
        # Either head also holds what has landed before it, so a misfit must show both ways.
        one_way = (await self.place(other, change.head)).misfits
        return one_way and one_way & (await self.place(change, other.head)).misfits

    async def _altered(self, change: ReviewedChange, onto: str, tree: str) -> set[str]:
        """Where the change applies, but as another patch, or as none."""
        git, own, placed = self.git, (change.base, change.head), (onto, tree)
        if await changes.identity(git, *own) == await changes.identity(git, *placed):
            return set()
        moved_on = {*await checkout.changed(git, change.base, onto)}
        return {
            path
            for path in moved_on.intersection(await checkout.changed(git, *own))
            if await changes.identity_at(git, *own, path)
            != await changes.identity_at(git, *placed, path)
        }


async def _last_read_tip(project: Project) -> str:
    if tip := await project.git.find(project.base_ref):
        return tip
    raise RefusedError(f"this clone has no {project.base_ref}", "not_found")


async def _check_commits(git: Git, given: tuple[ReviewedChange, ...]) -> None:
    names = [name for change in given for name in (change.base, change.head)]
    for name, found in zip(names, await git.find_each(*names), strict=True):
        if found != name:  # one process does for all that are full ids
            await git.commit(name)
