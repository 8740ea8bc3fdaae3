"""The ops of `advance`: transitions and claims."""

from msgspec.structs import replace

from actors.board.limits import MAX_SUMMARY, MAX_TTL, MIN_TTL
from actors.board.messages import Transition, Trigger
from actors.board.refusals import RefusalError, invalid, require_at_most, require_version
from actors.board.rows import CLAIMS, HELD_BY, TaskClaim
from actors.board.runs.rows import RUNS
from actors.board.task import Task
from actors.board.tasks import claims, guards, ranking, transitions
from actors.board.tasks.access import editable, reachable, require_unconfined
from actors.board.tasks.guards import Call
from actors.board.tasks.ops import Advance, Claimed, ClaimTask, Heartbeat, ReleaseClaim, Selection
from actors.board.tasks.writes import seats
from runtime import SECOND


def transition(op: Advance, call: Call) -> Transition:
    require_at_most(MAX_SUMMARY, len(op.summary), "summary", "characters")
    task = editable(call, op.task)
    require_version(op.expected_version, task.version, task.id)
    trigger = Trigger(task.id, op.trigger, op.reason, op.decision)
    return transitions.apply(call.ledger, trigger, call, op.summary)


def claim(op: ClaimTask, call: Call) -> Claimed:
    call.ledger.ctx.rule("board.claims")
    guards.require_may_act(call, "claim tasks")
    if bool(op.task) == bool(op.select):
        raise invalid("itemId", "a claim takes either an itemId or a select")
    if not MIN_TTL <= op.ttl <= MAX_TTL:
        bounds = f"{MIN_TTL // SECOND} to {MAX_TTL // SECOND:,}"
        raise invalid("ttlSeconds", f"a claim lasts from {bounds} seconds")
    if op.select:
        return _claim_next(call, op.select, op.ttl)
    return _take(call, editable(call, op.task), op.ttl)


def release(op: ReleaseClaim, call: Call) -> Claimed:
    """The user may release anybody's claim. To release what nobody holds does no harm."""
    call.ledger.ctx.rule("board.claims")
    guards.require_may_act(call, "release claims")
    task = reachable(call, op.task).id if op.task else _own_task(call)
    if call.caller.profile != "human":
        claims.require_no_other(call.ledger, task, call.caller.principal)
    claims.drop(call.ledger, task)
    return Claimed(task)


def heartbeat(op: Heartbeat, call: Call) -> Claimed:
    ledger = call.ledger
    guards.require_may_act(call, "send heartbeats")
    named = op.task and reachable(call, op.task).id
    seat = seats.hear(call, named, op.usage)
    task = named or _own_task(call)
    heard = Claimed(task)
    if seat and (pause := ledger.read(RUNS)[seat.run].pause):
        heard = replace(heard, pause_reason=pause.reason, pause_decision=pause.decision)
    held = claims.live(ledger, task)
    if held and held.holder == call.caller.principal:
        ledger.ctx.rule("board.claims")
        renewed = replace(held, expires=ledger.now + held.ttl)
        ledger.store(CLAIMS, task, renewed)
        return replace(heard, holder=renewed.holder, expires=renewed.expires)
    if seat:
        return heard
    reason = f"you hold no claim on {task}" if task else "you hold no claim"
    raise RefusalError("not_claim_holder", reason, holder=held.holder if held else "")


def _claim_next(call: Call, selection: Selection, ttl: int) -> Claimed:
    require_unconfined(call)
    call.ledger.ctx.rule("board.next")
    waiting = []
    for task in ranking.claimable(call.ledger, selection):
        if not ranking.obstacle(call.ledger, task):
            return _take(call, editable(call, task.id), ttl)
        waiting.append(task)
    return Claimed(reason=ranking.why_none(call.ledger, waiting))


def _take(call: Call, task: Task, ttl: int) -> Claimed:
    ledger, holder = call.ledger, call.caller.principal
    if task.role in ("terminal", "none"):
        raise invalid("itemId", f"{task.id} has no work left to claim")
    claims.require_no_other(ledger, task.id, holder, "claim_held")
    before = _own_task(call)
    released = before if before != task.id and claims.live(ledger, before) else ""
    claims.drop(ledger, before)
    ledger.store(CLAIMS, task.id, TaskClaim(task.id, holder, ttl, ledger.now + ttl))
    return Claimed(task.id, holder, ledger.now + ttl, released)


def _own_task(call: Call) -> str:
    held = call.ledger.read(CLAIMS).first(HELD_BY, call.caller.principal)
    return held.task if held else ""
