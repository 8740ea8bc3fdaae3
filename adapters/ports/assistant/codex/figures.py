"""What the server has told of tokens and usage windows, kept in the launch's folder."""

import os
from pathlib import Path
from typing import Any

import msgspec

from actors.session.quota import Window
from adapters.ports.assistant.codex.file_names import FIGURES
from adapters.support.decoding import decode_json
from adapters.support.durable import save_json
from runtime import SECOND

_NAMES = {5 * 60: "five-hour", 7 * 24 * 60: "weekly"}  # by their length in minutes
_ACCOUNTS = "codex"  # the limit that all models share


class Limit(msgspec.Struct, frozen=True):
    name: str  # empty unless it is one of the account's known windows
    percent: int
    resets_at: int


class Figures(msgspec.Struct):
    tokens: dict[str, int] = {}  # by thread
    context: int = 0  # tokens of the last request
    room: int = 0  # the most that the model takes
    limits: dict[str, Limit] = {}

    @property
    def context_percent(self) -> float | None:
        return 100 * self.context / self.room if self.room else None

    @property
    def windows(self) -> list[Window]:
        limits = self.limits.values()
        return [Window(each.name, each.percent, each.resets_at) for each in limits if each.name]

    def reset_after(self, time: int) -> int:
        """When the last of the windows that were full at `time` opens again, or else 0."""
        full = (each.resets_at for each in self.limits.values() if each.percent >= 100)
        return max((reset for reset in full if reset > time), default=0)


def read(folder: Path) -> Figures:
    try:
        return decode_json((folder / FIGURES).read_bytes(), Figures)
    except (OSError, msgspec.DecodeError):
        return Figures()


def note_tokens(folder: Path, thread: str, usage: dict[str, Any], is_shown: bool) -> None:
    """A subagent's tokens count, but its context is not the session's."""
    figures = read(folder)
    figures.tokens[thread] = usage["total"]["totalTokens"]
    if is_shown:
        figures.context = usage["last"]["inputTokens"]
        figures.room = usage.get("modelContextWindow") or 0
    save_json(folder / FIGURES, figures)


def note_limits(folder: Path, limits: dict[str, Any]) -> None:
    figures, limit = read(folder), limits.get("limitId") or _ACCOUNTS
    known = dict(figures.limits)
    for place in ("primary", "secondary"):
        if (window := limits.get(place)) and window.get("resetsAt"):
            name = _NAMES.get(window.get("windowDurationMins"), "") if limit == _ACCOUNTS else ""
            percent, resets_at = round(window["usedPercent"]), window["resetsAt"] * SECOND
            figures.limits[f"{limit}/{place}"] = Limit(name, percent, resets_at)
    if figures.limits != known:
        save_json(folder / FIGURES, figures)
        os.utime(folder.resolve().parent)  # so that the daemon need not look into every folder
