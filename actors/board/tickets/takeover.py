"""A ticket that the user has taken over, and where it goes on when it comes back."""

from msgspec.structs import replace

from actors.base import names
from actors.board.findings import WITH_THE_AUTHOR, moved
from actors.board.ledger import Ledger
from actors.board.messages import GiveBack, HandOver
from actors.board.refusals import RefusalError
from actors.board.stages import FROM_WORK_REVIEW, Stage
from actors.board.task import Task, Work
from actors.board.tickets import gate_notes
from actors.board.tickets.loose import comes_back_loose
from actors.board.tickets.moves import require_stoppable, step_aside
from actors.ports.repo import Branch

_BUILT = FROM_WORK_REVIEW | {Stage.EXECUTED}
# Feedback at these stages came from a verify or a review, and the next one finds what is left.
_FOUND_AGAIN = (Stage.EXECUTED, Stage.REVIEWED)


def take(ledger: Ledger, ticket: Task) -> None:
    require_stoppable(ticket)
    ledger.ctx.rule("week.take")
    ledger.change(ticket.id, taken=True, parked=False)
    step_aside(ledger, ticket.id)


def hand_over(ledger: Ledger, request: HandOver) -> None:
    ticket, branch = _taken(ledger, request.task), request.branch
    work = ticket.work
    if not work.worktree:
        work = replace(work, worktree=branch.worktree, base=branch.base, head=branch.head)
    ledger.change(ticket.id, work=work, taken_at=ticket.taken_at or branch.head)


def give_back(ledger: Ledger, request: GiveBack) -> None:
    ticket, branch = _taken(ledger, request.task), request.branch
    work = replace(ticket.work, trouble="")
    if branch and not (branch.patch or request.is_merged) and ticket.resting_stage in _BUILT:
        reason = f"{ticket.id} stays with you, since its branch holds no change. You can abort it"
        raise RefusalError("invalid_transition", reason)
    turns_loose = comes_back_loose(ticket, ledger.ctx.is_alive)
    if turns_loose and request.has_sessions:
        reason = f"{ticket.id} stays with you, since {ticket.slug} has just stopped. Try again"
        raise RefusalError("invalid_transition", reason)
    ledger.ctx.rule("week.take")
    if branch and request.is_merged:
        # Its agent looks at the pull request, and goes on from the landing.
        work = replace(work, head=branch.head, checked="", stale=False, feedback=())
        work = replace(work, failure="", requests=())
        _put_at(ledger, ticket, Stage.IN_PEER_REVIEW)
    elif branch and _has_new_work(ticket, branch):
        work = _as_built(ticket, work, branch)
        gate_notes.write_notes(ledger, ticket, work)
        _put_at(ledger, ticket, Stage.EXECUTED)
    slug = names.GENERAL if turns_loose else ticket.slug
    ledger.change(ticket.id, slug=slug, taken=False, taken_at="", parked=False, work=work)


def _put_at(ledger: Ledger, ticket: Task, stage: Stage) -> None:
    ledger.change(ticket.id, stage=stage, origin=stage, limited_in=None)


def _taken(ledger: Ledger, task: str) -> Task:
    ticket = ledger[task]
    require_stoppable(ticket)
    if not ticket.taken:
        raise RefusalError("invalid_transition", f"{ticket.id} is not with you")
    return ticket


def _has_new_work(ticket: Task, branch: Branch) -> bool:
    """What a session had committed of a plan before the take does not count as finished."""
    known = ticket.work.head if ticket.resting_stage in _BUILT else ticket.taken_at
    return bool(branch.patch) and branch.head != (known or ticket.work.head)


def _as_built(ticket: Task, work: Work, branch: Branch) -> Work:
    """Whether it is complete is for the verify and the review to say."""
    owed = () if ticket.resting_stage in _FOUND_AGAIN else work.feedback
    return replace(
        work,
        base=branch.base,
        head=branch.head,
        patch=branch.patch,
        by_commit=True,
        ignored=branch.ignored,
        own_heads=(*work.own_heads, branch.head),  # the user may have pushed it
        changed_files=branch.files,
        files_cleared=False,
        questions=(),
        feedback=(),
        carried=(*work.carried, *owed),
        added_built=work.added_planned,
        baseline=None,
        compared=False,
        updated_first=False,
        updated_to_push=False,
        verified="",
        code_faults=0,
        outside_faults=0,
        reviewed="",
        reviewed_patch="",
        failure="",
        findings=moved(work.findings, (*WITH_THE_AUTHOR, "contested"), to="fixed"),
    )
