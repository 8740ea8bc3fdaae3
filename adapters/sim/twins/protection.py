"""The tracker twin's branch protection and merge queue."""

from msgspec.structs import replace

from actors.ports.forge import Dequeue, Enqueue, ReadProtection, ReadStanding, Standing
from adapters.sim.twins import pulls
from adapters.sim.twins.history import BASE_BRANCH, REMOTE, fails_on, tip
from adapters.sim.twins.pulls import PROTECTIONS, PULLS, KeptPull, Protect, QueueEntry
from adapters.sim.twins.twin import World
from runtime import Context, Done, Failed, Message


def serve_protection(
    request: ReadProtection | ReadStanding | Enqueue | Dequeue | Protect, world: World, ctx: Context
) -> Message:
    if isinstance(request, Protect):
        ctx.write(PROTECTIONS).put(BASE_BRANCH, request)
        return Done()
    protection = pulls.protection_of_base(ctx).protection
    if isinstance(request, ReadProtection):
        return protection
    kept = ctx.read(PULLS).get(str(request.number))
    if kept is None:
        return Failed("no such pull request", "not_found")
    kept = _run_queue(kept, world, ctx)
    now = _standing(kept, ctx)
    match request:
        case Enqueue(_, head, after) if not now.queued and (
            (now.pull.state, now.pull.head, now.ejection_id) == ("open", head, after)
        ):
            if now.lacks or not protection.queue:
                return Failed("the merge queue does not take the pull request", "refused")
            due = ctx.now + world.duration(world.settings.durations.ci, ctx)
            kept = pulls.keep(replace(kept, entry=QueueEntry(head, ctx.now, due)), ctx)
        case Dequeue():
            kept = pulls.do("dequeues", kept, world.faults, ctx)
    return _standing(kept, ctx)


def _run_queue(kept: KeptPull, world: World, ctx: Context) -> KeptPull:
    """An entry that is due is settled at the next look, so the queue needs no timer."""
    if kept.pull.state != "open" or kept.entry is None or ctx.now < kept.entry.due:
        return kept
    if pulls.has_conflict(kept, world, ctx):
        return pulls.keep(pulls.eject(kept, "conflict", "merge conflict"), ctx)
    is_doomed = len(kept.ejections) < pulls.protection_of_base(ctx).ejections
    is_broken = fails_on(ctx.read(REMOTE)[kept.branch].published, tip(ctx), ctx)
    if is_doomed or is_broken or ctx.chooser.chance(world.faults.flaky_ci):
        return pulls.keep(pulls.eject(kept, "checks", "the job `tests` failed"), ctx)
    return pulls.do("merges", kept, world.faults, ctx)


def _standing(kept: KeptPull, ctx: Context) -> Standing:
    pull = pulls.current(kept, ctx)
    if pull.state != "open":
        return Standing(pull)
    is_approved = pulls.is_approved(kept, pulls.protection_of_base(ctx), ctx.now)
    lacks = "" if is_approved else "an approving review"
    return Standing(pull, lacks, bool(kept.entry), kept.ejections[-1] if kept.ejections else None)
