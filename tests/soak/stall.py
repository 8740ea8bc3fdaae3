"""Tells a run that has stalled from one that is only slow."""

import os
import time

from tests.soak import counting

STALLED_AFTER_SECONDS = 400  # longer than any of huntaway's own retries takes
SPARED_AFTER_SECONDS = 90


class StallWatch:
    """Progress is a report or a push. Time counts for less while work queues for the cores."""

    def __init__(self, fleet):
        self._fleet, self._progress = fleet, None
        self._moved_at = self._looked_at = time.monotonic()
        self._idle_seconds = 0

    @property
    def has_stalled(self):
        return self._idle_seconds > STALLED_AFTER_SECONDS

    @property
    def is_in_doubt(self):
        """More harm could now keep a slow run from recovering, or shake a stuck one loose."""
        return self._looked_at - self._moved_at > SPARED_AFTER_SECONDS

    def look(self):
        reports = sum(entry.event == "reported" for entry in self._fleet.diary())
        progress, now = (reports, len(counting.tips(self._fleet.checkout))), time.monotonic()
        if progress == self._progress:
            self._idle_seconds += (now - self._looked_at) / max(1, _load())
        else:
            self._progress, self._moved_at, self._idle_seconds = progress, now, 0
        self._looked_at = now


def _load():
    return os.getloadavg()[0] / os.cpu_count()
