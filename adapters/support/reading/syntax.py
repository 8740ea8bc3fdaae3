"""Parses TOML and JSON into plain values of bounded depth."""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from adapters.support.reading.place import Place
from adapters.support.reading.text import BOM

MAX_NESTING = 32
MAX_SEPARATORS = 4_000_000  # 400 for each ticket that a plan may have
MAX_VALUES_IN_A_ROW = 100_000

_TOO_DEEP = f"values are nested deeper than the limit of {MAX_NESTING} levels"
_KEY_PART = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"^[ \t\[]*+(?:{_KEY_PART} *+\. *+){{{MAX_NESTING}}}", re.MULTILINE)
# Files that were joined with `cat` each bring their own byte-order mark.
_NEXT_VALUE = re.compile(rf"[^\s{BOM}]")


def parse_toml(text: str, place: Place) -> dict[str, object]:
    _check_breadth(text, place)
    # tomllib takes quadratic memory for a dotted key, so afterwards would be too late.
    if _DEEP_KEY.search(text):
        raise place.error(_TOO_DEEP)
    with _explain_errors(text, place):
        document = tomllib.loads(text)
    _check_depth([document], place)
    return document


def parse_json_values(text: str, place: Place) -> list[object]:
    """Every value of a text that holds one or several in a row."""
    _check_breadth(text, place)
    decoder = json.JSONDecoder()
    values: list[object] = []
    end = 0
    with _explain_errors(text, place):
        while start := _NEXT_VALUE.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            values.append(value)
            if len(values) > MAX_VALUES_IN_A_ROW:
                raise place.error(f"more than the limit of {MAX_VALUES_IN_A_ROW:,} JSON values")
    _check_depth(values, place)
    return values


@contextmanager
def _explain_errors(text: str, place: Place) -> Iterator[None]:
    try:
        yield
    except tomllib.TOMLDecodeError as error:
        raise place.error(f"not valid TOML: {error}{_hint(text, error)}") from error
    except json.JSONDecodeError as error:
        position = f"line {error.lineno}, column {error.colno}"
        raise place.part(position).error(
            f"not valid JSON: {error.msg}{_hint(text, error)}"
        ) from error
    except ValueError as error:  # Python's own bound on converting integers
        raise place.error("a number has too many digits") from error
    except RecursionError:
        raise place.error(_TOO_DEEP) from None


def _hint(text: str, error: ValueError) -> str:
    """The usual causes that a parser's own words do not reveal."""
    if text.lstrip().startswith("```"):
        return "; remove the ``` lines around the text"
    if str(error).startswith(("Unescaped '\\'", "Invalid hex value")):
        return "; write a path with forward slashes, or put it in single quotes"
    if "\N{NO-BREAK SPACE}" in text:
        return "; the file holds no-break spaces, which are valid only inside quotes"
    return ""


def _check_breadth(text: str, place: Place) -> None:
    """Before parsing, where each tiny value costs thirty times its bytes in memory."""
    if sum(map(text.count, ",[{\n")) > MAX_SEPARATORS:
        limit = f"the limit of {MAX_SEPARATORS:,} commas, opening brackets and lines"
        raise place.error(f"the file has more than {limit}")


def _check_depth(values: list[object], place: Place) -> None:
    for _ in range(MAX_NESTING):
        values = [child for value in values for child in _children(value)]
    if values:
        raise place.error(_TOO_DEEP)


def _children(value: object) -> Iterable[object]:
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, list) else ()
