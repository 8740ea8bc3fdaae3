"""Commits that the base branch once had and has lost, as by a teammate's force-push.

A rebase copies a commit under a new id, so each is also known by a mark that its copies share. The
ticket's own commits stay its own, even if they have been on the base and were dropped from it.
"""

import hashlib
import os
import re

import attrs

from adapters.ports.git import kept
from adapters.ports.git.command import Git
from adapters.ports.git.move_log import MoveLog
from adapters.ports.git.worktree import Worktree

_LIMIT = "--max-count=1000"  # the whole of a long history may have been rewritten
_FETCHED = re.compile(r"^(\w+)\t[\w-]*\tbranch '(.+)' of (.+)$", re.MULTILINE)


@attrs.frozen
class Commit:
    id: str
    mark: str  # of its author, date, subject and files
    is_copy: bool = False


@attrs.frozen
class Survey:
    """One look at the base, for all that a request asks about a branch whose head it has read."""

    worktree: Worktree
    tip: str
    lost: list[Commit]

    async def find(self, base: str, head: str) -> list[Commit]:
        """Those between `base` and `head`, and copies of them, newest first."""
        return await _between(self.worktree, self.lost, base, head)

    async def note(self, base: str, head: str) -> None:
        """Remembers which of the branch's commits are the base's, and which the ticket's own."""
        if head == self.tip:
            return
        record, git = self.worktree.record, self.worktree.project.git
        unlanded = [head, f"^{self.tip}"]
        if self.lost:
            marks = {each.mark for each in await _commits(git, unlanded)}
            await kept.keep(git, kept.BASE, (each.id for each in self.lost if each.mark in marks))
        ours = {each.mark for each in await _commits(git, [*unlanded, f"^{base}"])}
        if new := ours - record.own_marks - {each.mark for each in self.lost}:
            record.own_marks |= new
            self.worktree.save()


async def survey(worktree: Worktree) -> Survey:
    tip = await worktree.project.watch_base() or await worktree.project.tip()
    return Survey(worktree, tip, await _lost(worktree))


async def find(worktree: Worktree, base: str, head: str) -> list[Commit]:
    """As `Survey.find`, for a request that asks nothing else."""
    return await _between(worktree, await _lost(worktree), base, head)


async def _between(worktree: Worktree, lost: list[Commit], base: str, head: str) -> list[Commit]:
    gone = [each for each in lost if each.mark not in worktree.record.own_marks]
    if not gone:
        return []
    ids, marks = {each.id for each in gone}, {each.mark for each in gone}
    ours = await _commits(worktree.project.git, [head, f"^{base}"])
    return [attrs.evolve(each, is_copy=each.id not in ids) for each in ours if each.mark in marks]


async def _lost(worktree: Worktree) -> list[Commit]:
    """A session's own fetch leaves its trace in the reflog, or else in FETCH_HEAD."""
    git, ref = worktree.project.git, worktree.project.base_ref
    logged = await git.attempt("rev-list", "--walk-reflogs", _LIMIT, ref, "--")
    strays = MoveLog.of(worktree.project.home).values(ref)  # which were never the base's
    tips = {*logged.text.split(), *await _fetched_in(worktree)} - strays
    return await _commits(git, [*sorted(tips), f"^{ref}"], kept.selection(kept.BASE))


async def _fetched_in(worktree: Worktree) -> list[str]:
    project, entry = worktree.project, worktree.entry
    if not (project.remote and entry and (entry / "FETCH_HEAD").exists()):
        return []
    wanted = (project.settings.base, _place(await project.url()))
    found = _FETCHED.findall(os.fsdecode((entry / "FETCH_HEAD").read_bytes()))
    return [commit for commit, branch, url in found if (branch, _place(url)) == wanted]


def _place(url: str) -> str:
    """FETCH_HEAD leaves out the user's name and the ending."""
    return re.sub(r"[^/]*@", "", url, count=1).rstrip("/").removesuffix(".git")


async def _commits(git: Git, revisions: list[str], *options: str) -> list[Commit]:
    shape = ("--format=%x00%H %at %ae %s", "--name-only", "--no-renames", "--no-color")
    choice = ("--topo-order", _LIMIT, "--ignore-missing", *options, "--stdin")
    text = await git("log", *shape, *choice, stdin="\n".join([*revisions, ""]).encode())
    rows = (row.strip().partition(" ") for row in text.split("\0")[1:])
    return [
        Commit(id_, hashlib.sha256(os.fsencode(rest)).hexdigest()[:16]) for id_, _, rest in rows
    ]
