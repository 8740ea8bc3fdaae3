"""The user's own files of Codex, which huntaway only reads."""

import os
import tomllib
from pathlib import Path
from typing import Any

import anyio


def users_config() -> dict[str, Any]:
    try:
        return tomllib.loads((_folder() / "config.toml").read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return {}


def login_file() -> Path:
    return _folder() / "auth.json"


async def login_time() -> int:
    """When `codex login` last wrote its file, or 0 if there is none."""
    try:
        return (await anyio.Path(login_file()).stat()).st_mtime_ns
    except OSError:
        return 0


def _folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
