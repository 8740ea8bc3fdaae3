"""One run of a case: a storm, then calm, in which everything must settle."""

import msgspec
from msgspec.structs import replace

from actors.base import names, words
from actors.board.task import TASKS, Task
from adapters.project.plans.conversions import first_word
from adapters.sim.explore.case import Case, count_tickets
from adapters.sim.explore.upsets import say, strike
from adapters.sim.promises.gaps import NoGaps
from adapters.sim.promises.storable import StorableSteps
from adapters.sim.promises.violations import Violation
from adapters.sim.simulation import CLIENT, Simulation
from adapters.sim.twins.twin import World
from adapters.sim.workloads.crew import CREW, Crew
from adapters.sim.workloads.people import PEOPLE, People
from adapters.sim.workloads.script import Hurry
from runtime import Message
from runtime.chooser import Chooser, Repeater
from runtime.kernel import HandlerError

HOME = "https://forge.example/team/project"
STRETCH = 60  # the most steps between two chances of an upset
UPSET_CHANCE = 0.2
HURRY_CHANCE = 0.25
STEPS_TO_SETTLE_A_TICKET = 10_000
STEPS_TO_SETTLE_A_MOVE = 500


class Trial:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.chooser = Chooser(case.seed) if case.choices is None else Repeater(case.choices)
        world = World(case.plan.simulation, case.faults)
        self.simulation = Simulation(case.plan, world, self.chooser, home=HOME)
        StorableSteps(self.simulation.simulator, self.simulation.promises.violations)
        if b"None" not in msgspec.json.encode(case.plan):
            NoGaps(self.simulation.watch, self.simulation.promises.violations)
        if case.protection:
            self.simulation.simulator.admit(CLIENT, names.TRACKER, case.protection, ask=True)
        if case.crew:
            self.simulation.simulator.boot(CREW, Crew([*case.crew], case.plan.config))
        if case.people:
            self.simulation.simulator.boot(PEOPLE, People([*case.people]))

    @property
    def steps(self) -> int:
        return self.simulation.simulator.state.steps

    def run(self) -> Violation | None:
        """Gives the first broken promise, and goes no further than that."""
        simulation = self.simulation
        try:
            self._storm()
            simulation.end_faults()
            self._settle(self._unpause())
            self._settle(self._begin_again())
            self._settle(self._give_back())
            self._settle(self._unpark())
        except HandlerError as error:
            simulation.promises.violations.require(False, "progress", str(error))
        except Exception as error:  # one seed's trouble must not cost a whole campaign
            detail = f"the check of the promises raised {error!r}"
            simulation.promises.violations.require(False, "progress", detail)
        return next(iter(simulation.violations), None)

    def _storm(self) -> None:
        case, chooser = self.case, self.chooser
        while self.steps < case.storm and self._advance(STRETCH - chooser.below(STRETCH)):
            if case.upsets and chooser.chance(UPSET_CHANCE):
                strike(chooser.pick(case.upsets), self.simulation)
            if case.people and chooser.chance(HURRY_CHANCE):
                self.simulation.simulator.admit(CLIENT, PEOPLE, Hurry())

    def _unpause(self) -> list[Message]:
        """A pause would excuse any standstill."""
        return [words.Pause(on=False)] if "pause" in self.case.upsets else []

    def _begin_again(self) -> list[Message]:
        """So would a milestone that the user has stopped."""
        unfinished = {task.slug for task in self._tickets() if not task.has_ended}
        milestones = (each for each in self.case.plan.milestones if each.slug in unfinished)
        said: list[Message] = [replace(first_word(each), skip_planning=True) for each in milestones]
        loose = (task for task in self._tickets() if task.slug == names.GENERAL)
        if left := tuple(task.number for task in loose if not task.has_ended):
            said.append(words.RunLoose(left))
        return said

    def _give_back(self) -> list[Message]:
        return [words.TakeTicket(task.id, on=False) for task in self._tickets() if task.taken]

    def _unpark(self) -> list[Message]:
        return [words.RetryTicket(task.id) for task in self._tickets() if task.parked]

    def _tickets(self) -> list[Task]:
        return [task for _, task in self.simulation.watch.read(TASKS).items() if task.number]

    def _settle(self, said: list[Message]) -> None:
        simulation = self.simulation
        for word in said:
            say(word, simulation)
        limit = self.steps + STEPS_TO_SETTLE_A_TICKET * (count_tickets(self.case.plan) + 1)
        limit += STEPS_TO_SETTLE_A_MOVE * len((*self.case.crew, *self.case.people))
        while self._advance(STRETCH):
            rests = self.steps < limit
            simulation.promises.violations.require(rests, "progress", "the run never comes to rest")
        if not simulation.violations:
            simulation.promises.at_rest()

    def _advance(self, steps: int) -> bool:
        """False once the run is at rest, or a promise is broken."""
        simulation = self.simulation
        return not simulation.violations and simulation.simulator.run(steps=steps) == steps
