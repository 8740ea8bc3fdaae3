"""Sends back an `rm` that Claude Code would ask about, such as `rm -r "$dir"/*`.

It asks whatever the rules allow, and at night nobody answers. The session can name the paths.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from adapters.ports.assistant.claude.file_names import ASKED_FOR

_ADVICE = (
    "Not run: it is not plain what this `rm` would remove. This is no denial, and nobody is asked. "
    "Name each path in full, with no variable or substitution, or leave the files where they are. "
    "Never remove your working folder, or all that is in it."
)


def enable(folder: Path, ask_rules: Iterable[str]) -> None:
    """The hook is not told why Claude Code asks, so it leaves alone what a rule might match."""
    starts = (re.match(r"Bash(?:$|\(([^\s*:)]*))", rule) for rule in ask_rules)
    words = [found[1] or "" for found in starts if found]
    (folder / ASKED_FOR).write_text(json.dumps(words), encoding="utf-8")


def decision(folder: Path, request: dict[str, Any]) -> dict[str, str] | None:
    match request:
        case {"tool_name": "Bash", "tool_input": {"command": str(command)}} if (
            re.search(r"\brm(dir)?\s", command) and (folder / ASKED_FOR).exists()
        ):
            words = json.loads((folder / ASKED_FOR).read_bytes())
            if not any(word in command for word in words):
                return {"behavior": "deny", "message": _ADVICE}
    return None
