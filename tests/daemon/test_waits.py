"""The status, read at every change of the board through whole simulated runs."""

import re

import attrs
import pytest
from msgspec.structs import replace

from actors.base.config import Landing, Limits, Overlap
from actors.board.task import ALL, BASE, BASES, IN_FLIGHT, TASKS, Base
from adapters.project.plans.examples import EXAMPLE
from adapters.project.plans.read import read_plan
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import Faults
from adapters.views.status import status_of
from runtime import MINUTE, Failed

ALWAYS = (
    r"\S+, held by #\d+",
    r"its blocker #\d+",
    r"the landing order: #\d+ goes first",
    r"CI for the commit that landed",
    r"your answer to question \S+\.\d",
)
BY_PULL_REQUEST = (
    r"CI for its pull request: http\S+",
    r"its pull request http\S+, or your answer to question \S+",
)
IN_LINE = (r"train \d+, which is under way",)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"overlap": Overlap(by="files")}, ALWAYS),
        ({"limits": Limits(agents=1)}, ["a free slot"]),
        ({"landing": Landing("pull-request")}, BY_PULL_REQUEST),
        ({"limits": Limits(agents=6)}, IN_LINE),
    ],
)
def test_each_kind_of_wait_is_put_into_words(settings, expected):
    plan = read_plan(EXAMPLE)
    asking = replace(plan.simulation, chances=replace(plan.simulation.chances, question=1.0))
    # With slow verifies, some ticket finds a train under way.
    slow = replace(asking, durations=replace(asking.durations, verify=10 * MINUTE))
    plan = attrs.evolve(plan, config=replace(plan.config, **settings), simulation=slow)
    simulation = Simulation.of(plan, Faults(), 2)
    waits = set()

    def read_waits(*_):
        status = status_of(simulation.simulator.state, {}, 0, running=True)
        waits.update(ticket.waits_on for ticket in status.tickets)
        return status

    simulation.watch.on_write(TASKS, read_waits)
    simulation.run()

    assert [form for form in expected if not any(re.fullmatch(form, w) for w in waits)] == []
    assert {(each.stage, each.waits_on) for each in read_waits().tickets} == {("finished", "")}


@pytest.mark.parametrize(
    ("base", "words"),
    [
        (Base(limited=True), "the usage limit to reset"),
        (Base(paused=True), "the pause: `huntaway resume` ends it"),
        (Base(broken=True, repair="#99"), "the base branch, which is broken: #99 repairs it"),
    ],
)
def test_what_holds_all_tickets_alike_is_named_for_those_in_the_queue(base, words):
    simulator = Simulation.of(read_plan(EXAMPLE), Faults(), 1).simulator
    while simulator.state.rows(TASKS).count(IN_FLIGHT, ALL) < 3:
        assert simulator.run(steps=50)
    simulator.state.rows(BASES).set(BASE, base)

    assert words in [
        each.waits_on for each in status_of(simulator.state, {}, 0, running=True).tickets
    ]


@pytest.mark.parametrize(
    ("request_", "words"),
    [("terminal.create-tab", "herdr"), ("assistant.await-report", "its session or herdr")],
)
def test_a_call_that_is_being_tried_again_is_named(t, request_, words):
    t.ticket(1)
    t.fault(request_, Failed("no server", transient=True), times=3)
    t.begin()
    t.expect(request_)
    t.passes("5s")

    (ticket,) = status_of(t.simulation.simulator.state, {}, 0, running=True).tickets
    assert ticket.waits_on == f"{words}: a call failed, and is being tried again"
