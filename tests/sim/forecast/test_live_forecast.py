"""What a forecast makes of a state and a journal."""

import math
from random import Random
from statistics import stdev

import pytest
from rich.console import Console

from actors.base import names, words
from actors.board.stages import Stage
from actors.board.task import TASKS
from adapters.project.home import Home
from adapters.project.plans.simulation import SimulationSettings, UserHours
from adapters.sim.forecast.estimates import DurationEstimate, RateEstimate
from adapters.sim.forecast.hours import hours_shown, time_present
from adapters.sim.forecast.printing_live import print_forecast
from adapters.sim.forecast.result import Held
from adapters.sim.simulation import CLIENT, Simulation
from adapters.sim.stored import journal_of, stored_state
from adapters.sim.twins.account import FillsWindow, UsesUp
from adapters.sim.twins.assistant import Script
from adapters.sim.twins.faults import Faults
from adapters.sim.twins.twin import World
from adapters.ui.live_forecast import forecast_saved
from adapters.views import saved_forecasts
from runtime import DAY, HOUR, MINUTE, SECOND, snapshot
from runtime.chooser import Chooser
from tests.sim.forecast.shapes import plan_of


class Run:
    """In a world where everything takes just its median."""

    def __init__(self, plan):
        world = World(plan.simulation, Faults(), exact=True)
        self.simulation = Simulation(plan, world, Chooser(0))
        self.simulator = self.simulation.simulator
        self.entries = journal_of(self.simulator)

    @property
    def now(self):
        return self.simulator.state.now

    def until(self, number, stage):
        tasks = self.simulator.state.rows(TASKS)
        while not (ticket := tasks.get(f"#{number}")) or ticket.stage != stage:
            assert self.simulator.run(steps=1)
        return self

    def after(self, time):
        self.simulator.run(until=self.now + time)
        return self

    def tell(self, to, message):
        self.simulator.admit(CLIENT, to, message, ask=True)
        return self.after(SECOND)

    def forecast(self, runs=9, **options):
        saved = snapshot.save(stored_state(self.simulator))
        return forecast_saved(saved, self.entries, runs=runs, **options)


def text_of(forecast):
    console = Console(width=200, markup=False)
    with console.capture() as captured:
        print_forecast(console, forecast)
    return " ".join(captured.get().split())


def test_the_journal_overrules_the_assumptions_and_work_partly_done_counts():
    run = Run(plan_of(6, {"limits.agents": 1, "simulation.durations.execute": "90m"}))
    early = run.until(6, Stage.EXECUTING).after(MINUTE).forecast(runs=45)
    late = run.after(80 * MINUTE).forecast(runs=45)
    finish = run.until(6, Stage.FINISHED).now

    execute = early.basis.durations["execute"]
    assert (execute.cases, early.basis.landed, early.assumes) == (5, 5, False)
    assert execute.median_seconds == pytest.approx(90 * 60, rel=0.1)
    assert (early.basis.rates["finding"].happened, early.basis.rates["finding"].cases) == (0, 5)
    assert early.finish.p10 < finish < early.finish.p90
    assert late.finish.p50 - late.at < 0.6 * (early.finish.p50 - early.at)
    assert "Carrying a plan out 1 h 2" in text_of(early)
    assert "A fix 4 min assumed" in text_of(early)


def test_with_no_history_it_says_that_it_assumes_and_counts_tickets_with_no_files():
    run = Run(plan_of(3, {"limits.agents": 1}, files=lambda n: ("a.py",) * (n == 1)))
    forecast = run.until(1, Stage.PLANNING).forecast()

    assert (forecast.assumes, forecast.without_files) == (True, (2, 3))
    assert "This only assumes" in text_of(forecast)
    assert "2 tickets name no files (#2, #3)" in text_of(forecast)


def test_what_needs_the_user_is_named_and_the_rest_is_forecast():
    run = Run(plan_of(5, {"limits.agents": 5}, blocked_by=lambda n: (1,) * (n == 2)))
    run.until(1, Stage.EXECUTING)
    for word in (
        words.ParkTicket("#1"),
        words.HoldTicket("#3", True),
        words.TakeTicket("#4", True),
    ):
        run.tell(names.INBOX, word)
    forecast = run.tell(names.INBOX, words.Pause(on=True)).forecast()

    assert forecast.held == (
        Held(1, "parked"),
        Held(2, "waits for #1"),
        Held(3, "on hold"),
        Held(4, "you have taken it over"),
    )
    assert (forecast.tickets, forecast.paused, forecast.unfinished_runs) == (1, True, 0)
    assert "cannot finish without you #1 parked #2 waits for #1" in text_of(forecast)
    assert "if you `huntaway resume` now" in text_of(forecast)


def test_an_open_question_waits_for_the_users_hours():
    user = {"from_hour": 9, "to_hour": 17, "start_hour": 20}
    plan = plan_of(1, {"approval.every_plan": True, "simulation.user": user})
    run = Run(plan).until(1, Stage.AWAITING_PLAN_REVIEW).after(MINUTE)

    assert run.forecast().finish.p50 < 3 * HOUR
    assert 13 * HOUR < run.forecast(settings=plan.simulation).finish.p10 < 15 * HOUR


@pytest.mark.parametrize("conduct", ["prompts", "denied"])
def test_a_night_in_which_a_session_waited_for_the_user_is_not_taken_for_work(conduct):
    user = {"from_hour": 9, "to_hour": 17, "start_hour": 20}
    plan = plan_of(2, {"limits.agents": 1, "simulation.user": user})
    run = Run(plan).tell(names.ASSISTANT, Script("agent", "instruction.implement", conduct))
    waiting = run.after(3 * HOUR).forecast(settings=plan.simulation)
    basis = run.until(1, Stage.LANDED).forecast().basis

    assert 13 * HOUR < waiting.finish.p10 <= waiting.finish.p50 < 16 * HOUR
    assert basis.durations["execute"].median_seconds < 30 * 60
    assert basis.rates["prompt"].happened == 1


@pytest.mark.parametrize("news", [FillsWindow("five-hour", 90, 4 * HOUR), UsesUp(4 * HOUR)])
def test_a_reserve_or_a_limit_holds_the_finish_until_the_reset(news):
    run = Run(plan_of(2, {"limits.agents": 1})).until(1, Stage.EXECUTING)
    forecast = run.tell(names.ASSISTANT, news).after(15 * MINUTE).forecast()

    assert 4 * HOUR < forecast.finish.p10 <= forecast.finish.p50 < 7 * HOUR


@pytest.mark.parametrize(
    "news", [FillsWindow("weekly", 90, DAY, "claude"), UsesUp(DAY, kind="claude")]
)
def test_another_kind_keeps_the_finish_before_the_reset(news):
    kinds = {role: ["claude", "codex"] for role in ("agent", "reviewer")}
    run = Run(plan_of(2, {"limits.agents": 1, "sessions.kinds": kinds})).until(1, Stage.EXECUTING)
    forecast = run.tell(names.ASSISTANT, news).after(15 * MINUTE).forecast(runs=3)

    assert forecast.finish.p50 < 4 * HOUR


def test_a_window_that_the_rest_of_the_work_will_fill_is_counted():
    plan = plan_of(6, {"limits.agents": 1, "simulation.usage.five_hour_dollars": 3})
    run = Run(plan).until(3, Stage.PLANNING)
    forecast = run.forecast()
    finish = run.until(6, Stage.FINISHED).now

    [window] = forecast.basis.windows
    assert window.percent < 80
    assert window.percent_an_hour > 0
    assert min(finish, forecast.finish.p50) > window.resets_at > 5 * HOUR


def test_the_doubt_of_a_fit_shrinks_with_its_history():
    random = Random(0)

    def doubts(cases):
        lengths = [round(HOUR * random.lognormvariate(0, 0.5)) for _ in range(cases)]
        centres = [DurationEstimate(HOUR, lengths).draw(random).centre for _ in range(200)]
        rates = [RateEstimate(0.5, cases // 2, cases).draw(random) for _ in range(200)]
        return stdev(centres), stdev(rates)

    assert doubts(0) == pytest.approx((0.8, math.sqrt(0.25 / 5)), rel=0.2)
    assert doubts(64) == pytest.approx((0.5 / 8, math.sqrt(0.25 / 69)), rel=0.3)


def test_work_that_has_long_been_under_way_slows_the_fit():
    random = Random(0)
    paces = [DurationEstimate(10 * MINUTE, [], [3 * HOUR] * 3).draw(random) for _ in range(21)]

    assert sorted(pace.median for pace in paces)[10] > HOUR


def test_the_users_hours_are_read_from_their_answers_by_their_own_clock():
    clock = UserHours(start_hour=2)
    answers = [(0, day * DAY + hour * HOUR) for day in range(4) for hour in (7, 10, 15)]
    user = hours_shown(answers, clock)

    assert (user.from_hour, user.to_hour) == (9, 18)
    assert hours_shown(answers[:6], clock) is None
    assert time_present(user, 15 * HOUR, DAY + 9 * HOUR) == 3 * HOUR


def test_an_empty_state_has_nothing_to_forecast():
    saved = snapshot.save(Run(plan_of(1)).simulator.state)
    forecast = forecast_saved(saved, settings=SimulationSettings())

    assert (forecast.finish, text_of(forecast)) == (None, "No ticket is left.")


def test_kept_forecasts_are_thinned_and_outlast_damage(tmp_path, monkeypatch):
    monkeypatch.setattr(saved_forecasts, "MOST_KEPT", 3)
    home = Home(tmp_path, tmp_path / "state")
    path = home.folder("store") / "forecasts.jsonl"
    path.write_bytes(b'{"at": 1\n\xff\n')
    for at in (0, 100, 101, 200, 201):
        saved_forecasts.save_forecast(
            home,
            saved_forecasts.SavedForecast(at, saved_forecasts.Band(1, 2, 3), {}, 1, assumes=False),
        )

    assert [each.at for each in saved_forecasts.read_forecasts(home)] == [0, 100, 201]
    path.write_text(path.read_text().replace('"version":1', '"version":2', 1))
    assert [each.at for each in saved_forecasts.read_forecasts(home)] == [100, 201]
