"""Input that would cost minutes or gigabytes is refused before it does."""

import pytest

from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import Faults


def plan_with_full_bodies(tickets):
    ticket = "[[milestone.ticket]]\nnumber = {}\ntitle = 'T'\nbody = '" + "word " * 200_000 + "'\n"
    return "[[milestone]]\ntitle = 'M1'\n" + "".join(map(ticket.format, range(1, tickets + 1)))


def test_a_milestone_at_the_limit_of_text_runs_to_its_end(read):
    simulation = Simulation.of(read(plan_with_full_bodies(8)), Faults(), seed=0)
    simulation.run()
    assert not simulation.violations


def test_a_milestone_that_no_message_could_carry_is_refused(refusal):
    assert "more than the limit of 8 MiB" in refusal(plan_with_full_bodies(9))


@pytest.mark.parametrize(("piece", "times"), [("[{},", 1_400_000), ("{}", 100_001)])
def test_a_heap_of_tiny_values_is_refused(refusal, piece, times):
    assert "the limit of" in refusal(piece * times, "issues.json")
