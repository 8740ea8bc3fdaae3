import pytest

from actors.board.messages import Cascade
from actors.board.tasks.ops import ClaimTask, DeleteTask, UpdateTask
from tests.protocol.board_client import BOB, Client, fault, id_of, ids, new

CONFIG = """
[board.schemas]
reviewed.notes = [{ key = "verdict", role = "review" }]
gated.notes = [
    { key = "scope", role = "queue", required = true },
    { key = "outcome", role = "work", required = true },
]
manual.lifecycle = "manual"
permanent.lifecycle = "permanent"
none.lifecycle = "none"
[board.traits]
database.resources = [{ key = "db" }]
"""


@pytest.fixture
def board(t):
    return Client(t, CONFIG)


def family(board, **story):
    board.create("story", **story)
    board.create("a", "b", parent="story")


def moved(name, to, before="queue"):
    return Cascade(id_of(name), to, before=before)


def stop_of(result):
    [cascade] = result.cascades
    return cascade.stopped_by, *(note.key for note in cascade.missing)


@pytest.mark.rule("board.cascade")
def test_a_parent_follows_the_first_start_the_last_end_and_a_reopen(board):
    board.create("epic")
    family(board, parent="epic")
    board.create("memo", parent="story", kind="none")
    board.must(ClaimTask(id_of("story")), BOB)

    assert board.send("a", "start").cascades == (moved("story", "work"),)
    assert board.send("b", "start").cascades == board.send("a", "complete").cascades == ()
    ends = board.send("b", "cancel").cascades
    assert ends == (moved("story", "terminal", "work"), moved("epic", "terminal"))
    assert fault(board.do(new("c", "story"))) == ("invalid_request", "/parentId")
    assert board.send("a", "reopen").cascades == (moved("story", "work", "terminal"),)
    assert board.task("epic").phase == "terminal"


@pytest.mark.rule("board.cascade")
@pytest.mark.parametrize(
    ("way_in", "phase", "why"),
    [(("start", "start"), "review", "review-pending"), (("block",), "blocked", "blocked")],
)
def test_a_parent_in_review_or_blocked_stays(board, way_in, phase, why):
    family(board, kind="reviewed")
    board.send("story", *way_in)
    board.send("a", "complete")

    assert stop_of(board.send("b", "complete")) == (why,)
    assert (board.task("story").phase, board.task("b").phase) == (phase, "terminal")


@pytest.mark.rule("board.triggers")
@pytest.mark.parametrize("lifecycle", ["manual", "permanent", "none"])
def test_only_an_auto_parent_follows(board, lifecycle):
    family(board, kind=lifecycle)

    results = board.send("a", "start"), board.send("a", "start"), board.send("b", "complete")
    assert [result.cascades for result in results] == [(), (), ()]
    board.send("story", "complete")
    board.create("c", parent="story")


@pytest.mark.rule("board.cascade", "board.gates")
def test_a_cascade_checks_the_parents_notes_but_not_after_a_cancel(board):
    family(board, kind="gated")

    assert stop_of(board.send("a", "start")) == ("gate_blocked", "scope")
    board.note("story", "scope")
    assert board.send("a", "block", "resume").cascades == (moved("story", "work"),)
    board.send("a", "complete")
    assert stop_of(board.send("b", "complete")) == ("gate_blocked", "outcome")
    assert board.send("b", "reopen", "cancel").cascades == (moved("story", "terminal", "work"),)


@pytest.mark.rule("board.cascade", "board.dependencies", "board.leases")
def test_a_cascade_obeys_blockers_and_leases_and_lists_what_it_unblocks(board):
    family(board, traits=("database",))
    board.create("before", "after", traits=("database",))
    board.link("before", "story", until="work")
    board.link("story", "after")

    assert stop_of(board.send("a", "start")) == ("dependency_unmet",)
    board.send("before", "start")
    [stopped] = board.send("b", "start").cascades
    assert (stopped.stopped_by, stopped.resources) == ("resource_unavailable", ("db",))
    assert stopped.retry_after > 0
    board.send("a", "complete")
    assert board.send("b", "complete").unblocked == ids("after")


@pytest.mark.rule("board.cascade")
@pytest.mark.parametrize("leave", [DeleteTask(id_of("b")), UpdateTask(id_of("b"), parent="")])
def test_a_parent_ends_when_its_last_open_child_leaves(board, leave):
    family(board)
    board.create("after")
    board.link("story", "after")
    board.send("a", "complete")

    result = board.do(leave)
    assert (result.cascades, result.unblocked) == ((moved("story", "terminal"),), ids("after"))


@pytest.mark.rule("board.envelope")
def test_a_parent_that_loses_all_its_children_stays(board):
    family(board)

    assert [board.do(DeleteTask(id_of(name))).cascades for name in "ab"] == [(), ()]
    assert board.task("story").phase == "queue"
