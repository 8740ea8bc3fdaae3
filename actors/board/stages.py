"""A ticket's stages, and the one table of the moves between them."""

from enum import StrEnum, auto
from typing import Literal

from actors.base.phases import Phase


class Stage(StrEnum):
    QUEUED = auto()
    PROVISIONING = auto()
    WORKSPACE_READY = auto()
    PLANNING = auto()
    REFINING = auto()
    AWAITING_PLAN_REVIEW = auto()
    APPROVED = auto()
    EXECUTING = auto()
    EXECUTED = auto()
    VERIFYING = auto()
    AWAITING_WORK_REVIEW = auto()
    REVIEWING = auto()
    REVIEWED = auto()
    UPDATING_BRANCH = auto()
    ACCEPTED = auto()
    PUSHING = auto()
    PUSHED = auto()
    OPENING_PR = auto()
    IN_PEER_REVIEW = auto()
    MERGING = auto()
    LANDED = auto()
    FINISHING = auto()
    CLEANUP_FAILED = auto()
    FINISHED = auto()
    CANCELLED = auto()
    FAILED = auto()
    INTERRUPTED = auto()
    QUOTA_BLOCKED = auto()
    AWAITING_QUOTA_APPROVAL = auto()


S = Stage

# A command, or the result of the running stage that a command began.
Event = Literal[
    "start", "plan", "refine", "approve", "unapprove", "execute", "verify", "review", "dismiss",
    "update", "accept", "push", "open-pr", "reopen", "merge", "mark-landed", "finish", "abort",
    "retry", "resume", "done", "findings", "moved", "unmoved", "fail", "interrupt", "quota",
    "ask-credits", "revert", "close", "dropped", "fix", "dispute",
]  # fmt: skip

ASSISTANT_STAGES = (S.PLANNING, S.REFINING, S.EXECUTING, S.REVIEWING)
RUNNING = frozenset(
    (
        *ASSISTANT_STAGES,
        *(S.PROVISIONING, S.VERIFYING, S.UPDATING_BRANCH),
        *(S.PUSHING, S.OPENING_PR, S.MERGING, S.FINISHING),
    )
)
LIMITED = frozenset((S.QUOTA_BLOCKED, S.AWAITING_QUOTA_APPROVAL))
HALTED = LIMITED | {S.FAILED, S.INTERRUPTED}
ENDED = frozenset((S.FINISHED, S.CANCELLED))
ON_BASE = frozenset((S.LANDED, S.FINISHING, S.CLEANUP_FAILED, S.FINISHED))
FROM_ACCEPT = ON_BASE | {S.ACCEPTED, S.PUSHING, S.PUSHED, S.OPENING_PR, S.IN_PEER_REVIEW, S.MERGING}
FROM_WORK_REVIEW = FROM_ACCEPT | {S.AWAITING_WORK_REVIEW, S.REVIEWING, S.REVIEWED}

_REVIEWED_WORK = (S.AWAITING_WORK_REVIEW, S.REVIEWED, S.ACCEPTED, S.PUSHED, S.IN_PEER_REVIEW)
_UPDATABLE = (S.WORKSPACE_READY, S.AWAITING_PLAN_REVIEW, S.APPROVED, S.EXECUTED, *_REVIEWED_WORK)
WITH_A_SESSION = (*ASSISTANT_STAGES, S.UPDATING_BRANCH)  # that one to resolve a conflict
# No failure or abort may hide that a change is on the base.
_UNLANDED = tuple(stage for stage in Stage if stage not in ENDED | ON_BASE)

ORIGIN = None  # as a target: the resting stage from which the last command began

_RULES: tuple[tuple[Event, tuple[Stage, ...], Stage | None], ...] = (
    ("start", (S.QUEUED,), S.PROVISIONING),
    ("done", (S.PROVISIONING,), S.WORKSPACE_READY),
    ("plan", (S.WORKSPACE_READY,), S.PLANNING),
    ("revert", (S.WORKSPACE_READY,), S.EXECUTED),
    ("refine", (S.AWAITING_PLAN_REVIEW, S.AWAITING_WORK_REVIEW, S.REVIEWED, S.FAILED), S.REFINING),
    ("reopen", (S.ACCEPTED, S.PUSHED, S.IN_PEER_REVIEW), S.REFINING),
    ("done", (S.PLANNING, S.REFINING), S.AWAITING_PLAN_REVIEW),
    ("approve", (S.AWAITING_PLAN_REVIEW,), S.APPROVED),
    ("unapprove", (S.APPROVED,), S.AWAITING_PLAN_REVIEW),
    ("execute", (S.APPROVED,), S.EXECUTING),
    ("fix", (S.EXECUTED, *_REVIEWED_WORK), S.EXECUTING),
    ("done", (S.EXECUTING,), S.EXECUTED),
    ("dispute", (S.EXECUTING,), S.AWAITING_WORK_REVIEW),
    ("verify", (S.EXECUTED,), S.VERIFYING),
    ("done", (S.VERIFYING, S.REVIEWING), S.AWAITING_WORK_REVIEW),
    ("review", (S.AWAITING_WORK_REVIEW,), S.REVIEWING),
    ("findings", (S.REVIEWING, S.AWAITING_WORK_REVIEW), S.REVIEWED),
    ("dismiss", (S.REVIEWED,), S.AWAITING_WORK_REVIEW),
    ("update", _UPDATABLE, S.UPDATING_BRANCH),
    ("unmoved", (S.UPDATING_BRANCH,), ORIGIN),
    ("moved", (S.UPDATING_BRANCH,), ORIGIN),
    ("accept", (S.AWAITING_WORK_REVIEW,), S.ACCEPTED),
    ("push", (S.ACCEPTED, S.IN_PEER_REVIEW), S.PUSHING),
    ("done", (S.PUSHING,), S.PUSHED),
    ("open-pr", (S.PUSHED,), S.OPENING_PR),
    ("done", (S.OPENING_PR,), S.IN_PEER_REVIEW),
    ("merge", (S.ACCEPTED, S.IN_PEER_REVIEW), S.MERGING),
    ("done", (S.MERGING,), S.LANDED),
    ("moved", (S.MERGING,), ORIGIN),
    ("mark-landed", (S.EXECUTED, S.ACCEPTED, S.PUSHED, S.IN_PEER_REVIEW), S.LANDED),
    ("dropped", (S.LANDED, S.FINISHING), S.FAILED),
    ("close", (S.WORKSPACE_READY, S.EXECUTED), S.FINISHING),
    ("finish", (S.LANDED, S.CLEANUP_FAILED), S.FINISHING),
    ("done", (S.FINISHING, S.CLEANUP_FAILED), S.FINISHED),
    ("abort", tuple(s for s in _UNLANDED if s != S.MERGING), S.CANCELLED),
    ("fail", tuple(s for s in _UNLANDED if s != S.FAILED), S.FAILED),
    ("fail", (S.FINISHING,), S.CLEANUP_FAILED),
    ("interrupt", tuple(RUNNING - {S.PROVISIONING, S.FINISHING}), S.INTERRUPTED),
    ("quota", WITH_A_SESSION, S.QUOTA_BLOCKED),
    ("ask-credits", WITH_A_SESSION, S.AWAITING_QUOTA_APPROVAL),
    ("retry", (S.FAILED,), ORIGIN),
    ("resume", (S.INTERRUPTED, S.QUOTA_BLOCKED, S.AWAITING_QUOTA_APPROVAL), ORIGIN),
)
MOVES = {(stage, event): target for event, stages, target in _RULES for stage in stages}

# An approval and a verify hold only for the head that they were given for.
_AFTER_NEW_HEAD = {S.APPROVED: S.AWAITING_PLAN_REVIEW} | dict.fromkeys(_REVIEWED_WORK, S.EXECUTED)


def after(stage: Stage, origin: Stage, event: Event) -> tuple[Stage, Stage] | None:
    """The next stage and origin, or None for a move that the table refuses."""
    if (stage, event) not in MOVES:
        return None
    if event == "dropped":
        origin = S.ACCEPTED
    elif event == "fix":  # if it is cut short, the branch may hold anything
        origin = S.EXECUTED
    elif stage not in RUNNING and stage not in HALTED:
        origin = stage
    elif (stage, event) == (S.FAILED, "refine"):
        origin = S.AWAITING_PLAN_REVIEW
    target = MOVES[stage, event] or origin
    if (stage, event) == (S.UPDATING_BRANCH, "moved"):
        target = _AFTER_NEW_HEAD.get(origin, origin)
    return target, origin


def events_from(stage: Stage) -> tuple[str, ...]:
    return tuple(event for source, event in MOVES if source == stage)


# A task that is no ticket has one stage for each phase.
STAGE_OF: dict[Phase, Stage] = {
    "queue": Stage.QUEUED,
    "work": Stage.EXECUTING,
    "review": Stage.AWAITING_WORK_REVIEW,
    "terminal": Stage.FINISHED,
}

PHASE_OF: dict[Stage, Phase] = dict.fromkeys(Stage, "work")
PHASE_OF.update(dict.fromkeys(FROM_WORK_REVIEW, "review"))
PHASE_OF.update(dict.fromkeys(ENDED, "terminal"))
PHASE_OF[Stage.QUEUED] = "queue"
