"""Shows a campaign while it runs, and what it found."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.text import Text

from actors.base.wording import some_of
from adapters.sim.explore.campaign import Campaign
from adapters.sim.explore.case import Case, count_tickets, rates_of
from adapters.sim.explore.findings import CampaignSummary
from adapters.support.text import counted, lines, one_line
from runtime.walk import Walked

SEEDS_NAMED = 10


@contextmanager
def showing_progress(campaign: Campaign, seeds: int | None) -> Iterator[Callable[[], None]]:
    """Gives what to call after each seed. Only a terminal sees any of it."""
    console = Console(stderr=True)
    columns = (BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}"))
    progress = Progress(*columns, console=console, transient=True)
    task = progress.add_task("", total=seeds)

    def update() -> None:
        fired = sum(map(bool, campaign.rules.values()))
        line = (
            f"{counted(campaign.seeds, 'seed')}, {counted(len(campaign.failures), 'failure')},"
            f" {fired} of {len(campaign.rules)} rules"
        )
        progress.update(task, completed=campaign.seeds, description=line)

    if console.is_terminal:
        with progress:
            yield update
    else:
        yield update


def print_findings(console: Console, findings: CampaignSummary) -> None:
    _print_rules(console, findings.rules)
    for failure in findings.failures:
        if failure.file:
            console.print(Text(f"\nSeed {failure.seed}, shrunk", "bold"))
            print_sequence(console, failure.sequence, failure.promise, failure.detail)
            console.print(one_line(f"Replay it with --replay {failure.file}"), soft_wrap=True)
    rate = findings.seeds / max(findings.seconds, 0.001)
    console.print(
        f"\n{counted(findings.seeds, 'seed')} and {findings.steps:,} steps"
        f" in {findings.seconds:.1f} s: {rate:.1f} seeds a second."
    )
    if findings.unrepeatable:
        console.print(Text(f"A second run differed: {_seeds(findings.unrepeatable)}", "bold red"))
    else:
        console.print(f"{counted(findings.reruns, 'seed')} ran again, with the same result.")
    if failed := [failure.seed for failure in findings.failures]:
        console.print(Text(f"A promise broke: {_seeds(failed)}", "bold red"))
    else:
        console.print(Text("Every promise held.", "green"))


def print_case(console: Console, case: Case) -> None:
    trouble = ", ".join((*rates_of(case.faults), *case.upsets)) or "no faults"
    work = [counted(count_tickets(case.plan), "ticket")]
    for whose, moves in (("the crew", case.crew), ("people", case.people)):
        work += [f"{counted(len(moves), 'move')} of {whose}"] if moves else []
    console.print(Text(f"{', '.join(work)}; {trouble}", "bold"))


def print_sequence(console: Console, sequence: Sequence[str], promise: str, detail: str) -> None:
    for line in sequence:
        console.print(Text(f"  {one_line(line)}"), soft_wrap=True)
    console.print(Text(f"{promise} broke: {one_line(detail)}", "bold red"), soft_wrap=True)


def print_walk(console: Console, walk: Walked) -> None:
    extent = "every interleaving" if walk.finished else "NOT finished, since it met a limit"
    verdict = counted(len(walk.failures), "failure")
    style = "bold red" if walk.failures else "green" if walk.finished else "yellow"
    console.print(Text(f"{walk.scenario}: {walk.states:,} states, {extent}, {verdict}.", style))
    for failure in walk.failures:
        console.print(Text(lines(failure)), soft_wrap=True)


def _print_rules(console: Console, rules: dict[str, int]) -> None:
    fired = {rule: count for rule, count in rules.items() if count}
    console.print(Text(f"{len(fired)} of {len(rules)} rules fired", "bold"))
    for rule, count in fired.items():
        console.print(f"{count:>12,}  {rule}")
    if never := [rule for rule in rules if rule not in fired]:
        console.print(Text(f"\nNever fired: {', '.join(never)}", "yellow"))


def _seeds(seeds: Sequence[int]) -> str:
    return f"seed {some_of([*map(str, seeds)], SEEDS_NAMED)}."
