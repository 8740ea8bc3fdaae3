"""`huntaway status`."""

import time
from functools import partial

import click
from msgspec.structs import replace

from adapters.daemon import api, build, client, exit_reason
from adapters.project.home import Home
from adapters.support.text import SECOND, counted, one_line, span, ticket_list
from adapters.ui.cli.arguments import here, json_option
from adapters.ui.cli.printing import SHORTEST_TITLE, clipped, echo, echo_json, echo_wrapped, width
from adapters.views import shapes

TRAINS_SHOWN = 3  # of those that have ended

_HEADS = ("ticket", "stage", "for", "time", "cost", "context")
_LOOSE = "general"  # the slug of loose tickets
_COLOUR = {"finished": "green", "failed": "red", "interrupted": "red", "cleanup_failed": "red"}


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also tickets that ended long ago.")
@json_option
def status(everything: bool, as_json: bool) -> None:
    """Show every ticket's stage, and what it waits on."""
    home = here()
    found = read_status(home, everything=everything)
    if found.running and build.differs(home, quickly=True):
        found = replace(found, problem=f"{build.OtherBuildError()}\n{found.problem}".strip())
    if as_json:
        echo_json(found)
        return
    if not (found.milestones or found.assignments or found.budgets):
        echo("Nothing is under way. `huntaway run PLAN` or `huntaway run SLUG` begins.")
    elif not found.running:
        echo("The daemon is not running, so nothing moves. `huntaway run` starts it.", fg="yellow")
    if found.problem:
        echo_wrapped(found.problem, fg="red")
    if found.paused:
        echo("Paused: nothing new starts until `huntaway resume`.", fg="yellow")
    if resets := found.rate_limit_resets_at:
        when = time.strftime("%H:%M", time.localtime(resets / SECOND))
        echo(f"GitHub's rate limit is reached. Requests wait until {when}.", fg="yellow")
    has_notice = found.problem or found.paused or found.rate_limit_resets_at
    groups = _groups(found, everything=everything)
    for place, (heading, tickets) in enumerate(groups):
        if place or has_notice or not (found.running and found.milestones):
            echo()
        echo_wrapped(heading, bold=True)
        _print_tickets(tickets)
    shown = sum(len(tickets) for _, tickets in groups)
    if older := len(found.tickets) + found.tickets_left_out - shown:
        echo(f"\n{counted(older, 'older ticket')} left out: `huntaway status --all`", dim=True)
    if groups:
        _print_lander(found.lander)
    if found.assignments:
        _print_assignments(found.assignments, gap=bool(groups))
    if (found.budgets or found.cost) and (groups or found.assignments):
        echo()
    if found.cost:
        echo_wrapped(found.cost.in_words, "Cost so far: ")
    for budget in found.budgets:
        _print_budget(budget)
    if found.usage_windows or found.usage_limits:
        _print_usage(found)
    _print_needs(found)


def read_status(home: Home, *, everything: bool = False) -> shapes.Status:
    try:
        return client.call(home, api.ReadStatus(everything), shapes.Status)
    except client.NotRunningError:
        from adapters.daemon.storage import read_state
        from adapters.daemon.tallies import read_tallies
        from adapters.ports.assistant.core.launches import Launches
        from adapters.ports.assistant.core.spending import spent_by
        from adapters.views.status import UNREAD, status_of

        state, now = read_state(home, without=UNREAD), round(time.time() * SECOND)
        problem, usage = exit_reason.read(home), partial(spent_by, Launches(home))
        return status_of(
            state,
            read_tallies(home, state),
            now,
            usage,
            running=False,
            problem=problem,
            everything=everything,
        )


def _groups(found: shapes.Status, *, everything: bool) -> list[tuple[str, list[shapes.Ticket]]]:
    """Headings with their tickets. A milestone that is over shows while it has work left."""
    by_slug: dict[str, list[shapes.Ticket]] = {}
    for ticket in found.tickets:
        by_slug.setdefault(ticket.slug, []).append(ticket)
    groups = [(_heading(each), by_slug.pop(each.slug, [])) for each in found.milestones]
    for slug, tickets in by_slug.items():
        if slug == _LOOSE:
            groups.append(("Loose tickets", tickets))
        elif everything or any(each.stage not in ("finished", "cancelled") for each in tickets):
            groups.append((f"{one_line(slug)}: not running", tickets))
    return groups


def _heading(milestone: shapes.Milestone) -> str:
    finished, count = milestone.finished_count, milestone.ticket_count
    progress = f", {finished} of {count} finished" if count else ""
    return f"{one_line(milestone.title or milestone.slug)}: {milestone.life}{progress}"


def _print_tickets(tickets: list[shapes.Ticket]) -> None:
    if not tickets:
        return
    columns = {head: cells for head, *cells in zip(_HEADS, *map(_cells, tickets), strict=True)}
    head, *rows = _aligned(columns)
    if len(head) + SHORTEST_TITLE > width():
        head, *rows = _aligned(columns | {"for": []})
    echo(f"{head}title", dim=True)
    indent = " " * head.index("stage")
    for ticket, row in zip(tickets, rows, strict=True):
        title = clipped(one_line(ticket.label), len(head))
        echo(row + title, fg=_COLOUR.get(ticket.stage), dim=ticket.stage == "cancelled")
        if ticket.waits_on:
            echo_wrapped(f"waits on {one_line(ticket.waits_on)}", indent, fg="yellow")
        if ticket.lands_after:
            echo_wrapped(f"lands after {ticket_list(ticket.lands_after)}", indent, dim=True)
        if ticket.resting:
            echo_wrapped(f"resting until needed: {', '.join(ticket.resting)}", indent, dim=True)


def _aligned(columns: dict[str, list[str]]) -> list[str]:
    """The heads, and a line for each row. A column that nothing is known of takes no room."""
    padded = []
    for head, cells in columns.items():
        if any(cells):
            room = max(len(head), *map(len, cells))
            padded.append([cell.ljust(room) for cell in (head, *cells)])
    return ["  ".join(("", *cells, "")) for cells in zip(*padded, strict=True)]


def _print_lander(lander: shapes.Lander) -> None:
    if not (lander.train or lander.queue or lander.ended_trains):
        return
    echo("\nLander", bold=True)
    for ended in lander.ended_trains[-TRAINS_SHOWN:]:
        echo_wrapped(one_line(ended.summary), f"  train {ended.number}  ", dim=True)
    if train := lander.train:
        aboard = ", ".join(f"#{number}" for number in train.tickets)
        echo_wrapped(f"{train.doing_in_words} {aboard}", f"  train {train.number}  ")
    if lander.queue:
        queue = ", ".join(f"#{number}" for number in lander.queue)
        lead = "  queue".ljust(len(f"  train {train.number if train else 0}  "))
        echo_wrapped(f"{queue}, waiting on {one_line(lander.queue_waits_on)}", lead, fg="yellow")


def _print_assignments(assignments: tuple[shapes.Assignment, ...], *, gap: bool) -> None:
    echo("\nAssignments" if gap else "Assignments", bold=True)
    room = max(len(each.id) for each in assignments)
    for each in assignments:
        state = ", ".join(filter(None, (*each.labels, each.worker)))
        colour = "red" if "late" in each.labels else None
        echo_wrapped(one_line(f"{each.title} ({state})"), f"  {each.id:<{room}}  ", fg=colour)


def _print_budget(budget: shapes.Budget) -> None:
    is_paused = budget.state == "paused"
    name = one_line(budget.title or budget.run)
    line = f"Budget of {name}: {budget.spending}{', paused' if is_paused else ''}"
    echo_wrapped(line, fg="yellow" if is_paused else None)


def _print_usage(found: shapes.Status) -> None:
    now = round(time.time() * SECOND)
    windows = (
        f"{found.label_of(each)} {each.percent}%, resets in {span(max(each.resets_at - now, 0))}"
        for each in found.usage_windows
    )
    echo()
    if found.usage_windows:
        echo_wrapped(f"Usage: {'; '.join(windows)}")
    for limit in found.usage_limits:
        outlook = (
            "needs credits"
            if limit.retry_at is None
            else f"is tried again in {span(max(limit.retry_at - now, 0))}"
        )
        echo_wrapped(f"{one_line(limit.kind)} is at its usage limit, and {outlook}.", fg="yellow")
    if found.keeps_reserve:
        echo_wrapped("No ticket starts until the reset, or `huntaway resume`.", fg="yellow")


def _print_needs(found: shapes.Status) -> None:
    if found.prompting or found.troubles or found.open_questions:
        echo()
    for trouble in found.troubles:
        echo_wrapped(trouble, fg="yellow")
    for session in found.prompting:
        echo_wrapped(f"{session} waits for you at a prompt, in the tab of that name", fg="yellow")
    if found.open_questions:
        echo(f"{counted(found.open_questions, 'question')} for you: `huntaway inbox`", fg="yellow")


def _cells(ticket: shapes.Ticket) -> tuple[str, ...]:
    holder = "taken" if ticket.taken else "with you" if ticket.with_you else ""
    prompt = "at a prompt" if ticket.at_prompt else ""
    train = f"in train {ticket.train}" if ticket.train else ""
    return (
        f"#{ticket.number}",
        holder or prompt or train or ticket.review or ticket.stage.replace("_", " "),
        "" if ticket.stage_seconds is None else span(ticket.stage_seconds * SECOND),
        "" if ticket.seconds is None else span(ticket.seconds * SECOND),
        "" if ticket.cost_usd is None else f"${ticket.cost_usd:.2f}",
        "" if ticket.context_percent is None else f"{ticket.context_percent:.0f}%",
    )
