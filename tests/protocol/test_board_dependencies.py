import pytest

from actors.board.limits import MAX_EDGES
from actors.board.tasks.ops import DeleteEdge, DeleteTask, Edge, FanIn, FanOut, Linear
from actors.board.tasks.reads import edges
from tests.protocol.board_client import Client, fault, id_of, ids, new

CONFIG = """
[board.schemas.reviewed]
notes = [{ key = "verdict", role = "review" }]
[board.schemas.memo]
lifecycle = "none"
"""


@pytest.fixture
def board(t):
    board = Client(t, CONFIG)
    board.create("a", "b", "c", kind="reviewed")
    return board


@pytest.mark.rule("board.dependencies")
@pytest.mark.parametrize(("until", "starts"), [("work", 1), ("review", 2), (None, 3)])
def test_a_blocker_is_met_at_its_threshold(board, until, starts):
    board.link("a", "b", until=until)

    for _ in range(starts):
        refused = board.send("b", "start")
        assert (refused.code, refused.facts.blockers) == ("dependency_unmet", ids("a"))
        unblocked = board.send("a", "start").unblocked
    assert unblocked == ids("b")
    assert board.send("b", "start").after == "work"


@pytest.mark.rule("board.dependencies")
def test_a_blocker_is_met_by_a_cancel_and_never_by_a_block(board):
    board.must(FanOut(id_of("a"), ids("b", "c"), until="queue"))
    board.send("a", "start", "block")

    assert board.send("b", "complete").code == "dependency_unmet"
    assert board.send("c", "cancel").after == "terminal"
    assert board.send("a", "cancel").unblocked == ids("b")


@pytest.mark.rule("board.dependencies")
def test_each_entry_into_work_or_review_is_checked(board):
    board.send("b", "start")
    board.send("c", "start", "block")
    board.must(FanOut(id_of("a"), ids("b", "c")))

    assert board.send("b", "start").code == board.send("c", "resume").code == "dependency_unmet"


@pytest.mark.rule("board.dependencies")
def test_a_cycle_is_refused_with_its_path(board):
    board.must(Linear(ids("a", "b", "c")))

    refused = board.link("c", "a")
    assert (refused.code, refused.facts.path) == ("cycle_detected", ids("c", "a", "b", "c"))
    assert board.link("a", "a").code == "invalid_request"
    assert board.link("a", "b").code == "duplicate"
    assert fault(board.link("a", "c", until="blocked")) == ("invalid_request", "/unblockAt")
    assert not board.task("a").blocked_by


@pytest.mark.rule("board.dependencies")
def test_a_relation_holds_nothing_up(board):
    board.create("memo", kind="memo")
    for pair in ("a", "b"), ("b", "a"), ("memo", "b"):
        assert board.link(*pair, kind="relates_to").edges == (Edge(*ids(*pair), "relates_to"),)

    assert board.send("b", "start").after == "work"
    assert board.link("a", "b", kind="relates_to").code == "duplicate"
    assert board.link("a", "c", kind="relates_to", until="work").code == "invalid_request"
    assert fault(board.link("memo", "c")) == ("invalid_request", "/from")


@pytest.mark.rule("board.dependencies")
@pytest.mark.parametrize(
    ("pattern", "code"),
    [
        (Linear(ids("a", "b", "c", "a")), "cycle_detected"),
        (Linear(ids("a")), "invalid_request"),
        (FanOut(id_of("a"), ids("b", "c", "nobody")), "not_found"),
        (FanIn(ids("a", "b", "a"), id_of("c"), "relates_to"), "duplicate"),
        (FanIn(ids("a") * (MAX_EDGES + 1), id_of("c")), "payload_too_large"),
    ],
)
def test_a_pattern_writes_all_edges_or_none(board, pattern, code):
    before = board.tables()

    assert board.do(pattern).code == code
    assert board.tables() == before


@pytest.mark.rule("board.dependencies")
def test_a_task_has_only_so_many_blockers(board):
    names = [str(number) for number in range(MAX_EDGES)]
    board.write(*map(new, names))
    board.must(FanIn(ids(*names), id_of("a")))

    assert board.link("b", "a").facts.limit == MAX_EDGES


@pytest.mark.rule("board.dependencies")
def test_deleting_an_edge_or_a_blocker_says_what_it_unblocks(board):
    board.must(FanOut(id_of("a"), ids("b", "c")))
    board.link("a", "b", kind="relates_to")

    assert board.do(DeleteEdge(*ids("a", "b"), "blocks")).unblocked == ids("b")
    assert board.do(DeleteEdge(*ids("a", "b"), "blocks")).code == "not_found"
    assert [edge.type for edge in edges.listing(board, id_of("b")).items] == ["relates_to"]
    assert board.do(DeleteTask(id_of("a"))).unblocked == ids("c")
    assert edges.listing(board, id_of("b")).items == edges.listing(board, id_of("c")).items == ()


@pytest.mark.rule("pick.ready")
def test_a_cycle_is_found_through_a_cancelled_ticket(t):
    t.ticket(1)
    t.ticket(2, blocked_by=[1])
    t.begin()
    t.reaches(1, "executing")
    t.user.abort(2)

    t.ticket(1, blocked_by=[2])
    t.begin()
    t.tells("the cycle #1 → #2 → #1")
    t.reaches(1, "finished")


@pytest.mark.rule("board.dependencies")
@pytest.mark.parametrize(
    ("kind", "deleted"),
    [("blocks", ["blocks"]), ("relates_to", ["relates_to"]), (None, ["blocks", "relates_to"])],
)
def test_only_the_named_edges_are_deleted(board, kind, deleted):
    board.link("a", "b")
    board.link("a", "b", kind="relates_to")
    board.link("c", "b")
    delete = DeleteEdge(id_of("a"), id_of("b"), kind)

    assert board.must(delete).edges == tuple(
        Edge(id_of("a"), id_of("b"), each, "terminal" if each == "blocks" else None)
        for each in deleted
    )
    left = tuple(each.task for each in board.task("b").blocked_by)
    assert left == (ids("c") if "blocks" in deleted else ids("a", "c"))
    assert board.do(delete).code == "not_found"
