"""Shows issue keys as links, except inside code. The time it takes is linear in the text."""

import re
from collections.abc import Callable, Iterator

_FENCE = re.compile(r"\s*(`{3,}+(?=[^`]*$)|~{3,})")
_TICKS = re.compile(r"`+")
_LINK_OR_KEY = re.compile(
    r"""
    \[[^\[\]]*\]\([^()\s]*\)
    | https?://\S+
    | (?: (?<![\w/.-])(?P<repo>\w[\w.-]*/[\w.-]+) | (?<![\w&\#]) ) \#(?P<number>[0-9]+)\b
    """,
    re.VERBOSE,
)


def link_issues(text: str, home: str) -> str:
    """`home` is the repository's web address, ending in owner and name; without one, no links."""
    if not home or "#" not in text:
        return text
    home = home.rstrip("/")
    site = home.rsplit("/", 2)[0]

    def link(found: re.Match[str]) -> str:
        if not found["number"]:
            return found[0]
        repository = f"{site}/{found['repo']}" if found["repo"] else home
        return f"[{found[0]}]({repository}/issues/{found['number']})"

    return "".join(_outside_blocks(text, lambda prose: _LINK_OR_KEY.sub(link, prose)))


def _outside_blocks(text: str, change: Callable[[str], str]) -> Iterator[str]:
    fence = ""
    for line in text.splitlines(keepends=True):
        if fence:
            mark = line.strip()
            if mark.startswith(fence) and not mark.strip(fence[0]):
                fence = ""
            yield line
        elif opening := _FENCE.match(line):
            fence = opening[1]
            yield line
        else:
            yield from _outside_spans(line, change)


def _outside_spans(line: str, change: Callable[[str], str]) -> Iterator[str]:
    runs = list(_TICKS.finditer(line))
    # Known beforehand, so that a run which nothing closes costs no search.
    last_of_length = {len(run[0]): run for run in runs}
    done, open_length = 0, 0
    for run in runs:
        length = len(run[0])
        if length == open_length:
            yield line[done : run.end()]
            done, open_length = run.end(), 0
        elif not open_length and run is not last_of_length[length]:
            yield change(line[done : run.start()])
            done, open_length = run.start(), length
    yield change(line[done:])
