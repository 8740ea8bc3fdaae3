"""Reads a range as tickets: each with its patch, and blocked only by what that rests on."""

import os
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import attrs

from actors.base.config import Landing
from actors.ports.join import is_joined
from adapters.project.plans.history import plan_from_git
from adapters.project.plans.model import Plan, PlannedTicket
from benchmarks.rebuild.git import RebuildError, git, git_id, lines_of
from benchmarks.rebuild.patch import ABSENT, Edit, Patch
from benchmarks.rebuild.weave import Hunk, Line, Weave

_TEXT_MODES = ("100644", "100755")
_SUBMODULE = "160000"
_DIFF = (
    *("diff", "--unified=0", "--inter-hunk-context=0", "--diff-algorithm=myers"),
    *("--indent-heuristic", "--text", "--no-color", "--no-ext-diff", "--no-textconv"),
)
_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


@attrs.frozen
class History:
    repo: Path
    plan: Plan
    patches: tuple[Patch, ...]
    trees: tuple[str, ...]  # the one before the first ticket, and the one after each

    @property
    def tickets(self) -> tuple[PlannedTicket, ...]:
        return self.plan.milestones[0].tickets

    @property
    def longest_chain(self) -> int:
        lengths: dict[int, int] = {}
        for ticket in self.tickets:
            lengths[ticket.number] = 1 + max((lengths[n] for n in ticket.blocked_by), default=0)
        return max(lengths.values())

    def differences(self, clone: Path, tree: str, count: int) -> list[str]:
        """The files in which `tree` is not what the first `count` commits leave."""
        wanted, found = _files(self.repo, self.trees[count]), _files(clone, tree)

        def is_reordered_changelog(path: bytes) -> bool:
            ours, theirs = wanted.get(path), found.get(path)
            if not (ours and theirs and ours.mode == theirs.mode and _is_changelog(path)):
                return False
            lines = lines_of(ours.read(self.repo)), lines_of(theirs.read(clone))
            return Counter(lines[0]) == Counter(lines[1])

        paths = sorted({path for path, _ in wanted.items() ^ found.items()})
        return [os.fsdecode(path) for path in paths if not is_reordered_changelog(path)]


def read_history(repo: Path, revisions: str) -> History:
    """The tickets are those of `simulate --from-git`."""
    plan = plan_from_git(repo, revisions)
    trees, reader = _trees(repo, revisions), _Reader(repo)
    patches = tuple(reader.take(n, trees[n - 1], trees[n]) for n in range(1, len(trees)))
    reader.order_false_merges()
    (milestone,) = plan.milestones
    tickets = tuple(
        attrs.evolve(ticket, blocked_by=reader.direct_blockers(patch.ticket))
        for ticket, patch in zip(milestone.tickets, patches, strict=True)
    )
    plan = attrs.evolve(plan, milestones=(attrs.evolve(milestone, tickets=tickets),))
    return History(repo, plan, patches, trees)


class _Blob(NamedTuple):
    mode: str
    id: str

    def read(self, repo: Path) -> bytes:
        return b"" if self.mode == ABSENT else git(repo, "cat-file", "blob", self.id)


@attrs.define
class _File:
    """A file since it was last changed as a whole."""

    founder: set[int] = attrs.Factory(set)  # the ticket that did that, if one has
    editors: list[int] = attrs.Factory(list)
    weave: Weave | None = None


@attrs.define
class _Reader:
    repo: Path
    _files: dict[bytes, _File] = attrs.Factory(dict)
    _ordered: list[_File] = attrs.Factory(list)  # all that are woven, but for changelogs
    _rests_on: defaultdict[int, set[int]] = attrs.Factory(lambda: defaultdict(set))

    def take(self, ticket: int, before: str, after: str) -> Patch:
        changes = _changes(self.repo, before, after)
        return Patch(ticket, [self._take_file(ticket, *change) for change in changes])

    def order_false_merges(self) -> None:
        for file in self._ordered:
            assert file.weave
            for first, second in combinations(file.editors, 2):
                below = self._blockers(first) | self._blockers(second)
                if first not in below and _merges_falsely(file.weave, below, first, second):
                    self._rests_on[second].add(first)

    def direct_blockers(self, ticket: int) -> tuple[int, ...]:
        rests_on = self._rests_on[ticket]
        return tuple(sorted(rests_on.difference(*map(self._blockers, rests_on))))

    def _blockers(self, ticket: int) -> set[int]:
        """With their own, and so on."""
        found = set(self._rests_on[ticket])
        for earlier in range(ticket - 1, 0, -1):
            if earlier in found:
                found |= self._rests_on[earlier]
        return found

    def _take_file(self, ticket: int, path: bytes, old: _Blob, new: _Blob) -> Edit:
        if _SUBMODULE in (old.mode, new.mode):
            raise RebuildError(f"commit {ticket} moves a submodule, which would have to be fetched")
        before, after = old.read(self.repo), new.read(self.repo)
        if old.mode != new.mode or old.mode not in _TEXT_MODES or b"\0" in before + after:
            self._replace(ticket, path)
            return Edit(path, new.mode, after)
        file, is_ordered = self._files.setdefault(path, _File()), not _is_changelog(path)
        if file.weave is None:
            file.weave = Weave([Line(text) for text in lines_of(before)])
            self._ordered += [file] * is_ordered
        hunks = _hunks(git(self.repo, *_DIFF, old.id, new.id), lines_of(after))
        rests_on = file.weave.take(ticket, hunks, is_ordered=is_ordered)
        self._rests_on[ticket] |= rests_on | file.founder
        file.editors.append(ticket)
        return Edit(path, new.mode, file.weave)

    def _replace(self, ticket: int, path: bytes) -> None:
        for other, file in self._files.items():
            # A file may also take the place of a folder, or the other way round.
            if (other + b"/").startswith(path + b"/") or path.startswith(other + b"/"):
                self._rests_on[ticket] |= {*file.founder, *file.editors} - {ticket}
        self._files[path] = _File({ticket})


def _trees(repo: Path, revisions: str) -> tuple[str, ...]:
    selection = ("--first-parent", "--reverse", "--end-of-options", revisions, "--")
    log = git_id(repo, "log", "--no-show-signature", "--format=%T %P", *selection)
    commits = [line.split() for line in log.splitlines()]
    if parent := commits[0][1:2]:
        trees = [git_id(repo, "rev-parse", f"{parent[0]}^{{tree}}")]
    else:
        trees = [git_id(repo, "hash-object", "-t", "tree", "--stdin")]
    for tree, *_ in commits:
        trees += [tree] * (tree != trees[-1])
    return tuple(trees)


def _changes(repo: Path, before: str, after: str) -> Iterator[tuple[bytes, _Blob, _Blob]]:
    options = ("-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
    fields = git(repo, "diff-tree", *options, before, after).split(b"\0")[:-1]
    for facts, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = facts.decode().removeprefix(":").split()
        yield path, _Blob(old_mode, old_id), _Blob(new_mode, new_id)


def _files(repo: Path, tree: str) -> dict[bytes, _Blob]:
    listing = git(repo, "ls-tree", "-r", "-z", "--full-tree", tree)
    rows = (row.partition(b"\t") for row in listing.split(b"\0")[:-1])
    return {path: _Blob(*facts.decode().split()[::2]) for facts, _, path in rows}


def _hunks(diff: bytes, after: list[bytes]) -> list[Hunk]:
    """Of each side git names the first line or, if it has none, the line above."""
    hunks = []
    for numbers in _HUNK.findall(diff):
        old, removed, new, added = (int(number or 1) for number in numbers)
        hunks.append(Hunk(old - bool(removed), removed, after[new - 1 : new - 1 + added]))
    return hunks


def _merges_falsely(weave: Weave, below: set[int], first: int, second: int) -> bool:
    sides = {"ours": below | {first}, "base": below, "theirs": below | {second}}
    with tempfile.TemporaryDirectory() as folder:
        for name, tickets in sides.items():
            Path(folder, name).write_bytes(weave.text(tickets))
        command = ["git", "merge-file", "--stdout", *sides]
        merged = subprocess.run(command, cwd=folder, capture_output=True)
    return merged.returncode == 0 and merged.stdout != weave.text(below | {first, second})


def _is_changelog(path: bytes) -> bool:
    return is_joined(Landing().join, os.fsdecode(path))
