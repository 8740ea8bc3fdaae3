"""Reads a plan from a file of either kind."""

import re
from pathlib import Path

import attrs

from actors.base.config import Config
from adapters.project.plans.checks import check_plan
from adapters.project.plans.model import Plan
from adapters.project.plans.plan_file import parse_plan_file
from adapters.project.plans.saved_issues import parse_saved_issues
from adapters.support.reading.place import Place
from adapters.support.reading.text import read_text

_JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson"})
# TOML may open with brackets too, but then a name follows them.
_JSON_START = re.compile(r"[\s\[]*+[{\]]")


def read_plan(path: Path, base: Config | None = None) -> Plan:
    """Read a TOML plan or saved GitHub issues. Any bad input raises `InputError`.

    The plan's own settings override those of `base`.
    """
    place = Place(str(path))
    text = read_text(path, place)
    if _is_json(path, text):
        plan = attrs.evolve(parse_saved_issues(text, place), config=base or Config())
    else:
        plan = parse_plan_file(text, place, base)
    check_plan(plan, place)
    return plan


def _is_json(path: Path, text: str) -> bool:
    suffix = path.suffix.lower()
    return suffix in _JSON_SUFFIXES or (suffix != ".toml" and bool(_JSON_START.match(text)))
