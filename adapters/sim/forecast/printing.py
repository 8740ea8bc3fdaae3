"""The words in which a forecast's figures are printed."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from actors.base.wording import some_of
from adapters.support.text import span
from runtime import SECOND

NAMED = 5  # seeds or tickets in one list

T = TypeVar("T")


def duration(seconds: float | None) -> str:
    return "never" if seconds is None else span(round(seconds * SECOND))


def amount(count: float | None) -> str:
    return f"{count or 0:,.0f}"


def money(dollars: float | None) -> str:
    return f"${dollars or 0:,.{0 if (dollars or 0) >= 10 else 2}f}"


def some(names: Sequence[str]) -> str:
    return some_of(names, NAMED)


# Shows how far many runs have come.


def with_progress(results: Iterable[T], total: int) -> list[T]:
    """Only a terminal sees the bar."""
    console = Console(stderr=True)
    if not console.is_terminal:
        return list(results)
    columns = (BarColumn(), MofNCompleteColumn(), "runs", TimeRemainingColumn())
    with Progress(*columns, console=console, transient=True) as progress:
        return list(progress.track(results, total))
