"""Fits the simulated world to a history. What the history does not show stays as assumed."""

from collections.abc import Mapping
from typing import get_args

import attrs

from adapters.project.plans.simulation import SimulationSettings, UserHours
from adapters.sim.forecast.estimates import DurationEstimate, RateEstimate
from adapters.sim.forecast.history import Event, Kind, Span, WindowUse, WorkHistory
from adapters.sim.forecast.hours import hours_shown, time_present
from adapters.views.snapshot import RunSnapshot
from runtime import MINUTE
from runtime.state import State

NEWEST = 200  # cases of each kind: a repository's pace changes
ASSUMED_FAULT = 0.02
SHOWS_A_RATE = 3  # percent of a usage window. Claude Code reports whole ones


@attrs.frozen
class Underway:
    """Work that the board does not show as done. With no `elapsed`, it is over all the same."""

    kind: Kind
    elapsed: int | None


@attrs.frozen
class Fit:
    assumed: SimulationSettings
    durations: dict[Kind, DurationEstimate]
    rates: dict[Event, RateEstimate]
    user: UserHours
    hours_are_fitted: bool
    window_use: dict[tuple[str, str], WindowUse]  # by kind of assistant and name
    ci_from_github: int  # how many of the CI times
    work: dict[tuple[str, type], Underway]  # by ticket and request
    ci: dict[str, Underway]  # by commit
    with_the_user: frozenset[str]  # tickets whose session stands still until the user comes


def fit(
    history: WorkHistory,
    state: State,
    assumed: SimulationSettings,
    now: int,
    ci_times: Mapping[str, int],
) -> Fit:
    """`now` is the last moment at which huntaway was watching. `ci_times` is by commit."""
    shown = hours_shown(history.answers, assumed.user) if assumed.user.hours == 24 else None
    user = shown or assumed.user
    snapshot = RunSnapshot(state)
    spans = [
        each for each in history.unrecorded.values() if each.is_over or snapshot.is_open(each.ask)
    ]
    work = {(span.ticket, type(span.request)): _underway(span, now) for span in spans}
    watched = snapshot.commits_in_ci()
    ci = {
        commit: Underway("ci", None if watch.is_over else now - watch.began)
        for commit, watch in history.ci_watches.items()
        if commit in watched
    }
    open_questions = [
        Underway("answer", time_present(user, since, now))
        for asker, since in history.asked.items()
        if snapshot.is_alive(asker)
    ]
    # The user comes to all open questions at once, so only the oldest counts.
    unfinished = [*work.values(), *ci.values(), *open_questions[:1]]
    older = {commit: each for commit, each in ci_times.items() if commit not in history.ci_lengths}
    lengths: dict[Kind, list[int]] = {
        **history.lengths,
        "ci": [*older.values(), *history.ci_lengths.values()],
        "answer": _answer_times(history, user),
    }
    durations = {
        kind: DurationEstimate(
            getattr(assumed.durations, kind),
            lengths.get(kind, [])[-NEWEST:],
            [each.elapsed for each in unfinished if each.kind == kind and each.elapsed],
        )
        for kind in get_args(Kind)
    }
    rates = {
        event: RateEstimate(
            getattr(assumed.chances, event, ASSUMED_FAULT),
            history.happened[event],
            history.occasions[event],
        )
        for event in get_args(Event)
    }
    use = {
        key: each
        for key, each in history.window_use.items()
        if each.percent >= SHOWS_A_RATE and each.worked
    }
    from_github = max(len(durations["ci"].lengths) - len(history.ci_lengths), 0)
    halted = frozenset(span.ticket for span in spans if span.halts - {"limit"} and not span.is_over)
    return Fit(assumed, durations, rates, user, bool(shown), use, from_github, work, ci, halted)


def _underway(span: Span, now: int) -> Underway:
    if span.is_over:
        return Underway(span.kind, None)
    return Underway(span.kind, span.worked(now))


def _answer_times(history: WorkHistory, user: UserHours) -> list[int]:
    """An answer first thing in the morning shows their hours, and not how quick they are."""
    times = ((time_present(user, *each), each[1] - each[0]) for each in history.answers)
    return [present for present, whole in times if present == whole or present > MINUTE]
