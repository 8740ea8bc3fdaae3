"""What people change on an assignment that stays open."""

from msgspec.structs import replace

from actors.assignments import limits, verbs
from actors.assignments.board import intake, waits
from actors.assignments.board.record import noted, recorded, save
from actors.assignments.limits import require_text
from actors.assignments.news import awaited
from actors.assignments.rows import Assignment, Speaker
from actors.assignments.verbs import Recorded
from actors.board.ledger import Ledger
from actors.board.refusals import RefusalError


def steer(ledger: Ledger, assignment: Assignment, verb: verbs.Steer) -> Recorded:
    require_text(verb.words, "words", optional=bool(verb.attachments))
    attachments = tuple(dict.fromkeys((*assignment.attachments, *verb.attachments)))
    limits.require_attachments(attachments)
    ledger.ctx.rule("desk.steer")
    assignment = replace(assignment, attachments=attachments)
    if assignment.result and not assignment.needs_consent:
        assignment = sent_back(ledger, assignment)
    if verb.words.strip():
        assignment = noted(ledger, assignment, "steer", verb.words, verb.by)
    for path in verb.attachments:
        assignment = noted(ledger, assignment, "steer", f"A file was attached: {path}")
    assignment = save(ledger, _resumed(ledger, assignment, verb.by))
    return recorded(ledger, assignment, f"Noted. {_outlook(assignment)}")


def redefine(ledger: Ledger, assignment: Assignment, verb: verbs.Redefine) -> Recorded:
    require_text(verb.done, "done")
    if verb.check:
        intake.require_right_to_check(ledger, verb.check, verb.by)
    ledger.ctx.rule("desk.revision")
    lost_its_check = assignment.check and not verb.check
    assignment = _revised(_without_result(assignment), verb.check)
    text = f"The definition of done was changed by {verb.by.shown}. It is now: {verb.done}"
    assignment = noted(ledger, replace(assignment, done=verb.done), "steer", text)
    if assignment.is_proposal:
        assignment = waits.for_consent(ledger, assignment)
    assignment = save(ledger, _resumed(ledger, assignment, verb.by))
    cleared = ", and its check is cleared" if lost_its_check else ""
    text = f"{assignment.id} is at revision {assignment.revision}{cleared}. {_outlook(assignment)}"
    return recorded(ledger, assignment, text)


def set_check(ledger: Ledger, assignment: Assignment, verb: verbs.SetCheck) -> Recorded:
    intake.require_right_to_check(ledger, verb.check, verb.by)
    if verb.check == assignment.check:
        return recorded(ledger, assignment, f"The check of {assignment.id} is as it was.")
    ledger.ctx.rule("desk.revision")
    had_one, what = bool(assignment.check), "set" if verb.check else "cleared"
    assignment = noted(
        ledger, _revised(assignment, verb.check), "decision", f"Check {what}.", verb.by
    )
    if assignment.needs_consent or (assignment.is_proposal and had_one):
        assignment = waits.for_consent(ledger, assignment)
    elif assignment.result:
        assignment = waits.for_verdict(ledger, assignment)
    text = f"The check of {assignment.id} is {what}, at revision {assignment.revision}."
    return recorded(ledger, save(ledger, assignment), text)


def amend(ledger: Ledger, assignment: Assignment, verb: verbs.Amend) -> Recorded:
    if verb.card is not None:
        require_text(verb.card, "card", limits.MAX_NAME, optional=True)
        assignment = replace(assignment, card=verb.card)
    if verb.due is not None and verb.due != assignment.due:
        intake.require_time(verb.due)
        text = "The due date is moved." if verb.due else "The due date is dropped."
        assignment = noted(ledger, replace(assignment, due=verb.due), "decision", text, verb.by)
    if verb.approver is not None and verb.approver != assignment.approver:
        assignment = _with_approver(ledger, assignment, verb.approver, verb.by)
    return recorded(ledger, save(ledger, assignment), f"{assignment.id} is changed.")


def add_entry(ledger: Ledger, assignment: Assignment, verb: verbs.AddEntry) -> Recorded:
    require_text(verb.text, "text")
    if verb.kind in ("decision", "approval") and not verb.by.is_human:
        raise RefusalError("forbidden", f"only a person's {verb.kind} is recorded")
    texts = [verb.text]
    if verb.kind == "lesson":
        ledger.ctx.rule("desk.standup")
        texts = [line.strip() for line in verb.text.splitlines() if line.strip()]
    require_room_for(len(texts), assignment)
    for text in texts:
        assignment = noted(ledger, assignment, verb.kind, text, verb.by)
    return recorded(ledger, save(ledger, assignment), f"Noted on {assignment.id}.")


def park(ledger: Ledger, assignment: Assignment, words: str, by: Speaker) -> Recorded:
    require_text(words, "words", optional=True)
    if assignment.decision or assignment.result:
        return recorded(ledger, assignment, f"Nobody works on it. {_outlook(assignment)}")
    status = f"It was parked by {by.shown}" + (f": “{words}”" if words.strip() else ".")
    next_step = "Any word on it takes it up again."
    assignment = save(ledger, waits.for_input(ledger, assignment, "chat", status, next_step))
    return recorded(ledger, assignment, f"{assignment.id} is parked. {next_step}")


def mute(ledger: Ledger, assignment: Assignment, verb: verbs.Mute) -> Recorded:
    ledger.ctx.rule("desk.commands")
    assignment = save(ledger, replace(assignment, muted=verb.on))
    return recorded(ledger, assignment, f"{assignment.id} is {'' if verb.on else 'un'}muted.")


def restart(ledger: Ledger, assignment: Assignment, verb: verbs.Restart) -> Recorded:
    ledger.ctx.rule("desk.commands")
    waits.require_decider(ledger, assignment, verb.by)
    waits.require_consent(ledger, assignment)
    if assignment.result or not (assignment.worker or assignment.last_worker):
        raise RefusalError("no_worker", f"nobody works on {assignment.id}")
    assignment = noted(ledger, assignment, "decision", "The worker is to be replaced.", verb.by)
    assignment = replace(assignment, decision=None, is_worker_leaving=bool(assignment.worker))
    text = f"A fresh worker takes up {assignment.id} once the last one has stopped."
    return recorded(ledger, save(ledger, assignment), text)


def sent_back(ledger: Ledger, assignment: Assignment) -> Assignment:
    text = f"The result of revision {assignment.revision} is not accepted as it is."
    return noted(ledger, _without_result(assignment), "steer", text)


def require_room_for(entries: int, assignment: Assignment) -> None:
    if assignment.entries + entries > limits.MAX_ENTRIES:
        reason = f"the history of {assignment.id} is full: close it, and open another"
        raise RefusalError("limit_exceeded", reason, limit=limits.MAX_ENTRIES)


def _without_result(assignment: Assignment) -> Assignment:
    is_moot = assignment.decision and assignment.decision.purpose == "result"
    return replace(assignment, result="", decision=None if is_moot else assignment.decision)


def _revised(assignment: Assignment, check: str) -> Assignment:
    return replace(assignment, revision=assignment.revision + 1, check=check, failed_checks=0)


def _resumed(ledger: Ledger, assignment: Assignment, by: Speaker) -> Assignment:
    stall = assignment.decision
    if stall and stall.purpose == "input" and waits.may_decide(assignment, stall, by):
        ledger.ctx.rule("desk.stall")
        return replace(assignment, decision=None)
    return assignment


def _with_approver(
    ledger: Ledger, assignment: Assignment, approver: str, by: Speaker
) -> Assignment:
    intake.require_person(approver)
    holder = assignment.approver or assignment.requester.id
    if not by.is_admin and (by.id != holder or assignment.is_proposal):
        raise RefusalError("forbidden", f"the approval of {assignment.id} is not yours to pass on")
    text = f"The approver is now {approver or 'nobody in particular'}."
    assignment = noted(ledger, replace(assignment, approver=approver), "decision", text, by)
    awaits_verdict = assignment.result and not assignment.needs_consent
    return waits.for_verdict(ledger, assignment) if awaits_verdict else assignment


def _outlook(assignment: Assignment) -> str:
    if decision := assignment.decision:
        return f"{assignment.id} waits on {awaited(assignment, decision.waiting_on)}."
    if assignment.result:
        return f"{assignment.id} waits for its check."
    if assignment.is_in_work:
        return f"It goes to the worker of {assignment.id}."
    return f"The next worker of {assignment.id} gets it."
