"""What may be believed of one duration or one rate. Each draw is one way that it could be."""

import math
from collections.abc import Sequence
from random import Random
from statistics import NormalDist, fmean

import attrs

from runtime import DAY, SECOND

# All three are of natural logarithms. An assumed median is within a factor of 2.8 of the truth
# four times in five, and a single case within a factor of 1.9 of the median.
DOUBT_OF_A_MEDIAN = 0.8
ASSUMED_SPREAD = 0.5
WIDEST_SPREAD = 2.0

ASSUMPTION_WEIGHS = 4  # as much as so many observations
RAREST = 0.005  # nothing is assumed to be impossible
SWEEPS = 4
LONGEST = 30 * DAY

_NORMAL = NormalDist()
_EDGE = 1e-9


@attrs.frozen
class Pace:
    """A log-normal duration."""

    centre: float
    spread: float

    @classmethod
    def around(cls, median: int, spread: float) -> "Pace":
        return cls(math.log(median), spread)

    @property
    def median(self) -> int:
        return _length(self.centre)

    def quantile(self, share: float, *, beyond: int = 0) -> int:
        """Among the cases that take longer than `beyond`."""
        passed = _NORMAL.cdf((_log(beyond) - self.centre) / self.spread) if beyond else 0.0
        within = min(max(passed + share * (1 - passed), _EDGE), 1 - _EDGE)
        return max(_length(self.centre + self.spread * _NORMAL.inv_cdf(within)), beyond)


@attrs.frozen
class DurationEstimate:
    assumed: int
    lengths: Sequence[int]
    unfinished: Sequence[int] = ()  # how long each case that is under way has taken so far

    @property
    def median(self) -> int:
        logs = [_log(each) for each in self.lengths]
        return _length(self._centre(logs, self._variance(logs, fmean(logs or [0.0])))[0])

    def draw(self, random: Random) -> Pace:
        """Gibbs sampling: the unfinished cases, the spread and the centre, each given the rest."""
        known = [_log(each) for each in self.lengths]
        pace = Pace(_log(self.median), ASSUMED_SPREAD)
        for _ in range(SWEEPS):
            guessed = (pace.quantile(random.random(), beyond=each) for each in self.unfinished)
            logs = [*known, *map(_log, guessed)]
            freedom = ASSUMPTION_WEIGHS + len(logs)
            variance = self._variance(logs, pace.centre) / random.gammavariate(
                freedom / 2, 2 / freedom
            )
            variance = min(variance, WIDEST_SPREAD**2)
            pace = Pace(random.gauss(*self._centre(logs, variance)), math.sqrt(variance))
        return pace

    def _variance(self, logs: Sequence[float], centre: float) -> float:
        squares = sum((each - centre) ** 2 for each in logs)
        return (ASSUMPTION_WEIGHS * ASSUMED_SPREAD**2 + squares) / (ASSUMPTION_WEIGHS + len(logs))

    def _centre(self, logs: Sequence[float], variance: float) -> tuple[float, float]:
        """Its likeliest value and its standard deviation."""
        trust = DOUBT_OF_A_MEDIAN**-2
        precision = trust + len(logs) / variance
        return (trust * _log(self.assumed) + sum(logs) / variance) / precision, precision**-0.5


@attrs.frozen
class RateEstimate:
    assumed: float
    happened: int
    occasions: int

    @property
    def mean(self) -> float:
        yes, no = self._weights
        return yes / (yes + no)

    def draw(self, random: Random) -> float:
        return random.betavariate(*self._weights)

    @property
    def _weights(self) -> tuple[float, float]:
        yes = ASSUMPTION_WEIGHS * min(max(self.assumed, RAREST), 1 - RAREST)
        return yes + self.happened, ASSUMPTION_WEIGHS - yes + self.occasions - self.happened


def _log(length: int) -> float:
    return math.log(max(length, SECOND))


def _length(log: float) -> int:
    return max(round(math.exp(min(log, math.log(LONGEST)))), 1)
