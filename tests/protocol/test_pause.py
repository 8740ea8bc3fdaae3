"""The user pauses everything, and lets it go on."""

import pytest

from actors.board.task import BASE, BASES
from actors.ports.assistant import Deliver
from actors.ports.instructions import Implement, Remind
from adapters.sim.twins.account import AddsCredits, UsesUp
from runtime import DAY

pytestmark = pytest.mark.rule("word.pause")


def test_a_command_runs_to_its_end_and_nothing_begins_until_the_pause_ends(t):
    t.ticket(1)
    t.begin()
    t.expect(Deliver, instruction=Implement)
    t.user.pause()
    t.ticket(2)
    t.passes("1h")
    t.crash()

    t.settle()
    assert t.simulation.watch.read(BASES)[BASE].paused
    assert (t.task(1).stage, t.task(2).agent) == ("executed", "")
    t.user.resume()
    t.settle()
    assert t.landings() == [1, 2]


def test_no_wait_for_a_landing_runs_out_during_a_pause(t):
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", blocked_by=[1])
    t.session("reviewer-m1-1", "instruction.review", takes="50m")
    t.begin()
    t.expect("orchestrator.await-turn")
    t.user.pause()

    t.passes("5h")
    assert not t.told("wait again")
    t.user.resume()
    t.settle()
    assert t.landings() == [1, 2]


def test_a_paused_ticket_can_be_aborted(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "executing")
    t.user.pause()
    t.passes("1h")

    t.user.abort(1)
    t.tells("keeps its work")


def test_the_word_to_go_on_cuts_short_the_wait_for_a_reset(t):
    t.ticket(1)
    t.happens("assistant", UsesUp(7 * DAY))
    t.begin()
    t.reaches(1, "quota_blocked")
    t.passes("1h")
    t.happens("assistant", AddsCredits())

    t.user.resume()
    t.expect(Deliver, instruction=Remind, within="1s")
    t.reaches(1, "finished")
