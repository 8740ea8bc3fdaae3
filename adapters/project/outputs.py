"""Keeps a command's long output in the state folder, so that a message needs only its end."""

import hashlib
from pathlib import Path

from actors.base.output import unmarked
from adapters.project.home import Home
from adapters.support.durable import write_atomically

OUTPUTS = "outputs"
FILES_KEPT = 200
LINES_SHOWN = 15
LINE_CHARACTERS = 200


def abridged(home: Home, text: str) -> str:
    """Its first line, which may say what failed, its last lines, and where all of it is."""
    lines = text.splitlines()
    if len(lines) <= LINES_SHOWN + 2 and len(text) <= LINES_SHOWN * LINE_CHARACTERS:
        return text
    try:
        note = f"[The whole output is in {_keep(home, text)}]"
    except OSError as error:
        note = f"[The whole output could not be kept: {error.strerror}]"
    first, *rest = lines
    return "\n".join((_narrow(first), note, *map(_narrow, rest[-LINES_SHOWN:])))


def _narrow(line: str) -> str:
    half = LINE_CHARACTERS // 2
    return line if len(line) <= LINE_CHARACTERS else f"{line[:half]}…{line[-half:]}"


def _keep(home: Home, text: str) -> Path:
    content, folder = f"{unmarked(text)}\n".encode(errors="replace"), home.folder(OUTPUTS)
    file = folder / f"{hashlib.sha256(content).hexdigest()[:12]}.log"
    others = sorted({*folder.glob("*.log")} - {file}, key=lambda each: -each.stat().st_mtime)
    for old in others[FILES_KEPT - 1 :]:
        old.unlink(missing_ok=True)
    write_atomically(file, content)
    return file
