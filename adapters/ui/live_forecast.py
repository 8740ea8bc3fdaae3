"""The forecast of a live run. It reads the store, and asks the daemon nothing."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from adapters.daemon import storage, tracker_choice
from adapters.daemon.lock import is_locked
from adapters.ports.github import read_ci_times
from adapters.ports.trackers.router import latest_plan
from adapters.project.home import Home
from adapters.project.plans.simulation import SimulationSettings
from adapters.project.settings import DEFAULTS, read_settings
from adapters.sim.forecast.board_copy import copy_board
from adapters.sim.forecast.forward import RUNS, outset_of, run_forward, sum_up
from adapters.sim.forecast.history import read_history
from adapters.sim.forecast.result import Forecast
from adapters.sim.forecast.trials import ForecastRun
from adapters.support.errors import SetupError
from adapters.views.saved_forecasts import SavedForecast, save_forecast
from runtime import SECOND, snapshot
from runtime.journal import Entry

logger = logging.getLogger(__name__)


def forecast(
    home: Home,
    *,
    runs: int = RUNS,
    hours: tuple[int, int] | None = None,
    jobs: int | None = 1,
    collect: Callable[[Iterable[ForecastRun]], list[ForecastRun]] = list,
) -> Forecast:
    """Keeps what it gives. `hours` are the user's, by this machine's clock."""
    with storage.reading(home) as store:
        if store is None:
            raise SetupError("nothing has run here yet", "`huntaway simulate` forecasts a plan")
        state, history = store.load(), read_history(store.journal())
    now, is_up = round(time.time() * SECOND), is_locked(home)
    board = copy_board(state)
    ci_times, trouble = _ci_times(home) if board.tickets and board.config.ci.enabled else ({}, "")
    assumed = _assumed(home, hours)
    outset = outset_of(state, history, assumed, now=now, is_watching=is_up, ci_times=ci_times)
    trials = collect(run_forward(outset, range(runs), jobs))
    made = sum_up(outset, history, trials, daemon_is_down=not is_up, github_trouble=trouble)
    _keep(home, made)
    return made


def forecast_saved(
    saved: bytes,
    entries: Sequence[Entry] = (),
    *,
    runs: int = RUNS,
    settings: SimulationSettings | None = None,
) -> Forecast:
    """Of a snapshot, on its own clock. `settings` are what it assumes."""
    history = read_history(entries)
    outset = outset_of(snapshot.load(saved), history, settings or SimulationSettings())
    return sum_up(outset, history, list(run_forward(outset, range(runs))))


def _assumed(home: Home, hours: tuple[int, int] | None) -> SimulationSettings:
    tracker = tracker_choice.current(home)
    plan = latest_plan(home, tracker) if tracker else None
    settings = (read_settings(home, plan) if home.config.exists() else DEFAULTS).simulation
    user = replace(settings.user, start_hour=time.localtime().tm_gmtoff / 3600 % 24)
    if hours:
        user = replace(user, from_hour=hours[0], to_hour=hours[1])
    return replace(settings, user=user)


def _ci_times(home: Home) -> tuple[dict[str, int], str]:
    try:
        setup = read_settings(home).setup
        return read_ci_times(setup.repo.github, setup.tools.gh) if setup.repo.github else {}, ""
    except SetupError as error:
        return {}, str(error).partition("\n")[0]


def _keep(home: Home, made: Forecast) -> None:
    if made.finish is None:
        return
    milestones = {each.slug: each.finish for each in made.milestones if each.finish}
    try:
        save_forecast(
            home, SavedForecast(made.at, made.finish, milestones, made.tickets, made.assumes)
        )
    except OSError as error:
        logger.warning("the forecast could not be kept for the report: %s", error)
