"""A new step may join a turn that was told to end. That end says nothing of the step."""

from actors.ports.assistant import AwaitReport, Deliver, TurnEnded
from actors.ports.instructions import Remind


def test_the_end_of_an_old_turn_spends_no_reminder(t):
    t.ticket(1)
    t.fault(AwaitReport, TurnEnded(was_told_to=True))
    t.begin()

    t.expect(Deliver, instruction=Remind)
    t.reaches(1, "finished")
    assert not t.fired("ticket.silent")
