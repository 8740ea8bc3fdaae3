"""What an assignment can wait for, and who may end the wait."""

from msgspec.structs import replace

from actors.assignments.board.record import noted
from actors.assignments.news import awaited
from actors.assignments.rows import USER, Assignment, AssignmentDecision, Authority, Speaker
from actors.board.ledger import Ledger
from actors.board.refusals import RefusalError


def for_consent(ledger: Ledger, assignment: Assignment) -> Assignment:
    ledger.ctx.rule("desk.consent")
    decision = AssignmentDecision(
        "consent", "admin", assignment.generation + 1, USER.id, ledger.now
    )
    return _waiting(replace(assignment, approved_by=""), decision)


def for_verdict(ledger: Ledger, assignment: Assignment) -> Assignment:
    """On its result. Nobody is asked while a check may yet close it."""
    if assignment.check and not (assignment.approver or assignment.failed_checks):
        return replace(assignment, decision=None)
    authority: Authority = "admin" if assignment.is_proposal else "chat"
    person = assignment.approver or (USER.id if assignment.is_proposal else _asker(assignment))
    decision = AssignmentDecision(
        "result", authority, assignment.generation + 1, person, ledger.now
    )
    return _waiting(assignment, decision)


def for_input(
    ledger: Ledger,
    assignment: Assignment,
    authority: Authority,
    status: str,
    next_step: str,
    options: tuple[str, ...] = (),
    *,
    offers_worker: bool = False,
) -> Assignment:
    ledger.ctx.rule("desk.stall")
    person = USER.id if authority == "admin" else _asker(assignment)
    decision = AssignmentDecision(
        "input", authority, assignment.generation + 1, person, ledger.now, options
    )
    decision = replace(decision, status=status, next_step=next_step, offers_worker=offers_worker)
    text = f"Waiting on {awaited(assignment, person)}. {status}\nNext: {next_step}"
    return _waiting(noted(ledger, assignment, "progress", text), decision)


def may_decide(assignment: Assignment, decision: AssignmentDecision, speaker: Speaker) -> bool:
    if speaker.is_admin:
        return True
    if decision.purpose == "result" and assignment.approver:
        return speaker.id == assignment.approver
    if decision.authority == "requester":
        return speaker.id == assignment.requester.id
    return decision.authority == "chat" and speaker.is_human


def require_decider(ledger: Ledger, assignment: Assignment, speaker: Speaker) -> None:
    decision = assignment.decision
    if decision and not may_decide(assignment, decision, speaker):
        ledger.ctx.rule("desk.decide")
        person = awaited(assignment, decision.waiting_on)
        raise RefusalError("not_decider", f"that is for {person} to decide")


def require_consent(ledger: Ledger, assignment: Assignment) -> None:
    if assignment.needs_consent:
        ledger.ctx.rule("desk.consent")
        reason = f"{assignment.id} is a proposal that waits for consent: answer yes or no first"
        raise RefusalError("consent_required", reason)


def _asker(assignment: Assignment) -> str:
    return assignment.requester.id if assignment.requester.is_human else USER.id


def _waiting(assignment: Assignment, decision: AssignmentDecision) -> Assignment:
    return replace(assignment, decision=decision, generation=decision.generation)
