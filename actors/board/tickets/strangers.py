"""Keeps a stranger's text off the board, and so from all sessions, until the user has read it."""

from msgspec.structs import replace

from actors.base.names import ticket_id
from actors.board.ledger import Ledger
from actors.board.messages import RuleOnText
from actors.board.rows import BoardReader
from actors.board.task import Task
from actors.ports.issues import Issue
from runtime import Data, Table

UNAPPROVED_TITLE = "(not approved yet)"


class Ruling(Data, tag="board.ruling-on-text"):
    """Each is an `Issue.wording`."""

    approved: str = ""
    declined: str = ""  # a later one, in place of which the approved one is built


RULINGS = Table("rulings-on-text", Ruling, writers=["board"])


def rule_on(ledger: Ledger, request: RuleOnText) -> None:
    key = ticket_id(request.number)
    old = ledger.read(RULINGS).get(key) or Ruling()
    new = Ruling(request.wording) if request.approved else replace(old, declined=request.wording)
    ledger.store(RULINGS, key, new)


def with_text_of(issue: Issue, ticket: Task, board: BoardReader) -> Task:
    ruling = board.read(RULINGS).get(ticket.id) or Ruling()
    ticket = replace(ticket, stranger=issue.stranger, unseen=False)
    if issue.stranger and issue.wording != ruling.approved:
        return replace(ticket, unseen=issue.wording != ruling.declined)
    files = ticket.files if ticket.started else issue.files
    return replace(ticket, title=issue.title, body=issue.body, files=files)
