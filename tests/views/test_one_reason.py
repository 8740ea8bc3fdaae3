"""Every view gives the protocol's own reason why a ticket waits."""

import attrs
import pytest
from msgspec.structs import replace

from actors.agent import agent
from actors.agent.work.job import Result
from actors.base import names
from actors.base.config import Landing, Limits, Overlap
from actors.board.messages import Move
from actors.board.tickets.delay import Reason
from actors.messages.lander import Offer
from actors.messages.orchestrator import AwaitTurn
from actors.ports.instructions import Plan, Review, WritePlan
from adapters.project.plans.examples import EXAMPLE
from adapters.project.plans.read import read_plan
from adapters.sim.report import critical_path
from adapters.sim.simulation import Simulation
from adapters.sim.twins.account import FillsWindow, UsesUp
from adapters.sim.twins.faults import PROFILES
from adapters.views import timesheet
from adapters.views.snapshot import RunSnapshot
from adapters.views.status import status_of
from adapters.views.timeline import facts
from adapters.views.timeline.board import FOR_A_SLOT, Board
from adapters.views.timeline.lanes import Player
from adapters.views.timeline.recorder import Recorder
from adapters.views.timeline.scrub import Scrubber
from runtime import DAY

SAMPLE_EVERY = 23  # steps

BY_FILES = {"overlap": Overlap(by="files")}


class Views:
    """Of one simulation, from its start."""

    def __init__(self, simulation):
        self._simulation = simulation
        self.timeline = Player(Board(f"#{number}" for number in range(1, 100)))
        self.limited = set()  # the history learns a milestone's limits from its first start
        Recorder(simulation.watch, self._play, lambda session: None, {}, Scrubber({}))
        self.sheet = timesheet.Timesheet(simulation.watch)
        self.path = critical_path.CriticalPath(
            simulation.watch, self.sheet.delays, simulation.plan.config
        )

    @property
    def state(self):
        return self._simulation.simulator.state

    def status(self):
        tickets = status_of(self.state, {}, 0, running=True).tickets
        return {f"#{each.number}": each.waits_on for each in tickets}

    def of(self, ticket):
        """What the status, the timeline, the summary and the forecast each say."""
        return (
            self.status()[ticket],
            self.timeline.open[ticket].doing.label,
            self.sheet.tickets[ticket].activity,
            self.path._tickets[ticket].standing,
        )

    def _play(self, fact):
        if isinstance(fact, facts.Limited):
            self.limited.add(fact.slug)
        if isinstance(fact, facts.Fact):
            self.timeline.play(fact)


def check_agreement(views):
    """Gives the reasons that it has met."""
    snapshot, status = RunSnapshot(views.state), views.status()
    reasons = set()
    for key, ticket in snapshot.tasks.items():
        if ticket.has_ended or not (ticket.number and ticket.slug in views.limited):
            continue
        delay = snapshot.delay_of(ticket)
        reasons.add(delay and delay.reason)

        if not {ticket.agent, names.LANDER} & {*snapshot.failing_ports, *snapshot.rate_limited}:
            assert bool(status[key]) == bool(delay)
            assert all(other in status[key] for other in named_by(delay))
        assert views.sheet.tickets[key].activity == timesheet.activity_of(ticket, delay)
        assert views.path._tickets[key].standing == critical_path.standing_of(ticket, delay)
        if ticket.agent or not ticket.is_done:
            check_lane(views.timeline, key, delay)
        if is_idle(views.state, ticket) and not is_with_the_lander(views.state, ticket):
            assert delay, f"{key} rests for no reason"
    return reasons


def named_by(delay):
    if delay is None:
        return ()
    return (f"train {delay.train}",) if delay.train else delay.on


def is_with_the_lander(state, ticket):
    """A train has it, or its offer is on the way."""
    offers = (each.body.task for each in state.mail.values() if isinstance(each.body, Offer))
    return ticket.stage == "merging" or ticket.id in (*RunSnapshot(state).line.aboard, *offers)


def check_lane(timeline, ticket, delay):
    doing = timeline.open[ticket].doing
    if delay is None and doing == FOR_A_SLOT:
        # A slot has just come free. The bars of all who may get it go on until the pick.
        assert timeline.board.delay_of(timeline.board.tasks[ticket]) is None
    elif delay is None:
        assert doing.kind not in ("user", "blocker", "slot", "files", "order", "base", "held")
    elif delay.reason is not Reason.NOT_RUNNING:  # which the history does not know
        assert doing == timeline.board.bar_for(delay)


def is_idle(state, ticket):
    """Its agent listens for news, and none is on its way."""
    cell = state.cells.get(ticket.agent)
    steps = [state.waits[wait].then for wait in cell.waits] if cell else []
    return agent.Wait() in steps and not cell.unread


@pytest.mark.parametrize(
    ("settings", "faults", "seed", "met"),
    [
        (
            BY_FILES,
            "none",
            0,
            {Reason.FILES, Reason.BLOCKERS, Reason.LANDING_ORDER, Reason.BASE_CI},
        ),
        ({"limits": Limits(agents=1)}, "default", 1, {Reason.SLOT}),
        ({"limits": Limits(agents=6, verifies=1)}, "default", 0, {Reason.ANSWER}),
        (
            {"landing": Landing("pull-request", merged_by="huntaway")},
            "default",
            3,
            {Reason.PULL_REQUEST, Reason.BASE_QUEUE},
        ),
        ({}, "heavy", 1, {Reason.BROKEN_BASE, Reason.PAUSE}),
        ({}, "heavy", 3, {Reason.CREDITS}),
        (
            BY_FILES,
            "heavy",
            4,
            {Reason.FILES},
        ),  # whose holder gives them up before its command ends
    ],
)
def test_the_views_agree_throughout_a_run(settings, faults, seed, met):
    plan = read_plan(EXAMPLE)
    plan = attrs.evolve(plan, config=replace(plan.config, **settings))
    reasons = set()
    # A change of the protocol may spoil the seed. Later ones then make up for it.
    for each in range(seed, seed + 20):
        reasons |= reasons_in(Simulation.of(plan, PROFILES[faults], each))
        if met <= reasons:
            break

    assert met <= reasons


def reasons_in(simulation):
    views, reasons = Views(simulation), set()

    def sample(_):
        # A job that has ended is on the board a moment later.
        is_recording = any(
            isinstance(each.body, Result | Move) for each in views.state.mail.values()
        )
        if views.state.steps % SAMPLE_EVERY == 0 and not is_recording:
            reasons.update(check_agreement(views))

    simulation.simulator.observers.append(sample)
    simulation.run()
    return reasons


def test_each_reason_counts_for_something_in_the_summary_and_the_forecast():
    assert timesheet._ACTIVITIES.keys() == critical_path._STANDINGS.keys() == set(Reason)


def begin(t):
    views = Views(t.simulation)
    t.begin()
    return views


def test_a_ticket_that_queues_to_verify_says_so(t):
    t.configure(limits={"verifies": 1})
    t.assume(durations={"verify": "30m"})
    t.ticket(1, "a.py")
    t.ticket(2, "b.py")
    t.session("agent-m1-2", "instruction.write-plan", takes="15m")
    views = begin(t)
    t.reaches(2, "verifying")
    t.passes("1s")

    assert views.of("#1") == ("", "Verifies", "working", "work")
    assert views.of("#2") == (
        "its turn to verify",
        "Waits for its turn to verify",
        "working",
        "for-verify",
    )


def test_a_pause_holds_a_ticket_only_once_its_command_has_ended(t):
    t.ticket(1)
    t.session("agent-m1-1", "instruction.implement", takes="20m")
    views = begin(t)
    t.reaches(1, "executing")
    t.passes("1m")
    t.user.pause()
    assert views.of("#1") == ("", "Builds", "working", "work")

    t.reaches(1, "executed")
    t.passes("1m")
    assert views.of("#1") == ("the pause: `huntaway resume` ends it", "Paused", "user", "user")


def test_a_pause_holds_a_command_that_has_not_begun(t):
    t.ticket(1)
    views = begin(t)
    t.reaches(1, "landed")
    t.passes("1s")
    t.user.pause()
    assert views.of("#1")[:2] == ("CI for the commit that landed", "Waits for CI on the base")

    t.reaches(1, "finishing")
    t.passes("1m")
    assert views.of("#1") == ("the pause: `huntaway resume` ends it", "Paused", "user", "user")


def test_a_ticket_that_needs_credits_has_not_halted(t):
    t.ticket(1)
    views = begin(t)
    t.reaches(1, "planning")
    t.happens("assistant", UsesUp(0, needs_credits=True))
    t.reaches(1, "awaiting_quota_approval")

    limit = "the usage limit, which needs more credits"
    assert views.of("#1") == (limit, f"Waits for {limit}", "user", "usage")


def test_the_time_that_the_user_spends_in_a_tab_is_theirs(t):
    t.ticket(1)
    t.session("agent-m1-1", "instruction.implement", takes="30m")
    views = begin(t)
    t.reaches(1, "executing")
    t.passes("1m")
    t.outside.press_esc("agent-m1-1")
    t.passes("2m")

    assert views.of("#1")[1:] == ("You are in its tab", "user", "user")


def test_a_ticket_gives_way_to_one_that_is_verifying(t):
    t.ticket(1, "a.py")
    t.ticket(2, "b.py")
    t.assume(durations={"verify": "50m"})
    t.session("agent-m1-2", "instruction.write-plan", takes="45m")
    views = begin(t)
    t.reaches(1, "verifying")
    t.happens("assistant", FillsWindow("weekly", 85, 7 * DAY))
    t.reaches(2, "approved")
    t.passes("1m")

    assert views.of("#2")[:2] == (
        "#1 to finish first, since little is left of the usage limit",
        "Saves the usage limit for #1",
    )


def behind_a_slow_ticket(t):
    """Leaves #2 reviewed and behind #1, which is of another milestone."""
    t.configure(waits={"landing": "20m"}, overlap={"exclusive": ["a.py"]})
    t.ticket(1, "a.py")
    t.ticket(2, "b.py", milestone="m2")
    t.session("agent-m2-2", WritePlan, Plan("Both.", ("a.py", "b.py")), takes="5m")
    t.session("reviewer-m1-1", "instruction.review", takes="100m")
    views = begin(t)
    t.expect(AwaitTurn, later="#2", earlier="#1")
    return views


def test_a_question_about_a_long_wait_is_named_beside_its_cause(t):
    views = behind_a_slow_ticket(t)
    question = t.question("stopped waiting")

    assert views.of("#2") == (
        f"your answer to question {question.id}, or the landing order: #1 goes first",
        "Waits for #1, which lands first",
        "landing",
        "ordered",
    )


def test_a_pause_comes_before_the_landing_order(t):
    views = behind_a_slow_ticket(t)
    t.user.pause()

    assert views.of("#2") == ("the pause: `huntaway resume` ends it", "Paused", "user", "user")


def test_a_reviewer_at_a_prompt_waits_for_the_user_in_every_view(t):
    t.ticket(1)
    t.session("reviewer", Review, "prompts", takes="1h")
    views = begin(t)
    reviewer = t.expect("assistant.deliver", instruction=Review).session
    t.tells("shows a prompt")
    t.passes("1m")

    assert views.of("#1") == (
        f"you: answer the prompt in the tab {reviewer}",
        "Waits for you at a prompt in its tab",
        "user",
        "user",
    )
    status = status_of(views.state, {}, 0, running=True)
    assert (status.prompting, status.tickets[0].at_prompt) == ((reviewer,), True)

    t.outside.answer_prompt(reviewer)
    t.passes("2s")
    assert views.of("#1") == ("", "Is reviewed", "working", "work")
