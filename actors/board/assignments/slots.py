"""Gives assignments their workers, and takes the slots back."""

from itertools import islice

from msgspec.structs import replace

from actors.board.assignments import requests, waits
from actors.board.assignments.record import save
from actors.board.assignments.rows import (
    ASSIGNMENTS,
    BY_WORKER,
    EVERY,
    UNSTAFFED,
    WORKER_PREFIX,
    Assignment,
)
from actors.board.ledger import Ledger
from actors.board.task import base_of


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
