"""Paths as git prints them. There may be very many, so they stay text: pathlib is slow."""

from collections.abc import Iterable


def folders_above(paths: Iterable[str]) -> set[str]:
    """At any depth, but for the root."""
    found: set[str] = set()
    for path in paths:
        folder = path
        while (folder := folder.rpartition("/")[0]) and folder not in found:
            found.add(folder)
    return found
