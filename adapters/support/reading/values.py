"""Checks the type of a parsed value, and forgives spellings that have only one meaning."""

import difflib
import math
import re
import reprlib
from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

from adapters.support.reading.place import InputError, Place
from runtime import DAY, HOUR, MINUTE, SECOND

MAX_TEXT = 1_000_000  # characters of any one value
MAX_INTEGER = 2**53 - 1  # the largest that every JSON reader keeps exact

Choice = TypeVar("Choice")

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_DECIMAL = re.compile(r"\s*[+-]?\d+(\.\d+)?\s*")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}

_brief = reprlib.Repr()
_brief.maxstring = 100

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


def describe(value: object) -> str:
    """A value as an error shows it: short, and with control characters escaped."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case int() if abs(value) > MAX_INTEGER:
            return f"a number beyond the limit of {MAX_INTEGER:,}"
        case str():
            return _brief.repr(value)
        case list():
            return "a list"
        case dict():
            return "a table"
    return str(value)


def wrong_value(expected: str, value: object, place: Place) -> InputError:
    return place.error(f"expected {expected}, found {describe(value)}")


def as_table(value: object, place: Place) -> Mapping[str, object]:
    if not isinstance(value, dict):
        raise wrong_value("a table", value, place)
    return value


def as_list(value: object) -> list[object]:
    """A single value stands for a list of one."""
    return value if isinstance(value, list) else [value]


def as_text(value: object, place: Place, longest: int = MAX_TEXT) -> str:
    if not isinstance(value, str):
        raise wrong_value("text in quotes", value, place)
    if len(value) > longest:
        raise place.error(f"the text is longer than the limit of {longest:,} characters")
    if surrogate := _SURROGATE.search(value):
        raise place.error(f"the text holds half of a character, the surrogate {surrogate[0]!a}")
    return value


def as_flag(value: object, place: Place) -> bool:
    flag = _FLAGS.get(value.strip().lower()) if isinstance(value, str) else value
    if not isinstance(flag, bool):
        raise wrong_value("true or false", value, place)
    return flag


def as_number(value: object, place: Place) -> float:
    number = _number_in(value)
    if number is None:
        raise wrong_value("a number", value, place)
    return number


def as_integer(value: object, place: Place) -> int:
    number = _number_in(value)
    if number is None or not number.is_integer():
        raise wrong_value("a whole number", value, place)
    return int(number)


def as_ticket_number(value: object, place: Place) -> int:
    number = _number_in(value.strip().removeprefix("#") if isinstance(value, str) else value)
    if number is None or not number.is_integer() or number < 1:
        raise wrong_value('a ticket number from 1 up, like 12 or "#12"', value, place)
    return int(number)


def as_choice(value: object, choices: Collection[Choice], place: Place) -> Choice:
    """The choice that the value spells, in any letter case."""
    spellings = {str(choice).lower(): choice for choice in choices}
    word = (value if isinstance(value, str) else describe(value)).strip().lower()
    if word not in spellings:
        raise place.error(f"unknown value {describe(value)}; {_suggest(word, spellings)}")
    return spellings[word]


def check_keys(
    table: Mapping[str, object], known: Collection[str], place: Place, required: Iterable[str] = ()
) -> None:
    for key in table:
        if key not in known:
            raise place.error(f"unknown key {describe(key)}; {_suggest(key.lower(), known)}")
    for key in required:
        if key not in table:
            raise place.error(f"the key {key!r} is missing")


def _number_in(value: object) -> float | None:
    if isinstance(value, str) and _DECIMAL.fullmatch(value):
        value = float(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if abs(value) <= MAX_INTEGER and math.isfinite(value) else None


def _suggest(word: str, known: Collection[str]) -> str:
    if nearest := difflib.get_close_matches(word, known, n=1):
        return f"did you mean {nearest[0]!r}?"
    return f"expected one of: {', '.join(sorted(known))}"


# Reads lengths of time such as "90s" and "1h30m".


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
