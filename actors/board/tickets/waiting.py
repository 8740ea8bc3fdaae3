"""Why a ticket waits.

Agents and orchestrators decide by the rules here and in `readiness`. `delay_of` puts the same rules
together for whoever looks on, so no view has a rule of its own.
"""

from collections.abc import Container
from typing import Literal

from msgspec import Struct

from actors.base.config import Config
from actors.board.graph import earlier_than, is_blocked_by
from actors.board.stages import FROM_WORK_REVIEW, HALTED, RUNNING, Stage
from actors.board.task import ALL, IN_FLIGHT, Base, Task, Tasks
from actors.board.tickets.added import awaits_a_correction
from actors.board.tickets.delay import Delay, Line, Reason
from actors.board.tickets.readiness import before_start, broken_base

# What a ticket's next step takes that others may keep from it: a turn of its agent's model or its
# reviewer's, a base that is not broken, the landing of those that are ordered before it, or its
# turn with the lander.
Need = Literal["nothing", "model", "reviewer", "sound-base", "order", "turn"]

_LIMITS = {Stage.QUOTA_BLOCKED: Reason.USAGE_LIMIT, Stage.AWAITING_QUOTA_APPROVAL: Reason.CREDITS}
_NEARNESS = {Stage.APPROVED: 1, Stage.EXECUTED: 2} | dict.fromkeys(FROM_WORK_REVIEW, 2)
_NOT_AT_REST = RUNNING | HALTED | {Stage.QUEUED, Stage.LANDED, Stage.CLEANUP_FAILED}


class Circumstances(Struct, frozen=True):
    """What bears on one ticket, beside the board's tasks."""

    base: Base
    config: Config | None  # of its milestone, if that runs
    need: Need
    questions: tuple[str, ...]  # the open ones about it
    attended: Container[str]  # the tickets in whose tabs the user is, or is wanted
    is_visited: bool
    is_at_a_prompt: bool
    is_troubled: bool  # something keeps one of its sessions from its work
    is_over_budget: bool
    queues_to_verify: bool
    line: Line
    outlasts_the_pause: bool  # it is still at a job that it began before


def delay_of(tasks: Tasks, ticket: Task, given: Circumstances) -> Delay | None:
    """None for a ticket that is moving, or has ended."""
    if ticket.has_ended or (ticket.is_done and not ticket.agent):
        return None
    if aside := set_aside(ticket):
        return aside._replace(questions=given.questions)
    if given.is_at_a_prompt and ticket.is_active:
        return Delay(Reason.PROMPT, questions=given.questions)
    if given.is_visited and ticket.is_active:
        return Delay(Reason.VISITED, questions=given.questions)
    if given.is_troubled and ticket.is_active:
        return Delay(Reason.TROUBLE, questions=given.questions)
    if ticket.agent and (limit := _LIMITS.get(ticket.stage)):
        return Delay(limit, questions=given.questions)
    if ticket.block and given.questions:
        return Delay(Reason.ANSWER, questions=given.questions)
    if ticket.block and ticket.block.reason != "awaiting_decision":
        return Delay(Reason.BLOCK)
    delay = _in_flight(tasks, ticket, given) if ticket.agent else _to_start(tasks, ticket, given)
    if not given.questions:
        return delay
    # A question that does not block it, such as one about a long wait, is not that wait's cause.
    return (delay or Delay(Reason.ANSWER))._replace(questions=given.questions)


def set_aside(task: Task) -> Delay | None:
    if task.taken:
        return Delay(Reason.TAKEN)
    if task.parked:
        return Delay(Reason.PARKED)
    return Delay(Reason.ON_HOLD) if task.on_hold else None


def paused(ticket: Task, base: Base) -> Delay | None:
    """One that has halted still puts its question, and one that is taken is still handed over."""
    is_held = base.paused and not (ticket.work.trouble or ticket.taken)
    return Delay(Reason.PAUSE) if is_held else None


def before_step(
    tasks: Tasks, ticket: Task, base: Base, need: Need, attended: Container[str]
) -> Delay | None:
    """What keeps a ticket that rests between two commands from its next step."""
    if must_update(tasks, ticket):
        return broken_base(ticket, base)
    match need:
        case "nothing":
            return None
        case "model":
            return _giving_way(tasks, ticket, attended) if base.reserved else None
        case "reviewer":
            return _for_a_reviewer(base)
        case "sound-base":
            return broken_base(ticket, base) or _behind_parent(ticket)
        case "order":
            ahead = (each.id for each in earlier_than(tasks, ticket) if not each.has_landed)
            first = next((each for each in ahead if each in ticket.after), None)
            return Delay(Reason.LANDING_ORDER, (first,)) if first else _for_a_reviewer(base)
        case "turn":
            return broken_base(ticket, base) or _in_line(tasks, ticket)


def must_update(tasks: Tasks, ticket: Task) -> bool:
    """Whether its branch needs an update before anything else."""
    if parent := tasks.get(ticket.work.parent):
        return parent.has_landed or parent.is_done or not is_blocked_by(ticket, parent.id)
    return ticket.work.stale


def _to_start(tasks: Tasks, ticket: Task, given: Circumstances) -> Delay | None:
    if given.is_over_budget and not ticket.repair:
        return Delay(Reason.BUDGET)
    if given.config is None:
        return Delay(Reason.NOT_RUNNING)
    return before_start(tasks, ticket, given.base, given.config)


def _in_flight(tasks: Tasks, ticket: Task, given: Circumstances) -> Delay | None:
    stage = ticket.stage
    if ticket.slot_asks:
        return Delay(Reason.SLOT)
    goes_on = given.outlasts_the_pause and (stage in RUNNING or stage == Stage.LANDED)
    if not goes_on and (pause := paused(ticket, given.base)):
        return pause
    if stage in (Stage.VERIFYING, Stage.ACCEPTED) and given.queues_to_verify:
        return Delay(Reason.VERIFY_QUEUE)
    if stage == Stage.LANDED:
        return Delay(Reason.BASE_CI)
    if stage in _NOT_AT_REST:
        return None
    if delay := before_step(tasks, ticket, given.base, given.need, given.attended):
        return delay
    line = given.line
    if given.need == "turn" and ticket.id in line.offered and ticket.id != line.awaited:
        return _for_the_lander(ticket, line)
    return Delay(Reason.PULL_REQUEST) if stage == Stage.IN_PEER_REVIEW else None


def _for_the_lander(ticket: Task, line: Line) -> Delay | None:
    """A ticket in a train is at work."""
    if ticket.id in line.aboard:
        return None
    if line.awaited:
        return Delay(Reason.PULL_UPDATE, (line.awaited,))
    if line.queues_to_verify:
        return Delay(Reason.LANDER_VERIFY)
    return Delay(Reason.BASE_QUEUE, line.aboard, train=line.train)


def _for_a_reviewer(base: Base) -> Delay | None:
    return Delay(Reason.USAGE_LIMIT) if base.reviews_limited else None


def _behind_parent(ticket: Task) -> Delay | None:
    """A stale branch that is still stacked can take in a repair only with its parent."""
    is_held = ticket.stage == Stage.EXECUTED and ticket.work.stale
    return Delay(Reason.PARENT, (ticket.work.parent,)) if is_held else None


def _in_line(tasks: Tasks, ticket: Task) -> Delay | None:
    if earlier := earlier_than(tasks, ticket):
        first = next((other for other in earlier if not other.has_landed), earlier[0])
        is_blocker = is_blocked_by(ticket, first.id)
        return Delay(Reason.BLOCKER_TO_LAND if is_blocker else Reason.LANDING_ORDER, (first.id,))
    if awaits_a_correction(ticket):
        return Delay(Reason.CORRECTION)
    return None


def _giving_way(tasks: Tasks, ticket: Task, attended: Container[str]) -> Delay | None:
    """Nearer tickets finish first. One that waits for the user or for a ticket holds nobody up."""
    if ticket.repair:
        return None
    nearer = tuple(
        other.id
        for other in tasks.scan(IN_FLIGHT, ALL)
        if _nearness(other) > _nearness(ticket) and _needs_the_model(other)
        if other.id not in attended and not earlier_than(tasks, other)
    )
    return Delay(Reason.GIVING_WAY, nearer) if nearer else None


def _nearness(ticket: Task) -> int:
    # The refine of work that is built is no step back.
    return 2 if ticket.work.changed_files else _NEARNESS.get(ticket.resting_stage, 0)


def _needs_the_model(ticket: Task) -> bool:
    is_past_it = ticket.has_landed or ticket.stage == Stage.IN_PEER_REVIEW
    return ticket.is_active and not (is_past_it or ticket.block or ticket.work.trouble)
