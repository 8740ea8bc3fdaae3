"""What a session says of itself in files: its last status line, and its entry in the listing."""

from pathlib import Path
from typing import Annotated

import msgspec

from actors.session import quota
from adapters.support.decoding import decode_json
from runtime import SECOND

# A window's figure is that of the last answer, so it may stand just short of the limit.
FULL_PERCENT = 95

_WINDOW_NAMES = {"five_hour": "five-hour", "seven_day": "weekly"}

# Bounded, so that it is still a finite number in milliseconds or microdollars.
Figure = Annotated[float, msgspec.Meta(ge=-1e12, le=1e12)]


class _Context(msgspec.Struct, frozen=True):
    used_percentage: Figure | None = None
    total_input_tokens: Figure | None = None  # of the last request, cached or not


class _Cost(msgspec.Struct, frozen=True):
    total_cost_usd: Figure | None = None


class _RateLimit(msgspec.Struct, frozen=True):
    used_percentage: Figure = 0
    resets_at: Figure = 0  # seconds since the epoch


class StatusLine(msgspec.Struct, frozen=True):
    context_window: _Context = _Context()
    cost: _Cost = _Cost()
    rate_limits: dict[str, _RateLimit | None] | None = None  # subscribers only

    @property
    def windows(self) -> tuple[quota.Window, ...]:
        return tuple(
            quota.Window(name, round(window.used_percentage), int(window.resets_at * SECOND))
            for key, name in _WINDOW_NAMES.items()
            if (window := (self.rate_limits or {}).get(key))
        )

    def reset_after(self, time: int) -> int:
        """When the last of the windows that were full at `time` opens again, or else 0."""
        windows = filter(None, (self.rate_limits or {}).values())
        full = (int(w.resets_at * SECOND) for w in windows if w.used_percentage >= FULL_PERCENT)
        return max((reset for reset in full if reset > time), default=0)


def read_status(path: Path) -> StatusLine | None:
    try:
        return decode_json(path.read_bytes(), StatusLine)
    except (OSError, msgspec.DecodeError):
        return None


class _Listing(msgspec.Struct):
    status: str = ""


def status_in(listing: str) -> str:
    """From the file behind `claude agents`: "idle", "busy", or "waiting" at a dialog.

    Nothing else tells at once of Esc, or of Claude Code's own offers, which Enter could accept.
    The file is undocumented, so one that cannot be read says nothing.
    """
    try:
        status = decode_json(Path(listing).read_bytes(), _Listing).status
    except (OSError, msgspec.DecodeError):
        return ""
    return "idle" if status == "shell" else status  # only a background shell runs
