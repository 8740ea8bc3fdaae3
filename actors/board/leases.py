"""Exclusive resources, which a task holds while it is in work."""

from actors.board.ledger import Ledger
from actors.board.refusals import RefusalError
from actors.board.rows import BoardReader
from actors.board.schemas import schema_of
from actors.board.task import LEASES, Lease, Task


def live(board: BoardReader, key: str) -> Lease | None:
    lease = board.read(LEASES).get(key)
    return lease if lease and lease.expires > board.now else None


def contended(board: BoardReader, task: Task) -> dict[str, Lease]:
    """The leases of others that keep it out of work, by key."""
    wanted = (each.key for each in schema_of(board, task).resources if each.mode == "exclusive")
    return {key: lease for key in wanted if (lease := live(board, key)) and lease.holder != task.id}


def take(ledger: Ledger, task: Task) -> None:
    if held := contended(ledger, task):
        ledger.ctx.rule("board.leases")
        wait = min(lease.expires for lease in held.values()) - ledger.now
        reason = f"another task holds {', '.join(held)}"
        raise RefusalError("resource_unavailable", reason, retry_after=wait, resources=tuple(held))
    for resource in schema_of(ledger, task).resources:
        ledger.ctx.rule("board.leases")
        if resource.mode == "exclusive":
            ledger.store(LEASES, resource.key, Lease(task.id, ledger.now + resource.ttl))
        else:
            ledger.record_event(task.id, "advisory-use", resource.key)


def give_back(ledger: Ledger, task: Task) -> None:
    for resource in schema_of(ledger, task).resources:
        lease = ledger.read(LEASES).get(resource.key)
        if lease and lease.holder == task.id:
            ledger.store(LEASES, resource.key, None)


def clear(ledger: Ledger, key: str) -> None:
    lease = live(ledger, key)
    if lease is None:
        raise RefusalError("not_found", f"nobody holds {key}")
    ledger.ctx.rule("board.leases")
    ledger.store(LEASES, key, None)
    ledger.record_event(lease.holder, "lease-cleared", key)
