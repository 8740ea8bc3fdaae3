"""Tells a shell command that only reads. It guards against mistakes, and proves nothing."""

import re
import shlex
from collections.abc import Container
from itertools import groupby

GIT_VERBS = (
    "status",
    "diff",
    "log",
    "show",
    "blame",
    "grep",
    "ls-files",
    "merge-base",
    "rev-parse",
)
COMMITTING_VERBS = ("add", "rm", "mv", "restore", "commit", "rebase")

_PROGRAMS = ("cat", "echo", "grep", "head", "ls", "pwd", "rg", "tail", "wc")
_BETWEEN_COMMANDS = ("|", "&&", "||", ";")
_MAY_WRITE = re.compile(r"[>`\n]|[$<]\(|\s(--output|--pre|--open-files-in-pager|-O)")


def only_reads(command: str, git_verbs: Container[str] = GIT_VERBS) -> bool:
    """But for what git does under those verbs."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = list(lexer)
    except ValueError:
        return False
    if _MAY_WRITE.search(command) or "&" in words:
        return False
    parts = groupby(words, _BETWEEN_COMMANDS.__contains__)
    return all(_is_reader(git_verbs, *part) for is_between, part in parts if not is_between)


def _is_reader(git_verbs: Container[str], program: str, verb: str = "", *_: str) -> bool:
    return program in _PROGRAMS or (program == "git" and verb in git_verbs)
