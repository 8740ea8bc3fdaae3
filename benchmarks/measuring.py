"""What the benchmarks share."""

import platform
import sqlite3
from collections.abc import Callable, Mapping

import simpy


def best_of(rounds: int, sides: Mapping[str, Callable[[], float]]) -> dict[str, float]:
    """The least seconds that each side gives. They take turns, so that other load drops out."""
    turns = [{name: side() for name, side in sides.items()} for _ in range(rounds)]
    return {name: min(turn[name] for turn in turns) for name in sides}


def print_versions() -> None:
    print(
        f"Python {platform.python_version()}, SimPy {simpy.__version__},"
        f" SQLite {sqlite3.sqlite_version}, {platform.machine()}"
    )
