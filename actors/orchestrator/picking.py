"""Which of a milestone's tickets starts next."""

from actors.base.config import Config
from actors.board.runs.lookup import held_by_budget
from actors.board.stages import Stage
from actors.board.task import IN_FLIGHT, STARTABLE, TASKS, Task, base_of
from actors.board.tickets.delay import Reason
from actors.board.tickets.readiness import before_start
from actors.board.tickets.slots import is_slot_free
from runtime import Context


def may_pick(slug: str, ctx: Context) -> bool:
    """The steps after a ticket's landing come before the next pick."""
    return all(task.stage != Stage.FINISHED for task in ctx.read(TASKS).scan(IN_FLIGHT, slug))


def next_ticket(slug: str, config: Config, ctx: Context) -> Task | None:
    tasks, base = ctx.read(TASKS), base_of(ctx)
    free = is_slot_free(tasks, slug, config.limits) and not (
        base.broken or base.limited or base.paused
    )
    if free and held_by_budget(ctx, slug):
        ctx.rule("board.budget")
        free = False
    for ticket in tasks.scan(STARTABLE, slug):
        if not (free or ticket.repair):
            break  # nothing further down a long queue could start either
        delay = before_start(tasks, ticket, base, config)
        if delay is None:
            ctx.rule("pick.ready")
            if ticket.chain:
                ctx.rule("flow.chain")
            return ticket
        if delay.reason is Reason.FILES:
            ctx.rule("pick.files")
        elif delay.reason is Reason.BOUND:
            ctx.rule("flow.bound")
    return None
