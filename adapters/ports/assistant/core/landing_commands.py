"""Tells a shell command that pushes or merges. It guards against mistakes, and proves nothing."""

import re
import shlex
from itertools import dropwhile, groupby

_VERBS = ("push", "merge")
_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_BETWEEN_COMMANDS = "();|&\n"
_BEFORE_PROGRAM = re.compile(r"\w+=.*|command|do|else|env|exec|if|then|time|[{!]", re.DOTALL)
_HERE_DOCUMENT = re.compile(r"""(<<-?\s*['"]?(\w+)['"]?[^\n]*\n).*?^\s*\2$""", re.DOTALL | re.M)


def lands(command: str) -> bool:
    """Whatever options stand before git's verb, and whatever words its arguments hold."""
    text = _HERE_DOCUMENT.sub(r"\1", command).replace("\\\n", " ")
    lexer = shlex.shlex(text, posix=True, punctuation_chars=_BETWEEN_COMMANDS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t", True, ""
    try:
        words = list(lexer)
    except ValueError:
        return False
    parts = groupby(words, lambda word: bool(word) and not word.strip(_BETWEEN_COMMANDS))
    return any(_lands(list(dropwhile(_BEFORE_PROGRAM.fullmatch, part))) for _, part in parts)


def _lands(words: list[str]) -> bool:
    match [word.rpartition("/")[2] for word in words[:1]] + words[1:]:
        case ["gh", "pr", "merge", *_]:
            return True
        case ["git", *rest]:
            while rest and rest[0].startswith("-"):
                del rest[: 2 if rest[0] in _OPTIONS_WITH_VALUE else 1]
            return bool(rest) and rest[0] in _VERBS
    return False
