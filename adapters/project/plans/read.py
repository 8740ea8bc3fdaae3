"""Reads a plan from a file of any format."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from adapters.project.plans.checks import check_plan
from adapters.project.plans.lists import tickets
from adapters.project.plans.lists.model import TaskList
from adapters.project.plans.model import NO_SETTINGS, Plan
from adapters.project.plans.plan_file import parse_plan_file
from adapters.project.plans.saved_issues import are_issues, parse_saved_issues
from adapters.support.reading.place import InputError, Place
from adapters.support.reading.syntax import parse_json_values
from adapters.support.reading.text import read_text

_Syntax = Literal["toml", "json", "markdown"]

_SUFFIXES: dict[str, _Syntax] = {
    ".toml": "toml",
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
}
# TOML may open with brackets too, but then a name follows them. So may a box, and then words.
_JSON_START = re.compile(r"(?!\[ \] \w)[\s\[]*+[{\]]")
_TOML_LINE = re.compile(r"^[ \t]*+(?:\[\[ *+milestone|milestone *+=)", re.MULTILINE)
_FORMATS = (
    "a TOML plan; a Markdown checklist, with lines like `- [ ] Add a flag`; spec-kit's or Kiro's "
    "tasks.md; beads' issues.jsonl; Task Master's tasks.json; and GitHub issues, as "
    "`gh issue list --json` saves them"
)


def read_plan(
    path: Path, base: Plan = NO_SETTINGS, warn: Callable[[str], None] = lambda note: None
) -> Plan:
    """Any bad input raises `InputError`. The plan's own settings override those of `base`."""
    found = read_source(path, base)
    if isinstance(found, Plan):
        return found
    tickets.check_has_work(found, Place(str(path)))
    for each in found.left_out:
        warn(f"Left out: {each}.")
    milestone = tickets.milestone_of(found, tickets.slug_for(found), tickets.numbered(found.tasks))
    return Plan((milestone,)).with_settings_of(base)


def read_overrides(path: Path, base: Plan = NO_SETTINGS) -> Plan:
    """For the settings alone. Only TOML has any, so a half-saved list is no fault here."""
    if _syntax_of(path, read_text(path, Place(str(path)))) == "toml":
        return read_plan(path, base)
    return base


def read_source(path: Path, base: Plan = NO_SETTINGS, tag: str = "") -> Plan | TaskList:
    """A list may have no open task, and its tasks have no numbers yet."""
    place = Place(str(path))
    text = read_text(path, place)
    found: Plan | TaskList
    match _syntax_of(path, text):
        case "toml":
            found = parse_plan_file(text, place, base)
        case "json":
            found = _from_json(parse_json_values(text, place), path, place, base, tag)
        case "markdown":
            found = _from_markdown(text, path, place)
    if isinstance(found, TaskList):
        tickets.check_list(found, place)
    else:
        check_plan(found, place)
    return found


def _syntax_of(path: Path, text: str) -> _Syntax:
    if syntax := _SUFFIXES.get(path.suffix.lower()):
        return syntax
    return "json" if _JSON_START.match(text) else "toml" if _TOML_LINE.search(text) else "markdown"


def _from_json(
    values: list[object], path: Path, place: Place, base: Plan, tag: str
) -> Plan | TaskList:
    from adapters.project.plans.lists import beads, task_master

    if task_master.is_task_master(values):
        return task_master.read_task_master(values, path, place, tag)
    if beads.is_beads(values):
        return beads.read_beads(values, path, place)
    if are_issues(values):
        return parse_saved_issues(values, place).with_settings_of(base)
    raise _unknown(place)


def _from_markdown(text: str, path: Path, place: Place) -> TaskList:
    from adapters.project.plans.lists import boxes, checklist, kiro, spec_kit  # slow to import

    page = boxes.read_page(text, place)
    if spec_kit.is_spec_kit(page, path):
        return spec_kit.read_spec_kit(page, path, place)
    if kiro.is_kiro(page, path):
        return kiro.read_kiro(page, path, place)
    if (listed := checklist.read_checklist(page, path)).tasks:
        return listed
    raise _unknown(place)


def _unknown(place: Place) -> InputError:
    return place.error(f"no tasks were found in it. These formats are read: {_FORMATS}")
