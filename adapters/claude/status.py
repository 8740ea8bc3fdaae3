"""What a session's last status line said of its context, cost and usage windows."""

from pathlib import Path
from typing import Annotated

import msgspec

from actors import reserve
from adapters.decoding import decode_json
from runtime import SECOND

# A window's figure is that of the last answer, so it may stand just short of the limit.
FULL_PERCENT = 95

_WINDOW_NAMES = {"five_hour": "five-hour", "seven_day": "weekly"}

# Bounded, so that it is still a finite number in milliseconds or microdollars.
Figure = Annotated[float, msgspec.Meta(ge=-1e12, le=1e12)]


class Context(msgspec.Struct, frozen=True):
    used_percentage: Figure | None = None


class Cost(msgspec.Struct, frozen=True):
    total_cost_usd: Figure | None = None


class Window(msgspec.Struct, frozen=True):
    used_percentage: Figure = 0
    resets_at: Figure = 0  # seconds since the epoch


class Status(msgspec.Struct, frozen=True):
    context_window: Context = Context()
    cost: Cost = Cost()
    rate_limits: dict[str, Window | None] | None = None  # subscribers only

    @property
    def windows(self) -> tuple[reserve.Window, ...]:
        return tuple(
            reserve.Window(name, round(window.used_percentage), int(window.resets_at * SECOND))
            for key, name in _WINDOW_NAMES.items()
            if (window := (self.rate_limits or {}).get(key))
        )

    def reset_after(self, time: int) -> int:
        """When the last of the windows that were full at `time` opens again, or else 0."""
        windows = filter(None, (self.rate_limits or {}).values())
        full = (int(w.resets_at * SECOND) for w in windows if w.used_percentage >= FULL_PERCENT)
        return max((reset for reset in full if reset > time), default=0)


def read_status(path: Path) -> Status | None:
    try:
        return decode_json(path.read_bytes(), Status)
    except (OSError, msgspec.DecodeError):
        return None
