from collections import Counter

from actors.base.items import ITEMS
from adapters.sim import user
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import Faults
from tests.sim.forecast.shapes import plan_of


def test_each_ticket_gets_its_own_tries_before_the_user_gives_it_up(monkeypatch):
    monkeypatch.setattr(user, "SAME_QUESTION_TIMES", 2)
    simulation = Simulation.of(plan_of(3, {"simulation.chances.failed_verify": 1}), Faults(), 0)
    halts = {}

    def note(_, item):
        if item and "has halted" in item.first_line:
            halts[item.id] = item.task

    simulation.watch.on_write(ITEMS, note)
    simulation.run()

    assert Counter(halts.values()) == {"#1": 3, "#2": 3, "#3": 3}
