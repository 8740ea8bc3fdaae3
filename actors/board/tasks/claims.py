"""Claims, each of which keeps a task for one holder until it runs out."""

from actors.board.ledger import Ledger
from actors.board.refusals import RefusalError
from actors.board.rows import CLAIMS, BoardReader, TaskClaim


def live(board: BoardReader, task_id: str) -> TaskClaim | None:
    claim = board.read(CLAIMS).get(task_id)
    return claim if claim and claim.expires > board.now else None


def require_no_other(
    ledger: Ledger, task_id: str, principal: str, code: str = "not_claim_holder"
) -> None:
    claim = live(ledger, task_id)
    if claim and claim.holder != principal:
        ledger.ctx.rule("board.claims")
        wait = claim.expires - ledger.now if code == "claim_held" else 0
        reason = f"{claim.holder} has claimed {task_id}"
        raise RefusalError(code, reason, retry_after=wait, holder=claim.holder, item_id=task_id)


def drop(ledger: Ledger, task_id: str) -> None:
    ledger.store(CLAIMS, task_id, None)
