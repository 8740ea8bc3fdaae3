"""What a steward has recorded: a run of the check, the question's id, the end of a wait in line."""

from msgspec.structs import replace

from actors.assignments import news, requests
from actors.assignments.board import closing, waits
from actors.assignments.board.record import noted, save, tell_desk
from actors.assignments.limits import MAX_CHECKS, MAX_PROOF
from actors.assignments.rows import ASSIGNMENTS, Assignment
from actors.base.output import end_of
from actors.board.ledger import Ledger
from actors.board.refusals import RefusalError


def record_check(run: requests.RecordCheck, ledger: Ledger) -> None:
    ledger.ctx.rule("desk.check")
    assignment = ledger.read(ASSIGNMENTS)[run.task]
    if run.revision != assignment.revision or not assignment.is_to_be_checked:
        raise RefusalError("stale_check", f"{run.task} has changed since its check began")
    output = end_of(run.output, MAX_PROOF)
    if not run.passed:
        _note_failure(ledger, assignment, output)
    elif assignment.approver:
        text = f"The check of {run.task} passed. {assignment.approver} has yet to confirm it."
        assignment = noted(ledger, assignment, "progress", f"{text}\n{output}".rstrip())
        tell_desk(ledger, news.notice(save(ledger, replace(assignment, check="")), text))
    else:
        closing.close(ledger, assignment, "check", "check", output or "it exited with 0.")


def _note_failure(ledger: Ledger, assignment: Assignment, output: str) -> None:
    failures, text = assignment.failed_checks + 1, f"The check of {assignment.id} did not pass"
    assignment = noted(ledger, assignment, "progress", f"{text}: {output}")
    assignment = replace(assignment, failed_checks=failures)
    if failures == 1:
        effect = "The result stays unconfirmed, and the check runs again each day."
        tell_desk(ledger, news.notice(assignment, f"{text}: {output}\n{effect}"))
    elif failures == MAX_CHECKS:
        tell_desk(ledger, news.notice(assignment, f"{text} in {failures} runs, and runs no more."))
    save(ledger, assignment if assignment.decision else waits.for_verdict(ledger, assignment))


def link_question(link: requests.LinkQuestion, ledger: Ledger) -> None:
    assignment = ledger.read(ASSIGNMENTS)[link.task]
    if (decision := assignment.decision) and decision.generation == link.generation:
        save(ledger, replace(assignment, decision=replace(decision, question=link.question)))


def leave_line(request: requests.LeaveLine, ledger: Ledger) -> None:
    assignment = ledger.read(ASSIGNMENTS)[request.task]
    if (ahead := ledger.tasks.get(assignment.after)) is None or ahead.has_ended:
        ledger.ctx.rule("desk.queue")
        save(ledger, replace(assignment, after=""))
