"""Whether a ticket may start. The orchestrator picks by this, and the board checks by it."""

from actors.board.graph import open_blockers
from actors.board.messages import Waiting
from actors.board.paths import shared
from actors.board.stages import FROM_WORK_REVIEW, Stage
from actors.board.task import ALL, IN_FLIGHT, Base, Task, Tasks
from actors.config import Config


def has_slot(tasks: Tasks, slug: str, config: Config) -> bool:
    """A repair ticket has a slot of its own, and takes none of these."""
    limits = config.limits
    slugs = [task.slug for task in tasks.scan(IN_FLIGHT, ALL) if not task.repair]
    capped = 0 < limits.total_agents <= len(slugs)
    return not capped and slugs.count(slug) < limits.agents


def stack_parent(tasks: Tasks, ticket: Task) -> Task | None:
    match open_blockers(tasks, ticket):
        case [parent] if parent.is_active and parent.stage in FROM_WORK_REVIEW:
            # One that began elsewhere waits until its blocker is on the base.
            return parent if parent.has_landed or not ticket.work.worktree else None
    return None


def obstacle(tasks: Tasks, ticket: Task, base: Base, config: Config) -> Waiting | None:
    """What keeps a ticket from starting, a slot aside."""
    if base.paused or base.limited:
        return Waiting(ticket.id, "paused" if base.paused else "quota", ())
    if ticket.repair:
        return None
    if base.broken:
        return Waiting(ticket.id, "broken-base", ())
    if base.reserved and ticket.stage == Stage.QUEUED:
        return Waiting(ticket.id, "reserve", ())
    blockers = open_blockers(tasks, ticket)
    if blockers and not stack_parent(tasks, ticket):
        return Waiting(ticket.id, "blockers", tuple(blocker.id for blocker in blockers))
    stack = _stack_under(tasks, blockers[0]) if blockers else []
    for other in tasks.scan(IN_FLIGHT, ticket.slug):
        counts = other.is_active and not other.repair and other.id not in stack
        if counts and (files := shared(ticket.files, other.files, config.overlap.shareable)):
            return Waiting(ticket.id, "files", files)
    return None


def _stack_under(tasks: Tasks, parent: Task) -> list[str]:
    stack = [parent.id]
    while parent.work.parent:
        parent = tasks[parent.work.parent]
        stack.append(parent.id)
    return stack
