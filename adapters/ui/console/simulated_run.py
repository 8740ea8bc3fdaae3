"""A simulated world with no user in it, which the daemon's service can ask."""

from collections.abc import Sequence

from msgspec.structs import replace

from actors.base import names
from actors.base.items import ITEMS, OPEN, SHELF
from actors.board.task import TASKS
from adapters.project.plans.conversions import first_word
from adapters.project.plans.model import Plan
from adapters.project.plans.simulation import SimulationSettings
from adapters.sim.bill import Bill
from adapters.sim.simulation import CLIENT, Simulation
from adapters.sim.stored import journal_of
from adapters.sim.twins.faults import PROFILES
from adapters.sim.twins.history import WORKTREES
from adapters.sim.twins.twin import World
from adapters.ui.console import forecasts
from adapters.ui.console.backend import Finish
from adapters.views.tallies import Tally, keep_tallies
from runtime import SECOND, Failed, Message
from runtime.chooser import Chooser
from runtime.journal import Entry
from runtime.kernel import Record
from runtime.state import State

# These can only be mended in a session's tab or in the account, and the demo has neither.
_BEYOND_HELP = ("prompt", "usage_limit", "expired_login", "hindered_start", "hindered_message")
FAULTS = replace(PROFILES["default"], **dict.fromkeys(_BEYOND_HELP, 0.0))


class SimulatedRun:
    """Stands where the live driver and its chronicle stand in the daemon."""

    def __init__(self, plan: Plan, seed: int) -> None:
        simulation = Simulation(plan, World(plan.simulation, FAULTS), Chooser(seed), attended=False)
        self.simulator = simulation.simulator
        self.tallies: dict[str, Tally] = {}
        self.usage = Bill(simulation.watch).usage_of
        self.journal = journal_of(self.simulator)
        self._replies: dict[int, Message] = {}
        self.simulator.observers.append(self._note_reply)
        keep_tallies(simulation.watch, self.usage, self.tallies)
        for milestone in plan.milestones:
            self.simulator.admit(CLIENT, names.INBOX, first_word(milestone), ask=True)
        self.simulator.run(until=SECOND)

    @property
    def state(self) -> State:
        return self.simulator.state

    @property
    def is_asking(self) -> bool:
        return any(item.numbers("open") for item in self.state.rows(ITEMS).scan(SHELF, OPEN))

    async def saved(self) -> None:
        """The demo has no disk to wait for."""

    async def ask(self, to: str, request: Message) -> Message:
        """The world runs on for as long as the reply takes."""
        ask = self.simulator.admit(CLIENT, to, request, ask=True)
        while ask not in self._replies:
            if not self.simulator.run(steps=1):
                return Failed("the simulated world gave no reply")
        return self._replies.pop(ask)

    def tell(self, subject: str, text: str, at: int) -> None:
        """The demo keeps no log."""

    async def diff(self, ticket: int, base: str, head: str) -> str:
        """A simulated change has files, but no lines."""
        worktree = self.state.rows(WORKTREES).get(str(ticket))
        task = self.state.rows(TASKS)[names.ticket_id(ticket)]
        files = worktree.files if worktree else task.work.changed_files
        return "".join(
            f"diff --git a/{path} b/{path}\n@@ -0,0 +1 @@\n+(a simulated change)\n"
            for path in files
        )

    def _note_reply(self, record: Record) -> None:
        if record.envelope.to == CLIENT and record.envelope.answers:
            self._replies[record.envelope.answers] = record.envelope.body


def forecast_finish(
    saved: bytes, entries: Sequence[Entry], settings: SimulationSettings
) -> Finish | None:
    from adapters.ui.live_forecast import forecast_saved

    forecast = forecast_saved(saved, entries, runs=forecasts.RUNS, settings=settings)
    return forecasts.finish_of(forecast)
