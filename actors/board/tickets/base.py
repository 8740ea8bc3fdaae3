"""The health of the base branch, and who may land on it."""

from msgspec.structs import replace

from actors.board.graph import earlier_than
from actors.board.ledger import Ledger
from actors.board.messages import BASE_HEALTH, PICKING, MarkBroken
from actors.board.refusals import RefusalError
from actors.board.task import BASE, BASES, Task, base_of


def require_clear_way(ledger: Ledger, ticket: Task) -> None:
    if earlier := [other.id for other in earlier_than(ledger.tasks, ticket)]:
        reason = f"{ticket.id} lands after {', '.join(earlier)}"
        raise RefusalError("dependency_unmet", reason, blockers=tuple(earlier))
    if base_of(ledger.ctx).broken and not ticket.repair:
        raise RefusalError("base_broken", "the base is broken")


def mark_broken(ledger: Ledger, request: MarkBroken) -> None:
    base = base_of(ledger.ctx)
    if base.broken or request.era < base.era:
        raise RefusalError("duplicate", "that break is known")
    if request.commit == base.commit:
        raise RefusalError("waived", "the user gave up the repair of that break")
    ledger.ctx.rule("ticket.broken-base")
    change(ledger, broken=True, commit=request.commit, repair="")


def assign_repair(ledger: Ledger, ticket_id: str, evidence: str) -> None:
    change(ledger, broken=True, repair=ticket_id)
    ledger.change(ticket_id, repair=True, work=replace(ledger[ticket_id].work, failure=evidence))


def end_break(ledger: Ledger) -> None:
    change(ledger, broken=False, repair="", era=base_of(ledger.ctx).era + 1)


def end_break_if_repair_ended(ledger: Ledger) -> None:
    repair = ledger.tasks.get(base_of(ledger.ctx).repair)
    if repair and (repair.is_done or repair.has_ended or repair.is_aside):
        end_break(ledger)


def change(ledger: Ledger, **fields: object) -> None:
    ledger.ctx.write(BASES).put(BASE, replace(base_of(ledger.ctx), **fields))
    ledger.changed.update({BASE_HEALTH: None, PICKING: None})
