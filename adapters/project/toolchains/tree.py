"""What a toolchain is recognised from, and what it then proposes."""

import tomllib
from pathlib import Path
from typing import Any

import attrs


@attrs.frozen
class Recipe:
    setup: tuple[str, ...] = ()
    verify: tuple[str, ...] = ()
    lock_files: tuple[str, ...] = ()
    env: tuple[str, ...] = ()  # variables that the tests need, where the user sets them
    activate: str = ""  # makes another command, such as make, use what the set-up installed


@attrs.frozen
class Tree:
    root: Path
    files: frozenset[str]  # those that git tracks: a worktree has no others

    def has(self, *names: str) -> bool:
        return any((self.root / name).exists() for name in names)

    def tracked(self, *names: str) -> tuple[str, ...]:
        return tuple(name for name in names if name in self.files)

    def text(self, name: str) -> str:
        try:
            return (self.root / name).read_text("utf-8-sig", errors="replace")
        except OSError:
            return ""

    def toml(self, name: str) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text(name))
        except ValueError:
            return {}


def table(document: object, *keys: str) -> dict[str, Any]:
    """Empty where the document has another shape."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}
