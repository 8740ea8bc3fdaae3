"""How a figure varies over many runs."""

import math
from collections.abc import Iterable

from msgspec import Struct


class Spread(Struct, frozen=True):
    """None stands for never: too many of the runs did not finish."""

    p10: float | None
    median: float | None
    p90: float | None

    @classmethod
    def of(cls, values: Iterable[float | None]) -> "Spread":
        """By nearest rank, so each figure is that of a real run. None ranks last."""
        ranked = sorted(values, key=lambda value: math.inf if value is None else value)
        return cls(*(ranked[math.ceil(len(ranked) * share / 100) - 1] for share in (10, 50, 90)))
