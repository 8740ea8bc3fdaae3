"""Settings as Codex takes them on its command line, over those of the user's file."""

from collections.abc import Mapping

import tomlkit


def as_flags(config: Mapping[str, object]) -> list[str]:
    """A key may have dots but no quotes, so a path belongs in the value."""
    return [word for key, value in config.items() for word in ("-c", f"{key}={_inline(value)}")]


def _inline(value: object) -> str:
    array = tomlkit.array()  # inside one, every table is written on one line
    array.append(value)
    return array.as_string()[1:-1]
