"""How a fleet scales, in simulated hours to the last landing, by lines and by files.

The settings, durations and chances are the defaults, with no faults. Each figure is the median of
the seeds. A night has 30 tickets, 3 agents, and a user who is away from 18:00 to 9:00.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Literal, NamedTuple

import attrs
from msgspec.structs import replace

from actors.base.config import Landing
from actors.board.task import TASKS, Task
from adapters.project.plans.history import plan_from_git
from adapters.project.plans.model import Plan
from adapters.project.plans.read import read_plan
from adapters.project.plans.simulation import Chances, UserHours
from adapters.sim.report.lower_bound import Workload
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import Faults
from adapters.views.delays import Delays
from benchmarks.landing import unrelated
from runtime import HOUR, SECOND

By = Literal["lines", "files"]

NIGHT = 15 * HOUR
_AWAY = UserHours(from_hour=9, to_hour=18, start_hour=18)


class Figures(NamedTuple):
    hours: float
    bound: float  # that no order of the same work could beat
    reviews: float  # for each ticket
    conflicts: float
    by_morning: int  # tickets that had started


def measure(plan: Plan, seed: int) -> Figures:
    simulation = Simulation.of(plan, Faults(), seed)
    started, landed = dict[str, int](), dict[str, int]()

    def note(_: Task | None, task: Task | None) -> None:
        if task and task.agent:
            started.setdefault(task.id, simulation.simulator.state.now)
        if task and task.has_landed:
            landed.setdefault(task.id, simulation.simulator.state.now)

    simulation.watch.on_write(TASKS, note)
    workload = Workload(simulation.watch, Delays(simulation.watch), plan.config)
    simulation.run()
    if simulation.violations:
        raise AssertionError(simulation.violations[0])
    works = [task.work for _, task in simulation.watch.read(TASKS).items()]
    if len(landed) < len(works):
        raise AssertionError(f"only {len(landed)} of {len(works)} tickets landed")
    return Figures(
        max(landed.values()) / HOUR,
        workload.lower_bound().seconds * SECOND / HOUR,
        sum(work.reviews for work in works) / len(works),
        sum(work.conflicts for work in works) / len(works),
        sum(at < NIGHT for at in started.values()),
    )


def varied(plan: Plan, agents: int, by: By) -> Plan:
    config = plan.config
    limits, overlap = replace(config.limits, agents=agents), replace(config.overlap, by=by)
    return attrs.evolve(plan, config=replace(config, limits=limits, overlap=overlap))


def built_in() -> Iterator[tuple[str, Plan, list[int]]]:
    yield "120 unrelated tickets", unrelated(120, Landing()), [1, 3, 10, 30]
    yield "  by pull requests", unrelated(120, Landing("pull-request", "huntaway")), [10]
    asking, merging = unrelated(30, Landing()), unrelated(30, Landing("pull-request"))
    questions = replace(asking.simulation, user=_AWAY, chances=Chances(question=0.3))
    yield "A night of questions", attrs.evolve(asking, simulation=questions), [3]
    away = replace(merging.simulation, user=_AWAY)
    yield "A night, the user merges", attrs.evolve(merging, simulation=away), [3]


def chosen(options: argparse.Namespace) -> Plan:
    if options.plan:
        plan = read_plan(options.plan)
    else:
        plan = plan_from_git(Path(options.from_git[0]), options.from_git[1])
    overlap = replace(plan.config.overlap, exclusive=tuple(options.exclusive))
    return attrs.evolve(plan, config=replace(plan.config, overlap=overlap))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    work = parser.add_mutually_exclusive_group()
    work.add_argument("--from-git", nargs=2, metavar=("REPO", "RANGE"))
    work.add_argument("--plan", type=Path)
    parser.add_argument("--exclusive", nargs="+", default=[], metavar="PATH")
    parser.add_argument("--agents", type=int, nargs="+", default=[10])
    parser.add_argument("--by", nargs="+", choices=["lines", "files"], default=["lines", "files"])
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    is_chosen = options.plan or options.from_git
    print(f"{'Work':26} Agents By     Hours  Bound Reviews Conflicts By morning")
    for name, plan, fleets in [("", chosen(options), options.agents)] if is_chosen else built_in():
        for agents in fleets:
            for by in options.by:
                runs = [measure(varied(plan, agents, by), seed) for seed in range(options.seeds)]
                hours, bound, reviews, conflicts, by_morning = map(median, zip(*runs, strict=True))
                row = f"{hours:6.1f} {bound:6.1f} {reviews:7.2f} {conflicts:9.2f} {by_morning:10g}"
                print(f"{name:26} {agents:6} {by:5} {row}", flush=True)


if __name__ == "__main__":
    main()
