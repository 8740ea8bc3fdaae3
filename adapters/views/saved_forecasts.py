"""The forecasts that were made, so that a report can lay them beside what happened."""

import fcntl
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from adapters.project.home import Home
from adapters.support.durable import write_atomically

VERSION = 1
MOST_KEPT = 500


class Band(Struct, frozen=True):
    """The times by which 10%, 50% and 90% of the runs had finished, in ms since the epoch."""

    p10: int
    p50: int
    p90: int


class SavedForecast(Struct, frozen=True):
    at: int
    finish: Band  # of all milestones together
    milestones: dict[str, Band]  # by slug
    tickets: int  # that were left
    assumes: bool  # it stood on no history
    version: int = VERSION


def read_forecasts(home: Home) -> list[SavedForecast]:
    """Oldest first. They only inform, so a damaged line, or one of another version, is left out."""
    try:
        lines = _path(home).read_bytes().splitlines()
    except FileNotFoundError:
        return []
    found = []
    for line in lines:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            found.append(msgspec.json.decode(line, type=SavedForecast))
    return [each for each in found if each.version == VERSION]


def save_forecast(home: Home, new: SavedForecast) -> None:
    path = _path(home)
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        kept = [*read_forecasts(home), new]
        if len(kept) > MOST_KEPT:
            # The one that leaves the smallest gap says least. The first and last stay.
            del kept[min(range(1, len(kept) - 1), key=lambda n: kept[n + 1].at - kept[n - 1].at)]
        write_atomically(path, msgspec.json.Encoder().encode_lines(kept))


def _path(home: Home) -> Path:
    return home.state / "store" / "forecasts.jsonl"
