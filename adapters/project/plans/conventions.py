"""What an issue says in its body: its files and its blockers.

Anyone may have written that text, so nothing here fails: what is unclear counts for nothing."""

import re
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from actors.base.markdown import Part, split_code, split_fences
from adapters.project.plans.paths import PathError, everything_if_too_many, normalise_path

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
BULLET = re.compile(r"\s*+(?:[-*+]|\d++[.)])\s++(?:\[[ xX]\]\s++)?")


_NOT_DENIED = r"(?<!not )(?<!n't )(?<!no longer )(?<!\bno )(?<![a-z0-9])"
_NOUNS = r"dependenc(?:y|ies)|pre-?req(?:uisite)?s?"  # they count as a label or a heading
_WAITS = (
    r"blocked[ -](?:by|on)|depend(?:s|ent)[ -](?:up)?on|wait(?:s|ing)[ -](?:for|on)|requires"
    rf"|(?:{_NOUNS})(?=[*_ \t]*+(?:[:\r\n]|\Z))|(?:after|blockers?|depends|deps|needs)(?=[*_]*+:)"
)
_BLOCKED_BY = re.compile(rf"{_NOT_DENIED}(?:{_WAITS})(?![a-z])[*_: \t]*+", re.IGNORECASE)
# Words that may or may not make a blocker of an issue later in their line, and a task list's box.
_MAY_WAIT = re.compile(
    rf"{_NOT_DENIED}(?:{_WAITS}|{_NOUNS}|after|blocked|depends?|needs|once|until|wait)\b"
    r"|\[ \](?= *+#)",
    re.IGNORECASE,
)
_MENTION = re.compile(r"(?:#|\b(?i:GH-)|/issues/|/pull/)([1-9][0-9]{0,14})\b")
_REFERENCE = re.compile(
    r"(?:[\s,&*_]|\band\b|\bissues?\b|\bPRs?\b)*+"
    r"(?:https?://[^/\s]++/)?(?P<repository>[\w.-]++/[\w.-]++)?(?:#|GH-|/issues/)"
    r"(?P<number>[1-9][0-9]{0,14})\b(?: \([^()\n]*\))?",
    re.IGNORECASE,
)

# `## Files`, or a line that serves as a heading: `**Files**`, `Files:`.
_HEADING = re.compile(r"(#{1,6})\s|(?:\*\*|__)[^\W_][\w :]*(?:\*\*|__)|[A-Z][\w ]*:")
_FILES_HEADING = re.compile(
    r"[#*_ ]*+(?:(?:affected|changed) )?files"
    r"(?: (?:affected|changed|touched|to (?:change|edit|modify|touch)))?"
    r"[*_# ]*+(?:$|:(?:\*\*|__)?(?P<rest>.*))",
    re.IGNORECASE,
)
_UNDERLINED_HEADING = re.compile(r"^(\w[\w ]*+)\r?\n(?:-{3,}+|={3,}+)\r?$", re.MULTILINE)
_LOWEST_LEVEL = 7

_URL = re.compile(r"(?:https?://|\bwww\.)\S+")
_WORD = re.compile(r"""[^\s,;()<>|"'“”`]+""")
_QUOTED = re.compile(r"`([^`]+)`")
_POSITION = re.compile(r"(?::\d|::|#L\d).*")
_HOST = re.compile(r"[\w.-]+\.(?:com|dev|io|net|org)/")
_PATH = re.compile(r"[\w.@+*?\[\]/\\-]+")
_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]*$")
# Without a folder, only its ending tells `setup.py` from `os.path`.
_FILE_NAME = re.compile(
    r"(?!(?i:node|next|nuxt|vue|react|three|d3)\.js$)"
    r".+\.(?:c|cc|cfg|cpp|cs|css|go|h|hpp|html|ini|java|js|json|jsx|kt|lock|md|mdx|php|py|pyi"
    r"|rb|rs|rst|scss|sh|sql|swift|toml|ts|tsx|txt|vue|xml|yaml|yml)"
    r"|Dockerfile|Makefile|\.gitignore"
)
_PLACEHOLDERS = frozenset({"n/a", "none", "tbd", "todo", "unknown"})


# What the readers of files and of blockers both see in a body.


def as_shown(body: str) -> str:
    """With no comments, and with a plain space for each no-break one, as pasted text has them."""
    return _COMMENT.sub("", body).replace("\N{NO-BREAK SPACE}", " ")


# Finds the issues that a body says it waits for.


class Reference(NamedTuple):
    repository: str  # `owner/name`, in lower case
    number: int


def blockers_in(body: str, repository: str = "") -> tuple[int, ...]:
    """Those of `all_blockers_in` that are in `repository`."""
    named = all_blockers_in(body, repository)
    return tuple(each.number for each in named if each.repository == repository.lower())


def all_blockers_in(body: str, repository: str) -> tuple[Reference, ...]:
    """The issues after "Blocked by" or the like. A bare number is one of `repository`."""
    named = (
        Reference((found["repository"] or repository).lower(), int(found["number"]))
        for found in _blocking_references(_prose(body))
    )
    return tuple(dict.fromkeys(named))


def unclear_waits(body: str, understood: Container[int]) -> Iterator[str]:
    """The lines that seem to wait for an issue whose number is not among those understood."""
    for line in _prose(body).splitlines():
        cue = _MAY_WAIT.search(line)
        if cue and any(int(each) not in understood for each in _MENTION.findall(line, cue.end())):
            yield line.strip()


def _prose(body: str) -> str:
    return "".join(map(_as_prose, split_code(as_shown(body), loosely=True)))


def _as_prose(part: Part) -> str:
    """Code says nothing, unless it is a lone reference, such as `#12`."""
    if part.code is None:
        return part.source
    return part.code if _REFERENCE.fullmatch(part.code) else ""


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


# Finds the files that an issue is about.


def files_in(body: str) -> tuple[str, ...]:
    """The paths under a `Files` heading, or else those that the body names."""
    parts = list(split_fences(_URL.sub("", as_shown(body)), loosely=True))
    listed = _normalised(path for line in _files_section(parts) for path in _listed_paths(line))
    prose = "".join(part.source for part in parts if part.code is None)
    return everything_if_too_many(listed or _normalised(_named_paths(prose)))


def _files_section(parts: Iterable[Part]) -> Iterator[str]:
    text = "".join(part.source if part.code is None else _as_list(part.code) for part in parts)
    text = _UNDERLINED_HEADING.sub(r"## \1", text)
    lines = (line.strip() for line in text.splitlines())
    for line in lines:
        if heading := _FILES_HEADING.fullmatch(line):
            if rest := (heading["rest"] or "").strip():
                yield rest
            else:
                yield from _lines_under(line, lines)
            return


def _as_list(code: str) -> str:
    """As list items, the lines of a code block cannot pass for headings."""
    return "".join(f"- {line}\n" for line in code.split("\n"))


def _lines_under(heading: str, lines: Iterable[str]) -> Iterator[str]:
    level = _heading_level(heading) or _LOWEST_LEVEL
    for line in lines:
        if 0 < _heading_level(line) <= level:
            return
        yield line


def _heading_level(line: str) -> int:
    heading = _HEADING.match(line)
    if heading is None:
        return 0
    return len(heading[1]) if heading[1] else _LOWEST_LEVEL


def _listed_paths(line: str) -> Iterator[str]:
    """An entry is a path by its position, even one like `docs` or `my notes.txt`."""
    entry = line[bullet.end() :] if (bullet := BULLET.match(line)) else line
    if quoted := _QUOTED.match(entry):
        yield _POSITION.sub("", quoted[1])
        entry = entry[quoted.end() :]
    elif words := _WORD.findall(entry):
        first = _bare(words[0])
        stands_out = len(words) == 1 or "/" in first
        if stands_out and _PATH.fullmatch(first) and _is_name(first):
            yield first
    yield from _named_paths(entry)


def _is_name(word: str) -> bool:
    return word.lower() not in _PLACEHOLDERS and any(map(str.isalnum, word))


def _named_paths(text: str) -> Iterator[str]:
    return filter(_looks_like_path, map(_bare, _WORD.findall(text)))


def _bare(word: str) -> str:
    """The word without the punctuation, markup and line number around it."""
    word = _POSITION.sub("", word).rstrip(".:!?")
    for opening, closing in (("**", "**"), ("[", "]")):
        if word.startswith(opening) and word.endswith(closing):
            word = word.removeprefix(opening).removesuffix(closing)
    return word.replace("\\", "/")


def _looks_like_path(word: str) -> bool:
    if not _PATH.fullmatch(word) or _HOST.match(word):
        return False
    if "/" not in word:
        return bool(_FILE_NAME.fullmatch(word))
    # A slash alone proves nothing: and/or, origin/main.
    name = word.rpartition("/")[2]
    return name in {"", "*", "**"} or bool(_EXTENSION.search(name) or _FILE_NAME.fullmatch(name))


def _normalised(candidates: Iterable[str]) -> tuple[str, ...]:
    paths = []
    for candidate in candidates:
        with suppress(PathError):
            paths.append(normalise_path(candidate))
    return tuple(dict.fromkeys(paths))
