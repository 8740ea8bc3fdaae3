"""The operator's session works with no instruction, in its talk with the user."""

import pytest

from actors.base.names import session_actor
from actors.messages.session import Inform, RunRounds
from actors.ports.assistant import AwaitReport, AwaitWord, Deliver, Denied, Lift
from actors.ports.instructions import HostInbox, Notice, Ready

OPERATOR = "operator-m1"
SESSION = session_actor(OPERATOR)


def begin(t):
    t.configure(sessions={"operator": True})
    t.assume(durations={"execute": "100m"})
    t.ticket(1)
    t.begin()
    t.expect(Deliver, instruction=HostInbox)


@pytest.mark.rule("denial.choices")
def test_a_denial_outside_any_instruction_is_put_to_the_user_once(t):
    t.fault(AwaitReport, Denied("d1", "denied", "make", "/repo", "No."), since=0)
    t.fault(AwaitWord, None)
    begin(t)
    t.question("was denied.")
    t.passes("10m")

    t.answer("was denied.", "Try again")
    t.expect(Deliver, session=OPERATOR, lift=Lift("d1", "same"))
    t.expect(AwaitReport, session=OPERATOR, since=0)
    assert len(t.seen(AwaitWord)) == 1


@pytest.mark.rule("rounds.repeat")
def test_a_notice_makes_its_rounds_due_again(t):
    begin(t)
    t.expect(Ready)
    assert not t.ask(SESSION, RunRounds()).repeated
    assert t.ask(SESSION, RunRounds()).repeated

    t.ask(SESSION, Inform(Notice(("News.",))))
    assert not t.ask(SESSION, RunRounds()).repeated
