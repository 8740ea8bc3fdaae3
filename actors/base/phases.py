"""The phases of the board, and the one table of the triggers between them."""

from typing import Literal

Phase = Literal["queue", "work", "review", "blocked", "terminal"]
LivePhase = Literal["queue", "work", "review"]
TriggerName = Literal["start", "complete", "block", "hold", "resume", "cancel", "reopen", "rework"]
BlockReason = Literal["manual", "dependency", "resource", "awaiting_decision"]

PROGRESS: tuple[Phase, ...] = ("queue", "work", "review", "terminal")

_ANY_LIVE: dict[TriggerName, Phase | None] = {
    "complete": "terminal",
    "block": "blocked",
    "hold": "blocked",
    "cancel": "terminal",
}
# None is the phase that the task had before its block.
TRIGGERS: dict[Phase, dict[TriggerName, Phase | None]] = {
    "queue": {"start": "work", **_ANY_LIVE},
    "work": {"start": "review", **_ANY_LIVE},
    "review": {"start": "terminal", **_ANY_LIVE, "rework": "work"},
    "blocked": {"resume": None, "cancel": "terminal"},
    "terminal": {"reopen": "queue"},
}
