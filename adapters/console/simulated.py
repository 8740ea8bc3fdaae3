"""The backend of the demo: the daemon's own service, on a simulated world with no user in it."""

import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import TypeVar

import anyio
import anyio.lowlevel
from msgspec.structs import replace

from actors import names
from actors.items import ITEMS, OPEN, SHELF
from adapters.console import forecasts
from adapters.console.backend import Finish
from adapters.daemon import api
from adapters.daemon.ports import Ports
from adapters.daemon.service import Service
from adapters.plans.model import Plan
from adapters.project.errors import SetupError
from adapters.project.settings import DEFAULTS
from adapters.report.tallies import Tally, keep_tallies
from adapters.sim import cast
from adapters.sim.bill import Bill
from adapters.sim.faults import PROFILES
from adapters.sim.settings import User
from adapters.sim.simulation import CLIENT, Simulation
from adapters.sim.stored import journal_of
from adapters.sim.twins.history import WORKTREES
from adapters.sim.twins.twin import World
from runtime import SECOND, Failed, Message, snapshot
from runtime.chooser import Chooser
from runtime.kernel import Record
from runtime.state import State

FASTEST = 10_000
SPEED_WHILE_ASKING = 10
# More would hold up the keys, so a big world runs more slowly than it was asked to.
STEPS_AT_ONCE = 1_000
STEPS_FITTED = 10_000  # the last ones, from which a forecast learns

# These two can only be mended in a session's tab or in the account, and the demo has neither.
_FAULTS = replace(PROFILES["default"], prompt=0.0, usage_limit=0.0)
_MONDAY = datetime(2001, 1, 1)
_WORK_BEGINS = 9  # unless the plan gives the user's hours

R = TypeVar("R")


class SimulatedRun:
    """Stands where the live driver and its chronicle stand in the daemon."""

    def __init__(self, plan: Plan, seed: int) -> None:
        simulation = Simulation(
            plan, World(plan.simulation, _FAULTS), Chooser(seed), attended=False
        )
        self.simulator = simulation.simulator
        self.tallies: dict[str, Tally] = {}
        self.usage = Bill(simulation.watch).usage_of
        self.journal = journal_of(self.simulator)
        self._replies: dict[int, Message] = {}
        self.simulator.observers.append(self._note_reply)
        keep_tallies(simulation.watch, self.usage, self.tallies)
        for milestone in plan.milestones:
            self.simulator.admit(CLIENT, names.INBOX, cast.first_word(milestone), ask=True)
        self.simulator.run(until=SECOND)

    @property
    def state(self) -> State:
        return self.simulator.state

    @property
    def is_asking(self) -> bool:
        return any(item.numbers("open") for item in self.state.rows(ITEMS).scan(SHELF, OPEN))

    async def ask(self, to: str, request: Message) -> Message:
        """The world runs on for as long as the reply takes."""
        ask = self.simulator.admit(CLIENT, to, request, ask=True)
        while ask not in self._replies:
            if not self.simulator.run(steps=1):
                return Failed("the simulated world gave no reply")
        return self._replies.pop(ask)

    def tell(self, subject: str, text: str, at: int) -> None:
        """The demo keeps no log."""

    async def diff(self, ticket: int, base: str) -> str:
        """A simulated change has files, but no lines."""
        worktree = self.state.rows(WORKTREES).get(str(ticket))
        files = worktree.files if worktree else ()
        return "".join(f"+++ b/{path}\n+(a simulated change)\n" for path in files)

    def _note_reply(self, record: Record) -> None:
        if record.envelope.to == CLIENT and record.envelope.answers:
            self._replies[record.envelope.answers] = record.envelope.body


class Simulated:
    """Its time passes `speed` times as fast as `clock`, but slowly while a question is open."""

    name = "demo"
    look_seconds = 0.25
    forecast_seconds = 8.0

    def __init__(
        self, plan: Plan, seed: int, speed: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.run = run = SimulatedRun(plan, seed)
        self.speed = speed
        self.is_frozen = False
        self._settings = plan.simulation
        self._outset = _MONDAY + timedelta(hours=_first_hour(plan.simulation.user))
        self._clock = clock
        self._moved_at = clock()
        by_name = {names.TRACKER: partial(run.ask, names.TRACKER)}
        ports = Ports(by_name, lambda: DEFAULTS, None, run.diff, run.usage)
        self._service = Service(run, ports, run, anyio.Event(), self.now)

    @property
    def pace(self) -> int:
        if self.is_frozen:
            return 0
        return min(self.speed, SPEED_WHILE_ASKING) if self.run.is_asking else self.speed

    def now(self) -> int:
        return self.run.state.now

    def time_of_day(self, at: int) -> datetime:
        return self._outset + timedelta(milliseconds=at)

    async def call(self, request: api.AnyRequest, kind: type[R]) -> R:
        await anyio.lowlevel.checkpoint()
        if isinstance(request, api.Focus):
            raise SetupError(
                f"The demo has no herdr. Live, this opens the tab of #{request.ticket}"
            )
        if isinstance(request, api.ReadStatus):
            self._catch_up()
        reply = await self._service(request)
        if not isinstance(reply, kind):
            raise TypeError(f"{request!r} gave {reply!r}")
        return reply

    async def forecast(self) -> Finish | None:
        saved = snapshot.save(self.run.state)
        return await forecasts.apart(
            forecasts.of_saved, saved, self.run.journal[-STEPS_FITTED:], self._settings
        )

    def _catch_up(self) -> None:
        before, self._moved_at = self._moved_at, self._clock()
        passed = round((self._moved_at - before) * self.pace * SECOND)
        self.run.simulator.run(until=self.now() + passed, steps=STEPS_AT_ONCE)


def _first_hour(user: User) -> float:
    if user.start_hour is not None:
        return user.start_hour
    return _WORK_BEGINS if user == User() else user.from_hour
