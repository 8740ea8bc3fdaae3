"""Runs a copy of the board forward many times, and sums the runs up."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from adapters.project.plans.simulation import SimulationSettings
from adapters.sim.forecast import result
from adapters.sim.forecast.board_copy import copy_board
from adapters.sim.forecast.continuation import Continuation, Outset
from adapters.sim.forecast.fit import fit
from adapters.sim.forecast.history import Kind, WorkHistory
from adapters.sim.forecast.seed_twins import trunk_for
from adapters.sim.forecast.summary import Spread, Summary
from adapters.sim.forecast.trials import ForecastRun, run_trials
from adapters.views.saved_forecasts import Band
from runtime import HOUR, SECOND
from runtime.state import State

# With one less than a multiple of ten, the band holds one more run just 80% of the time.
RUNS = 99

_BY_SESSIONS: tuple[Kind, ...] = ("plan", "refine", "execute", "fix", "review")


def outset_of(
    state: State,
    history: WorkHistory,
    assumed: SimulationSettings,
    *,
    now: int | None = None,
    is_watching: bool = True,
    ci_times: Mapping[str, int] | None = None,
) -> Outset:
    board, now = copy_board(state), max(now or 0, state.now)
    fitted = fit(history, state, assumed, now if is_watching else state.now, ci_times or {})
    trunk = trunk_for(board.tickets, history.trunk)
    return Outset(now, board, fitted, trunk, frozenset(history.unverified))


def run_forward(
    outset: Outset, seeds: Sequence[int], jobs: int | None = 1
) -> Iterator[ForecastRun]:
    return (
        run_trials(partial(Continuation, outset), seeds, jobs) if outset.board.tickets else iter(())
    )


def sum_up(
    outset: Outset,
    history: WorkHistory,
    trials: Sequence[ForecastRun],
    *,
    daemon_is_down: bool = False,
    github_trouble: str = "",
) -> result.Forecast:
    board, now = outset.board, outset.now
    milestones = (
        result.MilestoneForecast(slug, left, _band(now, [t.milestones.get(slug) for t in trials]))
        for slug, left in Counter(ticket.slug for ticket in board.tickets).items()
    )
    summary = Summary.of(trials) if trials else None
    return result.Forecast(
        at=now,
        finish=_band(now, [trial.seconds for trial in trials]),
        milestones=tuple(milestones),
        tickets=len(board.tickets),
        questions=Spread.of(trial.questions for trial in trials) if trials else None,
        runs=len(trials),
        unfinished_runs=sum(trial.seconds is None for trial in trials),
        unfinished_tickets=tuple(sorted({each for trial in trials for each in trial.unfinished})),
        errors=tuple(sorted({each.detail for trial in trials for each in trial.violations})),
        held=board.held,
        without_files=tuple(
            ticket.number
            for ticket in board.tickets
            if not (ticket.files or ticket.work.plans or ticket.repair)
        ),
        without_tickets=board.without_tickets,
        paused=board.is_paused,
        daemon_is_down=daemon_is_down,
        over_budget=board.over_budget,
        assumes=not any(history.lengths.get(kind) for kind in _BY_SESSIONS),
        basis=_basis(outset, history, github_trouble),
        limits=summary.limits if summary else (),
        lower_bound=summary.lower_bound if summary else None,
    )


def _band(now: int, seconds: Sequence[float | None]) -> Band | None:
    if not (finished := [each for each in seconds if each is not None]):
        return None
    spread = Spread.of(finished)
    return Band(*(now + round((s or 0) * SECOND) for s in (spread.p10, spread.median, spread.p90)))


def _basis(outset: Outset, history: WorkHistory, github_trouble: str) -> result.Basis:
    fitted, user = outset.fit, outset.fit.user
    an_hour = {key: HOUR * use.percent / use.worked for key, use in fitted.window_use.items()}
    return result.Basis(
        journal_seconds=0 if history.first is None else (history.last - history.first) / SECOND,
        landed=len(history.landed),
        durations={
            kind: result.DurationBasis(each.median / SECOND, len(each.lengths))
            for kind, each in fitted.durations.items()
            if kind != "ci" or outset.board.config.ci.enabled
        },
        rates={
            event: result.RateBasis(each.mean, each.happened, each.occasions)
            for event, each in fitted.rates.items()
        },
        ci_from_github=fitted.ci_from_github,
        github_trouble=github_trouble,
        hours=result.HoursBasis(
            user.from_hour,
            user.to_hour,
            "journal" if fitted.hours_are_fitted else "given" if user.hours < 24 else "assumed",
        ),
        windows=tuple(
            result.WindowBasis(
                name, window.percent, window.resets_at, an_hour.get((kind, name)), kind
            )
            for kind, account in sorted(outset.board.accounts.items())
            for name, window in sorted(account.windows.items())
            if window.resets_at > outset.now
        ),
    )
