"""Tickets that are tasks of a list, which the user goes on editing."""

import pytest

from actors.ports.assistant import Deliver
from actors.ports.instructions import Implement
from actors.ports.issues import Listing

pytestmark = pytest.mark.rule("ticket.outside")


def task(t, number, place, **fields):
    t.ticket(number, listing=Listing(f"T00{number}", place, f"See spec {place}."), **fields)


@pytest.fixture(autouse=True)
def _list(t):
    t.configure(limits={"agents": 1}, waits={"sync": "10s"})
    for number in (1, 2, 3):
        task(t, number, number)
    t.begin("m1")
    t.reaches(1, "planning")


def test_tasks_start_in_the_order_of_the_list_and_a_move_is_no_edit(t):
    for place, number in enumerate((3, 2, 1), 1):
        task(t, number, place)

    t.settle()
    assert t.landings() == [1, 3, 2]
    sent = (each.instruction for each in t.seen(Deliver))
    briefs = {each.brief.number: each.brief.issue for each in sent if isinstance(each, Implement)}
    assert briefs == {1: "See spec 3.", 2: "See spec 2.", 3: "See spec 1."}


@pytest.mark.parametrize("state", ["done", "dropped"])
def test_a_task_that_is_ticked_or_cut_does_not_start_unless_it_comes_back(t, state):
    for number in (2, 3):
        task(t, number, number, state=state)
    t.passes("1m")
    task(t, 3, 3)

    t.settle()
    assert t.landings() == [1, 3]
