"""Reads the commits of a history, with their hunks, from one `git log`."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from adapters.project.plans.real_changes import FileEdit, Hunk

# Most of these only overrule settings in the user's git config.
LOG = (
    *("log", "--first-parent", "--diff-merges=first-parent", "--root", "--reverse"),
    *("--format=%x00%H %s", "-z", "--raw", "--patch", "--irreversible-delete"),
    *("--unified=0", "--inter-hunk-context=0", "--find-renames", "-l1000"),
    *("--diff-algorithm=myers", "--no-indent-heuristic"),  # as a merge of files compares them
    *("--no-relative", "--no-show-signature", "--no-color", "--no-ext-diff", "--no-textconv"),
    *("--ignore-submodules=none", "--submodule=short", "--encoding=UTF-8", f"-O{os.devnull}"),
)

_HEADER = re.compile(r"\0(?P<commit>\w+) (?P<subject>[^\0]*)\0\n?")
_ENTRY = re.compile(r":[^\0]* (?:R\d+\0(?P<old>[^\0]+)|(?P<status>[A-Z]))\0(?P<path>[^\0]+)\0")
# Each line of a file's own text has a sign before it, and so passes for none of these.
_END_OF_PATCH = "\n\0"
_NEXT_FILE = "\ndiff --git "
_BINARY = "\nBinary files "
_HUNK = re.compile(r"\n@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@")


class LoggedCommit(NamedTuple):
    title: str
    edits: tuple[FileEdit, ...]


def commits_in(log: str) -> Iterator[LoggedCommit]:
    """Each has a header, then an entry for each file, then their patches in the same order.

    A log that has lost its beginning is read from its first whole commit.
    """
    at = 0 if _HEADER.match(log) else log.find(_END_OF_PATCH) + 1
    while header := _HEADER.match(log, at):
        at, entries, patch = header.end(), [], ""
        while entry := _ENTRY.match(log, at):
            entries.append(entry)
            at = entry.end()
        if entries:
            end = log.find(_END_OF_PATCH, at) + 1 or len(log)
            patch, at = log[at:end], end
        subject = header["subject"]
        title = subject if subject.strip() else f"Commit {header['commit'][:12]}"
        patches = iter(patch.split(_NEXT_FILE))
        yield LoggedCommit(title, tuple([_edit(entry, patches) for entry in entries]))


def _edit(entry: re.Match[str], patches: Iterator[str]) -> FileEdit:
    old, status, path = entry.group("old", "status", "path")
    patch = next(patches)
    if status == "T":
        next(patches)  # a change of type shows as a deletion and an addition
    if status in ("A", "D", "T") or _BINARY in patch:
        return FileEdit("whole", old or path, path)
    hunks = tuple(_hunk(*numbers) for numbers in _HUNK.findall(patch))
    return FileEdit("rename" if old else "lines", old or path, path, hunks)


def _hunk(line: str, removed: str, added: str) -> Hunk:
    """git names the first line that is removed or, if none is, the line above."""
    count = int(removed or 1)
    return Hunk(int(line) - bool(count), count, int(added or 1))
