"""File names as a message can hold them."""

from collections.abc import Iterable

_NAMES_SHOWN = 20


def shown(text: str) -> str:
    """Bytes of a file name that are not UTF-8 become escapes, since no message can hold them."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def listed(paths: Iterable[str]) -> str:
    names = sorted(paths)
    rest = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(names[:_NAMES_SHOWN]) + rest
