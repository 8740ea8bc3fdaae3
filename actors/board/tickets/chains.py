"""How many tickets in a row wait for each one. The head of the longest chain starts first."""

from collections.abc import Iterable

from actors.board.graph import open_blockers
from actors.board.ledger import Ledger
from actors.board.task import DEPENDENTS, Task, Tasks


def measure(ledger: Ledger, keys: Iterable[str]) -> None:
    """From these tickets up through their blockers, for as far as a length changes."""
    tasks, due = ledger.tasks, dict.fromkeys(keys)
    while due:
        ticket = tasks[due.popitem()[0]]  # the last, since blockers mostly come before
        if (chain := _chain_behind(tasks, ticket)) != ticket.chain:
            ledger.change(ticket.id, chain=chain)
            due |= dict.fromkeys(blocker.id for blocker in open_blockers(tasks, ticket))


def _chain_behind(tasks: Tasks, ticket: Task) -> int:
    waiting = (each for each in tasks.scan(DEPENDENTS, ticket.id) if each.number)
    return max((each.chain + 1 for each in waiting if not each.has_ended), default=0)
