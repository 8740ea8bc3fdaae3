import pytest

from actors.board.limits import MAX_BATCH, MAX_DEPTH, MAX_TITLE, MAX_TREE
from actors.board.task import TASKS
from actors.board.tasks.ops import (
    AddEdge,
    Advance,
    ClaimTask,
    CompleteTree,
    CreateTask,
    CreateTree,
    DeleteTask,
    Edge,
    Node,
    UpdateTask,
    UpsertNote,
)
from actors.board.tasks.writes import batch
from runtime import Done
from tests.protocol.board_client import BOB, Client, fault, id_of, ids, new

CONFIG = """
board.schemas.gated.notes = [{ key = "proof", role = "work", required = true }]
board.traits.db.resources = [{ key = "db" }]
"""
A, B, C = ids("a", "b", "c")


@pytest.fixture
def board(t):
    return Client(t, CONFIG)


def node(name, parent="", **fields):
    return Node(name, CreateTask(id_of(name), name, parent=parent, **fields))


@pytest.mark.rule("board.envelope")
def test_each_op_of_a_batch_has_a_result_of_its_own(board):
    written = board.write(new("a"), Advance(A, "reopen"), Done(), Advance(A, "start"))

    codes = [getattr(element.result, "code", "ok") for element in written.elements]
    assert codes == ["ok", "invalid_transition", "invalid_request", "ok"]
    assert (written.failed, written.undone_at, board.task("a").phase) == (2, None, "work")


@pytest.mark.rule("board.envelope")
def test_a_batch_is_neither_empty_nor_too_large(board):
    assert fault(board.write()) == ("invalid_request", "/ops")
    assert board.write(*[new("a")] * (MAX_BATCH + 1)).facts.limit == MAX_BATCH
    assert not board.read(TASKS)


@pytest.mark.rule("board.envelope")
def test_an_atomic_batch_that_fails_leaves_no_trace(t, board):
    board.create("a", "c")
    board.note("c", "kept")
    before = board.tables()
    ops = (
        new("b", "a", traits=("db",), idempotency_key="b"),
        UpsertNote(B, "hint", "work", "Mind the gap."),
        AddEdge(B, A, "relates_to"),
        ClaimTask(B),
        Advance(B, "start"),
        DeleteTask(C),
    )

    written = board.write(*ops, Advance(B, "reopen"), new("d"), atomic=True)
    assert (written.undone_at, written.elements[0].result.code) == (6, "invalid_transition")
    assert board.tables() == before
    t.crash()
    assert board.tables() == before
    written = board.write(*ops, atomic=True)
    assert (written.failed, written.elements[0].replayed) == (0, False)
    waits = t.simulation.simulator.state.waits.values()
    assert sum(wait.owner == "board" for wait in waits) == 1  # the undone key left no timer


@pytest.mark.rule("board.envelope")
def test_a_key_replays_for_a_day_and_is_then_dropped(t, board):
    first = board.do(CreateTask(A, "Same", idempotency_key="k"))
    again = CreateTask(B, "Same", idempotency_key="k")
    t.passes("23h")
    board.must(new("c", idempotency_key="later"))
    t.crash()

    [element] = board.write(again).elements
    assert (element.result, element.replayed) == (first, True)
    assert board.do(CreateTask(B, "Other", idempotency_key="k")).code == "idempotency_mismatch"
    t.passes("61m")
    assert len(board.read(batch.REPLAYS)) == 1
    assert board.do(again).task == B
    t.passes("25h")
    assert not board.read(batch.REPLAYS)


@pytest.mark.rule("board.envelope")
def test_a_key_is_one_callers_and_a_refusal_does_not_use_it_up(board):
    start = Advance(A, "start", idempotency_key="k")
    assert board.do(start).code == "not_found"
    board.create("a")

    assert [board.do(start).after, board.do(start).after] == ["work", "work"]
    assert board.do(start, BOB).after == "terminal"


@pytest.mark.rule("board.envelope")
def test_too_many_keys_are_shed(board, monkeypatch):
    monkeypatch.setattr(batch, "MAX_REPLAYS", 1)
    board.must(new("a", idempotency_key="a"))

    refused = board.do(new("b", idempotency_key="b"))
    assert (refused.code, refused.retry_after > 0) == ("unavailable", True)
    assert board.do(new("a", idempotency_key="a")).task == A


@pytest.mark.rule("board.envelope")
def test_a_prefix_names_a_task_unless_two_have_it(board):
    twins = tuple(f"4b7d0e19-{digit}000-4000-8000-000000000000" for digit in "12")
    board.write(*(CreateTask(each, "Twin") for each in twins))

    refused = board.do(UpdateTask("4b7d0e19"))
    assert (refused.code, refused.facts.candidates) == ("ambiguous_id", twins)
    for name in ("4B7D0E192", "4b7d0e19-2", twins[1].replace("-", "")):
        assert board.do(UpdateTask(name)).task == twins[1]
    assert board.do(UpdateTask("4b7d0e193")).code == board.do(UpdateTask("#9")).code == "not_found"
    for name in ("4b7d0e1", "", "a title"):
        assert fault(board.do(UpdateTask(name))) == ("invalid_request", "/id")


@pytest.mark.rule("board.envelope")
@pytest.mark.parametrize(
    ("op", "expected"),
    [
        (new("a"), ("duplicate",)),
        (CreateTask("#7", "Ticket"), ("invalid_request", "/id")),
        (new("b", title=" "), ("invalid_request", "/title")),
        (new("b", title="x" * (MAX_TITLE + 1)), ("payload_too_large", "/title")),
        (new("b", kind="assignment"), ("invalid_request", "/type")),
        (new("b", complexity=11), ("invalid_request", "/complexity")),
        (new("b", tags=("two\nlines",)), ("invalid_request", "/tags")),
        (new("b", traits=("bd",)), ("invalid_request", "/traits")),
        (new("b", "nobody"), ("not_found",)),
        (UpdateTask(A, kind="ticket"), ("invalid_request", "/type")),
        (UpdateTask(A, parent=A), ("cycle_detected",)),
        (UpdateTask(A, 2, "Late"), ("version_conflict",)),
        (DeleteTask(A, 2), ("version_conflict",)),
        (Advance(A, "start", expected_version=2), ("version_conflict",)),
    ],
)
def test_a_bad_op_names_its_fault_and_changes_nothing(board, op, expected):
    board.create("a")
    before = board.tables()

    assert fault(board.do(op)) == expected
    assert board.tables() == before


@pytest.mark.rule("board.envelope")
def test_an_update_changes_what_it_names_and_raises_the_version(board):
    board.create("a", tags=("old",), complexity=3)

    assert board.do(UpdateTask(A, 1, title="New", tags=())).version == 2
    assert board.do(UpdateTask(A, 2, title="New")).version == 2
    assert (board.task("a").title, board.task("a").tags, board.task("a").complexity) == (
        "New",
        (),
        3,
    )


@pytest.mark.rule("board.envelope")
def test_a_tree_has_only_so_many_levels_and_no_cycle(board):
    levels = [str(level) for level in range(MAX_DEPTH)]
    board.write(*map(new, levels, ["", *levels]), new("a"), new("b", "a"))

    assert board.do(new("c", levels[-1])).facts.limit == MAX_DEPTH
    assert board.do(UpdateTask(A, parent=id_of(levels[-2]))).facts.limit == MAX_DEPTH
    board.must(UpdateTask(A, parent=id_of(levels[-3])))
    assert board.do(UpdateTask(A, parent=B)).facts.path == (A, B, A)


@pytest.mark.rule("board.envelope")
def test_a_tree_is_made_whole_or_not_at_all(board):
    nodes = (node("a"), node("b"), node("c", "b"))
    notes = (UpsertNote("c", "hint", "queue", "Begin here."),)

    assert board.do(CreateTree(nodes, (Edge("b", "c"), Edge("c", "b")))).code == "cycle_detected"
    assert board.do(CreateTree((*nodes, node("c")))).code == "invalid_request"
    assert not board.tables()
    planted = board.do(CreateTree(nodes, (Edge("c", "b"),), notes, idempotency_key="k"))
    assert planted.tasks == {"a": A, "b": B, "c": C}
    assert [board.task(name).parent for name in "abc"] == ["", A, B]
    assert board.send("b", "start").facts.blockers == (C,)
    anew = tuple(
        Node(n.ref, CreateTask(id_of(n.ref * 2), n.ref, parent=n.task.parent)) for n in nodes
    )
    assert board.do(CreateTree(anew, (Edge("c", "b"),), notes, idempotency_key="k")) == planted


@pytest.mark.rule("board.envelope")
def test_completing_a_tree_keeps_its_gates_and_says_what_it_skipped(board):
    nodes = (node("a"), node("b"), node("c"), node("d", kind="gated"))
    board.must(CreateTree(nodes, (Edge("c", "b"),)))

    completed = board.do(CompleteTree(A))
    assert completed.ended == (C, B)
    skipped = [(each.task, each.refused.code) for each in completed.skipped]
    assert skipped == [(id_of("d"), "gate_blocked"), (A, "dependency_unmet")]
    board.note("d", "proof")
    assert board.do(CompleteTree(A)).ended == ids("d", "a")


@pytest.mark.rule("board.envelope")
def test_cancelling_a_tree_cancels_its_root_too(board):
    board.must(CreateTree((node("a"), node("b", kind="gated"))))

    assert board.do(CompleteTree(A, "cancel")).ended == (A, B)
    assert board.task("a").stage == board.task("b").stage == "cancelled"


@pytest.mark.rule("board.envelope")
def test_a_deleted_tree_leaves_nothing_behind(board):
    board.must(CreateTree((node("a"), node("b", traits=("db",)), node("c")), (Edge("b", "c"),)))
    board.write(ClaimTask(B), Advance(B, "start"), AddEdge(A, C, "relates_to"))
    board.note("b", "hint")

    assert fault(board.do(DeleteTask(A))) == ("invalid_request", "/recursive")
    assert board.do(DeleteTask(A, recursive=True)).tasks == (A, B, C)
    assert not board.tables()


@pytest.mark.rule("board.envelope")
def test_one_op_takes_only_so_large_a_tree(board):
    board.must(CreateTree(tuple(node(str(number)) for number in range(MAX_TREE))))
    board.create("one more", parent="0")

    for op in (DeleteTask(id_of("0"), recursive=True), CompleteTree(id_of("0"))):
        assert board.do(op).facts.limit == MAX_TREE
