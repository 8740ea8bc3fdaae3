"""Gives each path in a repository one spelling, so that equal paths compare equal."""

import posixpath
import re
from collections.abc import Iterable

from adapters.project.plans.model import MAX_GLOBS, MAX_NAMED_PATHS, MAX_PATH, MAX_PATH_LEVELS
from adapters.support.reading.place import Place
from adapters.support.reading.values import as_text, describe

_OUTSIDE = re.compile(r"/|[A-Za-z]:/|(?:~|\.\.)(?:/|$)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


class PathError(ValueError):
    """The text names nothing inside a repository. The message reads on from the path."""


def normalise_path(text: str) -> str:
    """The path, folder or glob with forward slashes, and no `./` or trailing slash."""
    if not text.strip():
        raise PathError("is an empty path")
    if _CONTROL.search(text):
        # In double quotes, TOML reads the \t of "src\tests" as a tab.
        raise PathError("holds a control character; write the path with forward slashes")
    path = posixpath.normpath(text.strip().replace("\\", "/"))
    if path == ".":
        raise PathError('is the whole repository; write "**" if you mean that')
    if _OUTSIDE.match(path):
        raise PathError("leaves the repository; write the path from the repository's root")
    if not is_within_limits(path):
        raise PathError(f"is over the limit of {MAX_PATH:,} characters or {MAX_PATH_LEVELS} levels")
    return path if path == path.strip() else normalise_path(path)  # as of "./ a" and "a /"


def is_within_limits(path: str) -> bool:
    return len(path) <= MAX_PATH and path.count("/") < MAX_PATH_LEVELS


def has_too_many_globs(paths: Iterable[str]) -> bool:
    """Brackets do not count, since many real files have them in their names."""
    return sum("*" in path or "?" in path for path in paths) > MAX_GLOBS


def everything_if_too_many(paths: tuple[str, ...]) -> tuple[str, ...]:
    """For an issue, which nobody is there to correct. A needless wait beats a missed overlap."""
    return ("**",) if len(paths) > MAX_NAMED_PATHS or has_too_many_globs(paths) else paths


def as_paths(values: Iterable[object], place: Place) -> tuple[str, ...]:
    """Normalised, in the order given, without repeats."""
    paths = tuple(dict.fromkeys(_as_path(value, place) for value in values))
    if has_too_many_globs(paths):
        raise place.error(f"there are more globs than the limit of {MAX_GLOBS}; name their folders")
    return paths


def _as_path(value: object, place: Place) -> str:
    try:
        return normalise_path(as_text(value, place))
    except PathError as error:
        raise place.error(f"{describe(value)} {error}") from error
