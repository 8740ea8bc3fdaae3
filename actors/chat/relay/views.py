"""The inbox and the milestones, short enough for a phone."""

from itertools import islice

from actors.base import names
from actors.base.items import ITEMS, OPEN, SHELF, question_id
from actors.base.words import Listing
from actors.board.stages import Stage
from actors.board.task import IN_FLIGHT, TASKS, Task, base_of
from actors.board.tickets.loose import loose_numbers
from actors.lander.queue import CURRENT, TRAINS
from runtime import Context

REPORTS_SHOWN = 10
TICKETS_SHOWN = 20  # of one milestone

_LANDED, _IN_FLIGHT, _ASIDE, _WAITING, _CANCELLED = _STANDINGS = (
    "landed",
    "in flight",
    "parked or on hold",
    "to start",
    "cancelled",
)


def _standing(ticket: Task) -> str:
    if ticket.has_landed or ticket.is_done:
        return _LANDED
    if ticket.stage == Stage.CANCELLED:
        return _CANCELLED
    if ticket.parked or ticket.on_hold:
        return _ASIDE
    return _IN_FLIGHT if ticket.agent else _WAITING


_BY_STANDING = TASKS.index(lambda task: ((task.slug, _standing(task)),) if task.number else ())


def inbox_text(listing: Listing) -> str:
    parts = list(listing.blocked)
    for item in listing.items:
        lines = [item.first_line, *([f"/draft {item.id}"] if item.draft else ())]
        for question in item.questions:
            lines.append(f"{question.number}. {question.event} ({question.id})")
            lines += (
                f"   {each.letter}) {each.label}"
                + (" (recommended)" if each.letter == question.recommended else "")
                for each in question.choices
            )
        parts.append("\n".join(lines))
    parts.append("Answer with /answer NUMBER WORDS." if listing.items else "No question is open.")
    parts += (f"Not sent yet: your answer to {each.question}." for each in listing.unsent)
    if reports := [report.line for report in listing.reports]:
        earlier = len(reports) - REPORTS_SHOWN
        more = [f"Earlier reports in the terminal: {earlier}."] if earlier > 0 else []
        parts.append("\n".join((*reports[-REPORTS_SHOWN:], *more)))
    return "\n\n".join(parts)


def milestones_text(ctx: Context) -> str:
    prefix = names.operator("")
    operators = (name for name in ctx.names() if name.startswith(prefix) and "/" not in name)
    slugs = [name.removeprefix(prefix) for name in operators]
    parts = [_milestone(slug, ctx) for slug in slugs if slug != names.GENERAL]
    if loose_numbers(ctx):
        parts.append(_milestone(names.GENERAL, ctx))
    return "\n\n".join((*_holds(ctx), *parts)) if parts else "No milestone is under way."


def _holds(ctx: Context) -> list[str]:
    base = base_of(ctx)
    holds = {
        "All work is paused.": base.paused,
        "The base branch is broken.": base.broken,
        "Work waits for the usage limit to reset.": base.limited,
        "Reviews wait for the usage limit to reset.": base.reviews_limited,
    }
    return [line for line, holds_now in holds.items() if holds_now]


def _stage_of(ticket: Task, ctx: Context) -> str:
    train = ctx.read(TRAINS).get(CURRENT)
    if train and ticket.id in train.tickets:
        return f"in train {train.number}"
    return ticket.stage.replace("_", " ")


def _milestone(slug: str, ctx: Context) -> str:
    tasks = ctx.read(TASKS)
    counts = {each: tasks.count(_BY_STANDING, (slug, each)) for each in _STANDINGS}
    tally = ", ".join(f"{count} {standing}" for standing, count in counts.items() if count)
    questions = {
        question_id(item.id, number): item.task
        for item in ctx.read(ITEMS).scan(SHELF, (OPEN, slug))
        for number in item.numbers("open")
        if item.arrival != "held"
    }
    heading = "Loose tickets" if slug == names.GENERAL else slug
    lines = [f"{heading}: {tally or 'no tickets yet'}"]
    lines += (
        f"{ticket.id} {ticket.title}: {_stage_of(ticket, ctx)}"
        for ticket in islice(tasks.scan(IN_FLIGHT, slug), TICKETS_SHOWN)
    )
    lines += (
        f"{task or slug} waits on your answer to {question}."
        for question, task in islice(questions.items(), TICKETS_SHOWN)
    )
    return "\n".join(lines)
