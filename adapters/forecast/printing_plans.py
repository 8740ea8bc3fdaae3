"""Prints the forecast of a plan, or of several choices side by side."""

from rich.console import Console
from rich.text import Text

from adapters.forecast.plans import files_unnamed
from adapters.forecast.printing import (
    CAUSES,
    amount,
    duration,
    in_words,
    money,
    print_histogram,
    print_limits,
    print_mishaps,
    print_spreads,
    some,
)
from adapters.forecast.summary import Summary
from adapters.plans.model import Plan
from adapters.report.printing import grid, heading
from adapters.report.text import counted, one_line


def print_forecast(console: Console, summary: Summary, plan: Plan, faults: str) -> None:
    console.print(Text(f"{counted(len(summary.runs), 'run')} of {_size(plan)}", "bold"))
    print_spreads(console, summary)
    print_histogram(console, summary)
    print_limits(console, summary)
    print_mishaps(console, summary)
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
        print_mishaps(console, summary, f"With {one_line(value)}, ")
    _print_notes(console, list(summaries.values()), plan, faults)


def _print_first_limits(console: Console, summaries: dict[str, Summary]) -> None:
    rows = []
    for value, summary in summaries.items():
        if summary.limits:
            first, *rest = summary.limits
            then = f"; then {CAUSES[rest[0].cause]}, {rest[0].share:.0%}" if rest else ""
            rows.append((one_line(value), f"{first.share:.0%}", in_words(first) + then))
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
