"""Who is worth a moment's wait, so that changes which were approved at once share a train."""

from actors.base.approvals import was_just_approved
from actors.base.config import Landing
from actors.base.items import ITEMS
from actors.board.stages import Stage
from actors.board.task import ALL, IN_FLIGHT, TASKS, Task, base_of
from actors.board.tickets.waiting import before_step
from actors.lander.queue import QUEUE
from actors.ports.forge import by_pull_request
from runtime import SECOND, Context

# Between the user's word and its offer, a ticket only reads its diff and its issue.
BOARDING_TIME = 30 * SECOND

_BEFORE_THE_OFFER = (Stage.REVIEWED, Stage.AWAITING_WORK_REVIEW, Stage.ACCEPTED)


def on_their_way(ready: list[str], ctx: Context) -> tuple[str, ...]:
    """The tickets that have just got the user's word, and are about to be ready too."""
    if not ready:
        return ()
    tasks, landing = ctx.read(TASKS), ctx.read(QUEUE)[ready[0]].landing
    return tuple(
        ticket.id
        for ticket in tasks.scan(IN_FLIGHT, ALL)
        if _needs_no_more_work(ticket, landing) and ticket.id not in ready
        if was_just_approved(ctx.read(ITEMS), ticket.id)
        if not before_step(tasks, ticket, base_of(ctx), "turn", ())
    )


def _needs_no_more_work(ticket: Task, landing: Landing) -> bool:
    work = ticket.work
    if work.pull or by_pull_request(landing, work.protection):
        is_there = ticket.stage == Stage.IN_PEER_REVIEW and work.checked == work.head
    else:
        is_there = ticket.stage in _BEFORE_THE_OFFER
    return is_there and ticket.is_active and not (ticket.owes_work or work.feedback)
