"""A forecast of a live run. `huntaway forecast --json` prints it as it is."""

from typing import Literal

from msgspec import Struct

from adapters.sim.forecast.summary import Spread
from adapters.sim.report.limits import Limit
from adapters.sim.report.lower_bound import LowerBound
from adapters.views.saved_forecasts import Band


class Held(Struct, frozen=True):
    """A ticket that cannot finish without the user, and is in no figure."""

    ticket: int
    why: str


class MilestoneForecast(Struct, frozen=True):
    slug: str
    tickets: int
    finish: Band | None


class DurationBasis(Struct, frozen=True):
    median_seconds: float
    cases: int  # with none, it is only assumed


class RateBasis(Struct, frozen=True):
    chance: float
    happened: int
    cases: int  # with none, it is only assumed


class HoursBasis(Struct, frozen=True):
    from_hour: int
    to_hour: int
    source: Literal["given", "journal", "assumed"]


class WindowBasis(Struct, frozen=True):
    name: str
    percent: int
    resets_at: int
    percent_an_hour: float | None  # of one session's work. None if the journal does not show it
    kind: str  # of assistant


class Basis(Struct, frozen=True):
    """What a forecast stands on."""

    journal_seconds: float
    landed: int
    durations: dict[str, DurationBasis]
    rates: dict[str, RateBasis]
    ci_from_github: int  # how many of the cases
    github_trouble: str
    hours: HoursBasis
    windows: tuple[WindowBasis, ...]


class Forecast(Struct, frozen=True):
    at: int
    finish: Band | None  # of the runs that finished
    milestones: tuple[MilestoneForecast, ...]
    tickets: int
    questions: Spread | None
    runs: int
    unfinished_runs: int
    unfinished_tickets: tuple[int, ...]  # in any run
    errors: tuple[str, ...]  # bugs that ended a run

    held: tuple[Held, ...]
    without_files: tuple[int, ...]
    without_tickets: tuple[str, ...]  # slugs
    # The times hold if the user ends each of these now.
    paused: bool
    daemon_is_down: bool
    over_budget: tuple[str, ...]  # slugs

    assumes: bool  # no session's work has been timed yet
    basis: Basis
    limits: tuple[Limit, ...] = ()
    lower_bound: LowerBound | None = None
