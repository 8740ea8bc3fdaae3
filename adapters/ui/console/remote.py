"""The backend of a live run: the daemon, over its socket."""

import time
from datetime import datetime
from typing import TypeVar

import anyio.to_thread
import attrs

from adapters.daemon import api, client
from adapters.project.home import Home
from adapters.support.errors import SetupError
from adapters.ui.console import forecasts
from adapters.ui.console.backend import Finish, Request
from runtime import SECOND

# A daemon that takes longer over a mere look counts as away.
LOOK_PATIENCE_SECONDS = 5

R = TypeVar("R")


@attrs.frozen
class Remote:
    """Each request has a connection of its own, so a new daemon is found by the next one."""

    home: Home
    hours: tuple[int, int] | None = None  # in which the user answers
    look_seconds: float = 1.0
    forecast_seconds: float = 60.0

    @property
    def name(self) -> str:
        return self.home.repository.name

    def now(self) -> int:
        return round(time.time() * SECOND)

    def time_of_day(self, at: int) -> datetime:
        return datetime.fromtimestamp(at / SECOND)

    async def call(self, request: Request, kind: type[R]) -> R:
        is_look = isinstance(request, api.ReadStatus | api.PeekInbox | api.ReadChanges)
        seconds = LOOK_PATIENCE_SECONDS if is_look else client.REPLY_SECONDS
        try:
            return await anyio.to_thread.run_sync(
                client.call, self.home, request, kind, seconds, abandon_on_cancel=True
            )
        except OSError as error:
            raise SetupError(f"the daemon cannot be reached: {error}") from error

    async def forecast(self) -> Finish | None:
        return await forecasts.apart(forecasts.of_home, self.home, self.hours)
