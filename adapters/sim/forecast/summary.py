"""What many trials of one plan come to."""

import math
from collections.abc import Iterable, Sequence

from msgspec import Struct

from adapters.sim.forecast.limits import Limit, on_average
from adapters.sim.forecast.trials import ForecastRun

# How a figure varies over many runs.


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


class Summary(Struct, frozen=True):
    seconds: Spread
    questions: Spread
    dollars: Spread
    milestones: dict[str, Spread]  # seconds, by slug
    limits: tuple[Limit, ...]  # of the runs that finished
    runs: tuple[ForecastRun, ...]

    @classmethod
    def of(cls, trials: Sequence[ForecastRun]) -> "Summary":
        slugs = dict.fromkeys(slug for trial in trials for slug in trial.milestones)
        return cls(
            seconds=Spread.of(trial.seconds for trial in trials),
            questions=Spread.of(trial.questions for trial in trials),
            dollars=Spread.of(trial.dollars for trial in trials),
            milestones={
                slug: Spread.of(trial.milestones.get(slug, 0.0) for trial in trials)
                for slug in slugs
            },
            limits=on_average([trial.limits for trial in trials if trial.seconds is not None]),
            runs=tuple(trials),
        )

    @property
    def unfinished(self) -> list[ForecastRun]:
        return [trial for trial in self.runs if trial.seconds is None]

    @property
    def broken(self) -> list[ForecastRun]:
        return [trial for trial in self.runs if trial.violations]
