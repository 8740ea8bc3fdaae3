"""Marks the tickets that no person wrote or approved.

An issue can be synced, and even land, while the reply to its post is still missing. So the board
hears of it before it is posted, and knows it by its title until it learns the number.
"""

from msgspec.structs import replace

from actors.base.names import ticket_id
from actors.base.wording import ZERO_WIDTH_SPACE
from actors.board.ledger import Ledger
from actors.board.messages import MarkUnvetted
from actors.board.task import Task
from runtime import Data, Table

_COMPARED = 100  # characters of a title. A tracker may cut a long one


class Expected(Data, tag="board.expected-unvetted"):
    posts: int  # of this title, whose numbers are not known


EXPECTED = Table("expected-unvetted", Expected, writers=["board"])


def mark(ledger: Ledger, request: MarkUnvetted) -> None:
    title = _key(request.title)
    expected = ledger.read(EXPECTED).get(title) or Expected(0)
    posts = expected.posts + (-1 if request.number else 1)
    ledger.store(EXPECTED, title, Expected(posts) if posts > 0 else None)
    if request.number:
        key = ticket_id(request.number)
        ticket = ledger.tasks.get(key) or Task(key, request.title, number=request.number)
        ledger.put(replace(ticket, unvetted=True))


def is_expected(ledger: Ledger, title: str) -> bool:
    return _key(title) in ledger.read(EXPECTED)


def _key(title: str) -> str:
    return " ".join(title.replace(ZERO_WIDTH_SPACE, "").split())[:_COMPARED]
