"""Runs the same tickets, blockers and durations in the simulator, with nothing left to chance."""

import attrs

from actors.base.config import Ci, Config, Limits, VerifySettings
from actors.board.task import TASKS, Task
from actors.messages.session import Instruct
from actors.ports.instructions import ResolveConflict, Review
from adapters.project.plans.model import Plan
from adapters.project.plans.simulation import Chances, Durations, SimulationSettings
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import Faults
from adapters.sim.twins.twin import World
from benchmarks.rebuild.agent import Seconds
from benchmarks.rebuild.figures import Figures
from benchmarks.rebuild.git import RebuildError
from runtime import SECOND
from runtime.chooser import Chooser

_AT_ONCE = 1  # the shortest duration that there is


def simulate(plan: Plan, agents: int, seconds: Seconds) -> Figures:
    durations = Durations(
        execute=_duration(seconds.build),
        review=_duration(seconds.review),
        verify=_duration(seconds.verify),
        fix=_duration(seconds.resolve),
        **dict.fromkeys(("plan", "refine", "workspace", "answer"), _AT_ONCE),
    )
    chances = Chances(question=0, extra_file=0, failed_verify=0, finding=0)
    config = Config(Limits(agents), ci=Ci(enabled=False), verify=VerifySettings(("sleep",)))
    plan = attrs.evolve(plan, config=config, simulation=SimulationSettings(durations, chances))
    simulation = Simulation(plan, World(plan.simulation, Faults(), exact=True), Chooser(1))
    figures = Figures()

    def note_landing(_: Task | None, task: Task | None) -> None:
        if task and task.has_landed:
            figures.landed_after.setdefault(task.number, simulation.simulator.state.now / SECOND)

    def note_step(instruct: Instruct, _: object) -> None:
        match instruct.instruction:
            case Review(brief):
                figures.reviews[brief.number] += 1
            case ResolveConflict(brief):
                figures.conflicts[brief.number] += 1

    simulation.watch.on_write(TASKS, note_landing)
    simulation.watch.on_message(Instruct, note_step)
    simulation.run()
    if simulation.violations:
        raise RebuildError(f"a promise broke in the simulator: {simulation.violations[0]}")
    return figures


def _duration(seconds: float) -> int:
    return max(round(seconds * SECOND), _AT_ONCE)
