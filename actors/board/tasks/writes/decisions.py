"""The ops on decisions, and the answers that come from the inbox."""

from typing import NamedTuple

from msgspec.structs import replace

from actors.base.board_settings import MAX_NAME
from actors.base.items import Answered, Question, question_id
from actors.board.ledger import Ledger
from actors.board.limits import MAX_SUMMARY
from actors.board.refusals import RefusalError, invalid, require_at_most
from actors.board.runs import amounts, lifecycle, pauses
from actors.board.runs.lookup import as_it_stands, find_decision, find_run, ruling_of, run_of
from actors.board.runs.rows import (
    BY_DEDUPE_KEY,
    DECISIONS,
    PENDING,
    Answerers,
    Decision,
    DecisionAnswer,
    Overrun,
    Seat,
)
from actors.board.task import ALL, Task
from actors.board.tasks import run_ops, tokens
from actors.board.tasks.guards import Call
from actors.board.tasks.lookup import resolve
from actors.board.tasks.ops import Advance, Caller
from actors.board.tasks.writes.advance import transition
from runtime import HOUR

MAX_OPTIONS = 8
MAX_BYTES = 4_096  # of a question with its options
MAX_PENDING = 200  # more would bury the inbox


class DecisionClass(NamedTuple):
    answerers: Answerers
    overdue_after: int = 0


CLASSES = {
    "question": DecisionClass("any-actor"),
    "deviation": DecisionClass("director-or-human", 4 * HOUR),
    "approval": DecisionClass("human-only"),
}
_PROFILES: dict[Answerers, tuple[str, ...]] = {
    "any-actor": ("agent", "director", "human"),
    "director-or-human": ("director", "human"),
    "human-only": ("human",),
    "inbox": (),
}


def raise_decision(op: run_ops.RaiseDecision, call: Call) -> run_ops.DecisionSaved:
    ledger, question = call.ledger, _question(op)
    task = resolve(ledger.tasks, op.task) if op.task else None
    if op.block and task is None:
        raise invalid("itemId", "block needs the item that is to wait")
    run = _run_for(op, task, call)
    if known := ledger.read(DECISIONS).first(BY_DEDUPE_KEY, (run, op.dedupe_key)):
        if _essence(known.kind, known.question) != _essence(op.kind, question):
            reason = f"the key is that of {known.id}, whose class, question or options differ"
            raise RefusalError("idempotency_mismatch", reason)
        decision = as_it_stands(ledger, known)
    else:
        decision = _pose(op, question, task, run, call)
    is_blocked = task and task.block and task.block.decision == decision.id
    if op.block and task and decision.is_pending and not is_blocked:
        transition(
            Advance(task.id, "block", reason="awaiting_decision", decision=decision.id), call
        )
    return run_ops.DecisionSaved(decision, existed=known is not None)


def acknowledge(op: run_ops.Acknowledge, call: Call) -> run_ops.DecisionSaved:
    decision = _pending(call.ledger, op.decision)
    _require_answerer(decision, call.caller)
    decision = replace(decision, acknowledged_by=call.caller.principal)
    call.ledger.store(DECISIONS, decision.id, decision)
    return run_ops.DecisionSaved(decision)


def withdraw(op: run_ops.Withdraw, call: Call) -> run_ops.DecisionSaved:
    ledger, caller = call.ledger, call.caller
    decision = _pending(ledger, op.decision)
    if decision.limit or decision.answerers == "inbox":
        raise RefusalError("forbidden", f"{decision.id} is huntaway's own, and needs its answer")
    held = tokens.bearer(ledger, caller)
    is_raiser = decision.raised_by == caller.principal and (
        not isinstance(held, Seat) or held.task == decision.task
    )
    if not (is_raiser or tokens.coordinates(ledger, caller, decision.run)):
        reason = f"only {decision.raised_by}, who raised it, or a coordinator withdraws it"
        raise RefusalError("forbidden", reason)
    return run_ops.DecisionSaved(lifecycle.withdraw(ledger, decision))


def answer(op: run_ops.AnswerDecision, call: Call) -> run_ops.DecisionSaved:
    decision = _pending(call.ledger, op.decision)
    _require_answerer(decision, call.caller)
    require_at_most(MAX_SUMMARY, len(op.text), "text", "characters")
    require_at_most(MAX_SUMMARY, len(op.rationale), "rationale", "characters")
    needs_option = op.option or decision.limit or not op.text.strip()
    if needs_option and not decision.question.choice(op.option):
        keys = ", ".join(choice.key for choice in decision.question.choices)
        raise invalid("option", f"the options of {decision.id} are {keys}")
    if call.caller.profile == "director":
        call.ledger.ctx.rule("board.director")
    ruling = DecisionAnswer(
        op.option, op.text, call.caller.principal, op.rationale, _amount(op, decision)
    )
    return run_ops.DecisionSaved(_settle(call.ledger, decision, ruling))


def take_from_the_inbox(answered: Answered, ledger: Ledger) -> None:
    answer = answered.answer
    decision, ruling = ledger.read(DECISIONS)[question_id(answered.item, 1)], ruling_of(answer)
    if isinstance(overrun := decision.limit, Overrun) and ruling.option == pauses.EXTEND:
        amount = amounts.read(answer.words[-1], overrun.measure, otherwise=overrun.amount)
        ruling = replace(ruling, amount=amount)
    if decision.is_pending:
        _settle(ledger, decision, ruling)


def _settle(ledger: Ledger, decision: Decision, ruling: DecisionAnswer) -> Decision:
    decision = lifecycle.answer(ledger, decision, ruling)
    pauses.follow(ledger, decision, ruling)
    return decision


def _question(op: run_ops.RaiseDecision) -> Question:
    keys = [option.key for option in op.options]
    if op.kind not in CLASSES:
        raise invalid("class", f"the classes are {', '.join(CLASSES)}")
    if not op.question.strip():
        raise invalid("question", "it has no words")
    if not 1 <= len(keys) <= MAX_OPTIONS:
        raise invalid("options", f"a decision has 1 to {MAX_OPTIONS} options")
    if len(set(keys)) < len(keys) or not all(key.strip() for key in keys):
        raise invalid("options", "each option needs a key of its own")
    if op.recommended and op.recommended not in keys:
        raise invalid("recommended", "it is not the key of an option")
    require_at_most(MAX_NAME * 2, len(op.dedupe_key), "dedupeKey", "characters")
    text = "".join((op.question, *(each.key + each.label + each.effect for each in op.options)))
    require_at_most(MAX_BYTES, len(text.encode(errors="replace")), "options", "bytes")
    choices = tuple(replace(each, label=each.label.strip() or each.key) for each in op.options)
    return Question("user-only", op.question, choices, op.recommended)


def _essence(kind: str, question: Question) -> object:
    return kind, question.event, sorted(choice.key for choice in question.choices)


def _run_for(op: run_ops.RaiseDecision, task: Task | None, call: Call) -> str:
    ledger, caller = call.ledger, call.caller
    held, task_id = tokens.bearer(ledger, caller), task.id if task else ""
    if caller.task and caller.task != task_id:
        raise RefusalError("forbidden", f"this session asks about {caller.task} alone")
    if task:
        tokens.require_own_task(ledger.ctx, held, task.id)
    named, own = find_run(ledger, op.run) if op.run else None, task and run_of(ledger, task)
    if named:
        tokens.require_unclosed(named)
        if own and own.id != named.id:
            raise invalid("runId", f"{task_id} is a member of the run {own.id}")
    if run := named or own:
        return run.id
    return held.run if isinstance(held, Seat) else held.id if held else ""


def _pose(
    op: run_ops.RaiseDecision, question: Question, task: Task | None, run: str, call: Call
) -> Decision:
    ledger, principal = call.ledger, call.caller.principal
    pending = ledger.read(DECISIONS).count(PENDING, ALL)
    require_at_most(MAX_PENDING, pending + 1, "question", "pending decisions")
    answerers, overdue_after = CLASSES[op.kind]
    draft = Decision(
        id="",
        order=0,
        kind=op.kind,
        answerers=answerers,
        question=question,
        raised_by=principal,
        overdue_at=overdue_after and ledger.now + overdue_after,
        run=run,
        task=task.id if task else "",
        dedupe_key=op.dedupe_key,
    )
    about = f" about “{task.title}”" if task else ""
    return lifecycle.pose(ledger, draft, task.slug if task else "", f"asks for {principal}{about}")


def _pending(ledger: Ledger, name: str) -> Decision:
    decision = find_decision(ledger, name)
    if not decision.is_pending:
        raise RefusalError("decision_closed", f"{decision.id} is {decision.state} already")
    return decision


def _require_answerer(decision: Decision, caller: Caller) -> None:
    if caller.task:
        raise RefusalError("forbidden", "a session that huntaway started answers no question")
    if caller.profile not in _PROFILES[decision.answerers]:
        who = (
            "the director or the user" if decision.answerers == "director-or-human" else "the user"
        )
        reason = f"{decision.id} is for {who} to answer, and waits in the inbox"
        raise RefusalError("forbidden", reason, moved_by=who)


def _amount(op: run_ops.AnswerDecision, decision: Decision) -> int:
    overrun = decision.limit
    if not (isinstance(overrun, Overrun) and op.option == pauses.EXTEND):
        if op.amount is not None:
            raise invalid("amount", "only the extension of a budget takes an amount")
        return 0
    is_sound = op.amount is not None and 0 < op.amount <= amounts.MAX_AMOUNT
    amount = amounts.in_units(op.amount or 0, overrun.measure) if is_sound else 0
    if not 0 < amount <= amounts.MAX_AMOUNT:
        unit = "tokens" if overrun.measure == "tokens" else "dollars"
        raise invalid("amount", f"an extension needs a number of {unit} above 0")
    return amount
