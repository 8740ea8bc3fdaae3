"""One plan under several values of one setting."""

import re
from collections.abc import Iterator

import attrs
from msgspec import Struct

from actors.base.config import Config
from adapters.project.plans.checks import check_plan
from adapters.project.plans.model import Plan
from adapters.project.plans.plan_file import read_config
from adapters.project.plans.simulation import SimulationSettings
from adapters.support.reading.place import Place
from adapters.support.reading.tables import read_table
from adapters.support.reading.values import as_text, check_keys

AGENTS = "limits.agents"
MAX_CHARACTERS = 4_000

_PLACE = Place("--compare")
_VALUE = re.compile(r"(?:^|,)\s*(\[[^\]]*\](?=\s*(?:,|$))|[^,]*)")


def read_choices(text: str, plan: Plan) -> tuple[str, dict[str, Plan]]:
    """From `NAME=A,B`, the setting's full name and a plan for each value. Raises `InputError`."""
    name, equals, listed = map(str.strip, as_text(text, _PLACE, MAX_CHARACTERS).partition("="))
    values = [value.strip() for value in _VALUE.findall(listed)]
    if not (name and equals and all(values)) or listed.startswith(","):
        raise _PLACE.error("give a setting and its values, such as agents=1,2,3")
    name = AGENTS if name == "agents" else name
    if meant := [full for full in _names(plan) if full.endswith(f".{name}")]:
        raise _PLACE.error(f"give the setting's full name: {' or '.join(meant)}")
    plans = {value: with_setting(plan, name, _parsed(value)) for value in values}
    for each in plans.values():
        check_plan(each, _PLACE)
    return name, plans


def with_setting(plan: Plan, name: str, value: object) -> Plan:
    """`name` is dotted, and `value` is as a plan file would hold it."""
    first, *rest = name.split(".")
    for key in reversed(rest):
        value = {key: value}
    check_keys({first: value}, (*Config.__struct_fields__, "simulation"), _PLACE)
    if first == "simulation":
        settings = read_table(value, SimulationSettings, _PLACE.key(first), plan.simulation)
        return attrs.evolve(plan, simulation=settings)
    return attrs.evolve(plan, config=read_config({first: value}, _PLACE, plan.config))


def _parsed(value: str) -> object:
    """The plan's reader takes numbers, flags and durations as text, so only lists are left."""
    if value.startswith("[") and value.endswith("]"):
        return [_unquoted(entry) for entry in value[1:-1].split(",") if entry.strip()]
    return _unquoted(value)


def _unquoted(value: str) -> str:
    return value.strip().strip("\"'")


def _names(plan: Plan) -> list[str]:
    return [*_leaves(plan.config, ""), *_leaves(plan.simulation, "simulation.")]


def _leaves(table: Struct, prefix: str) -> Iterator[str]:
    for key in table.__struct_fields__:
        if isinstance(inner := getattr(table, key), Struct):
            yield from _leaves(inner, f"{prefix}{key}.")
        else:
            yield prefix + key
