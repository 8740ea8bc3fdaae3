"""What the console needs of a run, be it the daemon's or a simulated one."""

from datetime import datetime
from typing import Protocol, TypeVar

import attrs

from actors.base.words import UserWord
from adapters.daemon import api

R = TypeVar("R")

Request = api.AnyRequest[UserWord]


@attrs.frozen
class Finish:
    """When the work is expected to end: the 10th, 50th and 90th percentile."""

    early: int
    likely: int
    late: int
    is_assumed: bool = False  # it stands on no history
    left_out: int = 0  # tickets that cannot finish until the user acts


class Backend(Protocol):
    """Times are milliseconds on the run's own clock."""

    @property
    def name(self) -> str: ...

    @property
    def look_seconds(self) -> float:
        """How long the console rests between two looks at the run."""

    @property
    def forecast_seconds(self) -> float:
        """The least that it rests between two forecasts."""

    def now(self) -> int: ...

    def time_of_day(self, at: int) -> datetime: ...

    async def call(self, request: Request, kind: type[R]) -> R:
        """Raises `SetupError` for whatever the run declines, and if it cannot be reached."""

    async def forecast(self) -> Finish | None:
        """None if no end is in sight. Raises `SetupError` if there can be no forecast."""
