"""The daemon's side of a call: who makes it, what it asks of the board, and its envelope."""

import logging
from collections.abc import Callable

import attrs
import msgspec
from msgspec.structs import replace

from actors.base import names
from actors.base.config import Config
from actors.board.limits import MAX_BATCH
from actors.board.refusals import RefusalError, Refused, require_at_most
from actors.board.task import TASKS
from actors.board.tasks.lookup import resolve
from actors.board.tasks.ops import Advance, Caller, Element, Op, Write, Written
from actors.board.tasks.run_ops import Acknowledge, AnswerDecision, Withdraw
from actors.session.tabs import TABS
from adapters.daemon.api import Who
from adapters.daemon.board_tools import envelope
from adapters.daemon.board_tools.arguments import Operation, Select
from adapters.daemon.board_tools.board_view import BoardView
from adapters.daemon.board_tools.envelope import Json, WireError, at_field
from adapters.daemon.board_tools.ids import IdMaker, hash_of
from adapters.daemon.board_tools.results import error_of, result_of
from adapters.daemon.board_tools.run_views import question_id
from adapters.daemon.board_tools.tools import (
    OF_A_SESSION,
    OF_THE_OPERATOR,
    READS,
    WRITES,
    Batch,
    Tool,
)
from adapters.daemon.driver import Driver
from adapters.support.errors import SetupError
from runtime import Trouble

logger = logging.getLogger(__name__)


@attrs.frozen
class _Prepared:
    op: Op
    mint: IdMaker


@attrs.frozen
class BoardTools:
    live: Driver
    config: Callable[[], Config]
    now: Callable[[], int]

    async def use(self, who: Who, tool: str, arguments: Json) -> Json:
        try:
            return await self._use(who, tool, dict(arguments))
        except WireError as error:
            return envelope.failure(error)
        except RefusalError as refusal:
            return envelope.failure(error_of(refusal.refused))
        except Exception as error:
            logger.exception("a call of %s failed", tool)
            fix = "If sending it again does not help, report the bug with daemon.log."
            return envelope.failure(WireError("internal", f"a bug in huntaway: {error!r}", fix=fix))

    async def _use(self, who: Who, tool: str, arguments: Json) -> Json:
        if tool not in READS and tool not in WRITES:
            cause = f"there is no tool {tool[:80]!r}"
            raise WireError("invalid_request", cause, fix=f"Use {', '.join((*READS, *WRITES))}.")
        if arguments.pop("tool", tool) != tool:
            raise at_field("invalid_request", "/tool", f"this is the tool {tool}")
        board = BoardView(self.live.state, self.now(), self._caller(who, tool, arguments))
        if tool in READS:
            return envelope.success(_read(READS[tool].parse(arguments), board))
        return await self._write(WRITES[tool], Batch.of(arguments), board)

    def _caller(self, who: Who, tool: str, arguments: Json) -> Caller:
        if who.profile != "session":
            # A server's name is only what it was started with. A seat's token proves more.
            return Caller(who.name, who.profile, verified=who.profile == "human")
        tab = self.live.state.rows(TABS).get(who.name)
        if tab and tab.seat.role == "operator":
            if arguments.get("select") in OF_THE_OPERATOR.get(tool, ()):
                return Caller(who.name, "director")  # for this read, and for nothing that writes
            raise WireError("forbidden", "the operator's session has only the director's reads")
        if tab and tab.seat.voice.task and tool in OF_A_SESSION:
            return Caller(who.name, task=tab.seat.voice.task)
        cause = "a session that huntaway started only reads its own task, and writes its notes"
        raise WireError("forbidden", cause)

    async def _write(self, tool: Tool[Operation], batch: Batch, board: BoardView) -> Json:
        require_at_most(MAX_BATCH, len(batch.elements), "ops", "ops")
        prepared = [_prepare(tool, given, board) for given in batch.elements]
        for index, each in enumerate(prepared):
            if batch.atomic and isinstance(each, WireError):
                return envelope.failure(each, index)
        caller = replace(board.caller, seat_token=batch.seat_token and hash_of(batch.seat_token))
        ops = tuple(each.op for each in prepared if isinstance(each, _Prepared))
        written = await self._ask(caller, ops, batch.atomic) if ops else Written(())
        if written.undone_at is not None and isinstance(
            cause := written.elements[0].result, Refused
        ):
            return envelope.failure(error_of(cause), written.undone_at)
        elements = iter(written.elements)
        return envelope.batch(
            [
                each if isinstance(each, WireError) else _outcome(next(elements), each.mint, board)
                for each in prepared
            ]
        )

    async def _ask(self, caller: Caller, ops: tuple[Op, ...], atomic: bool) -> Written:
        try:
            config = self.config()
        except SetupError as error:
            raise WireError("config_invalid", error.cause) from error
        match await self.live.ask(names.BOARD, Write(caller, ops, atomic, config)):
            case Written() as written:
                return written
            case Refused() as refused:
                raise error_of(refused)
            case reply:
                raise WireError(
                    "internal", reply.error if isinstance(reply, Trouble) else repr(reply)
                )


def _read(select: Select, board: BoardView) -> Json:
    own = board.caller.task
    if own and not (select.subject and resolve(board.read(TASKS), select.subject).id == own):
        raise WireError("forbidden", f"this session reads only its own task, {own}")
    data: Json = msgspec.to_builtins(select.read(board))
    return board.compact(data) if select.is_compact else data


def _prepare(tool: Tool[Operation], given: object, board: BoardView) -> _Prepared | WireError:
    try:
        operation = tool.parse(given)
        op = replace(operation.op(mint := IdMaker()), idempotency_key=operation.idempotency_key)
        if isinstance(op, Advance | Acknowledge | Withdraw | AnswerDecision):
            op = replace(op, decision=question_id(board, op.decision))
    except WireError as error:
        return error
    return _Prepared(op, mint)


def _outcome(element: Element, mint: IdMaker, board: BoardView) -> Json | WireError:
    if isinstance(element.result, Refused):
        return error_of(element.result)
    # A replay's token was never stored. The one that counts was shown the first time.
    return result_of(element.result, board) | (
        {"replayed": True} if element.replayed else mint.tokens
    )
