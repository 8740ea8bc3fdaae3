"""Loose tickets run under the standing slug, whether their issues have a milestone or not."""

from collections.abc import Callable, Iterable

import attrs

from actors.base import names
from actors.board.stages import Stage
from actors.board.task import TASKS, Task, Tasks
from actors.ports.issues import Candidate, Issue
from runtime import Context

IsAlive = Callable[[str], bool]  # by the name of an actor

_UNFINISHED = TASKS.index(
    lambda task: (
        (task.slug,) if task.number and task.slug == names.GENERAL and not task.has_ended else ()
    ),
    lambda task: task.number,
)


@attrs.frozen
class LooseSelection:
    taken: tuple[Issue, ...]
    passed_over: tuple[str, ...]  # a sentence for each


def select(candidates: Iterable[Candidate], tasks: Tasks, is_alive: IsAlive) -> LooseSelection:
    taken, passed_over = [], []
    for candidate in candidates:
        key = names.ticket_id(candidate.issue.number)
        if why := _why_not(candidate, tasks.get(key), is_alive):
            passed_over.append(f"{key} is passed over: {why}.")
        else:
            taken.append(candidate.issue)
    return LooseSelection(tuple(taken), tuple(passed_over))


def is_led_elsewhere(ticket: Task, is_alive: IsAlive) -> bool:
    """A milestone that runs keeps its tickets."""
    return ticket.slug not in ("", names.GENERAL) and is_alive(names.orchestrator(ticket.slug))


def comes_back_loose(ticket: Task, is_alive: IsAlive) -> bool:
    """Giving a ticket back is no reason to start the rest of a milestone that rests."""
    is_led = ticket.on_hold or is_alive(names.orchestrator(ticket.slug))
    return ticket.slug != names.GENERAL and not is_led


def loose_numbers(ctx: Context) -> tuple[int, ...]:
    return tuple(ticket.number for ticket in ctx.read(TASKS).scan(_UNFINISHED, names.GENERAL))


def runs_loose(milestone: int, ctx: Context) -> bool:
    """Whether an issue of this milestone has yet to land as a loose ticket."""
    tickets = ctx.read(TASKS).scan(_UNFINISHED, names.GENERAL)
    return ctx.is_alive(names.orchestrator(names.GENERAL)) and any(
        ticket.agent or ticket.wants_agent or ticket.taken
        for ticket in tickets
        if ticket.milestone == milestone
    )


def _why_not(candidate: Candidate, ticket: Task | None, is_alive: IsAlive) -> str:
    if candidate.issue.state != "open":
        return "it is closed"
    if ticket and (why := _why_not_again(ticket, is_alive)):
        return why
    # The pull request of a ticket that was left unfinished is its own.
    if others := [pull for pull in candidate.pulls if not ticket or pull != ticket.work.pull]:
        return f"pull request #{others[0]} is open for it"
    if candidate.assigned_to:
        return f"it is assigned to {', '.join(candidate.assigned_to)}"
    return ""


def _why_not_again(ticket: Task, is_alive: IsAlive) -> str:
    retry = f"`huntaway retry {ticket.number}` takes it up again"
    if ticket.is_done and not ticket.agent:
        return "it has run already"
    if ticket.is_with_the_user:
        return f"you have taken it over; `huntaway give-back {ticket.number}` ends that"
    if ticket.slug and (ticket.parked or ticket.stage == Stage.CANCELLED):
        return f"it {'is parked' if ticket.parked else 'was cancelled'}; {retry}"
    if ticket.agent or (ticket.slug and is_alive(names.orchestrator(ticket.slug))):
        return f"it runs already, in {ticket.slug}"
    return ""
