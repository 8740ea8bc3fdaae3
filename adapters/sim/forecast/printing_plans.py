"""Prints the forecast of a plan, or of several choices side by side."""

from collections import Counter
from collections.abc import Callable

from rich.console import Console
from rich.text import Text

from actors.base.wording import and_more
from adapters.project.plans.model import Plan
from adapters.sim.forecast.plans import files_unnamed
from adapters.sim.forecast.printing import NAMED, amount, duration, money, some
from adapters.sim.forecast.summary import Spread, Summary
from adapters.sim.report.limits import CAUSES
from adapters.sim.report.printing import bar, grid, heading, print_limits
from adapters.support.text import counted, one_line

BARS = 12  # at most
# In minutes. Above the last, a bar is a whole number of days.
_BAR_SPANS = (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)
_DAY = 24 * 60


def print_forecast(console: Console, summary: Summary, plan: Plan, faults: str) -> None:
    console.print(Text(f"{counted(len(summary.runs), 'run')} of {_size(plan)}", "bold"))
    _print_spreads(console, summary)
    _print_histogram(console, summary)
    print_limits(console, summary.limits, summary.lower_bound)
    _print_mishaps(console, summary)
    _print_notes(console, [summary], plan, faults)


def print_comparison(
    console: Console, setting: str, summaries: dict[str, Summary], plan: Plan, faults: str
) -> None:
    # A list can then wrap between its entries.
    summaries = {value.replace(",", ", "): each for value, each in summaries.items()}
    runs = counted(len(next(iter(summaries.values())).runs), "run")
    console.print(Text(f"{runs} of {_size(plan)} for each {one_line(setting)}", "bold"))
    rows = [
        (
            one_line(value),
            duration(each.seconds.median),
            duration(each.seconds.p90),
            f"{amount(each.questions.median)} / {amount(each.questions.p90)}",
            f"{money(each.dollars.median)} / {money(each.dollars.p90)}",
        )
        for value, each in summaries.items()
    ]
    both = "\nmedian / 90%"
    header = ("", "Finished in\nmedian", "90%", f"Questions{both}", f"Cost{both}")
    grid(console, ">>>>>", rows, header)
    _print_first_limits(console, summaries)
    for value, summary in summaries.items():
        _print_mishaps(console, summary, f"With {one_line(value)}, ")
    _print_notes(console, list(summaries.values()), plan, faults)


def _print_spreads(console: Console, summary: Summary) -> None:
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


def _print_mishaps(console: Console, summary: Summary, label: str = "") -> None:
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
            console.print(f"  {and_more(len(runs) - NAMED)}, which --json lists")


def _print_first_limits(console: Console, summaries: dict[str, Summary]) -> None:
    rows = []
    for value, summary in summaries.items():
        if summary.limits:
            first, *rest = summary.limits
            then = f"; then {CAUSES[rest[0].cause]}, {rest[0].share:.0%}" if rest else ""
            rows.append((one_line(value), f"{first.share:.0%}", first.in_words + then))
    if rows:
        heading(console, "What limits the finish")
        grid(console, ">><", rows)


def _size(plan: Plan) -> str:
    return counted(sum(len(milestone.tickets) for milestone in plan.milestones), "ticket")


def _print_notes(console: Console, summaries: list[Summary], plan: Plan, faults: str) -> None:
    runs = summaries[0].runs
    console.print()
    if left_out := [f"#{number}" for number in runs[0].left_out]:
        console.print(f"Left out, as on hold or behind a hold: {some(left_out)}.")
    if unnamed := files_unnamed(plan):
        console.print(
            f"No files are named in {unnamed:,} of {_size(plan)}: overlaps may be missed."
        )
    if not any(summary.broken for summary in summaries):
        console.print(Text("Every promise held.", "green"))
    seeds = f"Seeds {runs[0].seed} to {runs[-1].seed}" if runs[1:] else f"Seed {runs[0].seed}"
    note = "Durations and costs that the plan does not set are assumptions."
    console.print(Text(f"{note}\n{seeds}, faults {faults}.", "dim"))


def _print_histogram(console: Console, summary: Summary) -> None:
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
