"""Shows how far many runs have come."""

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

T = TypeVar("T")


def with_progress(results: Iterable[T], total: int) -> list[T]:
    """Only a terminal sees the bar."""
    console = Console(stderr=True)
    if not console.is_terminal:
        return list(results)
    columns = (BarColumn(), MofNCompleteColumn(), "runs", TimeRemainingColumn())
    with Progress(*columns, console=console, transient=True) as progress:
        return list(progress.track(results, total))
