"""What a clean finds, and what becomes of it."""

import os
from pathlib import Path
from typing import Literal

import msgspec

from adapters.git_process import shown

Kind = Literal[
    "worktree", "branch", "record", "scratch", "draft", "session", "attachment", "leftovers"
]


class Finding(msgspec.Struct, frozen=True):
    kind: Kind
    where: str  # a path, or the name of a branch
    why: tuple[str, ...] = ()  # it stays

    @classmethod
    def at(cls, kind: Kind, place: Path | str, *why: str) -> "Finding":
        return cls(kind, shown(os.fspath(place)), tuple(map(shown, why)))


class Cleaned(msgspec.Struct):
    dry_run: bool
    removed: list[Finding] = []  # in a dry run, what would be
    kept: list[Finding] = []  # it holds work, or may
    in_use: list[Finding] = []
    failed: list[Finding] = []
