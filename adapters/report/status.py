"""Where every milestone and ticket stands, read from the actors' state."""

from collections import Counter
from collections.abc import Iterable, Mapping

from actors import names
from actors.board.assignments.listing import labels
from actors.board.assignments.rows import ASSIGNMENTS, EVERY, OPEN_IN_CHAT
from actors.board.graph import open_blockers
from actors.board.rows import HISTORIES, NOTES
from actors.board.runs.reads import spending
from actors.board.runs.rows import MICRODOLLARS, RUNS, RUNS_BY_SLUG, RUNS_BY_STATE, SEATS
from actors.board.stages import ENDED, Stage
from actors.board.task import ALL, TASKS, Task, Tasks
from actors.operator.operator import Operator
from actors.operator.steps import Life
from actors.quota import Quota
from adapters.report import views
from adapters.report.tallies import Tally, UsageOf, cost_of
from adapters.report.waits import Waits
from runtime import SECOND
from runtime.state import State

ENDED_LISTED = 200
UNREAD = (HISTORIES, NOTES, SEATS)  # the large tables that a status does without


def status_of(
    state: State,
    tallies: Mapping[str, Tally],
    now: int,
    usage: UsageOf = lambda session: None,
    *,
    running: bool,
    problem: str = "",
    everything: bool = False,
) -> views.Status:
    waits = Waits(state)
    tasks = state.rows(TASKS)
    every = [task for _, task in tasks.items() if task.number and task.slug]
    listed = sorted(every if everything else _recent(every), key=lambda task: task.number)
    return views.Status(
        running,
        waits.paused,
        problem,
        waits.open_questions,
        _milestones(state, every, listed),
        tuple(_ticket(task, tasks, waits, tallies.get(task.id), now, usage) for task in listed),
        _assignments(state, now),
        _budgets(state),
        _usage_windows(state, now),
        waits.keeps_reserve,
        len(every) - len(listed),
    )


def life_of(state: State, slug: str) -> Life:
    cell = state.cells.get(names.operator(slug))
    return cell.actor.life if cell and isinstance(cell.actor, Operator) else "idle"


def _recent(tickets: list[Task]) -> list[Task]:
    """All that are open, and of the others those that started last."""
    ended = sorted((task for task in tickets if task.stage in ENDED), key=lambda task: task.started)
    return [task for task in tickets if task.stage not in ENDED] + ended[-ENDED_LISTED:]


def _milestones(state: State, every: list[Task], listed: list[Task]) -> tuple[views.Milestone, ...]:
    """One that is over is left out with the last of its tickets."""
    counts = Counter(task.slug for task in every)
    finished = Counter(task.slug for task in every if task.stage is Stage.FINISHED)
    left_out = counts.keys() - {task.slug for task in listed}
    operators = (cell.actor for cell in state.cells.values() if isinstance(cell.actor, Operator))
    return tuple(
        views.Milestone(
            each.slug,
            each.milestone.title if each.milestone else "",
            each.life,
            counts[each.slug],
            finished[each.slug],
        )
        for each in operators
        if (each.slug != names.GENERAL or each.life != "idle")
        and not (each.slug in left_out and each.life in ("done", "closed"))
    )


def _ticket(
    task: Task, tasks: Tasks, waits: Waits, tally: Tally | None, now: int, usage: UsageOf
) -> views.Ticket:
    author = usage(names.agent(task.slug, task.number)) if task.agent or task.taken else None
    since = tally.stage_since if tally and not task.has_ended else None
    is_through = task.has_ended or task.has_landed
    return views.Ticket(
        task.number,
        task.slug,
        task.title,
        task.stage.value,
        waits.of(task),
        max((tally.ended or now) - tally.started, 0) // SECOND if tally else None,
        cost_of(task, usage, tally) if task.started else None,
        author.context_percent if author else None,
        task.taken and not task.has_ended,
        waits.is_visited(task),
        None if since is None else max(now - since, 0) // SECOND,
        () if is_through or task.repair else _open(tasks[earlier] for earlier in task.after),
        () if is_through else _open(open_blockers(tasks, task)),
        task.parked and not task.has_ended,
        task.agent,
    )


def _open(tasks: Iterable[Task]) -> tuple[int, ...]:
    return tuple(sorted({task.number for task in tasks if task.number and not task.is_done}))


def _usage_windows(state: State, now: int) -> tuple[views.UsageWindow, ...]:
    cell = state.cells.get(names.QUOTA)
    windows = cell.actor.reserve.windows if cell and isinstance(cell.actor, Quota) else {}
    return tuple(
        views.UsageWindow(name, window.percent, window.resets_at)
        for name, window in sorted(windows.items())
        if window.resets_at > now
    )


def _assignments(state: State, now: int) -> tuple[views.Assignment, ...]:
    return tuple(
        views.Assignment(each.id, each.title, labels(each, now), each.worker, each.due or None)
        for each in state.rows(ASSIGNMENTS).scan(OPEN_IN_CHAT, EVERY)
    )


def _budgets(state: State) -> tuple[views.Budget, ...]:
    """Of each unclosed run that has one, and of the one that each milestone is at."""
    runs = state.rows(RUNS)
    return tuple(
        views.Budget(
            run.slug or run.id,
            run.title,
            run.state,
            spending(run),
            run.used.tokens,
            run.limit("tokens") or None,
            run.used.microdollars / MICRODOLLARS,
            run.limit("microdollars") / MICRODOLLARS or None,
        )
        for run in runs.scan(RUNS_BY_STATE, ALL)
        if spending(run) and (run.state != "closed" or run is runs.first(RUNS_BY_SLUG, run.slug))
    )
