"""Works out which commits of a history would conflict, had they been made side by side.

git sees a conflict where two changes meet in the same lines or in adjoining ones. So each gap
between two lines remembers the tickets that changed a line beside it, and moves with the edits.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Literal, NamedTuple

import attrs

from runtime import Data

# A set of tickets, with a bit for each number. In a changelog every ticket may meet every other,
# and lists of pairs would run into millions.
Tickets = int


class Hunk(NamedTuple):
    start: int  # how many of the old lines come before it
    removed: int
    added: int


class FileEdit(NamedTuple):
    # "whole" is for a file that is added, deleted or binary, or that changes its type.
    kind: Literal["lines", "rename", "whole"]
    old_path: str
    path: str
    hunks: tuple[Hunk, ...] = ()


class FileConflicts(Data, tag="sim.file-conflicts"):
    """The earlier tickets that a change conflicts with in one file, as `Tickets` in hex."""

    path: str
    plain: str
    joined: str  # those that are left if `landing.join` names the file

    def include(self, ticket: int, *, is_joined: bool) -> bool:
        return bool(int(self.joined if is_joined else self.plain, 16) >> ticket & 1)


class RealChange(Data, tag="sim.real-change"):
    """What is known of a ticket that was made from a commit."""

    ticket: int
    files: tuple[str, ...]
    conflicts: tuple[FileConflicts, ...] = ()


def real_changes(commits: Iterable[Sequence[FileEdit]]) -> Iterator[RealChange]:
    """The commits come oldest first, and their tickets are numbered from 1."""
    files: defaultdict[str, _File] = defaultdict(_File)
    for ticket, edits in enumerate(commits, 1):
        own, conflicts = 1 << ticket, []
        for edit in edits:
            plain, joined = files[edit.old_path].take(edit, own)
            if edit.path != edit.old_path:
                displaced = files[edit.path].editors
                plain, joined = plain | displaced, joined | displaced
                files[edit.path] = files[edit.old_path]
                files[edit.old_path] = _File(editors=own, replacers=own)
            if plain := plain & ~own:
                conflicts.append(FileConflicts(edit.path, f"{plain:x}", f"{joined & ~own:x}"))
        paths = {path for edit in edits for path in (edit.old_path, edit.path)}
        yield RealChange(ticket, tuple(sorted(paths)), tuple(conflicts))


@attrs.define
class _Gaps:
    """The tickets at each gap of a file, from the one above its first line."""

    _marks: list[Tickets] = attrs.Factory(list)

    def edit(self, hunk: Hunk, mark: Tickets) -> Tickets:
        """Leaves the mark all along the hunk, and gives the marks that were there."""
        end = hunk.start + hunk.removed + 1
        self._marks += [0] * (end - len(self._marks))
        old = self._marks[hunk.start : end]
        if hunk.added == hunk.removed:
            new = [each | mark for each in old]
        elif hunk.added:
            # Nothing tells which new line stands for which old one.
            inner = _union(old[1:-1]) | mark
            new = [old[0] | inner, *[inner] * (hunk.added - 1), old[-1] | inner]
        else:
            new = [_union(old) | mark]
        self._marks[hunk.start : end] = new
        return _union(old)


@attrs.define
class _File:
    """Who has done what to one file, under any of its names."""

    editors: Tickets = 0
    replacers: Tickets = 0  # they changed it as a whole
    renamers: Tickets = 0
    touched: _Gaps = attrs.Factory(_Gaps)
    rewritten: _Gaps = attrs.Factory(_Gaps)  # leaves out the hunks that only add

    def take(self, edit: FileEdit, own: Tickets) -> tuple[Tickets, Tickets]:
        """Gives whom the edit conflicts with: without `landing.join`, and with it."""
        plain = joined = self.replacers
        if edit.kind == "whole":
            plain = joined = self.editors
            self.replacers |= own
        elif edit.kind == "rename":
            plain = joined = self.replacers | self.renamers
            self.renamers |= own
        self.editors |= own
        for hunk in reversed(edit.hunks):  # so that none moves those still to come
            touched = self.touched.edit(hunk, own)
            rewritten = self.rewritten.edit(hunk, own if hunk.removed else 0)
            plain |= touched
            joined |= touched if hunk.removed else rewritten
        return plain, joined


def _union(sets: Iterable[Tickets]) -> Tickets:
    return reduce(or_, sets, 0)
