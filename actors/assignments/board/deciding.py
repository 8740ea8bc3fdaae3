"""Takes a reply to an assignment's decision."""

from msgspec.structs import replace

from actors.assignments.board import changes, closing, waits
from actors.assignments.board.record import noted, recorded, save
from actors.assignments.limits import require_text
from actors.assignments.news import YES_OR_NO
from actors.assignments.rows import (
    ASSIGNMENTS,
    EVERY,
    OPEN_IN_CHAT,
    OPEN_IN_CONVERSATION,
    Assignment,
    AssignmentDecision,
    Speaker,
)
from actors.assignments.verbs import Decide, Recorded
from actors.board.ledger import Ledger
from actors.board.refusals import RefusalError


def the_one_pending(ledger: Ledger, by: Speaker) -> Assignment:
    ledger.ctx.rule("desk.decide")
    where = (OPEN_IN_CONVERSATION, by.conversation) if by.conversation else (OPEN_IN_CHAT, EVERY)
    pending = [each for each in ledger.read(ASSIGNMENTS).scan(*where) if each.decision]
    if not pending:
        raise RefusalError("no_pending", "no task here waits for an answer")
    if len(pending) > 1:
        handles = tuple(each.handle for each in pending)
        raise _ambiguous("multiple_pending", "several tasks wait for an answer", handles)
    return pending[0]


def decide(ledger: Ledger, assignment: Assignment, verb: Decide) -> Recorded:
    ledger.ctx.rule("desk.decide")
    require_text(verb.reply, "reply")
    require_text(verb.words, "words", optional=True)
    decision = _current(assignment, verb)
    waits.require_decider(ledger, assignment, verb.by)
    picked, said = _match(verb.reply, decision.options), verb.words.strip() or verb.reply
    match decision.purpose, picked:
        case "consent", "yes":
            return _consent(ledger, assignment, said, verb.by)
        case "consent", _:
            ledger.ctx.rule("desk.consent")
            return closing.close(ledger, assignment, "cancelled", verb.by.id, said)
        case "result", "yes":
            closing.require_approver(assignment, verb.by.id)
            return closing.close(ledger, assignment, "confirmed", verb.by.id, said)
        case "result", _:
            assignment = changes.sent_back(ledger, assignment)
            text = f"The result of {assignment.id} goes back to its worker."
        case _:
            assignment = _take_input(ledger, assignment, decision, picked)
            text = f"{assignment.id} goes on with “{picked}”."
    assignment = noted(ledger, assignment, "steer", said, verb.by)
    return recorded(ledger, save(ledger, assignment), text)


def _current(assignment: Assignment, verb: Decide) -> AssignmentDecision:
    decision = assignment.decision
    # While its check runs, a result has the generation that it was delivered under still to come.
    is_superseded = verb.generation is not None and verb.generation != (
        assignment.generation if decision else assignment.generation + 1
    )
    # A stall outlasts a new revision, and is not asked anew for it.
    is_that_stall = decision and decision.purpose == "input" and verb.generation is not None
    if is_superseded or not (is_that_stall or verb.revision in (None, assignment.revision)):
        raise RefusalError("stale", f"{assignment.id} has moved on since that was asked")
    if decision is None:
        waits_for = "its check" if assignment.result else "no answer"
        raise RefusalError("no_pending", f"{assignment.id} waits for {waits_for}")
    if decision.purpose == "result" and verb.revision is None and verb.generation is None:
        reason = f"say which result you mean: {assignment.id} is at revision {assignment.revision}"
        raise RefusalError("stale", reason, current_version=assignment.revision)
    return decision


def _match(reply: str, options: tuple[str, ...]) -> str:
    words = " ".join(reply.casefold().split())
    if not options:
        if words in YES_OR_NO:
            return words
        raise RefusalError("no_match", "the answer is yes or no", candidates=YES_OR_NO)
    labels = {" ".join(option.casefold().split()): option for option in options}
    if words in labels:
        return labels[words]
    if words.isdecimal():
        if option := {str(place): each for place, each in enumerate(options, 1)}.get(words):
            return option
        raise _ambiguous("number_out_of_range", f"there are {len(options)} options", options)
    if words in YES_OR_NO:  # before the prefixes, or "no" would pick "North"
        raise _ambiguous("options_require_choice", f"“{words}” picks no option", options)
    begun = tuple(option for label, option in labels.items() if label.startswith(words))
    if len(begun) > 1:
        raise _ambiguous("multiple_labels", "that fits more than one option", begun)
    if not begun:
        raise RefusalError("no_match", f"pick one of: {', '.join(options)}", candidates=options)
    return begun[0]


def _ambiguous(cause: str, why: str, candidates: tuple[str, ...]) -> RefusalError:
    reason = f"{why}: {', '.join(candidates)}"
    return RefusalError("ambiguous", reason, cause=cause, candidates=candidates)


def _consent(ledger: Ledger, assignment: Assignment, said: str, by: Speaker) -> Recorded:
    ledger.ctx.rule("desk.consent")
    assignment = noted(ledger, assignment, "approval", f"Consent: “{said}”", by)
    assignment = replace(
        assignment, approved_by=by.id, approved_revision=assignment.revision, decision=None
    )
    if assignment.result:
        assignment = waits.for_verdict(ledger, assignment)
    return recorded(ledger, save(ledger, assignment), f"{assignment.id} has consent, and goes on.")


def _take_input(
    ledger: Ledger, assignment: Assignment, decision: AssignmentDecision, picked: str
) -> Assignment:
    ledger.ctx.rule("desk.stall")
    if decision.offers_worker and picked == decision.options[1]:
        ledger.ctx.rule("desk.session")
        is_leaving = bool(assignment.worker)
        assignment = replace(assignment, own_session=False, is_worker_leaving=is_leaving)
    return noted(ledger, replace(assignment, decision=None), "steer", f"Chosen: {picked}")
