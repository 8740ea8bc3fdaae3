"""The part of a Makefile, a justfile or a package.json that some words of a command reach."""

import json
import re
from collections.abc import Collection, Iterable

from adapters.ports.git.holds.outline import blocks

_RULE = re.compile(r"@?([^:=\s][^:=]*?|[\w-]+ [^:]*)::?(?!:?=)")
_NAME = re.compile(r"[\w./:-]*\w")
_PLAIN_TARGETS = re.compile(r"(?!\.[A-Z])[^%$]*")
_DEFAULT = ""  # stands for the first target
_LIFECYCLE = ("install", "prepare")


def goals(words: Collection[str], text: str) -> set[str]:
    """Of the words after `make` or `just`."""
    return {*words} if targets(text.split("\n")).intersection(words) else {*words, _DEFAULT}


def in_makefile(goals: Collection[str], text: str) -> list[str]:
    """All but the rules that are not reached: a variable or a pattern may bear on any."""
    lines = (line for line in text.split("\n") if line.strip() and line.lstrip()[0] != "#")
    statements = [each for each in blocks(lines) if not each.text.startswith(".PHONY")]
    defined = [_targets(each.lines[0]) for each in statements]
    wanted = set(goals)
    if _DEFAULT in goals:
        wanted |= next(filter(None, defined), set())
    while True:
        reached = [
            each
            for each, names in zip(statements, defined, strict=True)
            if not names or names & wanted
        ]
        named = {name for each in reached for name in re.findall(r"[\w./-]+", each.text)}
        if named <= wanted:
            return [line for each in reached for line in each.lines]
        wanted |= named


def targets(lines: Iterable[str]) -> set[str]:
    return {name for line in lines for name in _targets(line)}


def _targets(line: str) -> set[str]:
    rule = _RULE.match(line)
    return set(rule[1].split()) if rule and _PLAIN_TARGETS.fullmatch(rule[1]) else set()


def in_package(words: Collection[str], text: str) -> list[str]:
    try:
        scripts = {name: str(line) for name, line in json.loads(text)["scripts"].items()}
    except (ValueError, LookupError, TypeError, AttributeError):
        return []
    found, waiting = [], [*words, *_LIFECYCLE]
    while waiting:
        word = waiting.pop()
        for name in [name for name in scripts if re.sub("^(pre|post)", "", name) == word] + [word]:
            found.append(line := scripts.pop(name, ""))
            waiting += _NAME.findall(line)
    return found
