"""Runs a batch: its ops stand or fall alone or together, and a key makes one safe to repeat."""

import hashlib
from collections.abc import Callable
from itertools import islice, takewhile
from typing import Any

import msgspec

from actors.board.ledger import Ledger
from actors.board.limits import MAX_BATCH, MAX_KEY, MAX_REPLAYS, REPLAY_FOR
from actors.board.refusals import RefusalError, Refused, invalid, require_at_most
from actors.board.task import ALL
from actors.board.tasks import ops, run_ops
from actors.board.tasks.guards import Call
from actors.board.tasks.ops import Element, Op, Write, Written
from actors.board.tasks.writes import advance, decisions, edges, notes, runs, seats, tasks, trees
from runtime import AnyMessage, Data, Message, Step, Table

_DROPPED_AT_ONCE = 1_000

_HANDLERS: dict[type[ops.Op], Callable[[Any, Call], Message]] = {
    ops.CreateTask: tasks.create,
    ops.UpdateTask: tasks.update,
    ops.Repin: tasks.repin,
    ops.CreateTree: trees.create_tree,
    ops.CompleteTree: trees.complete_tree,
    ops.DeleteTask: trees.delete,
    ops.UpsertNote: notes.upsert,
    ops.DeleteNote: notes.delete,
    ops.AddEdge: edges.create,
    ops.Linear: edges.linear,
    ops.FanOut: edges.fan_out,
    ops.FanIn: edges.fan_in,
    ops.DeleteEdge: edges.delete,
    ops.Advance: advance.transition,
    ops.ClaimTask: advance.claim,
    ops.ReleaseClaim: advance.release,
    ops.Heartbeat: advance.heartbeat,
    run_ops.OpenRun: runs.open_run,
    run_ops.UpdateRun: runs.update_run,
    run_ops.CloseRun: runs.close_run,
    run_ops.PauseRun: runs.pause_run,
    run_ops.ResumeRun: runs.resume_run,
    run_ops.Assign: seats.assign,
    run_ops.EndSeat: seats.end,
    run_ops.RaiseDecision: decisions.raise_decision,
    run_ops.Acknowledge: decisions.acknowledge,
    run_ops.Withdraw: decisions.withdraw,
    run_ops.AnswerDecision: decisions.answer,
}


class Replay(Data, tag="board.replay"):
    key: str
    digest: str  # of the op
    result: AnyMessage
    expires: int


class Expiry(Step, tag="board.expiry"):
    """One such timer runs for as long as any replay is kept."""


REPLAYS = Table("replays", Replay, writers=["board"])
_BY_EXPIRY = REPLAYS.index(lambda replay: (ALL,), lambda replay: replay.expires)


def write(request: Write, ledger: Ledger) -> Written:
    ledger.ctx.rule("board.envelope")
    if not request.ops:
        raise invalid("ops", "a batch needs at least one op")
    require_at_most(MAX_BATCH, len(request.ops), "ops", "ops")
    ledger.by = request.caller.principal
    call = Call(ledger, request.caller, request.config, request.atomic)
    if not request.atomic:
        return Written(tuple(_element(op, call) for op in request.ops))
    elements: list[Element] = []
    try:
        with ledger.attempt():
            for op in request.ops:
                elements.append(_element(op, call))
                if isinstance(refused := elements[-1].result, Refused):
                    raise RefusalError(refused.code, refused.reason)
    except RefusalError:
        return Written((elements[-1],), undone_at=len(elements) - 1)
    return Written(tuple(elements))


def drop_expired(ledger: Ledger) -> None:
    replays = ledger.read(REPLAYS)
    expired = takewhile(lambda each: each.expires <= ledger.now, replays.scan(_BY_EXPIRY, ALL))
    for replay in list(islice(expired, _DROPPED_AT_ONCE)):
        ledger.store(REPLAYS, replay.key, None)
    if first := replays.first(_BY_EXPIRY, ALL):
        ledger.ctx.at(first.expires, then=Expiry())


def _element(op: Message, call: Call) -> Element:
    try:
        with call.ledger.attempt():
            if not isinstance(op, Op):
                raise invalid("op", f"{type(op).__name__} is no op")
            return _once(op, call) if op.idempotency_key else Element(perform(op, call))
    except RefusalError as refusal:
        return Element(refusal.refused)


def _once(op: Op, call: Call) -> Element:
    ledger, replays = call.ledger, call.ledger.read(REPLAYS)
    require_at_most(MAX_KEY, len(op.idempotency_key), "idempotencyKey", "characters")
    key = msgspec.json.encode((call.caller.principal, op.idempotency_key)).decode()
    digest = hashlib.sha256(msgspec.json.encode(op.essence(), order="sorted")).hexdigest()
    if (kept := replays.get(key)) and kept.expires > ledger.now:
        if kept.digest != digest:
            reason = f"the key {op.idempotency_key!r} was used for another request"
            raise RefusalError("idempotency_mismatch", reason)
        return Element(kept.result, replayed=True)
    first = replays.first(_BY_EXPIRY, ALL)
    if first and len(replays) >= MAX_REPLAYS:
        reason = f"the board already keeps {MAX_REPLAYS:,} idempotency keys"
        raise RefusalError("unavailable", reason, retry_after=first.expires - ledger.now)
    result = perform(op, call)
    if not isinstance(result, Refused):
        ledger.store(REPLAYS, key, Replay(key, digest, result, ledger.now + REPLAY_FOR))
        if first is None:
            ledger.ctx.at(ledger.now + REPLAY_FOR, then=Expiry())
    return Element(result)


# Which function carries out each op of a batch.


def perform(op: ops.Op, call: Call) -> Message:
    """Gives the op's result, or raises `RefusalError`."""
    if type(op) not in _HANDLERS:
        raise invalid("op", f"the board has no op {type(op).__name__}")
    return _HANDLERS[type(op)](op, call)
