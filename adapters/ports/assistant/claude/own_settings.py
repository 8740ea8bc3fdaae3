"""The user's own settings for Claude Code, which huntaway reads and never edits."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path

MANAGED = Path(
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def state_file() -> Path:
    """Holds what the user has answered in each project."""
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"


def managed_files() -> list[Path]:
    """An administrator's. They outrank huntaway's settings, which outrank all others."""
    parts = sorted(MANAGED.glob("managed-settings.d/*.json"), reverse=True)
    return [*parts, MANAGED / "managed-settings.json"]


def files_of(*projects: Path) -> list[Path]:
    """All that count in those folders, the strongest first."""
    names = ("settings.local.json", "settings.json")
    own = (project / ".claude" / name for project in projects for name in names)
    return [*managed_files(), *dict.fromkeys(own), config_folder() / "settings.json"]


def values(files: Iterable[Path], *keys: str) -> Iterator[tuple[Path, object]]:
    for path in files:
        with suppress(OSError, ValueError, LookupError, TypeError):
            yield path, reduce(getitem, keys, json.loads(path.read_bytes()))


def value(files: Iterable[Path], *keys: str) -> object:
    """The first file that has the setting decides. None if no file has it."""
    return next((found for _, found in values(files, *keys)), None)


def entries(files: Iterable[Path], *keys: str) -> list[str]:
    """Of a list, to which each file adds."""
    lists = (found for _, found in values(files, *keys) if isinstance(found, list))
    return list(dict.fromkeys(each for found in lists for each in found if isinstance(each, str)))


def file_that_sets(repository: Path, *keys: str, to: object) -> Path | None:
    """None if the setting has another value, or none."""
    path, found = next(values(files_of(repository), *keys), (None, None))
    return path if found == to else None
