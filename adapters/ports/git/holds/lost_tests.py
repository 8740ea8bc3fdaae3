"""Finds the tests that ran before a change, and do not after it."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

import attrs

from adapters.ports.git.holds import outline
from adapters.ports.git.holds.languages import ALWAYS, ONLY, Language, language_of

# The share of their words that two tests must have in common to be taken for one.
ALIKE_IF_RENAMED = 0.7
ALIKE_IF_MOVED = 0.4

_DEEPEST = 20  # of the groups around a test
_WORD = re.compile(r"\w+")
_LONGEST_MARK = 200
_END_OF_MARK = re.compile(r"""(?<![(,])\n|,?\s*reason\s*=|^\(?\s*["'`]|^\w*:""")


@attrs.frozen(eq=False)
class Case:
    path: str
    name: str
    words: frozenset[str]  # of its body
    marks: frozenset[str]  # that may keep it from running


class Loss(NamedTuple):
    verb: str
    case: Case


def cases_in(path: str, text: str) -> list[Case]:
    if not (language := language_of(path)):
        return []
    marks = frozenset(() if language.usual.search(path) else ["in a file of an unusual name"])
    return list(_cases(path, language, outline.code_lines(text, language.syntax), marks, 0))


def losses(before: list[Case], after: list[Case]) -> Iterator[Loss]:
    """Each list has the tests of all the changed files, so that a move is seen as one."""
    origins = _origins(before, after)
    kept = set(origins.values())
    yield from (Loss("deletes", case) for case in before if case not in kept)
    for case in after:
        old = origins.get(case)
        marks = case.marks - old.marks if old else case.marks
        if any(map(ONLY.search, marks)):
            yield Loss("runs only", case)
        elif marks and (old or any(map(ALWAYS.search, marks))):
            yield Loss("skips", case)


def _cases(
    path: str, language: Language, lines: list[str], around: frozenset[str], depth: int
) -> Iterator[Case]:
    found: list[Case] = []
    for block in outline.blocks(lines):
        head = block.head
        marks = _marks(language.skip, head) | _marks(language.hides, head)
        if test := language.test.search(head):
            name = test[test.lastindex] if test.lastindex else " ".join(block.text.split())[:60]
            words = frozenset(_WORD.findall(block.text.split(name or "(", 1)[-1]))
            found.append(Case(path, name, words, marks | _marks(language.skip, block.text)))
        elif depth < _DEEPEST and (
            inner := list(_cases(path, language, block.body, marks, depth + 1))
        ):
            found += inner
        else:  # it stands beside the tests, as a set-up does, and may skip them all
            around |= _marks(language.skip, block.text)
    return (attrs.evolve(case, marks=case.marks | around) for case in found)


def _marks(pattern: re.Pattern[str], text: str) -> frozenset[str]:
    """Each with its condition, but with no reason or title, which may be reworded."""
    marks = set()
    for found in pattern.finditer(text):
        rest = _END_OF_MARK.split(text[found.end() : found.end() + _LONGEST_MARK])[0]
        marks.add("".join((found[0] + rest).split()).replace("'", '"'))
    return frozenset(marks)


def _origins(before: list[Case], after: list[Case]) -> dict[Case, Case]:
    """What each test was before, unless it is new. The surest signs are tried first."""
    origins: dict[Case, Case] = {}
    signs: tuple[Callable[[Case], Hashable], ...] = (
        lambda case: (case.path, case.name, case.words),
        lambda case: (case.name, case.words),
        lambda case: (case.path, case.name),
        lambda case: case.words,
    )
    for sign in signs:
        waiting = defaultdict(list)
        for old in reversed(_without(before, origins.values())):
            waiting[sign(old)].append(old)
        for new in _without(after, origins):
            if same := waiting[sign(new)]:
                origins[new] = same.pop()
    unknown = _without(after, origins)
    for old in _without(before, origins.values()):
        best = max(unknown, key=lambda new: _margin(old, new), default=None)
        if best and _margin(old, best) >= 0:
            origins[best] = old
            unknown.remove(best)
    return origins


def _margin(old: Case, new: Case) -> float:
    alike = len(old.words & new.words) / (len(old.words | new.words) or 1)
    return alike - (ALIKE_IF_MOVED if old.name == new.name else ALIKE_IF_RENAMED)


def _without(cases: list[Case], others: Iterable[Case]) -> list[Case]:
    taken = set(others)
    return [case for case in cases if case not in taken]
