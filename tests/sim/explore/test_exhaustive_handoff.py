"""The bugs that the walk of a handoff must find."""

from actors.ports.instructions import TakeOver
from actors.session import handoff
from actors.session.notices import NoticeQueue
from adapters.sim.explore.scenarios.handoff import handoff_in_flight
from runtime.walk import walk
from runtime.walk_moves import Budget


def found():
    walked = walk(handoff_in_flight("handoff", Budget()))
    return {failure.splitlines()[0] for failure in walked.failures}


def test_a_notice_that_is_dropped_during_a_handoff_is_found(monkeypatch):
    add = NoticeQueue.add

    def unless_held(self, notice, ctx):
        if self.door != "held":
            add(self, notice, ctx)

    monkeypatch.setattr(NoticeQueue, "add", unless_held)
    assert found() == {"a request got no outcome"}


def test_a_successor_that_gets_no_handoff_is_found(monkeypatch):
    monkeypatch.setattr(handoff, "TakeOver", lambda _: TakeOver(""))
    assert found() == {"a successor got work before it had the handoff"}
