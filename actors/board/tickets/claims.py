"""Which files keep two tickets apart before any trial merge has spoken."""

from actors.base.config import Overlap
from actors.board.paths import shared
from actors.board.task import Task

CONFLICTS_TO_HOLD = 2


def holds_its_files(ticket: Task) -> bool:
    """It has lost so many conflicts that it might never land otherwise."""
    return ticket.work.conflicts >= CONFLICTS_TO_HOLD and not ticket.has_landed


def contested(files: tuple[str, ...], other: Task, overlap: Overlap) -> tuple[str, ...]:
    """Those of the files that count as the other ticket's."""
    if overlap.by == "files" or holds_its_files(other):
        return shared(files, other.files, overlap.shareable)
    if not overlap.exclusive or other.has_landed:  # whoever starts now has its change
        return ()
    # A folder that is exclusive is so as a whole: two new migrations clash under different names.
    return tuple(
        entry
        for entry in overlap.exclusive
        if all(shared(each, (entry,), overlap.shareable) for each in (files, other.files))
    )
