"""The three ways in which an assignment closes. There is no other, and none back."""

from msgspec.structs import replace

from actors.assignments import news, verbs
from actors.assignments.board import changes, intake, waits
from actors.assignments.board.record import noted, recorded, save
from actors.assignments.limits import require_text
from actors.assignments.rows import ASSIGNMENTS, BEHIND, Assignment, ClosedBy, Closure, Speaker
from actors.assignments.verbs import Recorded
from actors.board.ledger import Ledger
from actors.board.refusals import RefusalError, invalid


def confirm(ledger: Ledger, assignment: Assignment, verb: verbs.Confirm) -> Recorded:
    ledger.ctx.rule("desk.close")
    _require_right_to_close(ledger, assignment, verb.by)
    require_approver(assignment, verb.by.id)
    _require_reason(verb.words, "words")
    if assignment.result or verb.revision is not None:
        _require_current(assignment, verb.revision)
    elif not verb.says_done:
        reason = f"{assignment.id} has no result yet. To close it all the same, say that it is done"
        raise RefusalError("no_result", reason)
    elif not (verb.by.is_admin or verb.by.id in (assignment.requester.id, assignment.approver)):
        raise RefusalError("not_decider", f"only {assignment.requester.shown} can call it done")
    reply = close(ledger, assignment, "confirmed", verb.by.id, verb.words)
    if verb.then is None:
        return reply
    return _after(reply, _open_next_phase(ledger, assignment.id, verb.then, verb.by))


def cancel(ledger: Ledger, assignment: Assignment, reason: str, by: Speaker) -> Recorded:
    ledger.ctx.rule("desk.close")
    _require_right_to_close(ledger, assignment, by)
    _require_reason(reason, "reason")
    return close(ledger, assignment, "cancelled", by.id, reason)


def replace_work(ledger: Ledger, assignment: Assignment, verb: verbs.Replace) -> Recorded:
    ledger.ctx.rule("desk.replace")
    is_same_place = verb.order.conversation == assignment.conversation
    if is_same_place and assignment.card and verb.order.card == assignment.card:
        raise invalid("card", "the new task needs a card of its own")
    drop = cancel if verb.fate == "cancel" else changes.park
    dropped = drop(ledger, assignment, verb.words, verb.by)
    return _after(dropped, intake.assign(ledger, verb.order, verb.by))


def prove(ledger: Ledger, assignment: Assignment, verb: verbs.Prove) -> Recorded:
    ledger.ctx.rule("desk.close")
    waits.require_consent(ledger, assignment)
    claimed = ledger.tasks.get(verb.claim) if verb.claim in assignment.claims else None
    duty = verb.by.id.removeprefix("duty:") if verb.by.standing == "duty" else ""
    if claimed and claimed.is_done:
        proof = f"{claimed.id} is finished."
    elif duty and assignment.dedupe_key.startswith(f"{duty}:"):
        ledger.ctx.rule("desk.standup")
        proof = f"{duty} finds it resolved."
    else:
        reason = "only a passing check, a linked task that is finished or its own duty proves it"
        raise RefusalError("check_needs_evidence", reason)
    require_approver(assignment, "")
    return close(ledger, assignment, "check", verb.by.id, proof)


def close(ledger: Ledger, assignment: Assignment, by: ClosedBy, actor: str, why: str) -> Recorded:
    """For callers that have established the right to it."""
    ledger.ctx.rule("desk.close")
    closure, ahead = Closure(by, ledger.now, actor, why), assignment.after
    text = news.closed(assignment, closure)
    assignment = noted(ledger, assignment, "outcome", text)
    assignment = save(ledger, replace(assignment, closure=closure, decision=None, after=""))
    next_queued = ""
    for follower in ledger.read(ASSIGNMENTS).find(BEHIND, assignment.id):
        ledger.ctx.rule("desk.queue")
        if save(ledger, replace(follower, after=ahead)).is_runnable:
            next_queued = next_queued or follower.id
    next_up = f" {next_queued} is next." if next_queued else ""
    return replace(recorded(ledger, assignment, text + next_up), next_queued=next_queued)


def require_approver(assignment: Assignment, actor: str) -> None:
    if assignment.approver not in ("", actor):
        approver = news.awaited(assignment, assignment.approver)
        raise RefusalError("approver_required", f"only {approver} can confirm {assignment.id}")


def _require_right_to_close(ledger: Ledger, assignment: Assignment, by: Speaker) -> None:
    decision = assignment.decision
    if decision and decision.purpose != "result":
        waits.require_decider(ledger, assignment, by)
    if assignment.is_proposal and not (by.is_admin or by.id == assignment.approver):
        raise RefusalError("not_decider", "a proposal is for the maintainer to close")
    waits.require_consent(ledger, assignment)


def _require_reason(reason: str, field: str) -> None:
    require_text(reason, field, optional=True)
    if not reason.strip():
        raise RefusalError("empty_reason", "a task closes only with a reason, in a person's words")


def _require_current(assignment: Assignment, revision: int | None) -> None:
    if not assignment.result:
        raise RefusalError("stale_result", f"{assignment.id} has no result that still stands")
    if revision != assignment.revision:
        reason = f"the result of {assignment.id} is at revision {assignment.revision}"
        fix = "Read it, and confirm that revision"
        raise RefusalError("stale_result", f"{reason}. {fix}", current_version=assignment.revision)


def _open_next_phase(ledger: Ledger, closed: str, order: verbs.Order, by: Speaker) -> Recorded:
    assignments = ledger.read(ASSIGNMENTS)
    opened, last = intake.assign(ledger, order, by), assignments[closed]
    if not (last.own_session and opened.created):
        return opened
    ledger.ctx.rule("desk.session")
    save(ledger, replace(last, worker="", last_worker=last.worker, workspace=""))
    phase = noted(ledger, assignments[opened.task], "progress", f"It follows {news.named(last)}.")
    phase = replace(
        phase,
        own_session=True,
        worker=last.worker,
        is_worker_leaving=last.is_worker_leaving,
        workspace=last.workspace,
        is_workspace_in_use=last.is_workspace_in_use,
    )
    return replace(opened, labels=recorded(ledger, save(ledger, phase), "").labels)


def _after(first: Recorded, opened: Recorded) -> Recorded:
    return replace(opened, text=f"{first.text} {opened.text}", next_queued=first.next_queued)
