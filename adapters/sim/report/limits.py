"""What limits a finish: each cause's share of the critical path."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from actors.base.wording import some_of
from adapters.support.text import one_line

# `work` is what no wait explains: the last ticket's own work, for the most part.
Cause = Literal[
    "slots", "verifies", "blockers", "files", "conflicts", "user", "usage", "landing", "work"
]

CAUSES: dict[Cause, str] = {
    "slots": "the number of agents",
    "verifies": "the number of verifies at once",
    "blockers": "a chain of blockers",
    "files": "a hot file",
    "conflicts": "conflicts",
    "user": "your hours and answers",
    "usage": "the usage limit",
    "landing": "the lander's queue",
    "work": "the work itself",
}
NAMED = 5


class Limit(Struct, frozen=True):
    cause: Cause
    share: float  # of the time until the finish
    on: tuple[str, ...] = ()  # the setting, the tickets or the files behind it

    @property
    def in_words(self) -> str:
        name = "hot files" if self.cause == "files" and self.on[1:] else CAUSES[self.cause]
        return f"{name} ({one_line(some_of(self.on, NAMED))})" if self.on else name


def ranked(limits: Sequence[Limit]) -> tuple[Limit, ...]:
    """The largest first."""
    shown = (Limit(each.cause, round(each.share, 3), each.on) for each in limits)
    return tuple(sorted((each for each in shown if each.share), key=lambda each: -each.share))


def on_average(runs: Sequence[Sequence[Limit]]) -> tuple[Limit, ...]:
    by_cause: dict[Cause, list[Limit]] = {}
    for limits in runs:
        for limit in limits:
            by_cause.setdefault(limit.cause, []).append(limit)
    return ranked(
        [
            Limit(cause, sum(each.share for each in limits) / len(runs), _usually_on(limits))
            for cause, limits in by_cause.items()
        ]
    )


def _usually_on(limits: list[Limit]) -> tuple[str, ...]:
    counts = Counter(name for limit in limits for name in limit.on)
    most = max(counts.values(), default=0)
    return tuple(name for name, count in counts.items() if 2 * count > most)
