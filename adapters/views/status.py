"""Where every milestone and ticket stands, read from a snapshot."""

from collections import Counter
from collections.abc import Iterable, Mapping

from actors.assignments.news import labels
from actors.assignments.rows import ASSIGNMENTS, EVERY, OPEN_IN_CHAT
from actors.base import names
from actors.board.findings import those
from actors.board.graph import open_blockers
from actors.board.rows import HISTORIES, NOTES
from actors.board.runs.rows import MICRODOLLARS, RUNS, RUNS_BY_SLUG, RUNS_BY_STATE, SEATS
from actors.board.stages import ENDED, Stage
from actors.board.task import ALL, Task
from actors.board.tasks.reads.runs import spending
from actors.operator.steps import Life
from actors.session.trouble_words import summary
from adapters.views import shapes
from adapters.views.changes import awaits_a_word
from adapters.views.costs import whole_cost
from adapters.views.delays import FOR_THE_LANDER
from adapters.views.snapshot import RunSnapshot
from adapters.views.tallies import RIDES_KEPT, Tally, UsageOf, cost_of
from adapters.views.trains import Ride, told
from adapters.views.waits import waits_on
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
) -> shapes.Status:
    snapshot = RunSnapshot(state)
    every = [task for _, task in snapshot.tasks.items() if task.number and task.slug]
    listed = sorted(every if everything else _recent(every), key=lambda task: task.number)
    return shapes.Status(
        running,
        snapshot.base.paused,
        problem,
        sum(len(item.numbers("open")) for item in snapshot.open_items()),
        _milestones(snapshot, every, listed),
        tuple(_ticket(task, snapshot, tallies.get(task.id), now, usage) for task in listed),
        _assignments(snapshot, now),
        _budgets(snapshot),
        _usage_windows(snapshot, now),
        snapshot.base.reserved,
        len(every) - len(listed),
        _lander(snapshot, _ended_trains(snapshot, listed, tallies)),
        whole_cost(snapshot, tallies, usage),
        tuple(snapshot.open_prompts()),
        resets if (resets := snapshot.rate_limit_resets()) > now else None,
        usage_limits=_usage_limits(snapshot),
        troubles=_troubles(snapshot),
    )


def _troubles(snapshot: RunSnapshot) -> tuple[str, ...]:
    held: dict[str, set[str]] = {}
    for each in snapshot.sufferers():
        what = summary(each.trouble.cause, each.kind, each.session)
        held.setdefault(what, set()).add(each.session)
    return tuple(
        what if any(name in what for name in sessions) else f"{what}: {', '.join(sorted(sessions))}"
        for what, sessions in sorted(held.items())
    )


def life_of(state: State, slug: str) -> Life:
    return RunSnapshot(state).life_of(slug)


def has_work(state: State) -> bool:
    """Whether a daemon would have any ticket, milestone or assignment to go on with."""
    snapshot = RunSnapshot(state)
    lives = {each.life for each in snapshot.milestones() if each.slug != names.GENERAL}
    return (
        any(task.number and task.slug and not task.has_ended for _, task in snapshot.tasks.items())
        or not lives <= {"idle", "done", "closed"}
        or any(snapshot.read(ASSIGNMENTS).scan(OPEN_IN_CHAT, EVERY))
    )


def _recent(tickets: list[Task]) -> list[Task]:
    """All that are open, and of the others those that started last."""
    ended = sorted((task for task in tickets if task.stage in ENDED), key=lambda task: task.started)
    return [task for task in tickets if task.stage not in ENDED] + ended[-ENDED_LISTED:]


def _milestones(
    snapshot: RunSnapshot, every: list[Task], listed: list[Task]
) -> tuple[shapes.Milestone, ...]:
    """One that is over is left out with the last of its tickets."""
    counts = Counter(task.slug for task in every)
    finished = Counter(task.slug for task in every if task.stage is Stage.FINISHED)
    left_out = counts.keys() - {task.slug for task in listed}
    return tuple(
        shapes.Milestone(each.slug, each.title, each.life, counts[each.slug], finished[each.slug])
        for each in snapshot.milestones()
        if (each.slug != names.GENERAL or each.life != "idle")
        and not (each.slug in left_out and each.life in ("done", "closed"))
    )


def _ticket(
    task: Task, snapshot: RunSnapshot, tally: Tally | None, now: int, usage: UsageOf
) -> shapes.Ticket:
    author = usage(names.agent(task.slug, task.number)) if task.agent or task.taken else None
    since = tally.stage_since if tally and not task.has_ended else None
    tasks, is_through = snapshot.tasks, task.has_ended or task.has_landed
    return shapes.Ticket(
        task.number,
        task.slug,
        task.title,
        task.stage.value,
        waits_on(task, snapshot),
        max((tally.ended or now) - tally.started, 0) // SECOND if tally else None,
        cost_of(task, usage, tally) if task.started else None,
        author.context_percent if author else None,
        task.taken and not task.has_ended,
        snapshot.is_visited(task),
        None if since is None else max(now - since, 0) // SECOND,
        () if is_through or task.repair else _open(tasks[earlier] for earlier in task.after),
        () if is_through else _open(open_blockers(tasks, task)),
        task.parked and not task.has_ended,
        task.agent,
        snapshot.line.train if task.id in snapshot.line.aboard else None,
        bool(snapshot.at_prompts(task)),
        _review(task, snapshot),
        snapshot.resting(task),
        task_id=task.own_id,
    )


def _review(task: Task, snapshot: RunSnapshot) -> str:
    if task.stage not in (Stage.AWAITING_WORK_REVIEW, Stage.REVIEWED):
        return ""
    if those(task.work.findings, "disputed", "contested"):
        return "disputed"
    return "awaiting your word" if awaits_a_word(task, snapshot) else ""


def _lander(snapshot: RunSnapshot, ended: tuple[shapes.EndedTrain, ...]) -> shapes.Lander:
    line, tasks = snapshot.line, snapshot.tasks
    queue = [
        ticket
        for ticket in filter(None, map(tasks.get, line.offered))
        if (delay := snapshot.delay_of(ticket)) and delay.reason in FOR_THE_LANDER
    ]
    aboard = tuple(tasks[each].number for each in line.aboard)
    return shapes.Lander(
        shapes.Train(line.train, aboard, line.doing) if aboard else None,
        tuple(ticket.number for ticket in queue),
        waits_on(queue[0], snapshot) if queue else "",
        ended,
    )


def _ended_trains(
    snapshot: RunSnapshot, tickets: list[Task], tallies: Mapping[str, Tally]
) -> tuple[shapes.EndedTrain, ...]:
    """Only so many that none of their tickets has forgotten its part."""
    trains: dict[tuple[int, int], dict[str, Ride]] = {}
    for ticket in tickets:
        for ride in tally.rides if (tally := tallies.get(ticket.id)) else ():
            trains.setdefault((ride.at, ride.train), {})[ticket.id] = ride
    return tuple(
        shapes.EndedTrain(
            number,
            at,
            "; ".join(told(rides)),
            tuple(
                shapes.TrainEnd(snapshot.tasks[t].number, r.end, r.why) for t, r in rides.items()
            ),
        )
        for (at, number), rides in sorted(trains.items())[-RIDES_KEPT:]
    )


def _open(tasks: Iterable[Task]) -> tuple[int, ...]:
    """A blocker in another repository has no number here. Its ticket's wait names it."""
    ours = (task for task in tasks if task.id == names.ticket_id(task.number))
    return tuple(sorted({task.number for task in ours if not task.is_done}))


def _usage_windows(snapshot: RunSnapshot, now: int) -> tuple[shapes.UsageWindow, ...]:
    return tuple(
        shapes.UsageWindow(name, window.percent, window.resets_at, kind)
        for kind, account in sorted(snapshot.accounts().items())
        for name, window in sorted(account.windows.items())
        if window.resets_at > now
    )


def _usage_limits(snapshot: RunSnapshot) -> tuple[shapes.UsageLimit, ...]:
    return tuple(
        shapes.UsageLimit(kind, None if account.question else account.due)
        for kind, account in sorted(snapshot.accounts().items())
        if account.is_limited
    )


def _assignments(snapshot: RunSnapshot, now: int) -> tuple[shapes.Assignment, ...]:
    return tuple(
        shapes.Assignment(each.id, each.title, labels(each, now), each.worker, each.due or None)
        for each in snapshot.read(ASSIGNMENTS).scan(OPEN_IN_CHAT, EVERY)
    )


def _budgets(snapshot: RunSnapshot) -> tuple[shapes.Budget, ...]:
    """Of each unclosed run that has one, and of the one that each milestone is at."""
    runs = snapshot.read(RUNS)
    return tuple(
        shapes.Budget(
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
