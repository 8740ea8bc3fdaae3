"""Finds the tests that ran before a change, and do not after it."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

import attrs

from adapters.ports.git.holds import definitions, outline
from adapters.ports.git.holds.languages import ALWAYS, ONLY, PYTHON, Language, language_of

# The share of their words that two tests must have in common to be taken for one.
ALIKE_IF_RENAMED = 0.7
ALIKE_IF_MOVED = 0.4

# The marks that each name brings to a test that uses it.
Skips = Mapping[str, frozenset[str]]

_DEEPEST = 20  # of the groups around a test
_WORD = re.compile(r"\w+")
_CALLED = re.compile(r"\w+(?=\()|\s+")
_PYTEST_MARK = re.compile(r"\bmark\.(\w+)")
_RETURN = re.compile(r"return\b(?!.*\b(if|unless)\b)")
_LONGEST_MARK = 200
_END_OF_MARK = re.compile(r"""(?<![(,])\n|,?\s*reason\s*=|^\(?\s*["'`]|^\w*:""")


@attrs.frozen(eq=False)
class Case:
    path: str
    name: str
    words: frozenset[str]  # of its body
    shape: str  # its body, whatever the functions that it calls are named
    marks: frozenset[str]  # that may keep it from running


class Loss(NamedTuple):
    verb: str
    case: Case


def cases_in(
    path: str, text: str, *, skips: Skips | None = None, of_its_place: Iterable[str] = ()
) -> list[Case]:
    """`of_its_place` are marks that all tests in this file have."""
    if not (language := language_of(path)):
        return []
    marks = set(of_its_place)
    if not language.usual.search(path):
        marks.add("in a file of an unusual name")
    lines = outline.code_lines(text, language.syntax)
    return list(_cases(path, language, lines, frozenset(marks), skips or {}, 0))


def skips_in(texts: Iterable[str]) -> Skips:
    """Of Python files, each of which may use the names of those before it."""
    skips: Skips = {}
    for text in texts:
        skips = _with_definitions(skips, outline.blocks(outline.code_lines(text, PYTHON.syntax)))
    return skips


def with_skips_for(deselected: Collection[str], text: str) -> str:
    """A mark that pytest's `-m` leaves out is a skip on a condition, by another name."""
    return _PYTEST_MARK.sub(
        lambda mark: f"mark.skipif({mark[1]})" if mark[1] in deselected else mark[0], text
    )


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
    path: str,
    language: Language,
    lines: list[str],
    around: frozenset[str],
    skips: Skips,
    depth: int,
) -> Iterator[Case]:
    if not language.test.search("\n".join(map(str.strip, lines))):
        return iter(())  # as in most code, which is then not worth taking apart
    found: list[Case] = []
    blocks = list(outline.blocks(lines))
    is_python = language is PYTHON
    last = {definitions.name_of(block): block for block in blocks if is_python}
    if is_python:
        skips = _with_definitions(skips, blocks)
    for block in blocks:
        head = block.head
        marks = _skipped_by(language, skips, head) | _marks(language.hides, head)
        if is_python and (name := definitions.name_of(block)) and last[name] is not block:
            marks |= {"shadowed by another of its name"}
        if test := language.test.search(head):
            name = test[test.lastindex] if test.lastindex else " ".join(block.text.split())[:60]
            body = block.text.split(name or "(", 1)[-1]
            marks |= _skipped_by(language, skips, block.text)
            if any(_RETURN.match(each.head) for each in [*outline.blocks(block.body)][:-1]):
                marks |= {"returns before its end"}
            words = frozenset(_WORD.findall(body))
            found.append(Case(path, name, words, _CALLED.sub("", body), marks))
        elif depth < _DEEPEST and (
            inner := list(_cases(path, language, block.body, marks, skips, depth + 1))
        ):
            found += inner
        elif not (is_python and definitions.acts_by_name(block)):
            # It stands beside the tests, as a set-up does, and may skip them all.
            around |= _skipped_by(language, skips, block.text)
    return (attrs.evolve(case, marks=case.marks | around) for case in found)


def _with_definitions(outer: Skips, blocks: Iterable[outline.Block]) -> Skips:
    texts = {
        definitions.name_of(block): block.text
        for block in blocks
        if definitions.acts_by_name(block) and not PYTHON.test.search(block.head)
    }
    skips = dict(outer) | {name: _marks(PYTHON.skip, text) for name, text in texts.items()}
    uses = {name: definitions.names_used(text) & skips.keys() for name, text in texts.items()}
    while True:  # one may use another, in any order
        wider = {name: skips[name].union(*(skips[each] for each in uses[name])) for name in uses}
        if wider.items() <= skips.items():
            return skips
        skips |= wider


def _skipped_by(language: Language, skips: Skips, text: str) -> frozenset[str]:
    used = definitions.names_used(text) & skips.keys() if skips else ()
    return _marks(language.skip, text).union(*(skips[name] for name in used))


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
        lambda case: (case.path, case.shape),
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
