"""Refuses a misspelt name. It would match nothing, so a test that rules it out could not fail."""

import difflib
import re
from collections.abc import Collection, Mapping
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin

import msgspec

from actors.base import names
from actors.base.config import SessionRole
from adapters.sim.simulation import CLIENT
from adapters.sim.user import USER
from runtime import AnyMessage, Data
from runtime.data import DATA_TYPES, tag_of


def require_known(name: str, known: Collection[str], what: str) -> None:
    __tracebackhide__ = True
    if name not in known:
        nearest = difflib.get_close_matches(name, known, n=1)
        hint = f": did you mean {nearest[0]!r}?" if nearest else ""
        raise LookupError(f"there is no {what} {name!r}{hint}")


def require_literal(name: str, literal: object, what: str) -> None:
    __tracebackhide__ = True
    require_known(name, [each for each in _options(literal) if isinstance(each, str)], what)


@cache
def type_tagged(tag: str) -> type[Data]:
    types = {tag_of(each): each for each in DATA_TYPES if each.__struct_config__.tag}
    require_known(tag, types, "message")
    return types[tag]


def require_fields(kind: type[Data], wanted: Mapping[str, object]) -> None:
    types = {field.name: field.type for field in msgspec.structs.fields(kind)}
    for key, value in wanted.items():
        if key in ("sender", "to"):
            if not isinstance(value, str):
                raise TypeError(f"{key} takes the start of a name, not {value!r}")
            require_actor(value)
            continue
        require_known(key, dir(kind), f"field of {tag_of(kind)} called")
        if types.get(key) is AnyMessage and isinstance(value, str):
            type_tagged(value)
        elif key in types and isinstance(value, str | int):
            _require_value(value, types[key], f"{key} of {tag_of(kind)}")
            if key == "session" and isinstance(value, str):
                require_session(value)


def _require_value(value: str | int, annotation: object, what: str) -> None:
    """Only for fields of words and numbers: a text is also matched against a struct's tag."""
    options = [each for each in _options(annotation) if each is not NoneType]
    words = [each for each in options if isinstance(each, str)]
    if words and words == options:
        require_known(str(value), words, f"{what} called")
    elif options in ([str], [int]) and isinstance(value, str) != (options == [str]):
        raise TypeError(f"the {what} is {'a text' if str in options else 'a number'}: {value!r}")


def _options(annotation: object) -> list[object]:
    """The types of a union, with each literal and enum spelt out as its values."""
    if get_origin(annotation) in (Literal, Union, UnionType):
        return [each for part in get_args(annotation) for each in _options(part)]
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return [each.value for each in annotation]
    return [annotation]


def require_actor(name: str) -> None:
    """Only the first word can be checked: the rest names a milestone or a ticket."""
    require_known(_first_word(name), _first_words_of_actors(), "actor whose name starts with")


def require_session(name: str) -> None:
    require_known(_first_word(name), ("", *get_args(SessionRole)), "role")


@cache
def _first_words_of_actors() -> frozenset[str]:
    fixed = (value for key, value in vars(names).items() if key.isupper())
    every = ("", CLIENT, USER, *get_args(SessionRole), *fixed)
    return frozenset(_first_word(name) for name in every if isinstance(name, str))


def _first_word(name: str) -> str:
    return re.split(r"\W", name, maxsplit=1)[0]
