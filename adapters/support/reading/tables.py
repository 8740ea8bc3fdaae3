"""Reads a table of settings into any msgspec struct, guided by the struct's own annotations."""

import operator
from typing import TypeVar

import msgspec
from msgspec import inspect

from adapters.support.reading.place import Place
from adapters.support.reading.values import (
    as_choice,
    as_duration,
    as_flag,
    as_integer,
    as_list,
    as_number,
    as_table,
    as_text,
    check_keys,
    wrong_value,
)

StructT = TypeVar("StructT", bound=msgspec.Struct)


def read_table(
    value: object, struct_type: type[StructT], place: Place, base: StructT | None = None
) -> StructT:
    """What the table leaves out comes from `base`, or else from the struct's defaults.

    Nested tables override key by key; a list replaces the one before it.
    """
    table = as_table(value, place)
    fields = {field.encode_name: field for field in msgspec.structs.fields(struct_type)}
    required = [key for key, field in fields.items() if field.required and base is None]
    check_keys(table, fields, place, required)
    changes = {
        fields[key].name: _read_field(entry, fields[key], place.key(key), base)
        for key, entry in table.items()
    }
    inherited = {} if base is None else msgspec.structs.asdict(base)
    try:
        return struct_type(**inherited | changes)
    except ValueError as error:  # a struct's own check of how its fields fit together
        raise place.error(str(error)) from error


def _read_field(
    value: object, field: msgspec.structs.FieldInfo, place: Place, base: msgspec.Struct | None
) -> object:
    inherited = _default_of(field) if base is None else getattr(base, field.name)
    value = _read(value, inspect.type_info(field.type), place, inherited)
    try:
        # msgspec covers the types and constraints for which `_read` has no words of its own.
        return msgspec.convert(value, field.type)
    except msgspec.ValidationError as error:
        raise place.error(str(error)) from error


def _default_of(field: msgspec.structs.FieldInfo) -> object:
    return field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()


def _read(value: object, kind: inspect.Type, place: Place, inherited: object = None) -> object:
    match kind:
        case inspect.Metadata(inspect.IntType() as bounds, {"title": "duration"}):
            return _within(bounds, as_duration(value, place), value, place, unit="ms")
        case inspect.Metadata(inner) | inspect.UnionType(
            [inner, inspect.NoneType()] | [inspect.NoneType(), inner]
        ):
            return _read(value, inner, place, inherited)
        case inspect.StructType(cls):
            return read_table(value, cls, place, inherited if isinstance(inherited, cls) else None)
        case inspect.DictType():
            return _read_dict(value, kind, place, inherited if isinstance(inherited, dict) else {})
        case inspect.CollectionType(item_type):
            return [
                _read(item, item_type, place.part(f"entry {position}"))
                for position, item in enumerate(as_list(value), 1)
            ]
        case inspect.LiteralType(choices):
            return as_choice(value, choices, place)
        case inspect.BoolType():
            return as_flag(value, place)
        case inspect.IntType():
            return _within(kind, as_integer(value, place), value, place)
        case inspect.FloatType():
            return _within(kind, as_number(value, place), value, place)
        case inspect.StrType(min_length=1) if value == "":
            raise place.error("the text is empty")
        case inspect.StrType(max_length=int(limit)) if len(as_text(value, place)) > limit:
            raise wrong_value(f"at most {limit} characters", value, place)
        case inspect.StrType():
            return as_text(value, place)
    return value


def _read_dict(
    value: object, kind: inspect.DictType, place: Place, inherited: dict[object, object]
) -> dict[object, object]:
    merged = dict(inherited)
    for name, entry in as_table(value, place).items():
        key = _read(name, kind.key_type, place)
        merged[key] = _read(entry, kind.value_type, place.key(name), inherited.get(key))
    return merged


def _within(
    bounds: inspect.IntType | inspect.FloatType,
    number: float,
    written: object,
    place: Place,
    unit: str = "",
) -> float:
    for bound, holds, words in (
        (bounds.gt, operator.gt, "more than"),
        (bounds.ge, operator.ge, "at least"),
        (bounds.lt, operator.lt, "less than"),
        (bounds.le, operator.le, "at most"),
    ):
        if bound is not None and not holds(number, bound):
            raise wrong_value(f"{words} {bound}{unit}", written, place)
    return number
