import pytest

from actors.base.words import AbortTicket, Declined, Say, SwapTickets
from actors.messages.orchestrator import Confirmed, ConfirmSwap, Rejected
from actors.orchestrator.landing_order import AwaitConfirmation, FollowLandingOrder, StoppedWaiting
from actors.ports.assistant import Deliver
from actors.ports.instructions import Implement, Notice, Plan, Review, WritePlan
from actors.ports.repo import Inspect, Merge
from runtime import Failed

CONFIRM = "asks you to confirm a swap"

pytestmark = pytest.mark.usefixtures("by_files")


@pytest.fixture(autouse=True)
def _awake(t):
    """A session that rests is not woken for news of a swap."""
    t.configure(waits={"rest": "24h"})


def stuck(t):
    """#2 has waited its hour for #1, whose review takes 40 minutes more."""
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", milestone="m2")
    t.session("reviewer-m1-1", Review, takes="100m")
    t.begin()
    t.question("stopped waiting")


def relayed(t):
    stuck(t)
    t.answer("stopped waiting", "Swap them")
    return t.question(CONFIRM)


def notices(t):
    return {each.session: each.instruction.lines[0] for each in t.seen(Deliver, instruction=Notice)}


@pytest.mark.rule("order.user-swap", "order.swap")
def test_a_relayed_swap_holds_only_once_it_is_confirmed_and_both_agents_hear_of_it(t):
    question = relayed(t)
    assert question.id.startswith("orchestrator-m1-")
    t.crash()
    t.passes("10m")
    assert (t.task(1).after, t.task(2).after, notices(t)) == ((), ("#1",), {})

    t.answer(CONFIRM, "Confirm the swap")
    t.expect(Confirmed, sender="orchestrator-m1", to="orchestrator-m2")
    t.reaches(2, "accepted", within="1m")
    t.reaches(2, "landed", within="5m")
    t.settle()
    assert "now lands before #1" in notices(t)["agent-m2-2"]
    assert "#2 now lands before your ticket" in notices(t)["agent-m1-1"]
    assert t.landings() == [2, 1]


@pytest.mark.rule("order.swap", "failure.tell")
def test_a_swap_does_not_wait_for_a_session_to_read_of_it(t):
    t.assume(durations={"ci": "20m"})
    relayed(t)
    t.fault(Deliver, None, times=4, session="agent-m1-1", instruction=Notice)

    t.answer(CONFIRM, "Confirm the swap")
    t.reaches(2, "accepted", within="1m")
    t.reaches(2, "landed", within="5m")
    t.tells("could not tell agent-m1-1 of the new landing order")


@pytest.mark.rule("wait.again")
def test_after_a_no_the_old_order_stays_with_a_new_wait(t):
    relayed(t)

    t.answer(CONFIRM, "Keep the order")
    t.expect(Rejected, to="orchestrator-m2")
    t.expect(StoppedWaiting, reason="landed")
    t.settle()
    assert (t.landings(), notices(t)) == ([1, 2], {})


@pytest.mark.rule("hold.halted")
@pytest.mark.parametrize(("word", "landed"), [("Confirm the swap", [2]), ("Keep the order", [])])
def test_a_swap_past_a_halted_ticket_is_relayed_and_asked_once(t, word, landed):
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", milestone="m2")
    t.fault(Inspect, ticket=1)
    t.begin()
    t.answer("which is failed", "Swap them")

    t.answer(CONFIRM, word)
    t.passes("3h")
    assert t.landings() == landed
    assert len(t.told("is held for #1")) == 1


def test_recommendation_mode_confirms_no_swap(t):
    stuck(t)
    t.user.recommend("m1")

    t.answer("stopped waiting", "Swap them")
    t.question(CONFIRM)
    assert t.task(2).after == ("#1",)


@pytest.mark.parametrize("code", ["nobody", "stopped"])
def test_with_no_orchestrator_to_confirm_the_one_that_relays_asks(t, code):
    stuck(t)
    t.fault(ConfirmSwap, Failed("it is gone", code))

    t.answer("stopped waiting", "Swap them")
    assert t.question("runs to confirm it").id.startswith("orchestrator-m2-")
    assert t.task(2).after == ("#1",)
    t.answer(CONFIRM, "Keep the order")
    t.settle()
    assert t.landings() == [1, 2]


@pytest.mark.rule("item.withdraw")
def test_the_question_is_withdrawn_once_the_earlier_ticket_is_about_to_land(t):
    question = relayed(t)
    t.fault(Merge, ticket=1)

    t.tells("keeps #1 before #2: #1 ")
    t.question("Could not merge")
    assert isinstance(t.user(Say(question.id, "Confirm the swap")), Declined)
    t.settle()
    assert t.landings() == [1, 2]


@pytest.mark.rule("item.withdraw")
@pytest.mark.parametrize("word", [AbortTicket("#1"), AbortTicket("#2"), SwapTickets("#2", "#1")])
def test_the_question_is_withdrawn_when_the_order_ends_otherwise(t, word):
    question = relayed(t)

    t.user(word)
    t.passes("1s")
    assert question.id not in [each.id for each in t.inbox().questions]


def test_two_orchestrators_relay_to_each_other_at_once(t):
    for number, path, milestone in ((1, "a", "m1"), (2, "a", "m2"), (3, "b", "m1"), (4, "b", "m2")):
        t.ticket(number, path, milestone=milestone)
    t.session("reviewer-m1-1", Review, takes="110m")
    t.session("reviewer-m2-4", Review, takes="110m")
    t.begin()
    t.passes("1m")
    t.user.swap(4, 3)

    t.answer("#2 stopped waiting", "Swap them")
    t.answer("#3 stopped waiting", "Swap them")
    t.question("Is #2 to land before #1?")
    t.answer("Is #3 to land before #4?", "Confirm the swap")
    t.reaches(3, "accepted", within="1m")
    t.reaches(3, "landed", within="5m")
    t.answer("Is #2 to land before #1?", "Confirm the swap")
    t.reaches(2, "landed", within="10m")


def test_a_relayed_swap_that_has_come_to_close_a_cycle_is_refused_with_its_path(t):
    t.ticket(1, "a.py", "b.py")
    t.milestone("M2")
    t.ticket(2, "a.py", "c.py", milestone="m3")
    t.ticket(3, "b.py", "c.py", milestone="m2")
    t.session("reviewer-m1-1", Review, takes="100m")
    t.begin("m1", "m3")
    t.answer("stopped waiting", "Swap them")
    t.question(CONFIRM)
    t.begin("m2")

    t.tells("keeps #1 before #2: that would close the cycle #2 → #3 → #1 → #2")
    assert "#1" in t.task(2).after


@pytest.mark.rule("order.swap")
def test_a_swap_within_a_milestone_is_told_to_both_agents_too(t):
    t.ticket(1, "a.py")
    t.ticket(2, "b.py")
    t.session("agent-m1-2", WritePlan, Plan("Both.", ("a.py", "b.py")), takes="5m")
    t.session("agent-m1-1", Implement, takes="100m")
    t.begin()

    t.settle()
    assert set(notices(t)) == {"agent-m1-1", "agent-m1-2"}


def test_the_promise_catches_a_swap_on_the_pick_alone(t, monkeypatch):
    on = FollowLandingOrder.on

    def deaf_to_a_no(self, step, outcome, ctx):
        on(self, step, Confirmed() if isinstance(step, AwaitConfirmation) else outcome, ctx)

    relayed(t)
    monkeypatch.setattr(FollowLandingOrder, "on", deaf_to_a_no)
    t.answer(CONFIRM, "Keep the order")
    with pytest.raises(AssertionError, match="swapped without the user's word"):
        t.passes("1m")
    t.simulation.violations.clear()
