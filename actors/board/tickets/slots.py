"""A slot is for work. A ticket that waits gives it up, and gets the next before any new start."""

from actors.base.config import Limits
from actors.board.ledger import Ledger
from actors.board.task import ALL, AT_WORK, SLOT_LIMITS, WANTS_A_SLOT, Task, Tasks
from runtime import Done


def is_slot_free(tasks: Tasks, slug: str, limits: Limits) -> bool:
    """A repair ticket has a slot of its own, and takes none of these."""
    is_capped = 0 < limits.total_agents <= tasks.count(AT_WORK, ALL)
    return not is_capped and tasks.count(AT_WORK, slug) < limits.agents


def give_up(ledger: Ledger, ticket: Task) -> None:
    if ticket.has_slot and not ticket.repair:
        ledger.ctx.rule("flow.slot")
        ledger.change(ticket.id, gave_up_slot=True)


def ask_for(ledger: Ledger, ticket: Task, limits: Limits) -> None:
    if not ticket.gave_up_slot:
        ledger.ctx.reply(Done())
        return
    ledger.store(SLOT_LIMITS, ticket.slug, limits)
    ledger.change(ticket.id, slot_asks=(*ticket.slot_asks, ledger.ctx.asked))


def hand_out(ledger: Ledger) -> None:
    """In the step that frees a slot, so that no start can get in between."""
    ctx, limits = ledger.ctx, ledger.read(SLOT_LIMITS)
    for ticket in ledger.tasks.find(WANTS_A_SLOT, ALL):
        asks = tuple(filter(ctx.is_open, ticket.slot_asks))
        if asks and is_slot_free(ledger.tasks, ticket.slug, limits[ticket.slug]):
            ctx.rule("flow.slot")
            ledger.change(ticket.id, gave_up_slot=False, slot_asks=())
            for ask in asks:
                ctx.reply(Done(), to=ask)
        elif asks != ticket.slot_asks:
            ledger.change(ticket.id, slot_asks=asks)
