from itertools import islice

import pytest
from msgspec.structs import replace

from actors.base.rules import RULES
from adapters.sim.explore.case import count_tickets, draw_case
from adapters.sim.explore.failure import FailingCase
from adapters.sim.explore.shrink import shrink
from adapters.sim.explore.trial import Trial
from adapters.sim.twins.faults import Faults
from adapters.sim.workloads.crew import CREW
from adapters.sim.workloads.people import PEOPLE
from adapters.ui.cli.simulate import replay_failure
from tests.sim import workload_bugs

CASES = [draw_case(seed) for seed in range(300)]


def alone(workload):
    other = {"crew": "people", "people": "crew"}[workload]
    cases = (case for case in CASES if getattr(case, workload) and not getattr(case, other))
    return (case for case in cases if not count_tickets(case.plan))


def test_most_seeds_have_milestones_alone_and_the_others_few_tickets():
    with_workloads = [case for case in CASES if case.crew or case.people]

    assert 50 < len(with_workloads) < 120
    assert {count_tickets(case.plan) for case in with_workloads} == {0, 1, 2, 3}


def test_a_given_plan_gets_no_workload():
    seed = next(alone("people")).seed
    case = draw_case(seed, CASES[0].plan)

    assert (case.plan, case.crew, case.people) == (CASES[0].plan, (), ())


@pytest.mark.parametrize(("workload", "prefix"), [("crew", "board."), ("people", "desk.")])
def test_every_rule_fires_in_runs_that_crash_and_come_to_rest(workload, prefix):
    unfired = {rule for rule in RULES if rule.startswith(prefix)}
    for case in alone(workload):
        trial = Trial(replace(case, upsets=("crash",)))

        assert trial.run() is None
        assert {CREW, PEOPLE}.isdisjoint(trial.simulation.simulator.state.cells)
        if trial.simulation.crashes:
            unfired -= set(trial.simulation.rules)
        if not unfired:
            break
    assert unfired == set()


def test_every_rule_of_the_working_week_fires_in_drawn_runs():
    unfired = {rule for rule in RULES if rule.startswith("week.")}
    for case in sorted(CASES, key=lambda case: -len(case.upsets))[:30]:
        trial = Trial(case)

        assert trial.run() is None
        unfired -= set(trial.simulation.rules)
        if not unfired:
            break
    assert unfired == set()


@pytest.mark.parametrize(
    ("workload", "plant", "told"),
    [
        ("crew", workload_bugs.hands_out_a_claim_that_is_held, "sends"),
        ("people", workload_bugs.forgets_the_updates_that_it_heard, "writes in chat:"),
    ],
    ids=["crew", "people"],
)
def test_a_failure_shrinks_to_a_few_moves_and_replays(
    workload, plant, told, monkeypatch, tmp_path, capsys
):
    plant(monkeypatch)
    calm = (replace(case, faults=Faults(), upsets=()) for case in islice(alone(workload), 20))
    failure = next(FailingCase(broken, case) for case in calm if (broken := Trial(case).run()))
    small = shrink(failure, effort=20_000)

    assert len(getattr(small.case, workload)) <= 5 < len(getattr(failure.case, workload))
    assert not replay_failure(small.save(tmp_path), None, as_json=False)
    printed = capsys.readouterr().out
    assert told in printed
    assert f"{workload_bugs.BUGS[plant]} broke: {small.violation.detail}" in printed
