"""Takes the tracker's issues onto the board."""

from collections.abc import Callable
from itertools import pairwise

from msgspec.structs import replace

from actors.base.names import GENERAL, agent, orchestrator, ticket_id
from actors.board.graph import arrows, is_blocked_by, open_blockers, path
from actors.board.ledger import Ledger
from actors.board.messages import Sync, Synced
from actors.board.rows import BoardReader
from actors.board.stages import Stage
from actors.board.task import FOLLOWERS, STARTABLE, Blocker, Task
from actors.board.tickets import chains
from actors.board.tickets.loose import is_led_elsewhere
from actors.board.tickets.moves import can_yield, is_past_stopping, step_aside
from actors.board.tickets.ordering import drop_order
from actors.board.tickets.strangers import UNAPPROVED_TITLE, with_text_of
from actors.board.tickets.vetting import is_expected
from actors.ports.issues import BlockingIssue, Issue, IssueState
from runtime import Context

HasTab = Callable[[str], bool]  # by the name of a session

_STAGE: dict[IssueState, Stage] = {
    "open": Stage.QUEUED,
    "done": Stage.FINISHED,
    "dropped": Stage.CANCELLED,
}


def sync(ledger: Ledger, request: Sync, has_tab: HasTab) -> Synced:
    issues = [
        issue
        for issue in request.issues
        if issue.state == "open" or ticket_id(issue.number) in ledger.tasks
    ]
    for issue in issues:
        _take_in(ledger, issue, request.slug, has_tab)
    if request.whole and request.slug:
        _let_go_of_moved(ledger, request.slug, request.issues)
    live = [issue for issue in issues if _follows_its_issue(ledger[ticket_id(issue.number)])]
    cycles = _take_in_links(ledger, live)
    chains.measure(ledger, _with_blockers(ledger, live))
    return Synced(cycles)


def is_old_news(issue: Issue, ticket: Task, board: BoardReader) -> bool:
    """If so, a sync would change nothing about a ticket in flight."""
    is_plain = issue.state == "open" and not (ticket.closed or issue.waits_for or ticket.blocked_by)
    return is_plain and _as_written(issue, ticket, board) == ticket


def _take_in_links(ledger: Ledger, issues: list[Issue]) -> tuple[str, ...]:
    """Gives the cycles that it has left out."""
    linked = [
        issue for issue in issues if issue.waits_for or ledger[ticket_id(issue.number)].blocked_by
    ]
    # Old links go first, or one that was turned round would look like a cycle.
    for issue in linked:
        _drop_old_blockers(ledger, issue)
    # In a cycle of a parent and its sub-issue, it is the parent that waits.
    parents_first = sorted(linked, key=lambda issue: not issue.sub_issues)
    cycles = tuple(cycle for issue in parents_first for cycle in _link_blockers(ledger, issue))
    for issue in linked:
        _give_way_to_blockers(ledger, ledger[ticket_id(issue.number)])
    return cycles


def _with_blockers(ledger: Ledger, issues: list[Issue]) -> list[str]:
    """A blocker may be of another milestone."""
    tickets = [ledger[ticket_id(issue.number)] for issue in issues]
    blockers = (blocker.task for ticket in tickets for blocker in ticket.blocked_by)
    return [*blockers, *(ticket.id for ticket in tickets)]


def _let_go_of_moved(ledger: Ledger, slug: str, issues: tuple[Issue, ...]) -> None:
    """One that has begun stays, and its agent asks. A repair may be newer than the list."""
    listed = {issue.number for issue in issues}
    for ticket in ledger.tasks.find(STARTABLE, slug):
        if not (ticket.number in listed or ticket.started or ticket.repair):
            ledger.ctx.rule("ticket.outside")
            ledger.change(ticket.id, slug="")


def _take_in(ledger: Ledger, issue: Issue, slug: str | None, has_tab: HasTab) -> None:
    key = ticket_id(issue.number)
    old = ledger.tasks.get(key) or Task(key, UNAPPROVED_TITLE, number=issue.number)
    if not _follows_its_issue(old):
        if old.unseen:  # its agent may go on, and waits for the user's word on the text
            ledger.put(with_text_of(issue, old, ledger))
        return
    if issue.listing and issue.state != "open" and not old.started:
        # A line is soon ticked by mistake, or cut to be pasted. So it may come back.
        ledger.change(key, slug="")
        return
    ticket = _as_written(issue, old, ledger)
    if not old.slug and is_expected(ledger, issue.title):
        ticket = replace(ticket, unvetted=True)
    is_kept = slug == GENERAL and is_led_elsewhere(old, ledger.ctx.is_alive)
    if slug is not None and not (is_kept or _is_in_hand(old, ledger.ctx, has_tab)):
        ticket = replace(ticket, slug=slug, milestone=issue.milestone)
    ledger.put(ticket)
    _take_state(ledger, ledger[key], issue.state)
    if issue.on_hold and not old.on_hold:
        step_aside(ledger, key)


def _as_written(issue: Issue, old: Task, board: BoardReader) -> Task:
    ticket = replace(
        with_text_of(issue, old, board),
        priority=issue.priority,
        dropped=issue.state == "dropped",
        on_hold=issue.on_hold,
        # While its old agent winds down, a released ticket stays aside until it is picked again.
        yields=old.yields or (old.on_hold and bool(old.agent)),
    )
    if issue.state != "open":
        return ticket
    parts = tuple(each.key for each in issue.sub_issues)
    return replace(ticket, comments=issue.comments, sub_issues=parts, listing=issue.listing)


def _is_in_hand(ticket: Task, ctx: Context, has_tab: HasTab) -> bool:
    """The names of its sessions hold its slug. One that was given back waits with its tab open."""
    if ticket.agent or ticket.is_with_the_user:
        return True
    is_open = has_tab(agent(ticket.slug, ticket.number))
    return is_open and ticket.wants_agent and ctx.is_alive(orchestrator(ticket.slug))


def _take_state(ledger: Ledger, ticket: Task, state: IssueState) -> None:
    if ticket.is_done:
        return
    if state == "open":
        ledger.change(ticket.id, closed=False)
    elif not ticket.agent:
        ledger.change(ticket.id, stage=_STAGE[state], closed=True)
    elif state == "done":
        ledger.change(ticket.id, closed=True)  # its stage is its agent's, but nobody waits for it


def _follows_its_issue(ticket: Task) -> bool:
    return not (ticket.is_done or is_past_stopping(ticket))


def _drop_old_blockers(ledger: Ledger, issue: Issue) -> None:
    ticket = ledger[ticket_id(issue.number)]
    wanted = {blocking.key for blocking in issue.waits_for}
    ledger.change(ticket.id, blocked_by=tuple(b for b in ticket.blocked_by if b.task in wanted))


def _link_blockers(ledger: Ledger, issue: Issue) -> list[str]:
    key, cycles = ticket_id(issue.number), []
    for blocking in issue.waits_for:
        other = _take_in_blocker(ledger, blocking)
        if is_blocked_by(ledger[key], other):
            continue
        if cycle := _cycle(ledger, key, other):
            cycles.append(arrows(cycle))
            continue
        if blocking in issue.sub_issues:
            ledger.ctx.rule("forge.parent")
        _add_blocker(ledger, key, other)
    return cycles


def _take_in_blocker(ledger: Ledger, blocking: BlockingIssue) -> str:
    key = blocking.key
    known = ledger.tasks.get(key)
    # One that has left its milestone half done still has its plan, branch and pull request.
    if known and (known.slug or (known.started and not known.has_ended)):
        _take_state(ledger, known, blocking.state)  # its own orchestrator may have ended
    else:
        # An issue of no running milestone stands on the board only as a blocker.
        stage, closed = _STAGE[blocking.state], blocking.state != "open"
        blocker = Task(key, key, stage=stage, number=blocking.number, closed=closed)
        if known:
            blocker = replace(
                blocker,
                added=known.added,
                doubts=known.doubts,
                unvetted=known.unvetted,
                chain=known.chain,
            )
        ledger.put(blocker)
    return key


def _cycle(ledger: Ledger, ticket: str, blocker: str) -> tuple[str, ...]:
    if ticket == blocker:
        return ticket, ticket
    if not ledger.tasks.count(FOLLOWERS, ticket):
        return ()
    chain = path(ledger.tasks, blocker, ticket, orders=False)
    return (ticket, *chain) if chain else ()


def _add_blocker(ledger: Ledger, key: str, other: str) -> None:
    ctx, tasks = ledger.ctx, ledger.tasks
    while tasks.count(FOLLOWERS, key) and (chain := path(tasks, other, key)):
        ctx.rule("order.no-cycle")  # a blocker wins over a landing order
        for later, earlier in pairwise(chain):
            drop_order(ledger, later, earlier)
    drop_order(ledger, key, other)
    ledger.change(key, blocked_by=(*tasks[key].blocked_by, Blocker(other)))


def _give_way_to_blockers(ledger: Ledger, ticket: Task) -> None:
    blockers = open_blockers(ledger.tasks, ticket)
    if not blockers or ticket.repair:
        return
    if can_yield(ticket) and not all(blocker.is_active for blocker in blockers):
        ledger.ctx.rule("pick.late-blocker")
        ledger.change(ticket.id, yields=True)
        step_aside(ledger, ticket.id)
