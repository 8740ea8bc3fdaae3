"""What can be read of runs, seats and decisions. Nothing here writes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from actors.base.items import BY_TASK, ITEMS, Item
from actors.base.phases import PROGRESS
from actors.board.graph import unmet
from actors.board.refusals import RefusalError
from actors.board.rows import BoardReader
from actors.board.runs import amounts
from actors.board.runs.lookup import as_it_stands, of_the_protocol
from actors.board.runs.rows import (
    ACTIVE_IN_RUN,
    DECISIONS,
    DECISIONS_OF_RUN,
    DECISIONS_OF_TASK,
    MEASURES,
    MEMBERS,
    MEMBERS_OF_RUN,
    RUNS,
    RUNS_BY_STATE,
    SEATS,
    SEATS_OF_RUN,
    Decision,
    Member,
    Run,
    RunState,
    Seat,
)
from actors.board.task import ALL, BY_PHASE, TASKS, Task
from actors.board.tasks import claims, tokens
from actors.board.tasks.ops import Caller
from actors.board.tickets.queries import Waiting
from actors.board.tickets.queries import frontier as frontier_of_slug


class RunFrontier(NamedTuple):
    ready: tuple[str, ...]  # in the order of membership
    in_flight: tuple[Seat, ...]  # in the order of assignment
    waiting: tuple[Waiting, ...]


def runs(board: BoardReader, state: RunState | None = None) -> Iterator[Run]:
    """The latest first."""
    return board.read(RUNS).scan(RUNS_BY_STATE, state or ALL)


def members(board: BoardReader, run: Run) -> list[Task]:
    tasks = board.read(TASKS)
    if not run.slug:
        rows = board.read(MEMBERS).scan(MEMBERS_OF_RUN, run.id)
        return [tasks[member.task] for member in rows if member.task in tasks]
    every = (task for phase in (*PROGRESS, "blocked") for task in tasks.scan(BY_PHASE, phase))
    ours = (task for task in every if (task.slug, task.milestone) == (run.slug, run.milestone))
    return sorted(ours, key=lambda ticket: ticket.number)


def seats(board: BoardReader, run: Run, *, active_only: bool = False) -> list[Seat]:
    return board.read(SEATS).find(ACTIVE_IN_RUN if active_only else SEATS_OF_RUN, run.id)


def is_stalled(board: BoardReader, run: Run, seat: Seat) -> bool:
    """A milestone's sessions send no heartbeats: their actors watch them."""
    return not (run.slug or seat.outcome) and board.now - seat.heard_at > run.stall_after


def frontier(board: BoardReader, run: Run) -> RunFrontier:
    in_flight, tasks = tuple(seats(board, run, active_only=True)), board.read(TASKS)
    if run.slug:
        of_slug = frontier_of_slug(tasks, run.slug)
        ours = {task.id for task in members(board, run)}
        ready = [task for task in of_slug.ready if task in ours]
        waiting = [each for each in of_slug.waiting if each.task in ours]
    else:
        seated, ready, waiting = {seat.task for seat in in_flight}, [], []
        for member in board.read(MEMBERS).scan(MEMBERS_OF_RUN, run.id):
            task = tasks.get(member.task)
            if task is None or task.has_ended or task.lifecycle == "none":
                continue
            if why := _waiting(board, run, member, task, is_seated=task.id in seated):
                waiting.append(why)
            elif task.id not in seated:
                ready.append(task.id)
    if run.state == "open" or (run.slug and not run.holds_starts):
        return RunFrontier(tuple(ready), in_flight, tuple(waiting))
    on = (run.pause.decision,) if run.pause and run.pause.decision else ()
    return RunFrontier(
        (), in_flight, (*waiting, *(Waiting(t, f"run_{run.state}", on) for t in ready))
    )


def decisions_of_task(board: BoardReader, task: str) -> list[Decision]:
    """Every question about it, oldest first, but for withdrawn ones."""
    rows = board.read(DECISIONS).scan(DECISIONS_OF_TASK, task)
    every = _merged(board, rows, board.read(ITEMS).scan(BY_TASK, task))
    return [decision for decision in every if not decision.is_withdrawn]


def decisions(board: BoardReader, caller: Caller, run: Run | None = None) -> list[Decision]:
    """Those of one run, or all, oldest first."""
    run_id = run.id if run else ALL
    if caller.profile != "director" and not tokens.coordinates(board, caller, run_id):
        reason = "the director lists decisions; an item's own are in its context"
        raise RefusalError("forbidden", reason, moved_by="the director")
    rows = board.read(DECISIONS).scan(DECISIONS_OF_RUN, run_id)
    every = _merged(board, rows, board.read(ITEMS).scan(BY_TASK, ALL))
    return [decision for decision in every if run is None or decision.run == run.id]


def spending(run: Run) -> str:
    """Such as "$12.40 of $10.00". Empty if it has no budget."""
    return ", ".join(
        f"{amounts.show(run.used.of(measure), measure)} of {amounts.show(limit, measure)}"
        for measure in MEASURES
        if (limit := run.limit(measure))
    )


def _merged(board: BoardReader, rows: Iterable[Decision], items: Iterable[Item]) -> list[Decision]:
    raised = [as_it_stands(board, row) for row in rows]
    asked = [
        decision
        for item in items
        for number in range(1, len(item.posed) + 1)
        if (decision := of_the_protocol(board, item, number)).id not in board.read(DECISIONS)
    ]
    return sorted((*raised, *asked), key=lambda decision: decision.order)


def _waiting(
    board: BoardReader, run: Run, member: Member, task: Task, *, is_seated: bool
) -> Waiting | None:
    if task.block:
        return Waiting(task.id, task.block.reason, tuple(filter(None, [task.block.decision])))
    if is_seated:
        return None
    if member.is_skipped:
        return Waiting(task.id, "skipped", ())
    if blockers := unmet(board.read(TASKS), task):
        return Waiting(task.id, "dependency_unmet", blockers)
    claim = claims.live(board, task.id)
    if claim and claim.holder != run.coordinator:
        return Waiting(task.id, "claim_held", (claim.holder,))
    return None
