"""Finds the issues that a body says it waits for."""

import re
from collections.abc import Iterator
from itertools import takewhile

from actors.markdown import split_code
from adapters.plans.conventions.body import BULLET, as_shown

_BLOCKED_BY = re.compile(
    r"(?<!not )(?<!n't )(?<!no longer )(?<![a-z0-9])(?:blocked[ -]by|depends[ -]on)[*_: \t]*+",
    re.IGNORECASE,
)
_REFERENCE = re.compile(
    r"(?:[\s,&*_]|\band\b|\bissues?\b)*+"
    r"(?:https?://[^/\s]++/)?(?P<repository>[\w.-]++/[\w.-]++)?(?:#|/issues/)"
    r"(?P<number>[1-9][0-9]{0,14})\b(?: \([^()\n]*\))?",
    re.IGNORECASE,
)


def blockers_in(body: str, repository: str = "") -> tuple[int, ...]:
    """The issues after "Blocked by" or "Depends on" that are in `repository` (`owner/name`)."""
    text = "".join(part.source for part in split_code(as_shown(body)) if part.code is None)
    numbers = (
        int(reference["number"])
        for reference in _blocking_references(text)
        if (reference["repository"] or repository).lower() == repository.lower()
    )
    return tuple(dict.fromkeys(numbers))


def _blocking_references(text: str) -> Iterator[re.Match[str]]:
    for following in _BLOCKED_BY.split(text)[1:]:
        yield from _leading_references(following)
        same_line, *below = following.splitlines() or [""]
        if not same_line:
            for item in takewhile(BULLET.match, filter(str.strip, below)):
                yield from _leading_references(BULLET.sub("", item, count=1))


def _leading_references(text: str) -> Iterator[re.Match[str]]:
    """The run of references that opens the text, up to the end of their line."""
    line = text.lstrip().partition("\n")[0]
    end = 0
    while reference := _REFERENCE.match(line, end):
        yield reference
        end = reference.end()
