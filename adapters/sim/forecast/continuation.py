"""One way in which a live run could go on: a simulation that begins with a copy of its board."""

from random import Random

import attrs
from msgspec.structs import replace

from actors.base import names
from actors.board.rows import NOTES, note_key
from actors.board.runs.rows import MICRODOLLARS, SEATS
from actors.board.task import BASE, BASES, TASKS
from actors.items.keeper import Keeper
from actors.lander.lander import Lander
from actors.lander.queue import QUEUE
from actors.ports.instructions import ResolveConflict
from actors.session.quota import Quota, WindowsShown
from actors.system import roots
from adapters.project.plans.model import Plan
from adapters.project.plans.simulation import Chances, SimulationSettings, UsageWindows
from adapters.sim import setup
from adapters.sim.forecast.board_copy import BoardCopy
from adapters.sim.forecast.estimates import Pace
from adapters.sim.forecast.fit import Fit, Underway
from adapters.sim.forecast.history import Kind
from adapters.sim.forecast.resumed_actors import (
    FittedWorld,
    ResumingAssistant,
    ResumingOrchestrator,
    ResumingRepo,
)
from adapters.sim.forecast.seed_twins import Trunk, issues_of, put_repository
from adapters.sim.promises.violations import Violation
from adapters.sim.twins import usage
from adapters.sim.twins.ci import CI_RUNS, CiRun, workflow_for
from adapters.sim.twins.faults import Faults
from adapters.sim.twins.history import BASE_BRANCH, WORKTREES
from adapters.sim.twins.pulls import PROTECTIONS, Protect
from adapters.sim.twins.tracker import TrackerTwin
from adapters.sim.user import USER, UserTwin
from adapters.support.observer import Observer
from runtime import SECOND, Actor
from runtime.chooser import Chooser
from runtime.kernel import HandlerError
from runtime.simulator import Simulator

CLIENT = "forecast"

# A ticket takes a few hundred steps, and a pull request that waits a day some ten thousand more.
STEPS_FOR_A_TICKET = 50_000
DOUBT_OF_USAGE = 0.2  # of its logarithm, however long it was watched: others use the account too


@attrs.frozen
class Outset:
    """All that the runs of one forecast have in common."""

    now: int
    board: BoardCopy
    fit: Fit
    trunk: Trunk
    unverified: frozenset[str]  # tickets whose last change no verify has judged


class Continuation:
    """Each draws its own durations and rates, so that many of them show the doubt of the fit."""

    def __init__(self, outset: Outset, seed: int) -> None:
        self._outset, self._random = outset, Random(f"fit {seed}")
        self._paces: dict[Kind, Pace] = {
            kind: each.draw(self._random) for kind, each in outset.fit.durations.items()
        }
        self.world = self._draw_world()
        self.plan = Plan((), outset.board.config)
        self.violations: list[Violation] = []
        self.simulator = Simulator(Chooser(seed), clients=(CLIENT,), digest=False)
        self.watch = Observer(lambda: self.simulator.state)
        self.simulator.observers.append(self.watch.see)

        state = self.simulator.state
        state.now, state.last_id = outset.now, outset.board.last_id
        self._put_board()
        self._put_work_under_way()
        self._put_rules_and_limits()
        for name, actor in self._actors().items():
            self.simulator.boot(name, actor)
        settle = WindowsShown(outset.board.config.sessions.kind, ())
        self.simulator.admit(CLIENT, names.QUOTA, settle, ask=True)

    def run(self) -> None:
        state, budget = self.simulator.state, STEPS_FOR_A_TICKET * len(self._outset.board.tickets)
        try:
            self.simulator.run(steps=budget)
        except HandlerError as error:
            self.violations.append(Violation("progress", str(error), state.steps, state.now))

    def _draw_world(self) -> FittedWorld:
        fit = self._outset.fit
        rates = {event: each.draw(self._random) for event, each in fit.rates.items()}
        chances = {e: rate for e, rate in rates.items() if e in Chances.__struct_fields__}
        faults = {event: rate for event, rate in rates.items() if event not in chances}
        medians = {kind: pace.median for kind, pace in self._paces.items()}
        settings = replace(
            fit.assumed,
            durations=replace(fit.assumed.durations, **medians),
            chances=replace(Chances(follow_up=0), **chances),
            user=fit.user,
        )
        spreads = {pace.median: pace.spread for pace in self._paces.values()}
        return FittedWorld(self._with_usage(settings), replace(Faults(), **faults), spreads=spreads)

    def _with_usage(self, settings: SimulationSettings) -> SimulationSettings:
        """A fitted window holds a time of work: a millisecond counts as a microdollar."""
        if not (use := self._outset.fit.window_use):
            return settings

        def capacity(kind: str, name: str) -> float:
            if not (seen := use.get((kind, name))):
                return 0.0
            error = self._random.lognormvariate(0, DOUBT_OF_USAGE + 1 / seen.percent)
            return 100 * seen.worked / seen.percent * error / MICRODOLLARS

        by_kind = {
            kind: UsageWindows(capacity(kind, "five-hour"), capacity(kind, "weekly"))
            for kind in sorted({kind for kind, _ in use})
        }
        free = replace(settings.cost, dollars_per_million_tokens=0.0)
        return replace(settings, cost=free, usage=UsageWindows(), usage_for=by_kind)

    def _put_board(self) -> None:
        board, state = self._outset.board, self.simulator.state
        for ticket in put_repository(state, board.tickets, self._outset.trunk):
            state.rows(TASKS).set(ticket.id, replace(ticket, slot_asks=()))  # its agent asks anew
        for note in board.notes:
            state.rows(NOTES).set(note_key(note.task, note.key), note)
        for seat in board.seats:
            state.rows(SEATS).set(seat.id, seat)
        for offer in board.offers:
            state.rows(QUEUE).set(offer.task, offer)
        state.rows(BASES).set(BASE, board.base)

    def _put_work_under_way(self) -> None:
        outset, state, world = self._outset, self.simulator.state, self.world
        for key, worktree in list(state.rows(WORKTREES).items()):
            ticket = names.ticket_id(worktree.ticket)
            fails = self._random.random() < world.settings.chances.failed_verify
            conflicts = worktree.files if (ticket, ResolveConflict) in outset.fit.work else ()
            unseen = {"defective": fails and ticket in outset.unverified, "conflicts": conflicts}
            state.rows(WORKTREES).set(key, replace(worktree, **unseen))
        landed = {ticket.work.checked_commit for ticket in outset.board.tickets}
        for commit, underway in outset.fit.ci.items():
            red = world.faults.broken_base if commit in landed else world.faults.red_pull
            fails, flaky = (self._random.random() < each for each in (red, world.faults.flaky_ci))
            run = CiRun(state.now, state.now + self._rest(underway), fails, flaky)
            state.rows(CI_RUNS).set(commit, run)

    def _put_rules_and_limits(self) -> None:
        board, state = self._outset.board, self.simulator.state
        newest_first = sorted(board.tickets, key=lambda ticket: -ticket.started)
        if rules := next((t.work.protection for t in newest_first if t.work.protection), None):
            # A colleague is taken to approve as soon as the user answers.
            protect = Protect(rules, approves_after=self._paces["answer"].median)
            state.rows(PROTECTIONS).set(BASE_BRANCH, protect)
        for kind, account in board.accounts.items():
            for name, capacity in usage.capacities(self.world.settings, kind).items():
                if window := account.windows.get(name):
                    used = usage.Used(name, capacity * window.percent // 100, window.resets_at)
                    state.rows(usage.WINDOWS).set(usage.key_of(kind, name), used)

    def _actors(self) -> dict[str, Actor]:
        board, fit, world = self._outset.board, self._outset.fit, self.world
        rests = {key: self._rest(underway) for key, underway in fit.work.items()}
        now, answer = self._outset.now, self._paces["answer"].quantile(self._random.random())
        delays = dict.fromkeys(fit.with_the_user, fit.user.next_present(now + answer) - now)
        actors = setup.twins(self.plan, world) | roots()
        actors |= {
            names.ASSISTANT: ResumingAssistant(
                world, board.limits, rests, delays, charges_time=bool(fit.window_use)
            ),
            names.REPO: ResumingRepo(world, rests),
            names.TRACKER: TrackerTwin(
                world, issues=issues_of(board.tickets), workflow=workflow_for(self.plan.config)
            ),
            names.LANDER: Lander(parts=list(board.trains)),
            names.QUOTA: Quota(
                dict(board.accounts), config=board.config, keeps_reserve=board.base.reserved
            ),
            USER: UserTwin(world),
        }
        for lead in board.leads:
            actors[names.keeper(lead.slug)] = Keeper(lead.slug, lead.recommending)
            orchestrator = ResumingOrchestrator(lead.slug, lead.milestone, board.config)
            actors[names.orchestrator(lead.slug)] = orchestrator
        return actors

    def _rest(self, underway: Underway) -> int:
        if underway.elapsed is None:
            return SECOND
        whole = self._paces[underway.kind].quantile(self._random.random(), beyond=underway.elapsed)
        return max(whole - underway.elapsed, SECOND)
