"""Simulated hours to the last landing, for tickets that have no file in common.

The durations and chances are the defaults. The only fault is a verify that fails at random, as a
fault of the code would. "Blamed" counts the tickets that a train sent back for a failure: all of
them are innocent.
"""

import argparse
from statistics import median
from typing import NamedTuple

from actors.base.config import Config, Landing, Limits
from actors.board.messages import Returned, Settle
from actors.board.task import TASKS, Task
from actors.ports.repo import Merge
from adapters.project.plans.model import Plan, PlannedMilestone, PlannedTicket
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import Faults
from runtime import HOUR


class Figures(NamedTuple):
    hours: float
    landed: int
    reviews: int
    pushes: int
    blamed: int


def unrelated(tickets: int, landing: Landing, agents: int = Limits().agents) -> Plan:
    planned = (PlannedTicket(n, f"Ticket {n}", files=(f"{n}.py",)) for n in range(1, tickets + 1))
    config = Config(limits=Limits(agents=agents), landing=landing)
    return Plan((PlannedMilestone("M1", tuple(planned)),), config)


def measure(
    tickets: int, agents: int, flakes: float, seed: int, *, by_pull: bool = False
) -> Figures:
    landing = Landing("pull-request", "huntaway") if by_pull else Landing()
    plan = unrelated(tickets, landing, agents)
    simulation = Simulation.of(plan, Faults(flaky_test=flakes), seed)
    watch = simulation.watch
    landed_at, pushes, blamed = dict[str, int](), list[Merge](), list[Returned]()

    def note_landing(_: Task | None, task: Task | None) -> None:
        if task and task.has_landed and task.number <= tickets:
            landed_at.setdefault(task.id, simulation.simulator.state.now)

    def note_blame(settle: Settle, _: object) -> None:
        blamed.extend(v for v in settle.verdicts if isinstance(v, Returned) and v.feedback)

    watch.on_write(TASKS, note_landing)
    watch.on_message(Merge, lambda merge, _: pushes.append(merge))
    watch.on_message(Settle, note_blame)
    simulation.run()
    if simulation.violations:
        raise AssertionError(simulation.violations[0])
    reviews = sum(task.work.reviews for _, task in watch.read(TASKS).items())
    hours = max(landed_at.values()) / HOUR
    return Figures(hours, len(landed_at), reviews, len(pushes), len(blamed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tickets", type=int, default=120)
    parser.add_argument("--agents", type=int, nargs="+", default=[1, 3, 10, 30])
    parser.add_argument("--flakes", type=float, nargs="+", default=[0.0], help="chances")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--pull-requests", action="store_true", help="that huntaway merges")
    options = parser.parse_args()
    print("Medians over the seeds, but for the sum of the blamed.")
    print("Agents Flakes  Hours Landed Reviews Pushes Blamed")
    for agents in options.agents:
        for flakes in options.flakes:
            runs = [
                measure(options.tickets, agents, flakes, seed, by_pull=options.pull_requests)
                for seed in range(options.seeds)
            ]
            hours, landed, reviews, pushes, _ = map(median, zip(*runs, strict=True))
            row = f"{agents:6} {flakes:6.0%} {hours:6.1f} {landed:6g} {reviews:7g} {pushes:6g}"
            print(f"{row} {sum(run.blamed for run in runs):6}", flush=True)


if __name__ == "__main__":
    main()
