"""Landing orders between tickets whose changes clash."""

from actors.base.config import Config
from actors.base.names import DOCS, orchestrator
from actors.board.graph import arrows, comes_first, is_blocked_by, path
from actors.board.ledger import Ledger
from actors.board.messages import Refused, Swap
from actors.board.refusals import Facts, RefusalError
from actors.board.stages import FROM_ACCEPT, HALTED
from actors.board.task import ALL, FOLLOWERS, IN_FLIGHT, Task, Tasks
from actors.board.tickets.claims import contested, holds_its_files
from actors.messages.orchestrator import Swapped


def overlaps(
    tasks: Tasks, ticket: Task, files: tuple[str, ...], config: Config
) -> list[tuple[Task, tuple[str, ...]]]:
    """The tickets that have a claim on these files, each with those that it has it on."""
    claims = ((other, contested(files, other, config.overlap)) for other in rivals(tasks, ticket))
    return [(other, common) for other, common in claims if common]


def rivals(tasks: Tasks, ticket: Task) -> list[Task]:
    """The other tickets in flight, of any milestone, that have yet to land."""
    if ticket.repair:
        return []
    return [
        other
        for other in tasks.scan(IN_FLIGHT, ALL)
        if other.id != ticket.id and other.is_active and not (other.repair or other.has_landed)
    ]


def under_docs_rule(ticket: Task, other: Task) -> bool:
    pair = (ticket.slug, other.slug)
    return pair.count(DOCS) == 1 and any(character.isdigit() for character in "".join(pair))


def order_overlaps(
    ledger: Ledger, ticket_id: str, config: Config, clashes: tuple[str, ...] = ()
) -> None:
    ctx, tasks, overlap = ledger.ctx, ledger.tasks, config.overlap
    for other in rivals(tasks, tasks[ticket_id]):
        ticket = tasks[ticket_id]
        is_claimed = contested(ticket.files, other, overlap) or (
            holds_its_files(ticket) and contested(other.files, ticket, overlap)
        )
        if not (is_claimed or other.id in clashes):
            continue
        if other.id in clashes:
            _note_clash(ledger, ticket.id, other.id)
            _note_clash(ledger, other.id, ticket.id)
        if overlap.by == "lines":
            ctx.rule("flow.lines")
        if is_blocked_by(ticket, other.id) or is_blocked_by(other, ticket.id):
            continue
        if other.id in ticket.after or ticket.id in other.after:
            continue
        if under_docs_rule(ticket, other):
            ctx.rule("order.docs")
            continue
        _set_order(ledger, ticket, other, config.limits.overtakes)


def why_no_swap(tasks: Tasks, swap: Swap) -> Refused | None:
    later, earlier = tasks[swap.later], tasks[swap.earlier]
    if not comes_first(tasks, earlier.id, later.id):
        return Refused("no_order", f"{later.id} does not wait for {earlier.id}")
    if chain := path(tasks, later.id, earlier.id, direct=False):
        cycle = (*chain, later.id)
        reason = f"that would close the cycle {arrows(cycle)}"
        return Refused("cycle_detected", reason, facts=Facts(path=cycle))
    if reason := _may_not_be_overtaken(earlier, later, swap.overtakes):
        return Refused("too_late", f"{earlier.id} {reason}")
    return None


def swap(ledger: Ledger, request: Swap) -> None:
    later, earlier = ledger[request.later], ledger[request.earlier]
    if refused := why_no_swap(ledger.tasks, request):
        if refused.code != "no_order":
            ledger.ctx.rule("order.overtake" if refused.code == "too_late" else "order.no-cycle")
        raise RefusalError(refused.code, refused.reason, path=refused.facts.path)
    ledger.ctx.rule("order.swap")
    drop_order(ledger, later.id, earlier.id)
    _put_ahead(ledger, later, earlier)
    if ledger.ctx.is_alive(herald := orchestrator(later.slug)):
        ledger.ctx.send(herald, Swapped(later.id, earlier.id))


def drop_order(ledger: Ledger, later: str, earlier: str) -> None:
    ledger.change(later, after=tuple(other for other in ledger[later].after if other != earlier))


def drop_orders(ledger: Ledger, ticket_id: str) -> None:
    ledger.change(ticket_id, after=())
    for follower in ledger.tasks.find(FOLLOWERS, ticket_id):
        drop_order(ledger, follower.id, ticket_id)


def _note_clash(ledger: Ledger, ticket_id: str, other: str) -> None:
    if other not in (known := ledger[ticket_id].clashes):
        ledger.change(ticket_id, clashes=(*known, other))


def _set_order(ledger: Ledger, ticket: Task, other: Task, overtakes: int) -> None:
    ctx, tasks = ledger.ctx, ledger.tasks
    ctx.rule("order.overlap")
    by = _precedence if ticket.milestone and other.milestone else _progress  # a loose one has none
    first, second = sorted((ticket, other), key=by)
    # A ticket that was parked after its accept may come back to meet another that is as far.
    stays_first = _is_accepted(first) and (first is other or not _is_accepted(second))
    if not stays_first and _may_not_be_overtaken(second, first, overtakes):
        ctx.rule("order.overtake")
        first, second = second, first
    if path(tasks, first.id, second.id):
        ctx.rule("order.no-cycle")
        first, second = second, first
    _put_ahead(ledger, first, second)


def _is_accepted(ticket: Task) -> bool:
    return (ticket.origin if ticket.stage in HALTED else ticket.stage) in FROM_ACCEPT


def _precedence(ticket: Task) -> tuple[int, bool, bool, int]:
    return ticket.milestone, *_progress(ticket)


def _progress(ticket: Task) -> tuple[bool, bool, int]:
    return not holds_its_files(ticket), not ticket.is_near_landing, ticket.started


def _may_not_be_overtaken(ticket: Task, by: Task, limit: int | None) -> str:
    if _is_accepted(ticket):
        return "is accepted"
    if limit is not None and _is_overtaking(by, ticket) and ticket.overtaken >= limit:
        return f"has been overtaken {ticket.overtaken} times"
    return ""


def _is_overtaking(first: Task, second: Task) -> bool:
    # It still waits while it catches up with an earlier landing.
    waits = second.is_ready_to_land or bool(second.work.caught_up)
    return waits and first.started > second.started


def _put_ahead(ledger: Ledger, first: Task, second: Task) -> None:
    overtaken = second.overtaken + _is_overtaking(first, second)
    ledger.change(second.id, after=(*second.after, first.id), overtaken=overtaken)
