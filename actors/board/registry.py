"""How a module adds to what the board does. It registers here, and `handlers.py` imports it."""

from functools import singledispatch
from typing import NamedTuple

from actors.board.ledger import Ledger
from actors.board.ops import Caller
from actors.board.refusals import invalid
from actors.config import Config
from runtime import Cue, Message, Step, UnhandledError


class Call(NamedTuple):
    """What an op of a batch works with."""

    ledger: Ledger
    caller: Caller
    config: Config
    atomic: bool = False


@singledispatch
def perform(op: Message, call: Call) -> Message:
    """Carries out one op of a `Write` and gives its result, or raises `RefusalError`."""
    raise invalid("op", f"the board has no op {type(op).__name__}")


@singledispatch
def serve(request: Message, ledger: Ledger) -> Message | None:
    """Carries out a role's request and gives the reply, for which None is `Done`."""
    if isinstance(request, Cue):
        return None
    raise UnhandledError(f"the board takes no {type(request).__name__}")


@singledispatch
def follow_up(step: Step, outcome: Message, ledger: Ledger) -> None:
    """Takes the outcome of an ask or a timer of the board's own."""
    raise UnhandledError(f"the board has no step {type(step).__name__}")
