"""One simulated run of a plan, with the promises checked on every step."""

from msgspec.structs import replace

from actors.system import roots
from adapters.project.plans.model import Plan
from adapters.sim import setup
from adapters.sim.promises.checker import Promises
from adapters.sim.promises.violations import Violation
from adapters.sim.twins.faults import Faults
from adapters.sim.twins.twin import Twin, World
from adapters.sim.user import USER, UserTwin
from adapters.support.observer import Observer
from runtime.chooser import Chooser
from runtime.kernel import HandlerError
from runtime.simulator import Simulator

CLIENT = "client"

# A run of one ticket takes a few hundred steps. These are far above what any healthy run needs.
STEPS_FOR_A_TICKET = 50_000
STEPS_FOR_A_RUN = 200_000


class Simulation:
    """With `attended`, a simulated user begins the milestones and answers."""

    def __init__(
        self, plan: Plan, world: World, chooser: Chooser, *, home: str = "", attended: bool = True
    ) -> None:
        self.plan = plan
        self.world = world
        self.simulator = Simulator(chooser, clients=(CLIENT,))
        self.watch = Observer(lambda: self.simulator.kernel.state)
        self.promises = Promises(self.watch)
        self.rules = self.watch.rules
        self.crashes = 0
        self.simulator.observers.append(self.watch.see)
        for name, actor in (setup.twins(plan, world) | roots(home)).items():
            self.simulator.boot(name, actor)
        if attended:
            self.simulator.boot(USER, setup.user(plan, world))

    @classmethod
    def of(cls, plan: Plan, faults: Faults, seed: int) -> "Simulation":
        return cls(plan, World(plan.simulation, faults), Chooser(seed))

    @property
    def violations(self) -> list[Violation]:
        return self.promises.violations.found

    def run(self) -> None:
        """Runs until nothing is left to happen, or a promise breaks for good."""
        tickets = sum(len(milestone.tickets) for milestone in self.plan.milestones)
        budget = STEPS_FOR_A_RUN + STEPS_FOR_A_TICKET * tickets
        require = self.promises.violations.require
        try:
            rests = self._run_with_crashes(budget)
        except HandlerError as error:
            require(False, "progress", str(error))
            return
        require(rests, "progress", f"the run did not come to rest in {budget:,} steps")
        if rests:
            self.promises.at_rest()

    def end_faults(self) -> None:
        """From here on the twins work, and the user answers as well as they can."""
        self.world = replace(self.world, faults=Faults())
        for cell in self.simulator.state.cells.values():
            if isinstance(cell.actor, Twin | UserTwin):
                cell.actor.world = self.world

    def _run_with_crashes(self, budget: int) -> bool:
        simulator, between = self.simulator, self.world.faults.steps_between_crashes
        while budget > 0:
            steps = min(budget, simulator.chooser.between(1, 2 * between) if between else budget)
            if simulator.run(steps=steps) < steps:
                return True
            budget -= steps
            if between:
                self.crashes += 1
                simulator.crash()
        return False
