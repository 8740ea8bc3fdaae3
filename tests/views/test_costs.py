"""The whole cost: of every role, and of sessions that are gone."""

from itertools import pairwise

import pytest

from adapters.project.plans.examples import EXAMPLE
from adapters.project.plans.read import read_plan
from adapters.sim.bill import Bill
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import PROFILES
from adapters.views.costs import cost_since
from adapters.views.status import status_of
from adapters.views.tallies import charge, keep_tallies


def test_the_total_is_the_whole_bill_and_no_cost_ever_falls():
    simulation = Simulation.of(read_plan(EXAMPLE), PROFILES["default"], 0)
    bill, tallies, seen = Bill(simulation.watch), {}, []
    keep_tallies(simulation.watch, bill.usage_of, tallies)

    def status():
        return status_of(simulation.simulator.state, tallies, 0, bill.usage_of, running=True)

    def sample(record):
        if record.number % 97 == 0:
            now = status()
            costs = {each.number: each.cost_usd or 0 for each in now.tickets}
            seen.append(costs | {"all": now.cost.usd if now.cost else 0})

    simulation.simulator.observers.append(sample)
    simulation.run()

    for before, after in pairwise(seen):
        assert all(after[key] >= cost for key, cost in before.items())
    assert status().cost.usd == pytest.approx(bill.dollars)
    assert cost_since(tallies, 0) == status().cost
    assert {"agent", "reviewer", "planner"} <= status().cost.by_role.keys()


def test_a_period_has_only_what_was_spent_in_it():
    tallies = {}
    charge(tallies, "planner-m1", "planner", 1.0, at=10)
    charge(tallies, "worker-a", "worker", 2.0, at=10)
    charge(tallies, "worker-a", "worker", 0.0, at=20)  # its successor has shown nothing yet
    charge(tallies, "worker-a", "worker", 2.5, at=30)

    assert cost_since(tallies, 0).in_words == "$3.50 (workers $2.50, planners $1.00)"
    assert cost_since(tallies, 15).by_role == {"worker": 0.5}
    assert cost_since(tallies, 31) is None
