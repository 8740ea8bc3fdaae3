"""Every line that a file has in a range, in one order, with who adds it and who removes it.

That tells where a ticket's edits belong, whichever of the other tickets have landed.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence, Set
from typing import NamedTuple

from msgspec import Struct

from benchmarks.rebuild.git import RebuildError, lines_of

NOBODY = 0  # in the place of a ticket's number


class Hunk(NamedTuple):
    start: int  # how many of the old lines come before it
    removed: int
    added: Sequence[bytes]


class Line(Struct, array_like=True):
    text: bytes
    added_by: int = NOBODY
    removed_by: int = NOBODY

    def is_there(self, tickets: Set[int]) -> bool:
        is_added = self.added_by == NOBODY or self.added_by in tickets
        return is_added and self.removed_by not in tickets


class Weave(Struct):
    lines: list[Line]

    def take(self, ticket: int, hunks: Sequence[Hunk], *, is_ordered: bool) -> set[int]:
        """Weaves in the next commit's edits, and gives the tickets that they rest on."""
        there = [at for at, line in enumerate(self.lines) if line.removed_by == NOBODY]
        rests_on = set()
        for start, removed, added in reversed(hunks):  # so that the places above stay true
            end = start + removed
            for at in there[start:end]:
                self.lines[at].removed_by = ticket
                rests_on.add(self.lines[at].added_by)
            if end == len(there):
                at = len(self.lines)
                # Nothing can follow a line that has no end, until that is gone.
                rests_on |= {line.removed_by for line in self.lines if line.text[-1:] != b"\n"}
            else:
                at = there[end]
                author = self.lines[at].added_by
                if is_ordered and start and self.lines[there[start - 1]].added_by == author:
                    rests_on.add(author)
            self.lines[at:at] = [Line(text, ticket) for text in added]
        return rests_on - {NOBODY, ticket}

    def text(self, tickets: Set[int]) -> bytes:
        return b"".join(line.text for line in self.lines if line.is_there(tickets))

    def edit(self, text: bytes, landed: Set[int], ticket: int) -> bytes:
        """Makes the ticket's own edits in `text`, whose lines may have come in another order."""
        lines = lines_of(text)
        if Counter(lines) != Counter(lines_of(self.text(landed))):
            raise RebuildError(f"the base has other lines than tickets {sorted(landed)} leave")
        places: defaultdict[bytes, deque[int]] = defaultdict(deque)
        for at, each in enumerate(lines, 1):
            places[each].append(at)
        result, above = [[], *([each] for each in lines)], 0
        for line in self.lines:
            if line.added_by == ticket:
                result[above].append(line.text)
            elif line.is_there(landed):
                above = places[line.text].popleft()
                if line.removed_by == ticket:
                    result[above].clear()
        return b"".join(each for group in result for each in group)
