"""Fills the twins' tables with a repository and a tracker that agree with a copied board."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from actors.board.task import Task
from actors.ports.forge import Pull
from actors.ports.issues import BlockingIssue, Issue
from adapters.sim.twins.history import (
    BASE_BRANCH,
    OTHER_HEADS,
    REMOTE,
    TRUNK,
    WORKTREES,
    Commit,
    RemoteBranch,
    Worktree,
    branch_of,
)
from adapters.sim.twins.pulls import PULL_URL, PULLS, KeptPull
from runtime.state import State

Trunk = Mapping[str, tuple[str, ...]]  # commits, oldest first, with the files that each changed


def trunk_for(tickets: Sequence[Task], seen: Trunk) -> Trunk:
    """From the oldest commit that a ticket needs. One that was never `seen` is older than those."""
    by_start = sorted(tickets, key=lambda ticket: ticket.started)
    needed = [each.work.base for each in by_start if each.work.base and not each.work.parent]
    needed += [each.work.merged for each in by_start if each.work.merged]
    needed += [each.work.checks_on for each in by_start if each.work.checks_on]
    trunk = dict.fromkeys((commit for commit in needed if commit not in seen), ()) | dict(seen)
    commits = list(trunk)
    oldest = min(map(commits.index, needed), default=len(commits) - 1)
    return {commit: trunk[commit] for commit in commits[oldest:]} or {"base": ()}


def issues_of(tickets: Sequence[Task]) -> tuple[Issue, ...]:
    numbers = {ticket.id: ticket.number for ticket in tickets}
    return tuple(
        Issue(
            ticket.number,
            ticket.milestone,
            ticket.title,
            ticket.body,
            ticket.files,
            tuple(BlockingIssue(numbers[each.task], "open") for each in ticket.blocked_by),
            ticket.priority,
            state="done" if ticket.closed else "open",
        )
        for ticket in tickets
    )


def put_repository(state: State, tickets: Sequence[Task], trunk: Trunk) -> list[Task]:
    """Gives the tickets with the twins' names for their branches and pull requests."""
    depths = {commit: depth for depth, commit in enumerate(trunk)}
    for commit, depth in depths.items():
        state.rows(TRUNK).set(str(depth), Commit(commit, depth, files=trunk[commit]))
    by_id = {ticket.id: ticket for ticket in tickets}
    renamed = []
    for ticket in tickets:
        bottom = ticket
        while bottom.work.parent:
            bottom = by_id[bottom.work.parent]
        depth = depths.get(bottom.work.base, 0)
        renamed.append(_put_branch(state, ticket, depth) if ticket.work.worktree else ticket)
    return renamed


def _put_branch(state: State, ticket: Task, depth: int) -> Task:
    work, branch = ticket.work, branch_of(ticket.number)
    worktree = Worktree(
        ticket.number,
        work.base,
        depth,
        work.head,
        work.patch,
        work.changed_files,
        work.planned_files,
        set_up_depth=depth,
        set_up_patch=work.patch,
    )
    state.rows(WORKTREES).set(str(ticket.number), worktree)
    if work.branch:
        head = work.pull_head or work.published or work.head
        published = replace(worktree, head=head)
        state.rows(OTHER_HEADS).set(head, published)
        state.rows(REMOTE).set(branch, RemoteBranch(head, published))
        work = replace(work, branch=branch, own_heads=(*work.own_heads, head))
        work = replace(work, base_branch=BASE_BRANCH)
    if work.pull:
        number = len(state.rows(PULLS)) + 1
        pull = Pull(number, f"{PULL_URL}{number}", "")
        state.rows(PULLS).set(str(number), KeptPull(pull, branch, opened=state.now))
        work = replace(work, pull=number, pull_url=pull.url)
    return replace(ticket, work=work)
