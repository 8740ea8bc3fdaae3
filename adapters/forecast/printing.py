"""Prints the parts that every forecast has."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.text import Text

from adapters.forecast.limits import Cause, Limit
from adapters.forecast.spread import Spread
from adapters.forecast.summary import Summary
from adapters.report.printing import bar, grid, heading
from adapters.report.text import counted, one_line, span
from runtime import SECOND

T = TypeVar("T")

BARS = 12  # at most
NAMED = 5  # seeds or tickets in one list
# In minutes. Above the last, a bar is a whole number of days.
_BAR_SPANS = (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)
_DAY = 24 * 60
LEAST_SHARE = 0.01

CAUSES: dict[Cause, str] = {
    "slots": "slots",
    "blockers": "a chain of blockers",
    "files": "a hot file",
    "user": "your hours and answers",
    "usage": "the usage limit",
    "landing": "the landing queue",
    "work": "the work itself",
}


def duration(seconds: float | None) -> str:
    return "never" if seconds is None else span(round(seconds * SECOND))


def amount(count: float | None) -> str:
    return f"{count or 0:,.0f}"


def money(dollars: float | None) -> str:
    return f"${dollars or 0:,.{0 if (dollars or 0) >= 10 else 2}f}"


def some(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMED:,} more" if len(names) > NAMED else ""
    return ", ".join(names[:NAMED]) + more


def with_progress(results: Iterable[T], total: int) -> list[T]:
    """Only a terminal sees the bar."""
    console = Console(stderr=True)
    if not console.is_terminal:
        return list(results)
    columns = (BarColumn(), MofNCompleteColumn(), "runs", TimeRemainingColumn())
    with Progress(*columns, console=console, transient=True) as progress:
        return list(progress.track(results, total))


def print_spreads(console: Console, summary: Summary) -> None:
    def row(name: str, spread: Spread, show: Callable[[float | None], str]) -> tuple[str, ...]:
        return name, show(spread.p10), show(spread.median), show(spread.p90)

    several = summary.milestones.items() if len(summary.milestones) > 1 else ()
    rows = [
        row("Finished in", summary.seconds, duration),
        *(row(f"  {one_line(slug)}", spread, duration) for slug, spread in several),
        row("Questions", summary.questions, amount),
        row("Cost", summary.dollars, money),
    ]
    grid(console, "<>>>", rows, header=("", "10%", "median", "90%"))


def print_histogram(console: Console, summary: Summary) -> None:
    minutes = [int(run.seconds // 60) for run in summary.runs if run.seconds is not None]
    counts: dict[str, int] = {}
    if minutes:
        step = _bar_span(min(minutes), max(minutes))
        bars = Counter(each // step for each in minutes)
        for index in range(min(bars), max(bars) + 1):
            counts[f"under {duration((index + 1) * step * 60)}"] = bars[index]
    if summary.unfinished:
        counts["never"] = len(summary.unfinished)
    heading(console, "How many runs finished when")
    most = max(counts.values())
    rows = [(name, amount(count), bar(console, count / most)) for name, count in counts.items()]
    grid(console, ">><", rows)


def _bar_span(first: int, last: int) -> int:
    days = (last - first) // (_DAY * (BARS - 1)) + 1
    return next((step for step in _BAR_SPANS if last // step - first // step < BARS), days * _DAY)


def in_words(limit: Limit) -> str:
    name = "hot files" if limit.cause == "files" and limit.on[1:] else CAUSES[limit.cause]
    return f"{name} ({one_line(some(limit.on))})" if limit.on else name


def print_limits(console: Console, summary: Summary) -> None:
    if summary.limits:
        heading(console, f"What limits the finish: {CAUSES[summary.limits[0].cause]}")
        shown = (limit for limit in summary.limits if limit.share >= LEAST_SHARE)
        grid(console, "><", [(f"{limit.share:.0%}", in_words(limit)) for limit in shown])


def print_mishaps(console: Console, summary: Summary, label: str = "") -> None:
    """The runs that did not finish or broke a promise. `label` tells one summary from another."""
    for runs, what in ((summary.unfinished, "did not finish"), (summary.broken, "broke a promise")):
        if not runs:
            continue
        told = f"{label}{len(runs):,} of {counted(len(summary.runs), 'run')} {what}"
        console.print(Text(f"\n{told}", "bold red"))
        rows = [
            (
                f"seed {run.seed}",
                one_line(f"{run.violations[0].promise}: {run.violations[0].detail}")
                if run.violations
                else f"left open: {some([f'#{number}' for number in run.unfinished])}",
            )
            for run in runs[:NAMED]
        ]
        grid(console, "<<", rows)
        if len(runs) > NAMED:
            console.print(f"  and {len(runs) - NAMED:,} more, which --json lists")
