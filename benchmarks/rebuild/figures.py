"""What a run gives, whether it is live or simulated."""

from collections import Counter

import attrs


@attrs.define
class Figures:
    landed_after: dict[int, float] = attrs.Factory(dict)  # seconds, by ticket
    reviews: Counter[int] = attrs.Factory(Counter)
    conflicts: Counter[int] = attrs.Factory(Counter)  # that a session had to resolve
    questions: int = 0
    too_early: int = 0  # tickets that were to be built on a base without one of their blockers

    @property
    def seconds(self) -> float:
        return max(self.landed_after.values())

    def seconds_for(self, tickets: int) -> float:
        """If the landings went on at their pace from the first to the last."""
        first, count = min(self.landed_after.values()), len(self.landed_after)
        if tickets == count:
            return self.seconds
        return first + (self.seconds - first) / (count - 1) * (tickets - 1)
