"""Turns data and actors into JSON and back, and refuses whatever does not fit exactly."""

from collections.abc import Hashable, Iterator
from functools import cache
from typing import Any, TypeGuard, TypeVar, cast

import attrs
import msgspec

from runtime.behaviour import ACTOR_TYPES, Actor
from runtime.data import DATA_TYPES, Data, tag_of

T = TypeVar("T")


class DecodeError(Exception):
    """Stored bytes do not fit the types of this version."""


encode = msgspec.json.Encoder().encode
_tag_and_fields = msgspec.json.Decoder(tuple[str, dict[str, Any]]).decode


def decode(blob: bytes | msgspec.Raw, kind: type[T]) -> T:
    try:
        value: T = _decoder(cast(Hashable, kind)).decode(blob)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DecodeError(f"cannot read a stored {kind.__name__}: {error}") from error
    return value


def require_storable(value: object, kind: type) -> None:
    """Raises unless `value` would load again. Encoding alone checks no field's type."""
    decode(encode(value), kind)


def encode_actor(actor: Actor) -> bytes:
    return encode((actor.tag, actor))


def decode_actor(blob: bytes) -> Actor:
    try:
        tag, fields = _tag_and_fields(blob)
        if tag not in ACTOR_TYPES:
            raise DecodeError(f"cannot read a stored actor: no actor has the tag {tag!r}")
        kind: Any = ACTOR_TYPES[tag]
        if unknown := sorted(_unknown_fields(kind, fields)):
            raise DecodeError(f"cannot read a stored {tag}: it has no field {unknown[0]!r}")
        actor: Actor = msgspec.convert(fields, kind, str_keys=True, dec_hook=_by_tag)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DecodeError(f"cannot read a stored actor: {error}") from error
    return actor


def _unknown_fields(kind: Any, fields: dict[str, Any]) -> Iterator[str]:
    """Of an actor and its parts. msgspec would pass over them, and so hide a rename."""
    names, parts = _layout(kind)
    yield from fields.keys() - names
    for name, part in parts.items():
        if isinstance(value := fields.get(name), dict):
            yield from (f"{name}.{inner}" for inner in _unknown_fields(part, value))


@cache
def _layout(kind: Any) -> tuple[set[str], dict[str, type]]:
    """The names of an attrs class's fields, and the types of those that are parts."""
    types = {field.name: field.type for field in attrs.fields(kind)}
    return set(types), {name: part for name, part in types.items() if is_part(part)}


def is_part(kind: object) -> TypeGuard[type]:
    """An actor's field may be an attrs class, for state that changes together."""
    return isinstance(kind, type) and attrs.has(kind)


def tagged_types() -> dict[str, type[Data]]:
    """Every data type that names a tag of its own."""
    return _tagged_types(len(DATA_TYPES))


@cache
def _tagged_types(defined: int) -> dict[str, type[Data]]:
    types: dict[str, type[Data]] = {}
    for kind in DATA_TYPES[:defined]:
        tag = tag_of(kind)
        # Without a tag of its own, a struct takes its class name or the tag of its base.
        if tag != kind.__name__ and types.setdefault(tag, kind) is not kind:
            raise TypeError(f"{kind.__qualname__} and {types[tag].__qualname__} share a tag")
    return types


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind, dec_hook=_by_tag)


def _by_tag(_: type, value: Any) -> Any:
    tag = value.get("type") if isinstance(value, dict) else None
    if not isinstance(tag, str) or tag not in tagged_types():
        raise ValueError(f"no type has the tag {tag!r}")
    return msgspec.convert(value, tagged_types()[tag], str_keys=True, dec_hook=_by_tag)
