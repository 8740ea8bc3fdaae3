"""Reads what a spec-kit list says in words about its order, such as `T008 blocks T009-T015`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import attrs

from adapters.project.plans.lists.boxes import plain

ID = r"T\d{1,4}(?:[a-zA-Z]|-[A-Z]\b|\.\d++)?"


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_TO = r" *+(?:-|\u2013|\.\.|to|through) *+"
_AND = r"(?:[ ,&+]|and\b)"
_IDS = re.compile(rf"\b({ID})\b(?:{_TO}({ID})\b)?")
_NUMBERS = rf"\d{{1,2}}(?:\.\d++)?\b(?:(?:{_TO}(?:US)?|{_AND}+)\d{{1,2}}(?:\.\d++)?\b)*"
_STORIES = _words(rf"\b(?:User Stor(?:y|ies) |US ?)({_NUMBERS})")
_PHASES = _words(rf"\bPhases? ({_NUMBERS})")
_NUMBER_RANGE = re.compile(rf"(?<![\d.])(\d++){_TO}(?:US)?(\d++)(?!\.\d)")

_NEXT_PART = _words(r"(?:[,&+]|\band\b) *+(?=US ?\d|User Stor|Phase)")

_NEEDS = (
    r"(?<!that )(?<!which )\b(?:depends?(?: up)?(?: on)?|requires?|needs|blocked by|waits? for"
    r"|after|cannot (?:start|begin) until|(?:dependenc(?:y|ies)|deps|prerequisites?)(?=:))\b(?!-)"
)
_PRECEDES = r"\b(?:blocks?|before)\b(?!-)"
_NEXT = r"\bthen\b|→|->"  # between stories, this is only their order of priority
_RELATION = _words(rf"({_NEEDS}|{_PRECEDES}|{_NEXT})")
_AFTER_FIRST = _words(rf"^(?:after|once) ([^,:]++)[,:] (?=.*{ID})")
# After a comma or a bracket, `T004 depends on …` is a sentence of its own.
_SENTENCE_END = _words(
    rf"[;.] |(?:, (?:and )?|\()(?=(?:{ID}|US\d++) (?:depends|requires|needs|blocks|cannot))"
)
_ASIDE = _words(r" [-\u2013\u2014] |\b(?:no|not|but|or|may|can|independent(?:ly)?|parallel)\b")
_DENIAL = _words(r"(?:\b(?:no|not|never|cannot)|n't)(?: \w++)? *+$")
_LISTED = rf"(?:{_AND}*(?:tasks? )?{ID}\b(?:{_TO}{ID})?(?: \([^()]*+\))?)+"
# In a task's own text, the ids follow at once, or else the remark is in brackets or has a label.
_OWN_LINK = _words(
    rf"(?:(?P<precedes>\bblocks)|{_NEEDS}):?(?P<named>{_LISTED})"
    rf"|(?:\(|^\W*+)(?:{_NEEDS}:? *+)+(?P<remark>(?:[^()\n]|\([^()\n]*+\))*)"
)
_LIST_BELOW = re.compile(rf"(?:(?<=:)|(?<=\d))\n *+- (?={ID})")
_IN_PARALLEL = _words(
    rf"(?:^|: |[-\u2013\u2014] )({ID}{_TO}{ID}|{ID}(?:{_AND}+{ID})+)"
    r" can (?:all )?(?:run|be done) in parallel(?! with)"
)


class Link(NamedTuple):
    """Tasks by their positions. Each of the later waits for all of the earlier."""

    earlier: set[int]
    later: set[int]


@attrs.frozen
class Names:
    positions: Mapping[str, Sequence[int]]  # of `T004`, `story 1` and `phase 2`
    has_parts: bool = True  # whether stories and phases count

    def only_tasks(self) -> "Names":
        return attrs.evolve(self, has_parts=False)

    def tasks_in(self, text: str) -> set[int]:
        return {each for item in _NEXT_PART.split(text) for each in self._named(item)}

    def _named(self, text: str) -> set[int]:
        """Ids are the more exact: `US1 (T004)` is that one task."""
        found: set[int] = set()
        for first, last in _IDS.findall(text):
            if last and first in self.positions and last in self.positions:
                found.update(range(self.positions[first][0], self.positions[last][-1] + 1))
            found.update(self.positions.get(first, ()))
        if found or not self.has_parts:
            return found
        return {each for part in parts_in(text) for each in self.positions.get(part, ())}


def stories_in(text: str) -> set[str]:
    return {f"story {number}" for number in _numbers(_STORIES, text)}


def parts_in(text: str) -> set[str]:
    return stories_in(text) | {f"phase {number}" for number in _numbers(_PHASES, text)}


def lines_of(text: str) -> Iterator[str]:
    """With no bullets. A row of a table that has a column for dependencies becomes a sentence."""
    column = None
    for line in map(_bare, text.split("\n")):
        if not line.startswith("|"):
            column = None
            yield re.sub(r"^(?:-|\d++\.) ", "", line)
            continue
        cells = line.strip("|").split("|")
        if column is None:
            column = next((at for at, cell in enumerate(cells) if "depend" in cell.lower()), None)
        elif column < len(cells):
            yield f"{cells[0]}: depends on {cells[column]}"


def links_in(line: str, names: Names) -> Iterator[Link]:
    """Of a line that names both sides. `US3: …` is the subject of each sentence that has none."""
    line = _AFTER_FIRST.sub(r"\1 before ", line)
    topic = names.tasks_in(line.partition(":")[0]) if ":" in line else set()
    for sentence in _SENTENCE_END.split(line):
        pieces = _RELATION.split(sentence)
        texts, relations = pieces[::2], pieces[1::2]
        subject = previous = names.tasks_in(texts[0]) or topic
        for relation, (left, right) in zip(relations, pairwise(texts), strict=True):
            near, *asides = _ASIDE.split(right)
            known = names.only_tasks() if re.fullmatch(_NEXT, relation.lower()) else names
            named = set() if _DENIAL.search(left) else known.tasks_in(near)
            if re.fullmatch(f"{_PRECEDES}|{_NEXT}", relation.lower()):
                yield Link(previous - named, named)
            else:
                yield Link(named - subject, subject)
            # What follows an aside speaks of the tasks that it names, if it names any.
            in_aside = names.only_tasks().tasks_in(" ".join(asides))
            subject, previous = in_aside or subject, in_aside or named


def links_of(own: set[int], text: str, names: Names) -> Iterator[Link]:
    """Of the text of a task or a story, which leaves itself unnamed: `(depends on T012)`."""
    for line in map(_bare, _LIST_BELOW.sub(" ", text.replace("**", "")).split("\n")):
        for found in _OWN_LINK.finditer(line):
            if not _DENIAL.search(line[: found.start()][-40:]):
                said = found["named"] or _ASIDE.split(_RELATION.split(found["remark"])[0])[0]
                named = names.tasks_in(said) - own
                yield Link(own, named) if found["precedes"] else Link(named, own)


def side_by_side(lines: Iterable[str], names: Names) -> Iterator[set[int]]:
    """Of `T002 and T003 can run in parallel`. Two ranges may be two chains, and do not count."""
    return (names.tasks_in(found) for line in lines for found in _IN_PARALLEL.findall(line))


def _bare(line: str) -> str:
    return plain(line).replace("`", "")


def _numbers(pattern: re.Pattern[str], text: str) -> Iterator[str]:
    for listed in pattern.findall(text):
        yield from re.findall(r"\d++(?:\.\d++)?", listed)
        for first, last in _NUMBER_RANGE.findall(listed):
            yield from map(str, range(int(first), int(last)))
