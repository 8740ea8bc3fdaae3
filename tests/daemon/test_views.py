"""What the status, the inbox and the sidebar say of tickets, in simulated runs."""

from types import SimpleNamespace

import anyio
import pytest
from msgspec.structs import replace

from actors.board.stages import Stage
from actors.board.task import TASKS
from adapters.daemon.server import captions
from adapters.views import status as status_module
from adapters.views.inbox import inbox_view, peek
from adapters.views.status import status_of
from adapters.views.tallies import keep_tallies
from runtime import Failed


def state_of(t):
    return t.simulation.simulator.state


def change(t, ticket, **fields):
    state_of(t).rows(TASKS).set(f"#{ticket}", replace(t.task(ticket), **fields))


@pytest.fixture
def asking(t):
    """#1 and #4 wait for their plans' approval. #2 is blocked by #1, and #3 by #2."""
    t.configure(approval={"every_plan": True})
    t.ticket(1, "a.py")
    t.ticket(2, "b.py", blocked_by=[1])
    t.ticket(3, "c.py", blocked_by=[2])
    t.ticket(4, "d.py")
    t.begin()
    t.passes("2h")
    return t


def held_up(t):
    inbox = peek(state_of(t))
    tickets = {item.id: item.ticket for item in inbox.items}
    return {tickets[question.item]: question.holds_up for question in inbox.questions}


def test_a_question_holds_up_its_ticket_and_all_that_come_after_it(asking):
    assert held_up(asking) == {1: (1, 2, 3), 4: (4,)}

    change(asking, 1, after=("#4",))
    assert held_up(asking) == {1: (1, 2, 3), 4: (1, 2, 3, 4)}
    tickets = status_of(state_of(asking), {}, 0, running=True).tickets
    assert [each.lands_after for each in tickets] == [(4,), (), (), ()]
    assert [each.blocked_by for each in tickets] == [(), (1,), (2,), ()]

    change(asking, 2, closed=True)
    assert held_up(asking) == {1: (1,), 4: (1, 4)}
    assert status_of(state_of(asking), {}, 0, running=True).tickets[2].blocked_by == ()


def test_a_budget_holds_up_the_tickets_that_have_not_started(t):
    t.configure(budget={"tokens": 1}, limits={"agents": 1})
    for number in (1, 2, 3):
        t.ticket(number, f"{number}.py")
    t.begin()
    t.question("budget")
    assert held_up(t) == {None: (2, 3)}


def test_a_peek_shows_what_a_list_shows(asking):
    peeked = peek(state_of(asking))
    assert peeked.questions
    assert peeked == inbox_view(asking.inbox(), state_of(asking))


def test_the_time_in_a_stage_begins_anew_with_each_and_ends_with_the_ticket(t):
    t.ticket(1)
    tallies = {}
    keep_tallies(t.simulation.watch, lambda session: None, tallies)
    t.begin()
    t.reaches(1, "executing")
    [ticket] = status_of(state_of(t), tallies, t.now + 7000, running=True).tickets
    assert ticket.stage_seconds == 7 < ticket.seconds

    t.reaches(1, "finished")
    assert status_of(state_of(t), tallies, t.now, running=True).tickets[0].stage_seconds is None


def test_tickets_that_ended_long_ago_are_counted_and_left_out(asking, monkeypatch):
    monkeypatch.setattr(status_module, "ENDED_LISTED", 1)
    change(asking, 1, stage=Stage.FINISHED, started=8)
    change(asking, 4, stage=Stage.FINISHED, started=7)

    status = status_of(state_of(asking), {}, 0, running=True)
    assert ([each.number for each in status.tickets], status.tickets_left_out) == ([1, 2, 3], 1)
    assert [(each.finished_count, each.ticket_count) for each in status.milestones] == [(2, 4)]
    assert len(status_of(state_of(asking), {}, 0, running=True, everything=True).tickets) == 4


async def test_captions_follow_a_stage_at_once_and_outlast_a_failure(asking, autojump_clock):
    sent = []

    async def terminal(request):
        sent.append((anyio.current_time(), request.captions[0].text))
        return Failed("herdr is away")

    live = SimpleNamespace(state=state_of(asking), saved=anyio.lowlevel.checkpoint)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(captions.keep_captions, live, terminal)
        await anyio.sleep(1.5)
        change(asking, 1, stage=Stage.EXECUTING)
        await anyio.sleep(6)
        tasks.cancel_scope.cancel()

    assert sent == [
        (0, "#1 awaiting plan review · Ticket 1"),
        (2, "#1 executing · Ticket 1"),
        (7, "#1 executing · Ticket 1"),
    ]
