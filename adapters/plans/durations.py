"""Reads lengths of time such as "90s" and "1h30m"."""

import re

from adapters.plans.place import Place
from adapters.plans.values import as_text, describe, wrong_value
from runtime import DAY, HOUR, MINUTE, SECOND

MAX_DURATION_DAYS = 365

_UNITS = {
    "ms": 1,
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], SECOND),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], MINUTE),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], HOUR),
    **dict.fromkeys(["d", "day", "days"], DAY),
}
_LONGEST = 100  # characters
_AMOUNT = r"\d+(?:\.\d+)?"
_TERM = re.compile(rf"({_AMOUNT})\s*({'|'.join(_UNITS)})(?![a-z])\s*")
_DURATION = re.compile(f"(?:{_TERM.pattern})+")


def as_duration(value: object, place: Place) -> int:
    """The length of time in milliseconds."""
    written = as_text(value, place, _LONGEST) if isinstance(value, str) else describe(value)
    text = written.strip().lower()
    if re.fullmatch(_AMOUNT, text):
        raise place.error(f'{text} has no unit; write "{text}s", "{text}m" or "{text}h"')
    if not _DURATION.fullmatch(text):
        raise wrong_value('a duration like "90s", "5m" or "1h30m"', value, place)
    milliseconds = sum(float(amount) * _UNITS[unit] for amount, unit in _TERM.findall(text))
    if milliseconds > MAX_DURATION_DAYS * DAY:
        raise place.error(f"{describe(value)} is longer than the limit of {MAX_DURATION_DAYS} days")
    return round(milliseconds)
