"""The two ways in which a request ends without its reply, and how their texts name files."""

from collections.abc import Iterable

from actors.base.wording import some_of

_NAMES_SHOWN = 20


class RefusedError(Exception):
    """Nothing happened. The text names cause and fix."""

    def __init__(self, text: str, code: str = "git", *, transient: bool = False) -> None:
        super().__init__(text)
        self.code = code
        self.transient = transient


class DoubtError(Exception):
    """It may or may not have happened."""


def listed(paths: Iterable[str]) -> str:
    return some_of(sorted(paths), _NAMES_SHOWN)
