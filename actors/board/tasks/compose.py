"""Works a type and its traits into one schema, and pins tasks to its version."""

import hashlib
from collections.abc import Callable, Iterable
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from actors.base.board_settings import BoardSettings, Registered, Resource, TaskType
from actors.board.ledger import Ledger
from actors.board.limits import LEASE_TTL, MAX_TTL, MIN_TTL
from actors.board.refusals import invalid
from actors.board.rows import SCHEMAS, Schema
from actors.board.schemas import FREE
from actors.board.task import PINNING, Task

T = TypeVar("T")


def compose(settings: BoardSettings, kind: str, traits: tuple[str, ...]) -> Schema:
    """Where two give the same key, the type wins over a trait, and a trait over later ones."""
    for name in traits:
        if name not in settings.traits:
            known = ", ".join(sorted(settings.traits)) or "none"
            raise invalid("traits", f"the config has no trait {name!r}; it has {known}")
    if kind not in settings.schemas and not traits:
        return FREE
    base = settings.schemas.get(kind) or TaskType()
    mixed = [settings.traits[name] for name in (*base.default_traits, *traits)]
    notes = (*base.notes, *(note for trait in mixed for note in trait.notes))
    seats = (*base.seats, *(seat for trait in mixed for seat in trait.seats))
    resources = [_with_ttl(each, settings) for trait in mixed for each in trait.resources]
    resources.sort(key=lambda each: each.mode != "exclusive")  # no trait may weaken another's
    return Schema(
        base.lifecycle,
        _first_of_each(notes, lambda note: note.key),
        _first_of_each(seats, lambda seat: seat.name),
        _first_of_each(resources, lambda resource: resource.key),
        {phase: advice for trait in reversed(mixed) for phase, advice in trait.dispatch.items()},
        settings.independence,
    )


def version_of(schema: Schema) -> str:
    if schema is FREE:
        return ""
    return hashlib.sha256(msgspec.json.encode(schema, order="sorted")).hexdigest()[:16]


def pinned(ledger: Ledger, task: Task, schema: Schema) -> Task:
    """Keeps the schema, and gives the task as it is to be put."""
    version = version_of(schema)
    if version and version not in ledger.read(SCHEMAS):
        ledger.store(SCHEMAS, version, schema)
    return replace(task, schema=version, lifecycle=schema.lifecycle)


def drop_if_unused(ledger: Ledger, version: str) -> None:
    if version and not ledger.tasks.count(PINNING, version):
        ledger.store(SCHEMAS, version, None)


def _with_ttl(resource: Resource, settings: BoardSettings) -> Resource:
    ttl = resource.ttl or settings.resources.get(resource.key, Registered()).ttl or LEASE_TTL
    return replace(resource, ttl=min(max(ttl, MIN_TTL), MAX_TTL))


def _first_of_each(entries: Iterable[T], key: Callable[[T], str]) -> tuple[T, ...]:
    firsts: dict[str, T] = {}
    for entry in entries:
        firsts.setdefault(key(entry), entry)
    return tuple(firsts.values())
