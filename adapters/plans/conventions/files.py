"""Finds the files that an issue is about."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from actors.markdown import Part, split_fences
from adapters.plans.conventions.body import BULLET, as_shown
from adapters.plans.paths import PathError, everything_if_too_many, normalise_path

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


def files_in(body: str) -> tuple[str, ...]:
    """The paths under a `Files` heading, or else those that the body names."""
    parts = list(split_fences(_URL.sub("", as_shown(body))))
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
