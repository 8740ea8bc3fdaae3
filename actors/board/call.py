from typing import NamedTuple

from actors.board.ledger import Ledger
from actors.board.ops import Caller
from actors.config import Config


class Call(NamedTuple):
    """What an op of a batch works with."""

    ledger: Ledger
    caller: Caller
    config: Config
    atomic: bool = False
