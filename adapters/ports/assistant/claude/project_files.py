"""Settings that answer what Claude Code would ask, at its start, about a project's own files.

The answers are the user's where they have given one. Otherwise they are no.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from adapters.ports.assistant.claude import own_settings

_SERVERS = ".mcp.json"
_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md")
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s#])+)")


def answers(cwd: Path, repository: Path, copied: tuple[str, ...]) -> dict[str, list[str]]:
    """`copied` is `repo.copy`. To name the servers' file there is to approve of them."""
    known = _table(_read(own_settings.state_file()), "projects", str(repository))
    said = [known, *map(_read, own_settings.files_of(repository))]

    def named(key: str) -> list[object]:
        return [name for each in said if isinstance(each.get(key), list) for name in each[key]]

    approves_all = any(map(Path(_SERVERS).match, copied)) or any(
        each.get("enableAllProjectMcpServers") is True for each in said
    )
    # A ticket's branch does not get to name a program that runs outside any sandbox.
    users, present = (_table(_read(each / _SERVERS), "mcpServers") for each in (repository, cwd))
    enabled = [
        name
        for name, server in present.items()
        if server == users.get(name)
        and (approves_all or name in named("enabledMcpjsonServers"))
        and name not in named("disabledMcpjsonServers")
    ]
    is_decided = known.get("hasClaudeMdExternalIncludesWarningShown") is True
    settings = {
        "enabledMcpjsonServers": enabled,
        "disabledMcpjsonServers": [name for name in present if name not in enabled],
        "claudeMdExcludes": [] if is_decided else sorted(_imports_from_outside(cwd.resolve())),
    }
    return {key: names for key, names in settings.items() if names}


def _imports_from_outside(cwd: Path) -> Iterator[str]:
    """As patterns."""
    waiting, seen = [file for pattern in _INSTRUCTIONS for file in cwd.glob(pattern)], set()
    while waiting:
        with suppress(OSError, ValueError):
            if (file := waiting.pop()) in seen or not file.is_file():
                continue
            seen.add(file)
            if not file.is_relative_to(cwd):
                yield re.sub(r"[^\w/. -]", "?", str(file))
                continue
            for name in _IMPORT.findall(file.read_text(encoding="utf-8", errors="replace")):
                path = os.path.expanduser(name.replace("\\ ", " "))  # noqa: PTH111 (Path's may raise)
                waiting.append(Path(os.path.normpath(file.parent / path)))


def _read(path: Path) -> dict[str, Any]:
    try:
        return _table(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return {}


def _table(value: object, *keys: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {}
    return _table(value.get(keys[0]), *keys[1:]) if keys else value
