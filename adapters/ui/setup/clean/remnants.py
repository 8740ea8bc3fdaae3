"""What a clean finds, and what becomes of it."""

import os
from pathlib import Path
from typing import Literal

import msgspec

from adapters.support.git_process import shown

Kind = Literal[
    "worktree", "branch", "ref", "record", "scratch", "draft", "session", "attachment", "leftovers"
]


class Remnant(msgspec.Struct, frozen=True):
    kind: Kind
    where: str  # a path, or the name of a branch or a ref
    why: tuple[str, ...] = ()  # it stays

    @classmethod
    def at(cls, kind: Kind, place: Path | str, *why: str) -> "Remnant":
        return cls(kind, shown(os.fspath(place)), tuple(map(shown, why)))


class Cleaned(msgspec.Struct):
    dry_run: bool
    removed: list[Remnant] = []  # in a dry run, what would be
    kept: list[Remnant] = []  # it holds work, or may
    in_use: list[Remnant] = []
    failed: list[Remnant] = []
