"""Compares titles by the words that they share."""

import re
from difflib import get_close_matches

_ALIKE = 0.8
_RELATED = 0.5
_KEPT = 0.6
_MUTE = frozenset(("a", "an", "the", "please", "also"))
_FILLERS = frozenset(("to", "for", "of", "in", "and"))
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


def is_surely_reworded(one: str, other: str) -> bool:
    """At most a typing slip or one inner word apart. "Add a flag" is not "Add a flag test"."""
    fewer, more = sorted((_in_order(one), _in_order(other)), key=len)
    if len(fewer) == len(more):
        return all(map(_is_respelled, fewer, more))
    return any(more[:at] + more[at + 1 :] == fewer for at in range(1, len(more) - 1))


def _is_respelled(one: str, other: str) -> bool:
    """Unlike "encode" and "decode", or "read" and "reread"."""
    is_near = one.isalpha() and one[0] == other[0] and abs(len(one) - len(other)) <= 1
    return one == other or (is_near and bool(get_close_matches(one, [other], 1, _ALIKE)))


def words_of(title: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", title.casefold())) or (title,)


def _gist(title: str) -> set[str]:
    return set(_in_order(title)) - _FILLERS


def _in_order(title: str) -> list[str]:
    return ["add" if word in _FOR_ADD else word for word in words_of(title) if word not in _MUTE]


def likeness(one: str, other: str) -> float:
    ours, theirs = set(words_of(one)), set(words_of(other))
    return len(ours & theirs) / len(ours | theirs)
