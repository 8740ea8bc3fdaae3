"""Where the board's own ops meet runs and assignments."""

import pytest

from actors.assignments.rows import USER as AT_THE_TERMINAL
from actors.assignments.verbs import Assign, Order
from actors.base.items import Choice
from actors.board.tasks import run_ops as runs
from actors.board.tasks.ops import Caller, ClaimTask, DeleteTask, Repin, Selection, UpdateTask
from actors.board.tasks.reads import edges, items, lists
from tests.protocol.board_client import USER, Client, id_of, ids, new

CONFIG = """
board.schemas.seated.seats = [{ name = "builder", phase = "work", enters = true }]
"""
COORDINATOR, BUILDER = Caller("ann", seat_token="run"), Caller("bob", seat_token="seat")
A, STORY, RUN = ids("a", "story", "run")


@pytest.fixture
def board(t):
    return Client(t, CONFIG)


def seat_a_builder(board, *members):
    board.create("story", kind="seated")
    board.create("a", parent="story", kind="seated")
    board.must(runs.OpenRun(RUN, "run", tasks=members))
    board.must(runs.Assign(id_of("seat"), "seat", RUN, A, "builder", "bob"), COORDINATOR)


@pytest.mark.rule("board.cascade", "board.seats")
@pytest.mark.parametrize(("members", "stopped_by"), [((A,), ""), ((A, STORY), "seat_forbidden")])
def test_seats_stop_a_cascade_only_where_they_bind_the_parent(board, members, stopped_by):
    seat_a_builder(board, *members)

    [cascade] = board.send("a", "start", by=BUILDER).cascades
    assert cascade.stopped_by == stopped_by


@pytest.mark.rule("board.seats")
def test_a_seat_cannot_free_its_task_from_its_schema_or_its_run(board):
    seat_a_builder(board, A)

    for op in (UpdateTask(A, kind=""), Repin(A)):
        assert board.do(op, BUILDER).code == board.do(op).code == "seat_forbidden"
    assert board.do(DeleteTask(A), BUILDER).code == "invalid_run_state"
    assert board.do(UpdateTask(A, kind=""), COORDINATOR).schema == ""


@pytest.mark.rule("board.block", "board.resume")
def test_a_task_that_awaits_a_decision_is_neither_resumed_nor_deleted(board):
    board.create("a")
    board.must(runs.RaiseDecision("Which port?", (Choice("a", "8080", ""),), task=A, block=True))

    assert board.send("a", "resume").code == "decision_pending"
    assert board.do(DeleteTask(A)).code == "invalid_request"
    board.must(runs.Withdraw(items.get(board, A).decision_id))
    assert (board.task("a").phase, items.get(board, A).resumable) == ("blocked", True)
    assert board.send("a", "resume").after == "queue"


@pytest.mark.rule("board.dependencies")
def test_a_caller_can_only_read_note_and_depend_on_an_assignment(t, board):
    board.create("a", "b")
    t.ask("desk", Assign("k", AT_THE_TERMINAL, Order("Tidy the wiki", "It is tidy", after=A)))

    for op in (
        UpdateTask("T-1"),
        DeleteTask("T-1"),
        ClaimTask("T-1"),
        new("c", "T-1"),
        DeleteTask(A),
    ):
        assert board.do(op, USER).facts.moved_by == "the desk"
    assert board.send("T-1", "cancel", by=USER).code == "forbidden"
    assert board.note("T-1", "hint").version == 1
    board.link("T-1", "b")
    assert board.link("b", "a").code == "cycle_detected"
    context = items.context(board, "T-1")
    assert (context.item.type, context.allowed, context.blockers) == ("assignment", (), (A,))
    assert len(edges.graph(board, "T-1").nodes) == 3
    assert [each.id for each in lists.next_up(board, Selection(), 9).items] == [A]
    assert board.do(UpdateTask("T-2")).code == "not_found"
