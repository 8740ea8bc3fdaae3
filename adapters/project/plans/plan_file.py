"""Reads huntaway's own plan format."""

from collections.abc import Mapping
from typing import get_args

import attrs
from msgspec.structs import replace

from actors.base.config import Config
from adapters.project.plans.model import (
    MAX_TITLE,
    NO_SETTINGS,
    Plan,
    PlannedMilestone,
    PlannedTicket,
    Priority,
)
from adapters.project.plans.paths import as_paths
from adapters.project.plans.simulation import SimulationSettings
from adapters.support.reading.place import Place
from adapters.support.reading.syntax import parse_toml
from adapters.support.reading.tables import read_table
from adapters.support.reading.values import (
    as_choice,
    as_flag,
    as_list,
    as_table,
    as_text,
    as_ticket_number,
    check_keys,
)

_CONFIG_KEYS = Config.__struct_encode_fields__
SETTINGS_KEYS = ("simulation", *_CONFIG_KEYS)
PLAN_KEYS = ("milestone", *SETTINGS_KEYS)
MILESTONE_KEYS = ("title", "description", "draft", "ticket")
TICKET_KEYS = tuple(key for key in attrs.fields_dict(PlannedTicket) if key != "listing")


def parse_plan_file(text: str, place: Place, base: Plan = NO_SETTINGS) -> Plan:
    document = parse_toml(text, place)
    check_keys(document, PLAN_KEYS, place)
    milestones = tuple(
        _read_milestone(entry, position, place)
        for position, entry in enumerate(as_list(document.get("milestone", [])), 1)
    )
    return Plan(milestones).with_settings_of(read_tables(document, place, base))


def read_tables(document: Mapping[str, object], place: Place, base: Plan = NO_SETTINGS) -> Plan:
    """The settings that a plan and huntaway.toml may both have, as a plan with no milestone."""
    config, world = read_config(document, place, base.config), document.get("simulation", {})
    simulation = read_table(world, SimulationSettings, place.key("simulation"), base.simulation)
    return Plan((), config, simulation)


def read_config(document: Mapping[str, object], place: Place, base: Config | None = None) -> Config:
    tables = {key: table for key, table in document.items() if key in _CONFIG_KEYS}
    config = read_table(tables, Config, place, base)
    if base and config.sessions.kind != base.sessions.kind:
        config = read_table(tables, Config, place, _with_models_by_kind(base))
    exclusive = as_paths(config.overlap.exclusive, place.key("overlap").key("exclusive"))
    shareable = as_paths(config.overlap.shareable, place.key("overlap").key("shareable"))
    return replace(
        config, overlap=replace(config.overlap, shareable=shareable, exclusive=exclusive)
    )


def _with_models_by_kind(config: Config) -> Config:
    """Its `sessions.models` stay with its own kind when a plan names another."""
    sessions = config.sessions
    own = sessions.models | sessions.models_for.get(sessions.kind, {})
    models_for = sessions.models_for | ({sessions.kind: own} if own else {})
    return replace(config, sessions=replace(sessions, models={}, models_for=models_for))


def _read_milestone(value: object, position: int, file: Place) -> PlannedMilestone:
    place = file.part(f"milestone {position}")
    table = as_table(value, place)
    check_keys(table, MILESTONE_KEYS, place, required=["title"])
    return PlannedMilestone(
        title=as_text(table["title"], place.key("title"), MAX_TITLE),
        description=as_text(table.get("description", ""), place.key("description")),
        draft=as_flag(table.get("draft", False), place.key("draft")),
        tickets=tuple(
            _read_ticket(entry, place.part(f"ticket entry {index}"), file)
            for index, entry in enumerate(as_list(table.get("ticket", [])), 1)
        ),
    )


def _read_ticket(value: object, entry: Place, file: Place) -> PlannedTicket:
    table = as_table(value, entry)
    if "number" not in table:
        check_keys(table, TICKET_KEYS, entry, required=["number"])
    number = as_ticket_number(table["number"], entry.key("number"))
    place = file.ticket(number)
    check_keys(table, TICKET_KEYS, place, required=["title"])
    blockers = (
        as_ticket_number(blocker, place.key("blocked_by"))
        for blocker in as_list(table.get("blocked_by", []))
    )
    return PlannedTicket(
        number=number,
        title=as_text(table["title"], place.key("title"), MAX_TITLE),
        body=as_text(table.get("body", ""), place.key("body")),
        files=as_paths(as_list(table.get("files", [])), place.key("files")),
        blocked_by=tuple(dict.fromkeys(blockers)),
        priority=as_choice(
            table.get("priority", "none"), get_args(Priority), place.key("priority")
        ),
        on_hold=as_flag(table.get("on_hold", False), place.key("on_hold")),
    )
