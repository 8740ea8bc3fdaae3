"""The words in which a forecast's figures and limits are printed."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from actors.base.wording import some_of
from adapters.sim.forecast.limits import Cause, Limit
from adapters.support.text import one_line, span
from runtime import SECOND

NAMED = 5  # seeds or tickets in one list

CAUSES: dict[Cause, str] = {
    "slots": "slots",
    "blockers": "a chain of blockers",
    "files": "a hot file",
    "user": "your hours and answers",
    "usage": "the usage limit",
    "landing": "the landing queue",
    "work": "the work itself",
}

T = TypeVar("T")


def duration(seconds: float | None) -> str:
    return "never" if seconds is None else span(round(seconds * SECOND))


def amount(count: float | None) -> str:
    return f"{count or 0:,.0f}"


def money(dollars: float | None) -> str:
    return f"${dollars or 0:,.{0 if (dollars or 0) >= 10 else 2}f}"


def some(names: Sequence[str]) -> str:
    return some_of(names, NAMED)


def in_words(limit: Limit) -> str:
    name = "hot files" if limit.cause == "files" and limit.on[1:] else CAUSES[limit.cause]
    return f"{name} ({one_line(some(limit.on))})" if limit.on else name


# Shows how far many runs have come.


def with_progress(results: Iterable[T], total: int) -> list[T]:
    """Only a terminal sees the bar."""
    console = Console(stderr=True)
    if not console.is_terminal:
        return list(results)
    columns = (BarColumn(), MofNCompleteColumn(), "runs", TimeRemainingColumn())
    with Progress(*columns, console=console, transient=True) as progress:
        return list(progress.track(results, total))
