"""Replays a line of commits on another base, whatever shape its history has.

Each new commit gets the whole change up to its original, and not that original's own patch. So the
last always holds the branch's whole change, with whatever was edited in a merge.
"""

import attrs

from adapters.ports.git import commits, trees
from adapters.ports.git.command import Git


@attrs.frozen
class Replayed:
    commit: str
    conflicts: tuple[str, ...] = ()  # if there are any, `commit` lacks a part of the change
    has_folded: bool = False  # a commit that conflicts went into a later one that does not


@attrs.frozen
class Line:
    """The commits of `head` that are in none of `others`."""

    git: Git
    head: str
    others: tuple[str, ...]  # where two that it took in disagree, the earlier counts
    copies: tuple[commits.Commit, ...] = ()  # among its commits, of others' changes

    async def read(self) -> list[commits.Commit]:
        return await commits.read(self.git, "--first-parent", self.head, "--not", *self.others)

    async def sits_on(self, commit: str) -> bool:
        """Whether it adds to `commit` nothing but its own."""
        return not self.copies and await self._roots(self.head) == [commit]

    async def is_straight(self) -> bool:
        return all(len(commit.parents) == 1 for commit in await self.read())

    async def replay(self, onto: str, join: tuple[str, ...] = ()) -> Replayed:
        """The result has no merge, and no commit whose change `onto` holds already."""
        git, last, tree = self.git, onto, await trees.tree_of(self.git, onto)
        conflicts: tuple[str, ...] = ()
        waiting: list[commits.Commit] = []
        has_folded = False
        for commit in await self.read():
            merged = await trees.merge(git, await self._start(commit.id), onto, commit.id, join)
            waiting.append(commit)
            if conflicts := merged.conflicts:
                has_folded = True
                continue
            if merged.tree != tree or await self._is_empty(commit):
                message = "\n".join(each.message for each in waiting)
                last = await commits.write(git, merged.tree, last, message, waiting[0].author)
            tree, waiting = merged.tree, []
        return Replayed(last, conflicts, has_folded)

    async def _roots(self, commit: str) -> list[str]:
        """The latest commits of others that `commit` holds."""
        ran = await self.git.attempt("merge-base", "--all", commit, *self.others)
        if ran.code not in (0, 1):
            raise self.git.refusal("merge-base", ran)
        return ran.text.split()

    async def _start(self, commit: str) -> str:
        """What `commit` would hold without the line's own change."""
        git, start = self.git, await self._merged_roots(commit)
        for copy in self.copies:
            if await git.contains(commit, copy.id):
                start = (await trees.merge(git, copy.parents[0], start, copy.id)).tree
        return start

    async def _merged_roots(self, commit: str) -> str:
        roots = await self._roots(commit) or [self.others[-1]]
        if len(roots) == 1:
            return roots[0]
        # Such as a stacked branch that has merged the base.
        ranks = {
            root: [not await self.git.contains(other, root) for other in self.others]
            for root in roots
        }
        first, *rest = sorted(roots, key=ranks.__getitem__)
        start = first
        for root in rest:
            if shared := (await self.git.attempt("merge-base", first, root)).text.strip():
                start = (await trees.merge(self.git, shared, start, root)).tree
        return start

    async def _is_empty(self, commit: commits.Commit) -> bool:
        parents = commit.parents
        return len(parents) == 1 and commit.tree == await trees.tree_of(self.git, parents[0])
