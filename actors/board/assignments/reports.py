"""What a worker reports: a result or a stall. Or it is lost, and reports nothing."""

from msgspec.structs import replace

from actors.board.assignments import requests, waits
from actors.board.assignments.record import noted, save
from actors.board.assignments.rows import (
    ASSIGNMENTS,
    Assignment,
    Authority,
    Speaker,
)
from actors.board.ledger import Ledger
from actors.board.refusals import RefusalError, Refused

SESSION_OR_WORKER = ("Start the session again", "Use a worker")


def post_result(request: requests.PostResult, ledger: Ledger) -> Refused | None:
    try:
        assignment = _reported_on(ledger, request.basis)
    except RefusalError as refusal:
        _retire_revision(ledger, request)
        return refusal.refused
    revision, by = assignment.revision + 1, Speaker(request.basis.worker, "session")
    assignment = replace(
        noted(ledger, assignment, "outcome", request.result, by),
        result=request.result,
        revision=revision,
        delivered_as=request.delivered_as,
        failed_checks=0,
    )
    save(ledger, waits.for_verdict(ledger, assignment))
    return None


def _retire_revision(ledger: Ledger, request: requests.PostResult) -> None:
    """People have seen a result under it, so their confirmation must not fit the next one."""
    assignment = ledger.read(ASSIGNMENTS)[request.basis.task]
    revision, generation = request.delivered_as
    if assignment.is_open and not assignment.result:
        assignment = replace(assignment, revision=max(assignment.revision, revision))
        if assignment.decision is None:
            assignment = replace(assignment, generation=max(assignment.generation, generation))
        save(ledger, assignment)


def post_stall(stall: requests.PostStall, ledger: Ledger) -> None:
    assignment = _reported_on(ledger, stall.basis)
    authority: Authority = "requester" if stall.options else "chat"
    if stall.needs_maintainer or assignment.is_proposal:
        authority = "admin"
    terms = stall.status, stall.next_step, stall.options
    save(ledger, waits.for_input(ledger, assignment, authority, *terms))


def lose_worker(lost: requests.LoseWorker, ledger: Ledger) -> None:
    assignment = _owned(ledger, lost.task, lost.worker)
    if assignment.own_session:
        ledger.ctx.rule("desk.session")
        terms = lost.error, "Its session can be started again, or a worker can take over."
        stalled = waits.for_input(
            ledger, assignment, "admin", *terms, SESSION_OR_WORKER, offers_worker=True
        )
    else:
        next_step = "Any answer tries again, with all that has been said so far."
        stalled = waits.for_input(ledger, assignment, "admin", lost.error, next_step)
    save(ledger, stalled)


def _owned(ledger: Ledger, task: str, worker: str) -> Assignment:
    assignment = ledger.read(ASSIGNMENTS)[task]
    if assignment.worker != worker or not assignment.is_in_work:
        raise RefusalError("not_owner", f"{task} is no longer in the hands of {worker}")
    return assignment


def _reported_on(ledger: Ledger, basis: requests.Basis) -> Assignment:
    ledger.ctx.rule("desk.result")
    assignment = _owned(ledger, basis.task, basis.worker)
    if assignment.steered > basis.heard:
        raise RefusalError(
            "stale_result", f"more was said on {basis.task} than its worker had read"
        )
    return assignment
