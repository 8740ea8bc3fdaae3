"""A twin behind the same async call as a live adapter, so that one suite can test both."""

from adapters.project.plans.model import Plan
from adapters.project.plans.simulation import Chances, SimulationSettings
from adapters.sim import setup
from adapters.sim.twins.faults import Faults
from adapters.sim.twins.twin import World
from runtime.chooser import Chooser
from runtime.simulator import Simulator

CLIENT = "client"


class Twins:
    def __init__(self, plan=None, **chances):
        calm = dict.fromkeys(Chances.__struct_fields__, 0.0)
        world = World(SimulationSettings(chances=Chances(**calm | chances)), Faults(), exact=True)
        self.simulator = Simulator(Chooser(0), clients=(CLIENT,))
        self._replies = {}
        self.simulator.observers.append(self._note)
        for name, twin in setup.twins(plan or Plan(()), world).items():
            self.simulator.boot(name, twin)
        self.simulator.run()

    async def __call__(self, request, port=None):
        ask = self.simulator.admit(CLIENT, port or request.port, request, ask=True)
        while ask not in self._replies:
            assert self.simulator.run(steps=1), f"no reply to {request}"
        return self._replies.pop(ask)

    def _note(self, record):
        if record.envelope.to == CLIENT:
            self._replies[record.envelope.answers] = record.envelope.body
