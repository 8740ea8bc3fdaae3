"""Compares titles by the words that they share."""

import re
from difflib import get_close_matches

_ALIKE = 0.8
_RELATED = 0.5
_KEPT = 0.6
_FILLERS = frozenset(("a", "an", "the", "to", "for", "of", "in", "and", "please", "also"))
_FOR_ADD = frozenset(("build", "create", "implement", "make", "write"))


def look_alike(one: str, other: str) -> bool:
    """Close enough to ask whether one is a duplicate."""
    return likeness(one, other) >= _ALIKE


def are_related(one: str, other: str) -> bool:
    """Close enough that one may be a rewording of the other."""
    return likeness(one, other) >= _RELATED


def is_reworded(one: str, other: str) -> bool:
    """A few words were added, dropped or respelled. One word for another may be another task."""
    fewer, more = sorted((_gist(one), _gist(other)), key=len)
    if not fewer or len(fewer) < _KEPT * len(more) or len(fewer - more) > 1:
        return False
    return all(
        word.isalpha() and get_close_matches(word, more - fewer, 1, _ALIKE) for word in fewer - more
    )


def words_of(title: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", title.casefold())) or (title,)


def _gist(title: str) -> set[str]:
    return {"add" if word in _FOR_ADD else word for word in words_of(title)} - _FILLERS


def likeness(one: str, other: str) -> float:
    ours, theirs = set(words_of(one)), set(words_of(other))
    return len(ours & theirs) / len(ours | theirs)
