"""An assignment's worker: its slot, what it reports, and its loss."""

from itertools import islice

from msgspec.structs import replace

from actors.assignments import requests
from actors.assignments.board import waits
from actors.assignments.board.record import noted, save
from actors.assignments.rows import (
    ASSIGNMENTS,
    BY_WORKER,
    EVERY,
    UNSTAFFED,
    WORKER_PREFIX,
    Assignment,
    Authority,
    Speaker,
)
from actors.board.ledger import Ledger
from actors.board.refusals import RefusalError, Refused
from actors.board.task import base_of

SESSION_OR_WORKER = ("Start the session again", "Use a worker")


# Gives assignments their workers, and takes the slots back.


def staff(request: requests.Staff, ledger: Ledger) -> None:
    if base_of(ledger.ctx).paused:
        ledger.ctx.rule("word.pause")
        return
    assignments = ledger.read(ASSIGNMENTS)
    while assignments.count(BY_WORKER, EVERY) < request.limit:
        if (waiting := assignments.first(UNSTAFFED, EVERY)) is None:
            return
        _hire(ledger, waiting)
    staying = [
        each
        for each in assignments.scan(BY_WORKER, EVERY)
        if each.is_open and not each.is_worker_leaving
    ]
    lacking = assignments.count(UNSTAFFED, EVERY) + len(staying) - request.limit
    # Somebody may be talking to a task's own session, however idle it looks.
    idle = (each for each in staying if not (each.is_runnable or each.own_session))
    for assignment in islice(idle, max(lacking, 0)):
        save(ledger, replace(assignment, is_worker_leaving=True))


def _hire(ledger: Ledger, assignment: Assignment) -> None:
    ledger.ctx.rule("desk.session" if assignment.own_session else "desk.intake")
    workers = assignment.workers + 1
    worker = f"{WORKER_PREFIX}{assignment.number}-{workers}"
    workspace = assignment.workspace or assignment.id
    save(ledger, replace(assignment, worker=worker, workers=workers, workspace=workspace))


def release(request: requests.ReleaseWorker, ledger: Ledger) -> None:
    assignment = ledger.read(ASSIGNMENTS).first(BY_WORKER, request.worker)
    if assignment is None:
        return
    assignment = replace(assignment, worker="", last_worker=request.worker, is_worker_leaving=False)
    if request.is_left_open:
        assignment = replace(assignment, is_workspace_in_use=True)
    if request.is_left_open and assignment.is_runnable:
        status = f"{request.worker} was not stopped, so no fresh worker has started."
        next_step = "Close its tab, and then answer to start one."
        assignment = waits.for_input(ledger, assignment, "admin", status, next_step)
    save(ledger, assignment)


# What a worker reports: a result or a stall. Or it is lost, and reports nothing.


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
