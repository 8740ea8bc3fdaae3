"""Whether a ticket may start. The orchestrator picks by this, and the board checks by it."""

from actors.base.config import Config
from actors.board.graph import is_blocked_by, open_blockers, unmet
from actors.board.stages import FROM_WORK_REVIEW, Stage
from actors.board.task import ALL, FOR_THE_USER, IN_FLIGHT, Base, Task, Tasks
from actors.board.tickets.claims import contested
from actors.board.tickets.delay import Delay, Reason
from actors.board.tickets.slots import is_slot_free


def before_start(tasks: Tasks, ticket: Task, base: Base, config: Config) -> Delay | None:
    """What keeps a ticket from starting. A slot comes last, since one alone would not help."""
    if delay := obstacle(tasks, ticket, base, config):
        return delay
    has_room = ticket.repair or is_slot_free(tasks, ticket.slug, config.limits)
    return None if has_room else Delay(Reason.SLOT)


def stack_parent(tasks: Tasks, ticket: Task) -> Task | None:
    match open_blockers(tasks, ticket):
        case [parent] if parent.is_active and parent.stage in FROM_WORK_REVIEW:
            # One that began elsewhere waits until its blocker is on the base.
            may_stack = not ticket.work.worktree and _holds_the_others(tasks, parent, ticket)
            return parent if (parent.has_landed or may_stack) and not ticket.sub_issues else None
    return None


def _holds_the_others(tasks: Tasks, parent: Task, ticket: Task) -> bool:
    """Whether the parent's branch is sure to have the changes of the ticket's other blockers."""
    return all(
        is_blocked_by(parent, other.id)
        or (other.landed < parent.started and not parent.work.parent)
        for other in (tasks[blocker.task] for blocker in ticket.blocked_by)
        if other.id != parent.id
    )


def obstacle(tasks: Tasks, ticket: Task, base: Base, config: Config) -> Delay | None:
    """What keeps a ticket from starting, a slot aside."""
    if base.paused or base.limited:
        return Delay(Reason.PAUSE if base.paused else Reason.USAGE_LIMIT)
    if ticket.repair:
        return None
    if delay := broken_base(ticket, base):
        return delay
    if base.reserved and ticket.stage == Stage.QUEUED:
        return Delay(Reason.RESERVE)
    if is_at_the_bound(tasks, config) and ticket.stage == Stage.QUEUED:
        return Delay(Reason.BOUND)
    blockers = open_blockers(tasks, ticket)
    if blockers and not stack_parent(tasks, ticket):
        return Delay(Reason.BLOCKERS, tuple(blocker.id for blocker in blockers))
    return _held_files(tasks, ticket, _stack_under(tasks, blockers[0]) if blockers else [], config)


def is_at_the_bound(tasks: Tasks, config: Config) -> bool:
    return tasks.count(FOR_THE_USER, ALL) >= config.limits.waiting


def broken_base(ticket: Task, base: Base) -> Delay | None:
    if ticket.repair or not base.broken:
        return None
    return Delay(Reason.BROKEN_BASE, (base.repair,) if base.repair else ())


def _held_files(tasks: Tasks, ticket: Task, stack: list[str], config: Config) -> Delay | None:
    """The files that the first ticket in its way holds, and every other that holds one of them."""
    overlap = config.overlap
    others = (
        other
        for other in tasks.scan(IN_FLIGHT, ticket.slug)
        if other.is_active and not other.repair and other.id not in stack
    )
    for first in others:
        if files := contested(ticket.files, first, overlap):
            later = (other.id for other in others if contested(files, other, overlap))
            return Delay(Reason.FILES, (first.id, *later), files)
    return None


def _stack_under(tasks: Tasks, parent: Task) -> list[str]:
    stack = [parent.id]
    while parent.work.parent:
        parent = tasks[parent.work.parent]
        stack.append(parent.id)
    return stack


def blockers_of(tasks: Tasks, task: Task) -> tuple[str, ...]:
    """Those that keep it from starting. A ticket may start on top of one that is in review."""
    if not task.number:
        return unmet(tasks, task)
    if task.agent or stack_parent(tasks, task):
        return ()
    return tuple(blocker.id for blocker in open_blockers(tasks, task))
