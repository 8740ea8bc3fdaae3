"""Prints how many runs finished when."""

from collections import Counter

from rich.console import Console

from adapters.forecast.printing import amount, duration
from adapters.forecast.summary import Summary
from adapters.report.printing import bar, grid, heading

BARS = 12  # at most
# In minutes. Above the last, a bar is a whole number of days.
_BAR_SPANS = (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)
_DAY = 24 * 60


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
