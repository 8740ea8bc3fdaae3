"""The arguments of a select or an op, and the words in which bad ones are refused."""

import re
from collections.abc import Collection
from typing import Annotated, ClassVar, TypeVar

import msgspec
from msgspec import Meta, Struct

from actors.board import limits
from actors.board.tasks.ops import Op
from adapters.daemon.board_tools.board_view import BoardView
from adapters.daemon.board_tools.envelope import Json, WireError, at_field
from adapters.daemon.board_tools.ids import IdMaker

PAGE = 20

_ID = "A UUID, or its first 8 to 32 hex digits"

Id = Annotated[str, Meta(min_length=1, max_length=200)]
ItemId = Annotated[Id, Meta(description=f"{_ID}; #12 for a ticket, T-3 for an assignment.")]
NewId = Annotated[
    str,
    Meta(
        pattern=r"^([0-9a-fA-F]{8,32}|[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})\Z",
        description="Usually left out. A UUID to use, or the hex digits with which it begins.",
    ),
]
Count = Annotated[int, Meta(ge=0, le=10**15)]
Dollars = Annotated[float, Meta(ge=0, le=1e9)]
Version = Annotated[Count, Meta(description="Refuses the write if the version is another.")]
Limit = Annotated[int, Meta(ge=1, le=limits.MAX_PAGE)]
Cursor = Annotated[str, Meta(description="page.next of the answer before.")]

_PLACE = re.compile(r"(?P<fault>.*?)(?: - at `(?:key` in `)?\$(?P<path>[^`]*)`)?", re.DOTALL)
_OF_A_FIELD = re.compile(r"Object (missing required|contains unknown) field `(.*)`", re.DOTALL)
_LONGEST_ECHO = 200


class Arguments(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="camel"):
    """A subclass's docstring is what a model reads of it."""


class Select(Arguments, frozen=True, kw_only=True):
    is_compact: ClassVar[bool] = False  # its answer shows short ids

    @property
    def subject(self) -> str:
        """The one item that it tells of, if there is one."""
        return ""

    def read(self, board: BoardView) -> object:
        raise NotImplementedError


class OfItem(Select, frozen=True, kw_only=True):
    item_id: ItemId

    @property
    def subject(self) -> str:
        return self.item_id


class Paged(Select, frozen=True, kw_only=True):
    is_compact = True

    limit: Limit = PAGE
    cursor: Cursor = ""


class Operation(Arguments, frozen=True, kw_only=True):
    idempotency_key: str = ""

    def op(self, mint: IdMaker) -> Op:
        raise NotImplementedError


A = TypeVar("A", bound=Arguments)


def parse(given: Json, kind: type[A]) -> A:
    try:
        return msgspec.convert(given, kind)
    except msgspec.ValidationError as error:
        raise _refusal(str(error), kind) from None


def unknown_parameter(pointer: str, allowed: Collection[str]) -> WireError:
    pointer = pointer[:_LONGEST_ECHO]
    return at_field("unknown_parameter", pointer, "no such parameter", allowed=list(allowed))


def _refusal(complaint: str, kind: type[Arguments]) -> WireError:
    place = _PLACE.fullmatch(complaint)
    fault, path = (place["fault"], place["path"] or "") if place else (complaint, "")
    steps = re.findall(r"[^.\[\]]+", path)
    pointer = "".join(f"/{step}" for step in steps)
    match _OF_A_FIELD.fullmatch(fault), _type_at(steps, kind):
        case re.Match() as found, _ if found[1] == "missing required":
            return at_field("invalid_request", f"{pointer}/{found[2]}", "it is required")
        case re.Match() as found, msgspec.inspect.StructType(fields=fields):
            allowed = [field.encode_name for field in fields]
            return unknown_parameter(f"{pointer}/{found[2]}", allowed)
        case _, msgspec.inspect.LiteralType(values=values):
            fault = f"it must be one of {', '.join(map(str, values))}"
    return at_field("invalid_request", pointer, fault[:_LONGEST_ECHO])


def _type_at(steps: list[str], kind: type[Arguments]) -> msgspec.inspect.Type | None:
    found: msgspec.inspect.Type | None = msgspec.inspect.type_info(kind)
    for step in steps:
        match _bare(found):
            case msgspec.inspect.StructType(fields=fields):
                found = next((each.type for each in fields if each.encode_name == step), None)
            case msgspec.inspect.CollectionType(item_type=item):
                found = item
            case _:
                return None
    return _bare(found)


def _bare(kind: msgspec.inspect.Type | None) -> msgspec.inspect.Type | None:
    """Without its description, and without the null that may stand for it."""
    match kind:
        case msgspec.inspect.Metadata(type=inner):
            return _bare(inner)
        case msgspec.inspect.UnionType(types=(inner, msgspec.inspect.NoneType())):
            return _bare(inner)
    return kind
