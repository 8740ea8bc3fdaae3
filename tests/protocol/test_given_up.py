"""A role gives its question up at any moment: it has the answer, or the user hears that not."""

import pytest

from actors.base import names, words
from actors.base.items import ITEMS, Question
from actors.consult import Decided, Voice
from actors.items.keeper import Arrived, Keeper
from actors.ports.instructions import Plan, WritePlan
from adapters.sim.explore.scenarios.stubs import SLUG, GiveUp, Port, Whim
from runtime import Actor, Step, actor
from runtime.walk import Scenario, walk
from runtime.walk_moves import Budget

LOST = "the answer was lost with no word"


class Waiting(Step, tag="test.given-up.waiting"):
    pass


@actor("test-fickle-role")
class FickleRole(Actor):
    asking: int = 0
    has_answer: bool = False

    def start(self, ctx):
        question = Question("user-only", "Go on?")
        self.asking = Voice(SLUG, ctx.name).ask(ctx, "asks", question, then=Waiting())

    def receive(self, message, ctx):
        if isinstance(message, GiveUp):
            ctx.cancel(self.asking)

    def on(self, step, outcome, ctx):
        self.has_answer = isinstance(outcome, Decided)


@actor("test-quick-user")
class QuickUser(Actor):
    outside = True

    has_spoken: bool = False
    was_heard: bool = False

    def receive(self, message, ctx):
        if isinstance(message, Arrived) and not self.has_spoken:
            self.has_spoken = True
            ctx.ask(names.keeper(SLUG), words.Say("role-1.1", "Yes."), then=Waiting())

    def on(self, step, outcome, ctx):
        self.was_heard = isinstance(outcome, words.Heard)


def at_rest(state, _):
    reports = [item for _, item in state.rows(ITEMS).items() if "your answer" in item.first_line]
    outcomes = len(reports) + state.cells["role"].actor.has_answer
    if outcomes != state.cells[names.INBOX].actor.was_heard:
        yield "the answer had two outcomes" if outcomes else LOST


def failures():
    ports = {names.JUDGE: Port(), names.TERMINAL: Port(), names.INBOX: QuickUser()}
    actors = ports | {names.keeper(SLUG): Keeper(SLUG), "role": FickleRole(), "whim": Whim("role")}
    walked = walk(Scenario("given-up", actors, Budget(), lambda _: (), lambda *_: (), at_rest))
    assert walked.finished
    return {failure.splitlines()[0] for failure in walked.failures}


def test_no_interleaving_loses_an_answer_in_silence():
    assert failures() == set()


def test_the_walk_reaches_a_role_that_gives_up_after_its_consult_took_the_answer(monkeypatch):
    monkeypatch.setattr(Keeper, "_tell_of_unused", lambda *_: None)
    assert failures() == {LOST}


@pytest.mark.rule("item.withdraw")
def test_a_partial_answer_is_told_as_unused_when_the_rest_is_withdrawn(t):
    t.ticket(1)
    questions = (Question("scope", "Which name?"), Question("scope", "Which size?"))
    t.session("agent-m1-1", WritePlan, Plan("A plan.", ("a.py",), (), questions))
    t.begin()
    t.answer("Which name?", "Take the short one.")
    t.passes("1m")
    t.user.abort(1)

    t.passes("1h")
    [told] = t.told("nothing came of your answer")
    assert "agent-m1-1-1.1" in told
