"""Takes shell text apart, far enough to see which programs it runs."""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)

_SUBSTITUTION = r"\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`"
_TOKEN = re.compile(
    rf"""(?<!\S)\#.*|'[^']*'|"(?:\\.|[^"\\])*"|{_SUBSTITUTION}|\$\{{\{{.*?\}}\}}|\\.|[<>]&"""
    r"|&&|\|\||[\s\S]"
)
_KEYWORDS = frozenset(("if", "then", "elif", "else", "while", "until", "do", "!", "{", "}"))
_COMPOUND = re.compile(r"(if|for|while|until|case|function)\s|\w+\(\)|[({]|.*<<")
_REDIRECTION = re.compile(r"\d*[<>]+")


def statements(script: str) -> list[str]:
    """The commands that run one after another, as they are written."""
    return _split(script, ("\n", ";", "&&"))


def is_compound(statement: str) -> bool:
    """It begins something that spans statements, such as a loop."""
    return bool(_COMPOUND.match(statement))


def simple_commands(script: str) -> Iterator[list[str]]:
    """The words of each, on whichever branch it lies, without keywords and redirections."""
    for text in _split(script, ("\n", ";", "&&", "||", "|", "&", "(", ")")):
        for inner in re.findall(_SUBSTITUTION, text):
            yield from simple_commands(inner.removeprefix("$")[1:-1])
        words = words_of(text)
        while words and words[0] in _KEYWORDS:
            del words[0]
        end = next((at for at, word in enumerate(words) if _REDIRECTION.match(word)), None)
        if words[:end]:
            yield words[:end]


def words_of(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()


def values_of(words: Sequence[str], *options: str) -> list[str]:
    """Given as `--option value` or as `--option=value`."""
    apart = [value for option, value in pairwise(words) if option in options]
    joined = (word.partition("=") for word in words)
    return apart + [value for option, _, value in joined if value and option in options]


def past_options(words: Sequence[str], with_value: Collection[str]) -> list[str]:
    """From the first word that is neither an option nor an option's value."""
    at = 0
    while at < len(words) and words[at].startswith(("-", "+")):
        at += 2 if words[at] in with_value else 1
    return list(words[at:])


def operands(words: Sequence[str], with_value: Collection[str] = ()) -> list[str]:
    found = []
    while words := past_options(words, with_value):
        found.append(words[0])
        words = words[1:]
    return found


def _split(script: str, separators: Collection[str]) -> list[str]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(re.sub(r"[ \t]*\\\n\s*", " ", script)):
        if token in separators:
            parts.append([])
        elif not token.startswith("#") or parts[-1][-1:] not in ([], [" "], ["\t"]):
            parts[-1].append(token)
    return [text for part in parts if (text := "".join(part).strip())]
