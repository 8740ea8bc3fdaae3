"""The backend of the demo: the daemon's own service, on a simulated run whose time it keeps."""

import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import TypeVar

import anyio
import anyio.lowlevel

from actors.base import names
from adapters.daemon import api
from adapters.daemon.server.ports import Ports
from adapters.daemon.server.service import Service
from adapters.project.plans.model import Plan
from adapters.project.plans.simulation import UserHours
from adapters.project.settings import DEFAULTS
from adapters.support.errors import SetupError
from adapters.ui.console import forecasts
from adapters.ui.console.backend import Finish, Request
from adapters.ui.console.simulated_run import SimulatedRun, forecast_finish
from runtime import SECOND, snapshot

FASTEST = 10_000
SPEED_WHILE_ASKING = 10
# More would hold up the keys, so a big world runs more slowly than it was asked to.
STEPS_AT_ONCE = 1_000
STEPS_FITTED = 10_000  # the last ones, from which a forecast learns

_MONDAY = datetime(2001, 1, 1)
_WORK_BEGINS = 9  # unless the plan gives the user's hours

R = TypeVar("R")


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

    async def call(self, request: Request, kind: type[R]) -> R:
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
            forecast_finish, saved, self.run.journal[-STEPS_FITTED:], self._settings
        )

    def _catch_up(self) -> None:
        before, self._moved_at = self._moved_at, self._clock()
        passed = round((self._moved_at - before) * self.pace * SECOND)
        self.run.simulator.run(until=self.now() + passed, steps=STEPS_AT_ONCE)


def _first_hour(user: UserHours) -> float:
    if user.start_hour is not None:
        return user.start_hour
    return _WORK_BEGINS if user == UserHours() else user.from_hour
