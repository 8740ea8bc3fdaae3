"""The user's own settings for Claude Code, which huntaway reads and never edits."""

import json
import os
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path


def file_that_sets(repository: Path, *keys: str, to: object) -> Path | None:
    """None if the setting has another value, or none. The first file that has it decides."""
    project = repository / ".claude"
    own = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    for path in (project / "settings.local.json", project / "settings.json", own / "settings.json"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            return path if reduce(getitem, keys, json.loads(path.read_bytes())) == to else None
    return None
