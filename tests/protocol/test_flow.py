"""Slots for work only, the bound on what waits for the user, and chains."""

import pytest

from actors.base.items import Choice, Question
from actors.base.words import ParkTicket, RetryTicket, TakeTicket
from actors.board.messages import Claim
from actors.board.task import ALL, AT_WORK, TASKS
from actors.ports.assistant import Deliver
from actors.ports.instructions import Answers, Asked, Implement, Plan, WritePlan
from actors.ports.repo import VerifyHead

FLAG = Question("design", "What of the flag?", (Choice("keep", "Keep it", "It stays."),), "keep")

slots = pytest.mark.rule("flow.slot")


def fleet(t, tickets, **limits):
    t.configure(limits={"agents": 1, **limits})
    for number in range(1, tickets + 1):
        t.ticket(number, f"{number}.py")


def asks_in_its_plan(t, *numbers):
    for number in numbers:
        t.session(f"agent-m1-{number}", WritePlan, Plan("A plan.", (), questions=(FLAG,)))


def at_work(t):
    return [task.number for task in t.simulation.watch.read(TASKS).find(AT_WORK, ALL)]


def starts(t):
    return [int(each.task.removeprefix("#")) for each in t.seen(Claim)]


@slots
def test_flow_slot_goes_to_the_next_ticket_and_comes_back_before_any_new_start(t):
    fleet(t, 3)
    asks_in_its_plan(t, 1)
    t.begin()
    t.reaches(2, "executing")

    t.answer("the flag", "Keep it")
    t.passes("1m")
    assert (t.task(1).stage, at_work(t)) == ("approved", [2])
    t.reaches(2, "accepted")
    t.passes("1s")
    assert (t.task(1).stage, at_work(t), starts(t)) == ("executing", [1], [1, 2])
    t.settle()


@slots
def test_flow_slot_holds_back_the_answer_to_a_question_in_mid_step(t):
    t.configure(waits={"rest": "2h"})  # or a resume would come between slot and answer
    fleet(t, 2)
    t.session("agent-m1-1", Implement, Asked((FLAG,)))
    t.begin()
    t.reaches(2, "executing")

    t.answer("the flag", "Keep it")
    t.passes("5m")
    assert not t.seen(Deliver, instruction=Answers)
    t.reaches(2, "accepted")
    t.expect(Deliver, instruction=Answers, within="1s")
    t.settle()


@slots
def test_flow_slot_is_not_kept_for_the_lander_or_for_ci(t):
    fleet(t, 2)
    t.begin()

    t.reaches(1, "accepted")
    t.reaches(2, "provisioning", within="5s")


@slots
def test_flow_slot_is_not_kept_for_a_blocker_to_land(t):
    t.configure(limits={"agents": 1}, approval={"guarded": ["a.py"]})
    t.ticket(1, "a.py")
    t.ticket(2, "b.py", blocked_by=[1])
    t.ticket(3, "c.py")
    t.begin()

    t.reaches(3, "finished")
    assert (t.task(2).stage, at_work(t)) == ("awaiting_work_review", [])


@slots
def test_flow_slot_under_a_cap_goes_back_before_another_milestone_starts_one(t):
    t.configure(limits={"total_agents": 1})
    t.ticket(1, "a.py")
    for number in (2, 3):
        t.ticket(number, f"{number}.py", milestone="m2")
    asks_in_its_plan(t, 1)
    t.begin("m1")
    t.question("the flag")
    t.begin("m2")
    t.reaches(2, "executing")
    t.answer("the flag", "Keep it")

    t.reaches(1, "executing")
    assert not t.task(3).agent


@slots
def test_flow_slot_goes_by_a_limit_that_was_raised_after_the_ticket_began(t):
    fleet(t, 3)
    asks_in_its_plan(t, 1)
    t.session("agent-m1-3", Implement, takes="100m")
    t.begin()
    t.reaches(2, "executing")
    t.configure(limits={"agents": 2})
    t.reaches(3, "executing")

    t.answer("the flag", "Keep it")
    t.reaches(1, "finished", within="1h")


@slots
@pytest.mark.parametrize("instruction", [WritePlan, Implement])
def test_a_ticket_that_is_parked_while_it_waits_for_a_slot_gets_none(t, instruction):
    fleet(t, 3)
    asked = Asked((FLAG,)) if instruction is Implement else Plan("A plan.", (), questions=(FLAG,))
    t.session("agent-m1-1", instruction, asked)
    t.begin()
    t.reaches(2, "executing")
    t.answer("the flag", "Keep it")
    t.passes("1m")

    t.user.park(1)
    t.passes("3m")
    assert not t.task(1).agent
    t.reaches(3, "finished")


@slots
def test_flow_slot_outlasts_a_crash(t):
    fleet(t, 2)
    asks_in_its_plan(t, 1)
    t.begin()
    t.reaches(2, "executing")
    t.answer("the flag", "Keep it")
    t.passes("1m")

    t.crash()
    t.reaches(1, "finished")


@pytest.mark.rule("flow.bound")
def test_flow_bound_starts_nothing_until_the_user_has_answered_one(t):
    fleet(t, 4, waiting=2)
    asks_in_its_plan(t, 1, 2, 3)
    t.begin()
    t.passes("10h")
    assert starts(t) == [1, 2]

    t.user.park(1)
    t.passes("10h")
    assert starts(t) == [1, 2, 3]


@pytest.mark.rule("flow.bound", "flow.slot")
def test_the_merge_of_one_of_twenty_pull_requests_costs_the_others_no_turn(t):
    t.assume(chances={"conflict": 0})
    t.configure(landing={"mode": "pull-request"}, limits={"agents": 10}, waits={"poll": "5m"})
    for number in range(1, 21):
        t.ticket(number, "shared.py")
    t.begin()
    t.passes("2h")
    assert {t.task(number).stage for number in range(1, 21)} == {"in_peer_review"}
    t.ticket(21, "shared.py")
    t.passes("20m")
    turns = len(t.seen(Deliver))

    t.outside.pull_request("merges", t.task(7).work.pull)
    t.reaches(7, "finished")
    t.passes("30m")
    assert {each.instruction.brief.number for each in t.seen(Deliver)[turns:]} == {21}


def test_a_ticket_stacks_on_no_blocker_that_lacks_the_change_of_its_other_one(t):
    t.ticket(1, "a.py")
    t.ticket(2, "b.py")
    t.ticket(3, "c.py", blocked_by=[1, 2])
    t.session("reviewer-m1-2", "instruction.review", takes="1h")
    t.begin()

    t.reaches(3, "provisioning")
    assert t.landings() == [1, 2]


@pytest.mark.rule("flow.chain")
def test_flow_chain_starts_the_head_of_the_longest_chain_first_within_a_priority(t):
    t.configure(limits={"agents": 1})
    t.ticket(1)
    t.ticket(2)
    t.ticket(3, blocked_by=[2])
    t.ticket(4)
    t.ticket(5, blocked_by=[4])
    t.ticket(6, blocked_by=[5])
    t.ticket(7, priority="high")
    t.begin()
    t.settle()

    assert starts(t) == [7, 4, 2, 5, 1, 3, 6]


@slots
@pytest.mark.parametrize(
    ("leave", "come_back"),
    [
        (ParkTicket("#1"), RetryTicket("#1")),
        (TakeTicket("#1", on=True), TakeTicket("#1", on=False)),
    ],
)
def test_an_answer_that_waits_for_a_slot_outlasts_a_time_aside(t, leave, come_back):
    fleet(t, 2)
    t.session("agent-m1-1", Implement, Asked((FLAG,)))
    t.session("agent-m1-2", Implement, takes="55m")
    t.begin()
    t.reaches(2, "executing")
    t.answer("the flag", "Keep it")
    t.passes("25m")

    t.user(leave)
    t.passes("10m")
    t.user(come_back)
    t.settle()

    assert t.seen(Deliver, session="agent-m1-1", instruction=lambda said: "Keep it" in repr(said))


@pytest.mark.parametrize(("before", "after"), [(1, 3), (3, 1)])
def test_tickets_come_back_under_the_limit_as_it_is_by_then(t, before, after):
    fleet(t, 3, agents=before)
    asks_in_its_plan(t, 1, 2, 3)
    t.begin()
    t.passes("2h")

    t.configure(limits={"agents": after})
    for _ in range(3):
        t.answer("the flag", "Keep it")
    t.passes("1m")

    assert len(at_work(t)) == after


def test_of_those_that_queue_to_verify_the_oldest_ticket_goes_first(t):
    fleet(t, 3, agents=3, verifies=1)
    t.assume(durations={"verify": "12m"})
    for number, minutes in ((1, 16), (2, 10), (3, 13)):
        t.session(f"agent-m1-{number}", Implement, takes=f"{minutes}m")
    t.begin()
    t.settle()

    assert [each.ticket for each in t.seen(VerifyHead)] == [2, 1, 3]
