"""Reads the lines of a message that set the terms of a task, such as `Due: Friday`."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from typing import get_args

from actors.base.markdown import split_fences
from actors.ports.judge import Effort, Terms, Wish
from runtime import DAY, HOUR, MINUTE, SECOND

EFFORTS: dict[str, Effort] = {name: name for name in get_args(Effort) if name}

_TERM = re.compile(r"(done(?: when)?|due|approver|effort|check|session) *: *(.*)", re.IGNORECASE)
_EFFORT = re.compile(rf"\b(?:with|at|use) ({'|'.join(EFFORTS)}) effort\b", re.IGNORECASE)
_SESSION = re.compile(r"\bin (?:its own session|a session of its own)\b", re.IGNORECASE)
_TICKS = "```"

_UNITS = {"m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_SPAN = re.compile(r"(?:in )?([0-9]{1,4}) ?(m|min|minutes?|h|hours?|d|days?|w|weeks?)")
_MOMENT = re.compile(r"([a-z]+|[0-9-]{10})(?:(?: at | |t)([0-9]{1,2}):([0-9]{2}))?")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_END_OF_DAY = time(23, 59)


class TermError(ValueError):
    """Its text is for whoever wrote the term."""


def read_wish(text: str, now: int, zone: tzinfo | None) -> Wish:
    """Lines in a code block are never terms: pasted text must not set a check."""
    given: dict[str, str] = {}
    lines, written = [], text.strip().splitlines()
    for line, is_code in zip(written, _are_code(written), strict=True):
        if is_code or not (term := _TERM.fullmatch(line.rstrip())):
            lines.append(line)
            continue
        name = term[1].split()[0].lower()
        if name in given or not term[2]:
            raise TermError(f"“{name.title()}:” must come once, with its value on the same line.")
        given[name] = term[2]
    words = "\n".join(lines).strip()
    named = _EFFORT.search(words)
    effort = given.get("effort", named[1] if named else "").lower()
    if effort and effort not in EFFORTS:
        raise TermError(f"The effort is one of {', '.join(EFFORTS)}; not “{effort}”.")
    session = given.get("session", "yes" if _SESSION.search(words) else "no").lower()
    if session not in ("yes", "no"):
        raise TermError("“Session:” is yes or no.")
    due = read_due(given["due"], now, zone) if "due" in given else 0
    done, approver, check = (given.get(name, "") for name in ("done", "approver", "check"))
    return Wish(words, Terms(done, due, approver, EFFORTS.get(effort, ""), check, session == "yes"))


def _are_code(lines: list[str]) -> Iterator[bool]:
    """A chat's own blocks come first. Markdown's count only if closed: tildes may be a rule."""
    quoted = list(_are_quoted(lines))
    rest = ("" if is_quoted else line for line, is_quoted in zip(lines, quoted, strict=True))
    fenced: list[bool] = []
    for part in split_fences("".join(f"{line}\n" for line in rest)):
        fenced += [part.code is not None and part.is_closed] * part.source.count("\n")
    return map(any, zip(quoted, fenced, strict=True))


def _are_quoted(lines: list[str]) -> Iterator[bool]:
    """In a chat, unlike Markdown, any three backticks open or close a block, even in mid-line."""
    is_open = False
    for line in lines:
        is_fence = line.count(_TICKS) % 2 == 1
        is_open ^= is_fence
        yield is_open or is_fence or line.lstrip().startswith(_TICKS)


def read_due(text: str, now: int, zone: tzinfo | None = None) -> int:
    """A day without a time means its end. Raises `TermError`."""
    words = " ".join(text.lower().split()).rstrip(".")
    if span := _SPAN.fullmatch(words):
        return now + int(span[1]) * _UNITS[span[2][0]]
    today = datetime.fromtimestamp(now / SECOND, zone).date()
    try:
        if not (moment := _MOMENT.fullmatch(words)):
            raise ValueError(words)
        clock = time(int(moment[2]), int(moment[3])) if moment[2] else _END_OF_DAY
        due = round(datetime.combine(_day(moment[1], today), clock, zone).timestamp()) * SECOND
    except (ValueError, OverflowError):
        examples = "2031-05-17, Friday, tomorrow 14:00 or in 3 days"
        raise TermError(f"“{text}” is no due date. Write one like {examples}.") from None
    if due < now:
        raise TermError(f"The due date “{text}” has passed.")
    return due


def _day(word: str, today: date) -> date:
    if word in _WEEKDAYS:
        return today + timedelta((_WEEKDAYS.index(word) - today.weekday()) % 7)
    if word in ("today", "tomorrow"):
        return today + timedelta(word == "tomorrow")
    return date.fromisoformat(word)
