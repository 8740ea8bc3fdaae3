"""What an agent might try next when a gate, a lease or a seat has refused it."""

import pytest

from actors.board.tasks import ops
from actors.board.tasks.ops import Caller, DeleteEdge, DeleteNote, UpdateTask
from actors.board.tasks.run_ops import Assign, OpenRun
from tests.protocol.board_client import ANN, BOB, USER, Client, id_of, ids, new

CONFIG = """
[board]
independence = "reject"
[board.schemas]
gated.notes = [{ key = "outcome", role = "work", required = true }]
checked.seats = [{ name = "builder", phase = "work" }]
checked.notes = [
    { key = "changes", role = "work", seat = "builder" },
    { key = "verdict", role = "review", independent_of = ["builder"] },
]
seated.seats = [{ name = "builder", phase = "work", enters = true }]
[board.traits]
database.resources = [{ key = "db" }]
"""
A, B, RUN = ids("a", "b", "run")
COORDINATOR, BUILDER = Caller("ann", seat_token="run"), Caller("ann", seat_token="seat")


@pytest.fixture
def board(t):
    return Client(t, CONFIG)


@pytest.mark.rule("board.gates")
@pytest.mark.parametrize(
    "shape", [{"kind": "gated"}, {"kind": "checked"}, {"traits": ("database",)}]
)
def test_only_the_user_rids_a_task_that_has_begun_of_a_check(board, shape):
    board.create("a", "b", **shape)
    board.send("a", "start", "block")
    before = board.tables()

    assert board.do(UpdateTask(A, kind="", traits=())).code == "schema_pinned_conflict"
    assert board.tables() == before
    board.must(UpdateTask(A, kind="", traits=()), USER)
    board.must(UpdateTask(A, **shape))
    board.must(UpdateTask(B, kind="", traits=()))


@pytest.mark.rule("board.gates", "board.independence")
def test_a_builder_cannot_erase_its_note_to_review_its_own_work(board):
    board.create("a", kind="checked")
    board.note("a", "changes")
    board.send("a", "start", "start")
    board.note("a", "verdict")

    assert board.do(DeleteNote(A, "changes")).code == "forbidden"
    assert board.note("a", "changes", " ").code == "forbidden"
    assert board.send("a", "start").code == "gate_blocked"
    board.send("a", "rework")
    board.must(DeleteNote(A, "changes"))


@pytest.fixture
def seated(board):
    board.create("a", "b", kind="seated")
    board.create("other")
    board.link("b", "a")
    board.must(OpenRun(RUN, "run", tasks=(A, B)))
    board.must(Assign(id_of("seat"), "seat", RUN, A, "builder"), COORDINATOR)
    return board


@pytest.mark.rule("board.seats")
def test_only_the_coordinator_deletes_a_blocker_of_a_task_with_seats(seated):
    for caller in (BUILDER, BOB):
        assert seated.do(DeleteEdge(B, A), caller).code == "seat_forbidden"
    assert seated.must(DeleteEdge(B, A), COORDINATOR).unblocked == (A,)


@pytest.mark.rule("board.seats")
def test_a_seats_token_writes_on_no_other_task(seated):
    other = id_of("other")
    for op in (
        UpdateTask(B, title="Mine"),
        ops.ClaimTask(B),
        ops.ClaimTask(select=ops.Selection()),
        ops.AddEdge(other, B),
        ops.DeleteTask(other),
    ):
        assert seated.do(op, BUILDER).code == "seat_forbidden"
    seated.must(UpdateTask(A, title="Mine"), BUILDER)


@pytest.mark.rule("board.director")
def test_the_director_changes_no_task_and_so_moves_no_parent(board):
    board.create("story")
    board.create("a", "b", parent="story")
    board.link("a", "b")
    board.send("a", "complete")
    before = board.tables()

    for op in (
        ops.DeleteTask(B),
        UpdateTask(B, parent=""),
        DeleteEdge(A, B),
        ops.AddEdge(A, B, "relates_to"),
        new("c"),
        OpenRun(RUN, "run", tasks=(B,)),
    ):
        assert board.do(op, Caller("dee", "director")).code == "forbidden"
    assert board.tables() == before


@pytest.mark.rule("board.next")
def test_a_claim_below_a_task_looks_at_nothing_outside_it(board, monkeypatch):
    board.create("story", *"uvwxyz", priority="high")
    board.create("a", parent="story")
    board.create("b", parent="story", priority="high")
    looked_at = []
    monkeypatch.setattr(
        "actors.board.tasks.ranking._is_on_offer", lambda task: not looked_at.append(task.id)
    )

    claimed = board.must(ops.ClaimTask(select=ops.Selection(ancestor=id_of("story"))), ANN)
    assert (claimed.task, looked_at) == (B, [B])
