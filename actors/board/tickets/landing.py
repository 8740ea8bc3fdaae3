"""What the lander's word does to a ticket."""

from msgspec.structs import replace

from actors.board import stages
from actors.board.ledger import Ledger
from actors.board.messages import BeginMerge, Merged, Move, Returned
from actors.board.refusals import RefusalError
from actors.board.stages import Event, Stage
from actors.board.task import Task, Work, base_of
from actors.board.tickets.moves import move

_OFFERED = (Stage.ACCEPTED, Stage.IN_PEER_REVIEW)


def begin_merge(ledger: Ledger, request: BeginMerge) -> None:
    for task, revision in request.revisions.items():
        ticket = ledger.at(task, revision)
        if base_of(ledger.ctx).paused or not ticket.is_active:
            raise RefusalError("resource_unavailable", f"{task} may not move now")
        move(ledger, Move(task, revision, "merge", ticket.work))


def settle(ledger: Ledger, verdicts: tuple[Merged | Returned, ...]) -> None:
    for verdict in verdicts:
        ticket = ledger[verdict.task]
        if isinstance(verdict, Merged):
            _mark_landed(ledger, ticket, verdict)
        elif ticket.stage in (*_OFFERED, Stage.MERGING) and ticket.work.head == verdict.head:
            _hand_back(ledger, ticket, verdict)


def mark_undo(ledger: Ledger, task: str, reverts: str) -> None:
    """The undo of the very commit that broke the base must not wait for a repair."""
    base, undone = base_of(ledger.ctx), ledger[reverts].work
    mends = base.broken and base.commit in (undone.merged, undone.checks_on)
    ledger.change(task, reverts=reverts, repair=mends)


def _mark_landed(ledger: Ledger, ticket: Task, merged: Merged) -> None:
    """One that was aborted meanwhile stays so. If it is taken up again, its next train tells."""
    if ticket.stage not in (*_OFFERED, Stage.MERGING):
        return
    work = replace(
        ticket.work,
        merged=merged.commit,
        merged_onto=merged.onto,
        checks_on=merged.checks_on,
        merged_head=merged.pull_head,
    )
    ledger.change(ticket.id, parked=False, taken=False, yields=False)
    _move(ledger, ticket, "done" if ticket.stage == Stage.MERGING else "mark-landed", work)


def _hand_back(ledger: Ledger, ticket: Task, returned: Returned) -> None:
    old = ticket.work
    work = replace(
        old,
        stale=old.stale or returned.stale,
        trouble=returned.trouble,
        issue_changed=old.issue_changed or returned.look_at == "issue",
        checked="" if returned.look_at == "pull" else old.checked,
        protection=returned.protection or old.protection,
        heard=(*old.heard, returned.heard) if returned.heard else old.heard,
    )
    if returned.feedback:
        work = replace(work, failure=returned.feedback, returns=old.returns + 1)
    if returned.trouble:
        _move(ledger, ticket, "fail", work)
    elif ticket.stage == Stage.MERGING:
        _move(ledger, ticket, "moved", work)
    else:
        ledger.change(ticket.id, work=work)


def _move(ledger: Ledger, ticket: Task, event: Event, work: Work) -> None:
    """Unlike an agent's move, this one cannot be refused: it tells of what has happened."""
    stage, origin = stages.after(ticket.stage, ticket.origin, event) or (
        ticket.stage,
        ticket.origin,
    )
    ledger.change(ticket.id, stage=stage, origin=origin, work=work)
