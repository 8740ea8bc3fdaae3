"""What Telegram cannot be asked again: what the bot has made, and where its groups have moved."""

from pathlib import Path

from msgspec import Struct

from adapters.support.durable import load_json, save_json

KEYS_KEPT = 2000


class _Saved(Struct):
    made: dict[str, list[str]] = {}  # by a request's key, oldest first
    homes: dict[int, int] = {}  # each chat that was written to, and the id that it has now


class Records:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._saved = load_json(path, _Saved, _Saved())

    def made(self, key: str) -> tuple[str, ...]:
        return tuple(self._saved.made.get(key, ()))

    def note(self, key: str, chat: int, made: str) -> None:
        saved = self._saved
        saved.made.setdefault(key, []).append(made)
        saved.homes.setdefault(chat, chat)
        if len(saved.made) > KEYS_KEPT:
            del saved.made[next(iter(saved.made))]
        save_json(self._path, saved)

    def knows(self, chat: int) -> bool:
        return chat in self._saved.homes

    def note_move(self, chat: int, to: int) -> None:
        self._saved.homes[chat] = to
        save_json(self._path, self._saved)

    def present_id(self, chat: int) -> int:
        return self._saved.homes.get(chat, chat)

    def first_id(self, chat: int) -> int:
        return next((old for old, new in self._saved.homes.items() if new == chat != old), chat)
