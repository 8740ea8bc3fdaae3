"""The expressions and matrices of GitHub Actions, as they come out for a change on Linux."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice, product
from typing import Any

from adapters.ui.setup.projects.tree import entries, table

Context = Mapping[str, str]

EXPRESSION = re.compile(r"\$\{\{(.*?)\}\}", re.DOTALL)
MOST_COMBINATIONS = 256  # GitHub's own limit

_ELSEWHERE = re.compile(r"windows|macos|darwin|nightly|beta|pypy|wasm", re.IGNORECASE)
_COMPARISON = re.compile(r"(.+?)\s*([=!]=)\s*(.+)")
_FUNCTION = re.compile(r"(startsWith|endsWith|contains)\(([^,]+),([^,]+)\)", re.IGNORECASE)
_FUNCTIONS = {"startswith": str.startswith, "endswith": str.endswith, "contains": str.__contains__}
_KNOWN = {
    "runner.os": "Linux",
    "github.workspace": "$PWD",
    "github.ref": "refs/heads/",
    "failure()": "false",
    "true": "true",
    "false": "false",
}
_OTHER_EVENTS = re.compile(r"github\.event_name == '(?!push|pull_request)")


def is_elsewhere(text: str) -> bool:
    """It names a system or a toolchain that the user's machine is unlikely to be or have."""
    return bool(_ELSEWHERE.search(text))


def combinations(matrix: object) -> list[Context]:
    """A matrix that a job computes has one, in which nothing is known."""
    axes = {key: value for key, value in table(matrix).items() if isinstance(value, list)}
    included, excluded = axes.pop("include", []), axes.pop("exclude", [])
    rows = [
        row
        for values in islice(product(*axes.values()), MOST_COMBINATIONS)
        if (row := dict(zip(axes, values, strict=True)))
        if not any(_agrees(table(each), row) for each in excluded)
    ]
    plain = list(rows)
    for extra in map(table, included):
        shared = {key: value for key, value in extra.items() if key in axes}
        extended = [row for row in plain if _agrees(shared, row)]
        for row in extended:
            row.update(extra)
        rows += [] if extended else [extra]
    blank = {name: "" for row in rows for name, _ in _flat("matrix", row)}
    found = [blank | dict(_flat("matrix", row)) for row in rows]
    return [each for each in found if not is_elsewhere(" ".join(each.values()))] if rows else [{}]


def filled(text: object, context: Context) -> str:
    """An expression whose value is not known stays as it is."""

    def replace(found: re.Match[str]) -> str:
        value = _value(found[1], context)
        return found[0] if value is None else value

    return EXPRESSION.sub(replace, text) if isinstance(text, str) else ""


def may_hold(condition: object, context: Context) -> bool:
    text = EXPRESSION.sub(r"\1", condition) if isinstance(condition, str) else "true"
    return _value(text, context) not in ("", "false")


def _agrees(part: dict[str, Any], row: dict[str, Any]) -> bool:
    return all(row.get(key) == value for key, value in part.items())


def _flat(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flat(f"{name}.{key}", inner)
    else:
        yield name, " ".join(map(str, entries(value)))


def _value(text: str, context: Context) -> str | None:
    if re.search(r"(?<![\w)])\(", text):  # a group
        return None
    value: str | None = None
    for choice in text.split("||"):
        values = [_term(each.strip(), context) for each in choice.split("&&")]
        if "" in values or "false" in values:
            value = "" if "" in values else "false"
        else:
            return None if None in values else values[-1]
    return value


def _term(text: str, context: Context) -> str | None:
    if _OTHER_EVENTS.match(text):
        return "false"
    if literal := re.fullmatch(r"'([^']*)'|([\d.]+)", text):
        return literal[1] or literal[2] or ""
    if text.startswith("!"):
        value = _term(text[1:].strip(), context)
        return None if value is None else str(value in ("", "false")).lower()
    if call := _FUNCTION.fullmatch(text):
        name, left, right = call.groups()
    elif comparison := _COMPARISON.fullmatch(text):
        left, name, right = comparison.groups()
    else:
        return {**_KNOWN, **context}.get(text)
    one, other = _term(left.strip(), context), _term(right.strip(), context)
    if one is None or other is None:
        return None
    if call:
        return str(_FUNCTIONS[name.lower()](one.lower(), other.lower())).lower()
    return str((one.lower() == other.lower()) == (name == "==")).lower()
