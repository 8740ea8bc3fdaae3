"""Compares titles by the words that they share."""

import re

_ALIKE = 0.8
_RELATED = 0.5


def look_alike(one: str, other: str) -> bool:
    """Close enough to ask whether one is a duplicate."""
    return _shared(one, other) >= _ALIKE


def are_related(one: str, other: str) -> bool:
    """Close enough that one may be a rewording of the other."""
    return _shared(one, other) >= _RELATED


def _shared(one: str, other: str) -> float:
    ours, theirs = (set(re.findall(r"\w+", title.casefold())) or {title} for title in (one, other))
    return len(ours & theirs) / len(ours | theirs)
