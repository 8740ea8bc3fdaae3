"""The walks of the real actors: their sizes, their soundness, and the bugs that they must find."""

from collections import deque

import pytest

from actors.base.items import change_question
from actors.items import keeper
from actors.session.session import Session
from actors.session.stop import StopSession
from adapters.sim.explore.exhaustive import SCENARIOS, scenario, walk_scenario
from runtime import snapshot
from runtime.walk import Position
from runtime.walk_moves import boot, moves


# A count moves with the protocol. One that falls for no reason means that the walk has narrowed.
@pytest.mark.parametrize(
    ("name", "states", "rule"),
    [
        ("stop", 577, "stop.report-first"),
        ("item", 725, "item.withdraw"),
        ("handoff", 3864, "handoff.replace"),
        ("item-timer", 1935, "failure.tell"),
        pytest.param("stop-timer", 10672, "ticket.silent", marks=pytest.mark.slow),
    ],
)
def test_no_interleaving_breaks_a_promise(name, states, rule):
    walked = walk_scenario(name)
    assert walked.failures == []
    assert (walked.scenario, walked.states, walked.finished) == (name, states, True)
    assert rule in walked.rules


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_walk_that_is_cut_short_says_so(name):
    walked = walk_scenario(name, max_states=50)
    assert (walked.states, walked.finished, walked.failures) == (50, False, [])


@pytest.mark.parametrize("name", ["stop", "item-timer", "item-crash"])
def test_states_that_are_merged_have_the_same_successors(name):
    walked = scenario(name)

    def successors(position):
        possible = moves(position.state, position.left, walked.is_aside)
        return [position.after(move, walked) for move in possible]

    frontier = deque([Position(boot(walked.actors), walked.budget)])
    seen, compared = {}, 0
    while frontier and len(seen) < 300:
        position = frontier.popleft()
        key, exact = position.key, snapshot.save(position.state)
        if key in seen and exact == seen[key][0]:
            continue
        following = successors(position)
        assert snapshot.save(position.state) == exact
        keys = sorted(successor.key for successor in following)
        if key in seen:
            assert keys == seen[key][1]
            compared += 1
        else:
            seen[key] = exact, keys
            frontier += following
    assert compared > 20


def found(name):
    failures = [failure.splitlines() for failure in walk_scenario(name).failures]
    return {wrong: "\n".join(steps) for wrong, *steps in failures}


def test_a_close_on_idle_without_the_report_is_found(monkeypatch):
    monkeypatch.setattr(StopSession, "_get_report", StopSession._await_idle)
    failures = found("stop")
    assert set(failures) == {
        "the pane closed on an unread message",
        "the pane closed before its report",
    }
    for steps in failures.values():
        assert "stub.give-up" in steps
        assert "terminal.settled 'idle'" in steps
        assert steps.endswith("terminal.close-pane 'pane'")


def test_a_request_that_a_busy_session_drops_is_found(monkeypatch):
    receive = Session.receive

    def only_when_idle(self, message, ctx):
        if not self.agenda.queue:
            receive(self, message, ctx)

    monkeypatch.setattr(Session, "receive", only_when_idle)
    assert set(found("stop")) == {"the stop got no outcome"}


def test_an_answer_that_is_dropped_in_silence_is_found(monkeypatch):
    def in_silence(self, item, number, ctx):
        return change_question(item, number, ctx, state="withdrawn")

    monkeypatch.setattr(keeper.Keeper, "_drop_answer", in_silence)
    assert set(found("item")) == {"the answer did not arrive, and the user was not told"}
