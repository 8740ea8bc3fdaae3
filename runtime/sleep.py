"""Notices that the machine has slept."""

from collections.abc import Callable

import anyio

SHORTEST_SECONDS = 10  # a smaller gap is the wall clock being corrected
LOOK_SECONDS = 2


class SleepSensor:
    """On Linux and macOS the monotonic clock stands still in a suspend, and the wall clock runs.

    A wall clock that is set forward looks the same, and does no harm: no timeout counts it.
    """

    def __init__(self, wall_clock: Callable[[], float]) -> None:
        self._wall_clock = wall_clock
        self._lead = self._wall_clock() - anyio.current_time()

    def seconds_slept(self) -> float:
        """Since the last call."""
        before, self._lead = self._lead, self._wall_clock() - anyio.current_time()
        gap = self._lead - before
        return gap if gap >= SHORTEST_SECONDS else 0
