"""What a ticket does next. It keeps nothing, so any agent can take a ticket up."""

from collections.abc import Container
from typing import Literal, TypeAlias

from msgspec.structs import replace

from actors.agent.landing.ci import AwaitCi
from actors.agent.landing.consent import AskConsent, Guarding
from actors.agent.landing.finish import Finishing
from actors.agent.landing.nothing import NothingToLand
from actors.agent.landing.peer_review import PeerReview
from actors.agent.landing.policy import ReadingProtection
from actors.agent.landing.push import OpeningPull, Proving, Pushing
from actors.agent.landing.recheck_issue import CheckIssue
from actors.agent.work.approval import Approval, DeclareFiles
from actors.agent.work.dispute import AskAboutFindings
from actors.agent.work.execute import Execute
from actors.agent.work.fix import Fixing
from actors.agent.work.halt import Halt
from actors.agent.work.job import Job, Result
from actors.agent.work.parent import AskAboutParent
from actors.agent.work.plan import Planning
from actors.agent.work.provision import Provision
from actors.agent.work.questions import PostingAnswers, Questioning
from actors.agent.work.revert import Reverting
from actors.agent.work.review import Reviewing
from actors.agent.work.update import Comparing, Updating
from actors.agent.work.verify import Verify
from actors.base.config import Landing
from actors.board.findings import those
from actors.board.graph import earlier_than
from actors.board.stages import FROM_ACCEPT, HALTED, MOVES, RUNNING, Event, Stage
from actors.board.task import Base, Task, Tasks, Work
from actors.board.tickets.delay import Delay, Reason
from actors.board.tickets.moves import is_past_stopping
from actors.board.tickets.waiting import Need, before_step, must_update, paused
from actors.ports.forge import by_pull_request

Action: TypeAlias = Result | type[Job]  # a move, or a job to run
# With "offer" the ticket is the lander's to take, and with "merging" the lander has it.
NextStep: TypeAlias = Action | Delay | Literal["leave", "offer", "merging"]

_BY_HAND = "The user has built this by hand. Hold the change to the issue."

_NEEDS: dict[Event | None, Need] = {
    "plan": "model",
    "refine": "model",
    "execute": "model",
    "fix": "model",
    "review": "reviewer",
    "verify": "sound-base",
    "push": "sound-base",
    "open-pr": "sound-base",
    "reopen": "sound-base",
}

_AT_WORK = ("plan", "refine", "execute", "fix", "review")

COMMANDS: dict[Stage, type[Job]] = {
    Stage.PROVISIONING: Provision,
    Stage.PLANNING: Planning,
    Stage.REFINING: Planning,
    Stage.EXECUTING: Execute,
    Stage.VERIFYING: Verify,
    Stage.REVIEWING: Reviewing,
    Stage.UPDATING_BRANCH: Updating,
    Stage.PUSHING: Pushing,
    Stage.OPENING_PR: OpeningPull,
    Stage.FINISHING: Finishing,
}


def next_step(
    tasks: Tasks, task: Task, base: Base, landing: Landing, attended: Container[str] = ()
) -> NextStep:
    """`attended` holds the tickets in whose tabs the user is, or is wanted."""
    stage, work = task.stage, task.work
    if task.has_ended:
        return "leave"
    if stage == Stage.MERGING:
        return "merging"
    if steps_aside(task) and stage != Stage.PROVISIONING:
        return _move(task, "interrupt") if stage in COMMANDS else "leave"
    if pause := paused(task, base):
        return pause
    if (stage, task.origin) == (Stage.EXECUTING, Stage.EXECUTED):
        return Fixing
    if stage in COMMANDS:
        return COMMANDS[stage]
    if stage in HALTED or stage == Stage.CLEANUP_FAILED:
        return Halt if work.trouble else _move(task, _way_on(task))
    if not (work.protection or task.has_landed):  # work by hand begins beyond the queue
        return ReadingProtection
    if stage == Stage.QUEUED:
        return _move(task, "start")
    if stage == Stage.LANDED:
        return AwaitCi
    action = _own_action(task, may_compare=task.repair or not base.broken)
    if not action and work.unapproved and not _is_theirs_to_merge(work, landing):
        action = AskConsent
    elif not action and stage == Stage.IN_PEER_REVIEW and work.awaits_a_merge_by_the_user(landing):
        action = PeerReview
    if delay := before_step(tasks, task, base, _need(action, task), attended):
        return _catch_up(tasks, task, delay) or delay
    if must_update(tasks, task):
        return _move(task, "update")
    if action == _move(task, "review") and (winners := _lost_to(tasks, task)):
        return Result("update", replace(work, caught_up=(*work.caught_up, *winners)))
    if task.gave_up_slot and isinstance(action, Result) and action.event in _AT_WORK:
        return Delay(Reason.SLOT)
    return action or _land(task, landing)


def need_of(task: Task) -> Need:
    """What a ticket's next step needs. It follows from its own row alone."""
    return "nothing" if task.stage in RUNNING else _need(_own_action(task, may_compare=False), task)


def steps_aside(task: Task) -> bool:
    """A hold that comes once the merge has begun is too late, as a park would be."""
    return task.is_aside and not is_past_stopping(task)


def _own_action(task: Task, *, may_compare: bool) -> Action | None:
    """None once all that is left is to land."""
    return _reworking(task, may_compare=may_compare) or _before_landing(task) or _with_peers(task)


def _need(action: Action | None, task: Task) -> Need:
    if action is None:
        return "turn"
    if isinstance(action, Result) and action.event == "review" and _will_conflict(task):
        return "order"  # a review now would not outlast the conflict
    if isinstance(action, Result):
        return _NEEDS.get(action.event, "nothing")
    return "sound-base" if action is PeerReview else "nothing"


def _way_on(task: Task) -> Event:
    if task.stage == Stage.CLEANUP_FAILED:
        return "finish"
    if task.stage != Stage.FAILED:
        return "resume"
    return "refine" if task.work.feedback and task.origin == Stage.EXECUTED else "retry"


def _reworking(task: Task, *, may_compare: bool) -> Action | None:
    """The way to a refine or a fix that is due, and from a refined plan to its approval."""
    work = task.work
    # One update is enough for one execute, or a busy base would starve the ticket.
    may_update = may_compare and not (work.compared or work.updated_first or work.parent)
    refine = Comparing if may_update else _move(task, "refine")
    match task.stage:
        case Stage.AWAITING_PLAN_REVIEW if work.questions or work.unposted:
            return None
        case Stage.AWAITING_PLAN_REVIEW if work.feedback or task.owes_a_refine:
            return refine
        case Stage.AWAITING_PLAN_REVIEW if work.plans > 1 and may_update:
            return Comparing  # only the new plan says for sure which files the refine touches
        case Stage.APPROVED if task.owes_a_refine:
            return _move(task, "unapprove")
        case Stage.AWAITING_WORK_REVIEW if those(work.findings, "contested"):
            return _move(task, "findings")
        case Stage.REVIEWED if those(work.findings, "contested"):
            return AskAboutFindings
        case Stage.AWAITING_WORK_REVIEW if (
            work.updated_first and work.patch != work.reviewed_patch and not work.owes_a_fix
        ):
            return None
        case Stage.AWAITING_WORK_REVIEW | Stage.REVIEWED if work.feedback or task.owes_a_refine:
            return refine
        case stage if work.owes_a_fix and (stage, "fix") in MOVES and work.patch:
            return Comparing if may_update else _move(task, "fix")
    return None


def _before_landing(task: Task) -> Action | None:
    work = task.work
    match task.stage:
        case Stage.WORKSPACE_READY if task.sub_issues and not work.settled:
            return AskAboutParent
        case Stage.WORKSPACE_READY:
            return Reverting if task.reverts and not work.feedback else _move(task, "plan")
        case Stage.AWAITING_PLAN_REVIEW if work.unposted:
            return PostingAnswers
        case Stage.AWAITING_PLAN_REVIEW:
            return Questioning if work.questions else Approval
        case Stage.EXECUTED if not work.patch:
            return NothingToLand
        case Stage.EXECUTED if not work.plans:
            return Result(None, replace(work, plan=_BY_HAND, plans=1))
        case Stage.APPROVED | Stage.EXECUTED if not work.files_cleared:
            return DeclareFiles
        case Stage.APPROVED:
            return _move(task, "execute")
        case Stage.EXECUTED:
            return _move(task, "verify")
        case Stage.REVIEWED:
            return _move(task, "dismiss")
        case Stage.AWAITING_WORK_REVIEW if not work.holds_review or those(
            work.findings, "disputed"
        ):
            return _move(task, "review")
    return Guarding if work.holds_review and work.judged != work.patch else None


def _with_peers(task: Task) -> Action | None:
    """What a pull request needs before huntaway may merge it."""
    work = task.work
    if task.stage in FROM_ACCEPT and work.feedback:  # its refine was cut short
        return _move(task, "reopen")
    if task.stage == Stage.IN_PEER_REVIEW and task.has_news:
        return CheckIssue
    if task.stage == Stage.PUSHED:
        return _move(task, "open-pr")
    if task.stage == Stage.IN_PEER_REVIEW and not work.pull:  # the next one is not open yet
        return _move(task, "push")
    return PeerReview if task.stage == Stage.IN_PEER_REVIEW and work.checked != work.head else None


def _will_conflict(task: Task) -> tuple[str, ...]:
    """The earlier tickets that it clashes with, and has yet to take in."""
    ahead = (other for other in task.clashes if other in task.after)
    return tuple(other for other in ahead if other not in task.work.caught_up)


def _lost_to(tasks: Tasks, task: Task) -> tuple[str, ...]:
    landed = (other for other in _will_conflict(task) if tasks[other].has_landed)
    return () if task.work.parent else tuple(landed)


def _catch_up(tasks: Tasks, task: Task, delay: Delay) -> Result | None:
    """Once all earlier tickets have landed, it takes them in while it waits for them to finish."""
    if delay.reason not in (Reason.BLOCKER_TO_LAND, Reason.LANDING_ORDER):
        return None
    earlier = earlier_than(tasks, task)
    if task.stage in FROM_ACCEPT or not all(other.has_landed for other in earlier):
        return None
    landed = tuple(other.id for other in earlier)
    is_behind = any(other not in task.work.caught_up for other in landed)
    caught_up = tuple(dict.fromkeys((*task.work.caught_up, *landed)))
    return Result("update", replace(task.work, caught_up=caught_up)) if is_behind else None


def _land(task: Task, landing: Landing) -> NextStep:
    """For a reviewed ticket that nothing holds up."""
    work = task.work
    by_pull = _goes_by_pull(work, landing)
    if task.stage not in FROM_ACCEPT:
        if by_pull and not work.updated_to_push:  # one that conflicts would get no checks
            return Result("update", replace(work, updated_to_push=True))
        return CheckIssue
    if work.issue_changed:
        return CheckIssue
    if task.stage == Stage.ACCEPTED and by_pull:
        return _move(task, "push") if work.proved == work.head else Proving
    return "offer"


def _goes_by_pull(work: Work, landing: Landing) -> bool:
    return bool(work.pull) or by_pull_request(landing, work.protection)


def _is_theirs_to_merge(work: Work, landing: Landing) -> bool:
    """Then the merge is their word on it."""
    is_theirs = work.awaits_a_merge_by_the_user(landing) and not work.is_for_a_maintainer
    return _goes_by_pull(work, landing) and is_theirs


def _move(task: Task, event: Event) -> Result:
    return Result(event, task.work)
