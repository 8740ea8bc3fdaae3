"""Finds the documents that a list belongs to."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

MAX_SPECS = 50
MAX_SPEC_BYTES = 2**20


def documents(folder: Path, candidates: Iterable[Path]) -> tuple[Path, ...]:
    """Those that exist. Sessions get copies, so a list cannot name a file outside its folder."""
    found: dict[Path, None] = {}
    for path in candidates:
        with suppress(OSError, ValueError, RuntimeError):  # the last, for a loop of links
            real = path.resolve()
            is_inside = real.is_relative_to(folder.resolve()) and real.is_file()
            if is_inside and real.stat().st_size <= MAX_SPEC_BYTES:
                found[real] = None
    return tuple(found)[:MAX_SPECS]


def beside(path: Path, *patterns: str) -> tuple[Path, ...]:
    folder = path.parent
    return documents(folder, (each for name in patterns for each in sorted(folder.glob(name))))


def name_of(path: Path) -> str:
    """Every feature has a `tasks.md`, so its folder tells them apart."""
    folder = path.resolve().parent
    is_feature = path.stem.lower() == "tasks" and folder.parent.name in ("specs", "changes")
    return folder.name if is_feature else path.stem
