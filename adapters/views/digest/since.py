"""Reads a time in the past as people type it, in the local time zone."""

import re
from datetime import datetime, time, timedelta

from runtime import DAY, HOUR, MINUTE, SECOND

EXAMPLES = "8h, 2d, 18:00, yesterday, friday 6pm, 2026-03-01 or all"

_UNITS = {
    name: length
    for names, length in (
        ("m min mins minute minutes", MINUTE),
        ("h hr hrs hour hours", HOUR),
        ("d day days", DAY),
        ("w week weeks", 7 * DAY),
    )
    for name in names.split()
}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_AMOUNT = re.compile(r"([0-9]{1,6}(?:\.[0-9]{1,3})?) ?([a-z]+) ?")
_DAY_AND_CLOCK = re.compile(
    r"(?P<day>[a-z]+)? ?(?:(?P<hour>[0-9]{1,2})(?::(?P<minute>[0-9]{2}))? ?(?P<half>[ap]m)?)?"
)


def read_since(typed: str, now: int) -> int:
    """Milliseconds since the epoch. Raises `ValueError`, in words for whoever typed it."""
    text = " ".join(typed.lower().split())
    if text == "all":
        return 0
    if (length := _length(text.removesuffix(" ago"))) is not None:
        return max(now - length, 0)
    try:
        moment = _moment(text, datetime.fromtimestamp(now / SECOND))
        since = max(round(moment.timestamp() * SECOND), 0)
    except (ValueError, OverflowError, OSError):
        raise ValueError(f"{typed!r} is not a time such as {EXAMPLES}") from None
    if since > now:
        raise ValueError(f"{typed!r} is in the future")
    return since


def _length(text: str) -> int | None:
    amounts = _AMOUNT.findall(text)
    if not amounts or _AMOUNT.sub("", text) or any(unit not in _UNITS for _, unit in amounts):
        return None
    return round(sum(float(number) * _UNITS[unit] for number, unit in amounts))


def _moment(text: str, now: datetime) -> datetime:
    """A clock or a weekday means the last time that it came round."""
    if not (text and (found := _DAY_AND_CLOCK.fullmatch(text))):
        return datetime.fromisoformat(text.upper())
    today = datetime.combine(now, _clock(*found.group("hour", "minute", "half")))
    match found["day"]:
        case None:
            return today if today <= now else today - timedelta(days=1)
        case "today":
            return today
        case "yesterday":
            return today - timedelta(days=1)
        case day:
            (weekday,) = (n for n, name in enumerate(_WEEKDAYS) if day in (name, name[:3]))
            moment = today - timedelta(days=(now.weekday() - weekday) % 7)
            return moment if moment <= now else moment - timedelta(weeks=1)


def _clock(hour: str | None, minute: str | None, half: str | None) -> time:
    if hour is None:
        return time()
    if half is None and minute is not None:
        return time(int(hour), int(minute))
    if half is None or not 1 <= int(hour) <= 12:
        raise ValueError("a bare number may be a length or an hour of the day")
    return time(int(hour) % 12 + (12 if half == "pm" else 0), int(minute or 0))
