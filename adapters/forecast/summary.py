"""What many trials of one plan come to."""

from collections.abc import Sequence

from msgspec import Struct

from adapters.forecast.limits import Limit, on_average
from adapters.forecast.spread import Spread
from adapters.forecast.trials import Trial


class Summary(Struct, frozen=True):
    seconds: Spread
    questions: Spread
    dollars: Spread
    milestones: dict[str, Spread]  # seconds, by slug
    limits: tuple[Limit, ...]  # of the runs that finished
    runs: tuple[Trial, ...]

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> "Summary":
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
    def unfinished(self) -> list[Trial]:
        return [trial for trial in self.runs if trial.seconds is None]

    @property
    def broken(self) -> list[Trial]:
        return [trial for trial in self.runs if trial.violations]
