"""Prints the forecast of a live run."""

from collections.abc import Iterator
from datetime import datetime

from rich.console import Console
from rich.text import Text

from adapters.sim.forecast.printing import amount, duration
from adapters.sim.forecast.result import Basis, Forecast
from adapters.sim.report.printing import grid, heading, print_limits
from adapters.support.text import counted, one_line, span, ticket_list
from adapters.views.saved_forecasts import Band
from runtime import DAY, SECOND

ASSUMED = "assumed"

_DURATIONS = {
    "workspace": "Setting up a worktree",
    "plan": "A plan",
    "refine": "Refining a plan",
    "execute": "Carrying a plan out",
    "fix": "A fix",
    "verify": "A verify",
    "review": "A review",
    "ci": "CI",
    "answer": "Your answer",
}
_RATES = {
    "question": "A plan has questions",
    "extra_file": "A plan adds a file",
    "failed_verify": "A change fails its verify",
    "flaky_verify": "A verify breaks down",
    "flaky_test": "A train fails by chance",
    "finding": "A review has findings",
    "false_finding": "Findings are dismissed",
    "conflict": "A shared file conflicts",
    "prompt": "A session stops for you",
    "flaky_ci": "CI needs a rerun",
    "red_pull": "A pull request fails CI",
    "broken_base": "A landing fails CI",
}


def print_forecast(console: Console, forecast: Forecast) -> None:
    console.print(Text(_headline(forecast), "bold"))
    for caveat in _caveats(forecast):
        console.print(Text(caveat, "yellow"))
    if forecast.finish:
        console.print()
        _print_times(console, forecast)
        print_limits(console, forecast.limits, forecast.lower_bound)
    if forecast.held:
        heading(console, "Not counted, since they cannot finish without you")
        by_reason: dict[str, list[int]] = {}
        for each in forecast.held:
            by_reason.setdefault(each.why, []).append(each.ticket)
        grid(console, "<<", [(ticket_list(own), one_line(why)) for why, own in by_reason.items()])
    if forecast.tickets:
        _print_basis(console, forecast)


def _headline(forecast: Forecast) -> str:
    if not forecast.tickets:
        return f"No ticket is left{' that can finish without you' if forecast.held else ''}."
    left = f"{counted(forecast.tickets, 'ticket')} to go"
    if not (finish := forecast.finish):
        return f"{left}, and no run finished them all."
    when = _moment(finish.p50, forecast.at)
    return f"{left}: done at about {when}, in {span(finish.p50 - forecast.at)}."


def _caveats(forecast: Forecast) -> Iterator[str]:
    if forecast.tickets and forecast.assumes:
        yield "This only assumes: the journal holds no finished work of a session yet."
    if forecast.tickets and forecast.daemon_is_down:
        yield "The daemon is down. The times hold if you start it now, with `huntaway run`."
    if forecast.tickets and forecast.paused:
        yield "The work is paused. The times hold if you `huntaway resume` now."
    for slug in forecast.over_budget:
        yield f"A limit has paused {one_line(slug)}. The times hold if you lift it now."
    for slug in forecast.without_tickets:
        yield f"{one_line(slug)} has no tickets on the board yet, and is not counted."
    if forecast.unfinished_runs:
        runs = f"{forecast.unfinished_runs:,} of {counted(forecast.runs, 'run')}"
        rest = " The times are those of the others." if forecast.finish else ""
        yield f"{runs} did not finish {ticket_list(forecast.unfinished_tickets)}.{rest}"
    for error in forecast.errors[:1]:
        yield f"A run ended on a bug in huntaway: {one_line(error)}"


def _print_times(console: Console, forecast: Forecast) -> None:
    def row(name: str, band: Band | None) -> tuple[str, ...]:
        if band is None:
            return name, "never", "never", "never"
        return name, *(_moment(each, forecast.at) for each in (band.p10, band.p50, band.p90))

    several = forecast.milestones if len(forecast.milestones) > 1 else ()
    rows = [row("Finished by", forecast.finish)]
    rows += (row(f"  {one_line(each.slug)}", each.finish) for each in several)
    if asked := forecast.questions:
        rows.append(("Questions", *map(amount, (asked.p10, asked.median, asked.p90))))
    grid(console, "<>>>", rows, header=("", "10%", "median", "90%"))


def _print_basis(console: Console, forecast: Forecast) -> None:
    basis = forecast.basis
    journal = f"{duration(basis.journal_seconds)} of journal"
    landed = counted(basis.landed, "landing")
    heading(console, f"{counted(forecast.runs, 'run')}, on {journal} with {landed}")
    rows = [
        (_DURATIONS[kind], duration(each.median_seconds), _cases(kind, each.cases, basis))
        for kind, each in basis.durations.items()
    ]
    rows += (
        (_RATES[event], f"{r.chance:.0%}", f"{r.happened:,} of {r.cases:,}" if r.cases else ASSUMED)
        for event, r in basis.rates.items()
    )
    hours = basis.hours
    source = {
        "given": "as given",
        "journal": "from your answers",
        "assumed": "assumed; see --hours",
    }
    rows.append(("Your hours", f"{hours.from_hour}-{hours.to_hour}", source[hours.source]))
    rows += _usage(forecast)
    grid(console, "<><", rows)
    if basis.github_trouble:
        console.print(Text(f"\nGitHub gave no CI times: {one_line(basis.github_trouble)}"))
    if unnamed := forecast.without_files:
        name = "names" if len(unnamed) == 1 else "name"
        told = f"{counted(len(unnamed), 'ticket')} {name} no files ({ticket_list(unnamed)})"
        console.print(Text(f"\n{told}, so any wait for a shared file is missing from the times."))


def _cases(kind: str, cases: int, basis: Basis) -> str:
    if kind == "ci" and basis.ci_from_github:
        return f"{counted(cases, 'case')}, {basis.ci_from_github:,} from GitHub"
    return counted(cases, "case") if cases else ASSUMED


def _usage(forecast: Forecast) -> Iterator[tuple[str, str, str]]:
    if not forecast.basis.windows:
        yield "Usage limit", "unknown", "no session has reported one"
    are_several = len({window.kind for window in forecast.basis.windows}) > 1
    for window in forecast.basis.windows:
        name = one_line(f"{window.kind} {window.name}" if are_several else window.name)
        rate = window.percent_an_hour
        use = "its rise is assumed" if rate is None else f"{rate:.1f}% more for an hour's work"
        reset = _moment(window.resets_at, forecast.at)
        yield f"The {name} limit", f"{window.percent}%", f"until {reset}; {use}"


def _moment(time: int, now: int) -> str:
    then, today = (datetime.fromtimestamp(each / SECOND).astimezone() for each in (time, now))
    if then.date() == today.date():
        return f"{then:%H:%M}"
    return f"{then:%a %H:%M}" if time - now < 6 * DAY else f"{then:%d %b %H:%M}"
