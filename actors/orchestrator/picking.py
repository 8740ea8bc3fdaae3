"""Which of a milestone's tickets starts next."""

from actors.base.config import Config
from actors.board.runs.lookup import held_by_budget
from actors.board.stages import Stage
from actors.board.task import IN_FLIGHT, STARTABLE, TASKS, Task, base_of
from actors.board.tickets.delay import Reason
from actors.board.tickets.readiness import before_start, has_slot
from runtime import Context


def may_pick(slug: str, ctx: Context) -> bool:
    """A finished ticket keeps its slot through the steps after its landing, which come first."""
    return all(task.stage != Stage.FINISHED for task in ctx.read(TASKS).scan(IN_FLIGHT, slug))


def next_ticket(slug: str, config: Config, ctx: Context) -> Task | None:
    tasks, base = ctx.read(TASKS), base_of(ctx)
    free = has_slot(tasks, slug, config) and not (base.broken or base.limited or base.paused)
    if free and held_by_budget(ctx, slug):
        ctx.rule("board.budget")
        free = False
    for ticket in tasks.scan(STARTABLE, slug):
        if not (free or ticket.repair):
            break  # nothing further down a long queue could start either
        delay = before_start(tasks, ticket, base, config)
        if delay is None:
            ctx.rule("pick.ready")
            return ticket
        if delay.reason is Reason.FILES:
            ctx.rule("pick.files")
    return None
