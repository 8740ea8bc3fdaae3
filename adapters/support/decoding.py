"""Decodes JSON that another program wrote, with one error for all that can be wrong with it."""

from typing import Any, TypeVar, overload

import msgspec

from adapters.support.nesting import TOO_DEEP, is_too_deep

T = TypeVar("T")


@overload
def decode_json(json: bytes, kind: type[T]) -> T: ...
@overload
def decode_json(json: bytes, kind: object = Any) -> Any: ...
def decode_json(json: bytes, kind: Any = Any) -> Any:
    """Raises only `msgspec.DecodeError`."""
    if is_too_deep(json):
        raise msgspec.DecodeError(TOO_DEEP)
    try:
        return msgspec.json.decode(json, type=kind)
    except UnicodeDecodeError as error:
        raise msgspec.DecodeError("it is not UTF-8") from error
