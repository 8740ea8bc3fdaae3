from typing import get_args

from msgspec.structs import replace

from actors.base.rules import RULES
from adapters.sim.explore import campaign as campaigns
from adapters.sim.explore.campaign import Campaign
from adapters.sim.explore.case import count_tickets, draw_case, rates_of
from adapters.sim.explore.failure import FailingCase, symptom
from adapters.sim.explore.shrink import shrink
from adapters.sim.explore.trial import Trial
from adapters.sim.explore.upsets import Upset, strike
from adapters.sim.twins.faults import Faults
from adapters.sim.twins.terminal import PANES
from tests.sim.lander_bugs import skips_the_verify


def test_a_short_campaign_breaks_no_promise_and_repeats_in_another_process():
    campaign = Campaign()
    campaign.run(range(21), jobs=2)

    assert [failure.violation for failure in campaign.failures] == []
    assert (campaign.seeds, campaign.reruns, campaign.unrepeatable) == (21, 2, [])
    assert list(campaign.rules) == list(RULES)
    assert all(campaign.rules[rule] for rule in ("item.unsettled", "ticket.silent", "pick.ready"))


def test_a_campaign_can_stop_at_its_first_failure(monkeypatch):
    skips_the_verify(monkeypatch)
    campaign = Campaign(stops_at_a_failure=True)
    campaign.run(range(50))

    [failure] = campaign.failures
    assert campaign.seeds == failure.case.seed + 1


def test_a_seed_that_does_not_repeat_is_named(monkeypatch):
    digests = iter("ab")
    verdict = campaigns.try_seed(7)
    monkeypatch.setattr(
        campaigns, "try_seed", lambda *_, **__: replace(verdict, digest=next(digests))
    )
    campaign = Campaign()
    campaign.run([7])

    assert campaign.unrepeatable == [7]


def test_each_kind_of_trouble_is_in_some_swarms_and_not_in_most():
    swarms = [{*rates_of(case.faults), *case.upsets} for case in map(draw_case, range(200))]

    for kind in (*get_args(Upset), "death", "late_answer", "skipped_answer", "contrary_answer"):
        assert 20 < sum(kind in swarm for swarm in swarms) < 100


def test_a_user_who_never_answers_does_once_the_storm_is_over():
    case = replace(draw_case(0), faults=Faults(skipped_answer=1), upsets=(), storm=3000)
    trial, answers = Trial(case), []
    trial.simulation.simulator.observers.append(
        lambda record: "item.answer" in record.rules and answers.append(record.number)
    )

    assert trial.run() is None
    assert min(answers) > case.storm


def test_a_herdr_restart_ends_every_session():
    simulation = Trial(replace(draw_case(0), faults=Faults())).simulation

    def sessions():
        return {pane.launch for _, pane in simulation.watch.read(PANES).items() if pane.session}

    while not (before := sessions()):
        assert simulation.simulator.run(steps=10)
    strike("herdr-restart", simulation)
    simulation.simulator.run(until=simulation.simulator.state.now + 100)

    assert before.isdisjoint(sessions())


def test_a_failure_shrinks_to_what_it_needs(monkeypatch):
    skips_the_verify(monkeypatch)
    case = next(c for c in map(draw_case, range(50)) if count_tickets(c.plan) > 3 and c.upsets)
    failure = FailingCase(Trial(case).run(), case)
    small = shrink(failure, effort=25_000)

    assert (count_tickets(small.case.plan), small.case.upsets) == (1, ())
    assert small.case.faults == Faults()
    assert not any(small.case.choices)
    assert Trial(small.case).run() == small.violation
    assert symptom(small.violation) == symptom(failure.violation)
