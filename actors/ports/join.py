"""Which files `landing.join` names. Unlike an overlap, a join must not err towards yes."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

_WILDCARDS = frozenset("*?[")


@lru_cache(maxsize=4096)
def is_joined(join: tuple[str, ...], path: str) -> bool:
    """A plain entry names a file or a folder. A glob must match the file's own path."""
    parts = tuple(path.split("/"))
    return any(_names(entry, parts) for entry in join)


def _names(entry: str, parts: tuple[str, ...]) -> bool:
    wanted = _parts_of(entry)
    if _WILDCARDS.isdisjoint(entry):
        return parts[: len(wanted)] == wanted
    return fnmatchcase(parts[-1], wanted[-1]) and _matches(wanted, parts)  # most fail by name


@lru_cache(maxsize=256)
def _parts_of(entry: str) -> tuple[str, ...]:
    return tuple(part for part in entry.split("/") if part not in ("", "."))


def _matches(glob: Sequence[str], parts: Sequence[str]) -> bool:
    """Only `**` reaches across folders."""
    if not (glob and parts):
        return not (glob or parts)
    if glob[0] == "**":
        return len(glob) == 1 or _matches(glob[1:], parts) or _matches(glob, parts[1:])
    return fnmatchcase(parts[0], glob[0]) and _matches(glob[1:], parts[1:])
