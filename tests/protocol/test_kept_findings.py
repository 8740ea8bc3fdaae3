"""What a finished round has found reaches somebody, though its handoff is called off."""

import pytest

from actors.base.names import session_actor
from actors.messages.session import EndSession, HandOff, Instruct
from actors.ports.assistant import Deliver
from actors.ports.instructions import (
    Findings,
    LookBack,
    SortFindings,
)
from adapters.sim.simulation import CLIENT

PLANNER = "planner-m1"
SESSION = session_actor(PLANNER)
LEAK = "The cache leaks."

pytestmark = pytest.mark.rule("rounds.repeat")


def test_findings_outlive_a_handoff_that_is_called_off(t):
    t.assume(durations={"execute": "100m"})
    t.ticket(1)
    t.begin()
    t.reaches(1, "executing")
    t.ask(SESSION, Instruct(SortFindings("M1", ())))
    t.session(PLANNER, LookBack, Findings((LEAK,)))
    t.session(PLANNER, LookBack, takes="30m")
    t.simulation.simulator.admit(CLIENT, SESSION, HandOff(), ask=True)
    t.expect(Deliver, instruction=LookBack((LEAK,)))

    assert LEAK in t.ask(SESSION, EndSession()).findings
