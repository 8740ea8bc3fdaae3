"""Prints the story and the summary of a simulated run."""

import json
from collections.abc import Sequence
from itertools import zip_longest

from rich.console import Console
from rich.table import Table
from rich.text import Text

from adapters.project.plans.model import Plan
from adapters.project.plans.simulation import Durations
from adapters.sim.report.limits import CAUSES, Limit
from adapters.sim.report.lower_bound import LowerBound
from adapters.sim.report.outcome import Outcome
from adapters.support.text import clock, counted, one_line, span
from adapters.views.shareable import may_be_shared
from adapters.views.story import Event, Tone

BAR_WIDTH = 24
FILES_SUGGESTED = 3
LEAST_SHARE = 0.01
LONG_QUEUE = 0.1  # of the time that tickets worked

_STYLE: dict[Tone, str] = {
    "plain": "",
    "good": "green",
    "trouble": "red",
    "user": "yellow",
    "quiet": "dim",
}


def print_story(console: Console, events: list[Event]) -> None:
    columns = [(clock(event.at), one_line(event.slug), event.subject) for event in events]
    widths = [max(map(len, column)) for column in zip(*columns, strict=True)]
    story = Text(no_wrap=console.is_terminal, overflow="ellipsis")
    for (time, slug, subject), event in zip(columns, events, strict=True):
        story.append(f"{time:>{widths[0]}}  {slug:{widths[1]}}  ", "dim")
        story.append(f"{subject:>{widths[2]}} ", _STYLE[event.tone] + " bold")
        story.append(one_line(event.text) + "\n", _STYLE[event.tone])
    console.print(story, soft_wrap=not console.is_terminal)


def print_summary(console: Console, outcome: Outcome, plan: Plan, faults: str) -> None:
    _print_milestones(console, outcome)
    print_limits(console, outcome.limits, outcome.lower_bound)
    _print_time(console, outcome)
    heading(console, f"You were needed {counted(outcome.questions, 'time')}")
    console.print(f"  and got {counted(outcome.reports, 'report')} that needed no answer.")
    if _is_held_by_the_lander(outcome):
        _print_queue(console, outcome, plan)
    else:
        _print_hot_files(console, outcome, plan)
    _print_verdict(console, outcome, plan, faults)


def print_limits(console: Console, limits: Sequence[Limit], bound: LowerBound | None) -> None:
    if limits:
        heading(console, f"What limits the finish: {CAUSES[limits[0].cause]}")
        shown = (limit for limit in limits if limit.share >= LEAST_SHARE)
        grid(console, "><", [(f"{limit.share:.0%}", limit.in_words) for limit in shown])
    if limits and bound:
        console.print(f"  Lower bound: {_span(bound.seconds)}, set by {CAUSES[bound.cause]}.")


def heading(console: Console, text: str) -> None:
    console.print(Text(f"\n{text}", "bold"))


def grid(
    console: Console, justify: str, rows: Sequence[Sequence[str]], header: Sequence[str] = ()
) -> None:
    """`justify` has a `<` or a `>` for each column."""
    table = Table(box=None, show_header=bool(header), header_style="dim", padding=(0, 0, 0, 2))
    for side, name in zip_longest(justify, header, fillvalue=""):
        table.add_column(Text(name), justify="right" if side == ">" else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    console.print(table)


def bar(console: Console, share: float) -> str:
    return ("#" if console.options.ascii_only else "█") * round(BAR_WIDTH * share)


def _span(seconds: float) -> str:
    return span(round(seconds * 1000))


def _print_milestones(console: Console, outcome: Outcome) -> None:
    longest = max(milestone.seconds for milestone in outcome.milestones)
    finished = sum(milestone.finished for milestone in outcome.milestones)
    total = counted(len(outcome.tickets), "ticket")
    took = f" in {_span(longest)}" if finished else ""
    console.print(Text(f"{finished} of {total} finished{took}", "bold"))
    rows = [
        (
            one_line(milestone.title),
            f"{milestone.finished} of {milestone.tickets}",
            _span(milestone.seconds),
            counted(milestone.questions, "question"),
        )
        for milestone in outcome.milestones
    ]
    grid(console, "<>><", rows)
    if added := sum(not ticket.planned for ticket in outcome.tickets):
        console.print(f"  The run itself added {counted(added, 'ticket')}: repairs or findings.")


def _print_time(console: Console, outcome: Outcome) -> None:
    time = outcome.time
    parts = {
        "working": time.working,
        "waiting for a landing": time.waiting_for_landing,
        "waiting for you": time.waiting_for_user,
    }
    whole = sum(parts.values()) or 1
    heading(console, "Where the time of started tickets went")
    rows = [
        (name, _span(seconds), f"{seconds / whole:.0%}", bar(console, seconds / whole))
        for name, seconds in parts.items()
    ]
    grid(console, "<>><", rows)


def _is_held_by_the_lander(outcome: Outcome) -> bool:
    """Files are held for as long as their tickets queue, so then they are only a symptom."""
    for_files = sum(file.seconds for file in outcome.hot_files)
    return outcome.lander_queue.seconds > max(for_files, LONG_QUEUE * outcome.time.working)


def _print_queue(console: Console, outcome: Outcome, plan: Plan) -> None:
    queue, landing = outcome.lander_queue, plan.config.landing
    heading(console, "The lander's queue held most work up")
    most = counted(queue.longest, "ticket")
    console.print(f"  Up to {most} waited in it, for {_span(queue.seconds)} in all.")
    if landing.mode != "direct" and landing.update != "auto":
        console.print('  More agents would not help. Try landing.update = "auto".')
    else:
        console.print("  More agents would not help. A quicker verify or CI would.")


def _print_hot_files(console: Console, outcome: Outcome, plan: Plan) -> None:
    hot = [file for file in outcome.hot_files if file.seconds >= 60]
    if not hot:
        heading(console, "No shared file held work up")
        return
    heading(console, "Files that held most work up")
    rows = [
        (one_line(file.path), _span(file.seconds), counted(file.tickets, "ticket")) for file in hot
    ]
    grid(console, "<><", rows)
    if not (to_share := [file.path for file in hot if may_be_shared(file.path)]):
        return
    config = plan.config
    if config.overlap.by == "files":
        key, paths, fit = "[overlap]\n    shareable", config.overlap.shareable, "merge cleanly"
    else:  # these waits come of real conflicts, which would only recur without an order
        key, paths, fit = "[landing]\n    join", config.landing.join, "only gain lines"
    console.print(f"  Keep in this setting those that {fit}, and no ticket waits for them:")
    listed = json.dumps([*paths, *to_share[:FILES_SUGGESTED]], ensure_ascii=False)
    setting = f"    {key} = {one_line(listed)}"
    console.print(Text(setting, "cyan"), soft_wrap=True)


def _print_verdict(console: Console, outcome: Outcome, plan: Plan, faults: str) -> None:
    console.print()
    for broken in outcome.violations:
        detail = one_line(broken.detail)
        console.print(Text(f"{broken.promise} broke at step {broken.step}: {detail}", "bold red"))
    if not outcome.violations:
        crashes = f" and {counted(outcome.crashes, 'forced restart')}" if outcome.crashes else ""
        console.print(Text(f"Every promise held for {outcome.steps:,} steps{crashes}.", "green"))
    own = plan.simulation.durations != Durations()
    note = (
        "Durations that the plan does not set are assumptions, not measurements."
        if own
        else "The default durations are assumptions, not measurements.\n"
        "Set your own in huntaway.toml or the plan, under [simulation.durations]."
    )
    run = f"Seed {outcome.seed}, faults {faults}, digest {outcome.digest[:12]}."
    console.print(Text(f"{note}\n{run}", "dim"))
