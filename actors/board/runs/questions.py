"""Keeps a decision and its item in the inbox alike. Both change in the same step."""

from msgspec.structs import replace

from actors import names
from actors.board.ledger import Ledger
from actors.board.runs.lookup import as_it_stands
from actors.board.runs.rows import DECISIONS, Decision, Ruling
from actors.items import ITEMS, Answer, ItemWritten, Raise, find_question, question_id
from actors.operator.filing import change_question, file_item


def pose(ledger: Ledger, draft: Decision, slug: str, topic: str) -> Decision:
    """Gives the decision its id and its item."""
    raised = Raise(names.BOARD, topic, questions=(draft.question,), task=draft.task)
    item = file_item(raised, slug or names.GENERAL, ledger.ctx, reply_to=names.BOARD)
    decision = replace(draft, id=question_id(item.id, 1), order=item.order, raised_at=ledger.now)
    ledger.store(DECISIONS, decision.id, decision)
    ledger.ctx.send(names.BOARD, ItemWritten(item.id))
    return decision


def answer(ledger: Ledger, decision: Decision, ruling: Ruling) -> Decision:
    _close_item(ledger, decision, state="sent", answer=Answer(1, ruling.option, (), "board"))
    decision = replace(decision, ruling=ruling)
    ledger.store(DECISIONS, decision.id, decision)
    return decision


def withdraw(ledger: Ledger, decision: Decision) -> Decision:
    """One that the user has just answered stays answered."""
    if as_it_stands(ledger, decision).is_pending:
        _close_item(ledger, decision, state="withdrawn")
        decision = replace(decision, is_withdrawn=True)
        ledger.store(DECISIONS, decision.id, decision)
    return decision


def _close_item(ledger: Ledger, decision: Decision, **fields: object) -> None:
    found = find_question(ledger.read(ITEMS), decision.id)
    if found and found.posed.state == "open":
        change_question(found.item, found.number, ledger.ctx, **fields)
