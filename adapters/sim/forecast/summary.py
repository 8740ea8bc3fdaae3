"""What many trials of one plan come to."""

import math
from collections.abc import Iterable, Sequence

from msgspec import Struct

from adapters.sim.forecast.trials import ForecastRun
from adapters.sim.report.limits import Limit, on_average
from adapters.sim.report.lower_bound import LowerBound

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
    lower_bound: LowerBound | None  # their median
    runs: tuple[ForecastRun, ...]

    @classmethod
    def of(cls, trials: Sequence[ForecastRun]) -> "Summary":
        slugs = dict.fromkeys(slug for trial in trials for slug in trial.milestones)
        finished = (trial.lower_bound for trial in trials if trial.seconds is not None)
        bounds = sorted(filter(None, finished), key=lambda bound: bound.seconds)
        return cls(
            seconds=Spread.of(trial.seconds for trial in trials),
            questions=Spread.of(trial.questions for trial in trials),
            dollars=Spread.of(trial.dollars for trial in trials),
            milestones={
                slug: Spread.of(trial.milestones.get(slug, 0.0) for trial in trials)
                for slug in slugs
            },
            limits=on_average([trial.limits for trial in trials if trial.seconds is not None]),
            lower_bound=bounds[(len(bounds) - 1) // 2] if bounds else None,
            runs=tuple(trials),
        )

    @property
    def unfinished(self) -> list[ForecastRun]:
        return [trial for trial in self.runs if trial.seconds is None]

    @property
    def broken(self) -> list[ForecastRun]:
        return [trial for trial in self.runs if trial.violations]
