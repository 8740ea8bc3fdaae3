"""Why the last daemon ended, kept for the next command to show."""

from contextlib import suppress

from adapters.daemon.layout import Layout
from adapters.daemon.lock import is_locked
from adapters.project.home import Home

ROOM_BYTES = 4096


def reserve(home: Home) -> None:
    """Takes the room now, since the last words may be that the disk is full."""
    path = Layout(home).last_words
    path.touch()
    with path.open("r+b", buffering=0) as file:
        file.write(b" " * ROOM_BYTES)


def leave(home: Home, words: str) -> None:
    with suppress(OSError), Layout(home).last_words.open("r+b", buffering=0) as file:
        file.write(words.encode(errors="replace")[:ROOM_BYTES].ljust(ROOM_BYTES))


def read(home: Home) -> str:
    """Empty while a daemon runs, and after a clean stop."""
    layout = Layout(home)
    if is_locked(home) or not layout.last_words.exists():
        return ""
    if words := layout.last_words.read_bytes().decode(errors="replace").strip():
        return f"The daemon stopped on a fault: {words}"
    if layout.pid.exists():
        return "The daemon was killed, or the machine went down. Nothing is lost."
    return ""
