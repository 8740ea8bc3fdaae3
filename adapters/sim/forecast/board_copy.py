"""Takes from a live state what a simulation needs to go on from it.

That is the board and the lander's queue, and no actor. The board changes in whole steps, and an
agent's next step depends on it alone, so a copy is sound at any step: new agents take the tickets
up, and ask again whatever was open. No session, pane, message or timer has to be matched by a twin.
"""

import attrs
from msgspec.structs import replace

from actors.base import names
from actors.base.config import Budget, Config, DeskSettings
from actors.board.rows import NOTES, NOTES_OF, Note
from actors.board.runs.lookup import held_by_budget
from actors.board.runs.rows import SEATS, SEATS_OF_TASK, Seat
from actors.board.stages import Stage
from actors.board.task import FOLLOWERS, Base, Task, Tasks
from actors.board.tickets.moves import is_past_stopping
from actors.lander.queue import QUEUE, Offered
from actors.session.quota import Account
from adapters.sim.forecast.result import Held
from adapters.sim.twins.account import NO_LIMIT, UsesUp
from adapters.views.snapshot import Orchestration, RunSnapshot
from runtime import SECOND
from runtime.state import State

SHORTEST_POLL = 10 * SECOND  # a shorter one would cost many steps, and change no forecast


@attrs.frozen
class Lead:
    """Of one milestone that runs."""

    slug: str
    milestone: int
    recommending: bool


@attrs.frozen
class BoardCopy:
    last_id: int  # starts and offers are ordered by ids
    config: Config
    leads: tuple[Lead, ...]
    tickets: tuple[Task, ...]  # those that can finish
    notes: tuple[Note, ...]
    seats: tuple[Seat, ...]
    offers: tuple[Offered, ...]
    trains: tuple[tuple[str, ...], ...]  # whose tickets are settled, the one under way first
    base: Base
    accounts: dict[str, Account]  # this and the next by kind
    limits: dict[str, UsesUp]

    held: tuple[Held, ...]
    is_paused: bool
    over_budget: tuple[str, ...]  # slugs
    without_tickets: tuple[str, ...]  # slugs


def copy_board(state: State) -> BoardCopy:
    snapshot = RunSnapshot(state)
    tasks, base, accounts = snapshot.tasks, snapshot.base, snapshot.accounts()
    running = snapshot.orchestrations()

    on_board = [task for _, task in tasks.items() if task.number and task.slug]
    left = sorted((task for task in on_board if not task.has_ended), key=lambda task: task.number)
    held = _held(tasks, left, running)
    moving = {task.id for task in left} - held.keys()
    tickets = [_detached(task, moving, running) for task in left if task.id in moving]
    if base.broken and not base.repair and tickets:
        tickets.append(_repair(tickets[0], max(task.number for task in on_board) + 1))
        base = replace(base, repair=tickets[-1].id)
    elif base.broken and base.repair not in moving:
        base = replace(base, broken=False, repair="", era=base.era + 1)

    slugs = list(dict.fromkeys(ticket.slug for ticket in tickets))
    leads = [running[slug] for slug in slugs]
    recommending = snapshot.slugs_taking_recommendations()
    begun = snapshot.slugs_with_a_planner()
    return BoardCopy(
        last_id=snapshot.last_id,
        config=_for_tickets(_latest_config(leads, tickets)),
        leads=tuple(Lead(each.slug, each.milestone, each.slug in recommending) for each in leads),
        tickets=tuple(tickets),
        notes=tuple(note for t in tickets for note in snapshot.read(NOTES).scan(NOTES_OF, t.id)),
        seats=tuple(
            replace(seat, run="")
            for ticket in tickets
            for seat in snapshot.read(SEATS).scan(SEATS_OF_TASK, ticket.id)
        ),
        offers=tuple(offer for task, offer in snapshot.read(QUEUE).items() if task in moving),
        trains=tuple(snapshot.coming_trains()),
        base=replace(base, paused=False, limited=False, reviews_limited=False),
        accounts={kind: _with_no_limit(each) for kind, each in accounts.items()},
        limits={kind: _limit(each) for kind, each in accounts.items()},
        held=tuple(Held(task.number, held[task.id]) for task in left if task.id in held),
        is_paused=base.paused,
        over_budget=tuple(slug for slug in slugs if held_by_budget(snapshot, slug)),
        without_tickets=tuple(sorted({*begun, *running} - {t.slug for t in on_board})),
    )


def _held(tasks: Tasks, left: list[Task], running: dict[str, Orchestration]) -> dict[str, str]:
    """The tickets that cannot finish without the user, each with the reason."""
    held = {
        task.id: why for task in left if (why := _why_held(tasks, task, running.get(task.slug)))
    }
    unvisited = list(held)
    while unvisited:
        key = unvisited.pop()
        for follower in tasks.scan(FOLLOWERS, key):
            is_blocked = any(blocker.task == key for blocker in follower.blocked_by)
            if is_blocked and follower.id not in held and not is_past_stopping(follower):
                held[follower.id] = f"waits for {key}"
                unvisited.append(follower.id)
    return held


def _why_held(tasks: Tasks, ticket: Task, orchestration: Orchestration | None) -> str:
    if orchestration is None:
        return f"{ticket.slug} does not run"
    if is_past_stopping(ticket):
        return ""
    if ticket.taken:
        return "you have taken it over"
    if ticket.parked or ticket.on_hold:
        return "parked" if ticket.parked else "on hold"
    if not ticket.agent and orchestration.is_stopping:
        return f"{ticket.slug} is stopping"
    for blocker in (tasks[each.task] for each in ticket.blocked_by):
        if not blocker.is_done and blocker.stage == Stage.CANCELLED:
            return f"waits for {blocker.id}, which is cancelled"
        if not (blocker.is_done or blocker.slug):
            return f"waits for {blocker.id}, which is in no running milestone"
    return ""


def _detached(ticket: Task, moving: set[str], running: dict[str, Orchestration]) -> Task:
    """With no tie to anything that is left out of the copy."""
    work = ticket.work
    if work.parent and work.parent not in moving:
        work = replace(work, parent="", stale=bool(work.worktree), base=work.worktree and work.base)
    return replace(
        ticket,
        # No train is copied, so the new lander takes it again.
        stage=_before_merging(ticket),
        reverts="",  # the twins lack the commit, so it is built like any other
        milestone=running[ticket.slug].milestone or ticket.milestone,
        blocked_by=tuple(each for each in ticket.blocked_by if each.task in moving),
        after=tuple(each for each in ticket.after if each in moving),
        parent="",
        block=None,
        being_corrected=False,
        work=work,
    )


def _before_merging(ticket: Task) -> Stage:
    if ticket.stage != Stage.MERGING:
        return ticket.stage
    return Stage.IN_PEER_REVIEW if ticket.work.pull else Stage.ACCEPTED


def _repair(beside: Task, number: int) -> Task:
    """The ticket that is about to be filed for a broken base."""
    where = {"slug": beside.slug, "number": number, "milestone": beside.milestone}
    return replace(Task(names.ticket_id(number), "Repair the base", repair=True), **where)


def _latest_config(leads: list[Orchestration], tickets: list[Task]) -> Config:
    """An orchestrator reads the config each time that it starts a ticket."""
    newest = max(tickets, key=lambda ticket: ticket.started, default=None)
    return next((each.config for each in leads if newest and each.slug == newest.slug), Config())


def _for_tickets(config: Config) -> Config:
    sessions = replace(config.sessions, operator=False)
    waits = replace(config.waits, poll=max(config.waits.poll, SHORTEST_POLL))
    return replace(config, budget=Budget(), desk=DeskSettings(), sessions=sessions, waits=waits)


def _with_no_limit(account: Account) -> Account:
    """The sessions of the copy meet that anew."""
    return Account(windows=account.windows, waived=account.waived, is_reserved=account.is_reserved)


def _limit(account: Account) -> UsesUp:
    if account.question:
        return UsesUp(0, needs_credits=True)
    full = [each.resets_at for each in account.windows.values() if each.percent >= 100]
    return UsesUp(max([account.due, *full])) if account.is_limited or full else NO_LIMIT
