"""The text of an orchestrator's notes: Markdown that the user may edit, so read leniently."""

import re
from collections.abc import Iterable

from actors.base.names import ticket_id
from actors.ports.files import AddToNote

# What one prompt may spend on notes.
MAX_CHARACTERS = 40_000

_HEADING = re.compile(r"#{1,6}\s")
_WORD = re.compile(r"\w+")


def extended(text: str, addition: AddToNote) -> str:
    text = text or f"# {ticket_id(addition.ticket)} {' '.join(addition.title.split())}\n"
    for entry in addition.entries:
        section = f"\n## {entry.heading}\n- {entry.line}"
        if section not in text:
            text = f"{text.rstrip()}\n{section}\n"
    return text


def pruned(text: str, ticket: int, docs: Iterable[str]) -> str:
    """Empty if the note is to go. Docs hold a line if they have its words in the same order."""
    if not re.search(rf"{ticket_id(ticket)}(?!\d)", text):
        return text
    held = [_words(doc) for doc in docs]
    kept = [
        line
        for line in text.splitlines(keepends=True)
        if not (_is_statement(line) and any(_words(line) in doc for doc in held))
    ]
    return "".join(kept) if any(map(_is_statement, kept)) else ""


def latest(texts: Iterable[str]) -> tuple[str, ...]:
    """Of notes that come oldest first, the last ones that fit in a prompt."""
    kept: list[str] = []
    room = MAX_CHARACTERS
    for text in reversed([text for text in texts if text.strip()]):
        if kept and len(text) > room:
            break
        kept.append(text[:room])
        room -= len(kept[-1])
    return tuple(reversed(kept))


def _is_statement(line: str) -> bool:
    return bool(_WORD.search(line)) and not _HEADING.match(line)


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "
