"""Runs a simulation to its end, from wherever it stands, and keeps what a forecast needs."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Protocol

from msgspec import Struct

from actors.base.names import ticket_id
from actors.board.task import FOLLOWERS, TASKS, Tasks
from adapters.project.plans.model import Plan
from adapters.sim.bill import Bill
from adapters.sim.promises.violations import Violation
from adapters.sim.report.critical_path import CriticalPath
from adapters.sim.report.limits import Limit
from adapters.sim.report.lower_bound import LowerBound, Workload
from adapters.sim.report.outcome import BrokenPromise
from adapters.support.observer import Observer
from adapters.support.parallel import cores, in_order
from adapters.views.timesheet import Timesheet
from runtime import SECOND
from runtime.simulator import Simulator


class Runnable(Protocol):
    """What a trial needs of a simulation."""

    @property
    def plan(self) -> Plan: ...
    @property
    def watch(self) -> Observer: ...
    @property
    def simulator(self) -> Simulator: ...
    @property
    def violations(self) -> Sequence[Violation]: ...
    def run(self) -> None: ...


class ForecastRun(Struct, frozen=True):
    """Everything counts from where the simulation stood. A time of None is never."""

    seed: int
    seconds: float | None  # until the last ticket has ended
    questions: int
    dollars: float
    milestones: dict[str, float | None]  # seconds, by slug
    unfinished: tuple[int, ...]
    left_out: tuple[int, ...]  # set aside from the outset, or waiting for one that is
    violations: tuple[BrokenPromise, ...]
    limits: tuple[Limit, ...] = ()
    lower_bound: LowerBound | None = None


def run_trials(
    make: Callable[[int], Runnable], seeds: Sequence[int], jobs: int | None = None
) -> Iterator[ForecastRun]:
    """`make` gives the simulation of a seed. It must pickle, unless there is one job."""
    return in_order(partial(_make_and_run, make), seeds, min(jobs or cores(), len(seeds)))


def _make_and_run(make: Callable[[int], Runnable], seed: int) -> ForecastRun:
    return run_trial(make(seed), seed)


def run_trial(simulation: Runnable, seed: int) -> ForecastRun:
    watch, began = simulation.watch, simulation.simulator.state.now
    timesheet, bill = Timesheet(watch), Bill(watch)
    path = CriticalPath(watch, timesheet.delays, simulation.plan.config)
    workload = Workload(watch, timesheet.delays, simulation.plan.config)
    at_first = [task for _, task in watch.read(TASKS).items() if task.number and task.slug]
    ended_before = {task.id for task in at_first if task.has_ended}
    aside_before = {task.id for task in at_first if task.parked or task.taken}
    simulation.run()

    tasks = watch.read(TASKS)
    left_out = _set_aside(tasks, aside_before)
    ends: dict[str, dict[int, float | None]] = {}
    for number, slug in _tickets(simulation, tasks).items():
        if (key := ticket_id(number)) not in left_out and key not in ended_before:
            ended = times.ended if (times := timesheet.tickets.get(key)) else None
            ends.setdefault(slug, {})[number] = None if ended is None else (ended - began) / SECOND
    milestones = {slug: _last(list(own.values())) for slug, own in ends.items()}
    return ForecastRun(
        seed=seed,
        seconds=_last(list(milestones.values())),
        questions=timesheet.questions.total(),
        dollars=bill.dollars,
        milestones=milestones,
        unfinished=tuple(
            sorted(number for own in ends.values() for number, end in own.items() if end is None)
        ),
        left_out=tuple(sorted(tasks[key].number for key in left_out)),
        violations=tuple(
            BrokenPromise(broken.promise, broken.detail, broken.step, broken.at / SECOND)
            for broken in simulation.violations
        ),
        limits=path.limits(),
        lower_bound=workload.lower_bound(),
    )


def _last(ends: list[float | None]) -> float | None:
    return None if None in ends else max(filter(None, ends), default=0.0)


def _tickets(simulation: Runnable, tasks: Tasks) -> dict[int, str]:
    """Each ticket's slug: those of the plan, even if they never came, and those of the board."""
    planned = {
        ticket.number: milestone.slug
        for milestone in simulation.plan.milestones
        for ticket in milestone.tickets
    }
    return planned | {
        task.number: task.slug for _, task in tasks.items() if task.number and task.slug
    }


def _set_aside(tasks: Tasks, aside_before: set[str]) -> set[str]:
    """Nobody expects these to end, so they keep no run from counting as finished."""
    found: set[str] = set()
    unvisited = [task for key, task in tasks.items() if task.on_hold or key in aside_before]
    while unvisited:
        if (task := unvisited.pop()).id not in found and not task.has_ended:
            found.add(task.id)
            unvisited += tasks.scan(FOLLOWERS, task.id)
    return found
