"""The files of recent commits, under the names that they have today."""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath

import attrs

from adapters.support.git_process import peek

COMMITS_READ = 500

_LOG = ("log", "--no-merges", "--find-renames", "--no-show-signature", "--name-status", "-z")
# No path begins with the slash that parts the commits.
_ENTRY = re.compile(r"(/)\0\n?|R\d+\0([^\0]+)\0([^\0]+)\0|([A-Z])\0([^\0]+)\0")
_PROSE = ("", ".md", ".markdown", ".rst", ".txt", ".adoc")
_CHANGELOGS = ("changelog", "changes", "history", "news", "releases", "release-notes")


@attrs.frozen
class History:
    commits: list[list[str]]
    renamed: Mapping[str, str]  # today's name for each that is gone


async def read_history(root: Path, tracked: Collection[str]) -> History:
    log = await peek(root, *_LOG, f"-{COMMITS_READ}", "--format=tformat:/")
    commits: list[set[str]] = []
    moves: dict[str, str] = {}
    added = set()
    for begins, old, new, status, path in _ENTRY.findall(log):
        if begins:
            commits.append(set())
            continue
        commits[-1].add(new or path)
        if old:
            moves.setdefault(old, new)  # the latest comes first
        elif status == "A":
            added.add(path)
    gone = {path for files in commits for path in files if path not in tracked} - moves.keys()
    moves |= _rewritten(gone, added)
    renamed = {old: _last_name(old, moves, tracked) for old in moves}
    return History(
        [sorted({renamed.get(path, path) for path in files}) for files in commits], renamed
    )


def _rewritten(gone: set[str], added: set[str]) -> Iterator[tuple[str, str]]:
    """git sees no rename where a page went into another markup, or moved in two commits."""
    heirs = {_subject(path): path for path in sorted(added - gone)}
    for path in gone:
        if (subject := _subject(path)) and subject in heirs:
            yield path, heirs[subject]


def _subject(path: str) -> str:
    page = PurePosixPath(path.lower())
    if page.suffix not in _PROSE:
        return ""
    return str(page.parent / ("changelog" if page.stem in _CHANGELOGS else page.stem))


def _last_name(path: str, moves: Mapping[str, str], tracked: Collection[str]) -> str:
    for _ in moves:  # names may go round in a circle
        if path in tracked or path not in moves:
            break
        path = moves[path]
    return path
