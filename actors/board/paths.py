"""Which entries of two lists of paths, folders and globs name the same file."""

from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

_WILDCARDS = frozenset("*?[")


class _Names(NamedTuple):
    paths: frozenset[str]
    folders: frozenset[str]  # every folder above one of the paths
    globs: tuple[str, ...]


def shared(
    ours: tuple[str, ...], theirs: tuple[str, ...], shareable: tuple[str, ...]
) -> tuple[str, ...]:
    """The narrowest name of each thing that both lists touch, leaving out the shareable."""
    a, b = _names(ours, shareable), _names(theirs, shareable)
    both = _covered_by(a, b) | _covered_by(b, a)
    if a.globs or b.globs:
        both |= {glob for glob in a.globs for other in b.globs if _may_meet(glob, other)}
        both |= _reaching_into(a, b) | _reaching_into(b, a)
    return tuple(sorted(both))


@lru_cache(maxsize=4096)
def covers(entries: tuple[str, ...], path: str) -> bool:
    return _covered(_plain(path), _names(entries, ()))


@lru_cache(maxsize=4096)
def _names(entries: tuple[str, ...], shareable: tuple[str, ...]) -> _Names:
    paths = [path for path in map(_plain, entries) if not (shareable and covers(shareable, path))]
    folders = frozenset(folder for path in paths for folder in _folders_above(path))
    globs = tuple(path for path in paths if not _WILDCARDS.isdisjoint(path))
    return _Names(frozenset(paths), folders, globs)


def _plain(entry: str) -> str:
    """A session's plan may spell a path in any of the usual ways."""
    return entry.removeprefix("./").rstrip("/")


@lru_cache(maxsize=4096)
def _folders_above(path: str) -> tuple[str, ...]:
    return tuple(accumulate(path.split("/")[:-1], "{}/{}".format))


def _covered_by(names: _Names, others: _Names) -> frozenset[str]:
    if not others.globs and names.folders.isdisjoint(others.paths):
        return names.paths & others.paths
    return frozenset(path for path in names.paths if _covered(path, others))


def _covered(path: str, names: _Names) -> bool:
    places = (path, *_folders_above(path))
    return not names.paths.isdisjoint(places) or any(
        fnmatchcase(place, glob) or fnmatchcase(place, glob.replace("**/", ""))
        for glob in names.globs
        if path.startswith(_fixed_ends(glob)[0])
        for place in places
    )


def _reaching_into(names: _Names, others: _Names) -> set[str]:
    """The folders of `others` that a glob may reach into. A name with no dot may be a folder."""
    return {
        path
        for glob in names.globs
        for path in others.paths.difference(others.globs)
        if "." not in path.rpartition("/")[2][1:] and path.startswith(_fixed_ends(glob)[0])
        if "**" in glob or glob.count("/") > path.count("/")
    }


def _may_meet(glob: str, other: str) -> bool:
    """Errs towards yes: a needless wait costs less than a missed overlap."""
    (start, end), (other_start, other_end) = _fixed_ends(glob), _fixed_ends(other)
    starts = start.startswith(other_start) or other_start.startswith(start)
    return starts and (end.endswith(other_end) or other_end.endswith(end))


@lru_cache(maxsize=4096)
def _fixed_ends(glob: str) -> tuple[str, str]:
    marks = [place for place, character in enumerate(glob) if character in "*?[]"]
    return glob[: marks[0]], glob[marks[-1] + 1 :]
