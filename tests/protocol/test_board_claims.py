import pytest

from actors.board.messages import ClearLease
from actors.board.tasks.ops import (
    ClaimTask,
    DeleteTask,
    Heartbeat,
    ReleaseClaim,
    Selection,
    UpdateTask,
)
from actors.board.tasks.reads import items, lists
from runtime import DAY, HOUR, MINUTE, SECOND
from tests.protocol.board_client import BOB, USER, Client, fault, id_of, ids

CONFIG = """
[board.schemas.deploy]
default_traits = ["db"]
notes = [{ key = "verdict", role = "review" }]
[board.traits]
db.resources = [{ key = "db" }]
gpu.resources = [{ key = "gpu" }]
quick.resources = [{ key = "db", ttl = "1m" }]
endless.resources = [{ key = "db", ttl = "100h" }]
peek.resources = [{ key = "db", mode = "advisory" }]
[board.resources]
db.ttl = "10m"
"""
A, B = ids("a", "b")


@pytest.fixture
def board(t):
    return Client(t, CONFIG)


@pytest.mark.rule("board.claims")
def test_a_claim_keeps_a_task_for_its_holder_until_it_expires(t, board):
    board.create("a")
    board.must(ClaimTask(A))
    t.passes("5m")

    refused = board.do(ClaimTask(A), BOB)
    assert (refused.code, refused.facts.holder) == ("claim_held", "ann")
    assert round(refused.retry_after / MINUTE) == 10
    assert board.send("a", "start", by=BOB).code == "not_claim_holder"
    for op in (ReleaseClaim(A), Heartbeat(A), DeleteTask(A)):
        assert board.do(op, BOB).code == "not_claim_holder"
    assert board.send("a", "start").after == "work"
    t.passes("10m")
    assert board.do(Heartbeat(A)).code == "not_claim_holder"
    assert board.do(ClaimTask(A), BOB).holder == "bob"
    assert board.do(ReleaseClaim()).task == ""
    assert items.get(board, A).claim.holder == "bob"


@pytest.mark.rule("board.claims")
def test_a_heartbeat_renews_a_claim_for_its_own_time(t, board):
    board.create("a")
    board.must(ClaimTask(A, ttl=MINUTE))

    for beat in (Heartbeat(A), Heartbeat()):
        t.passes("50s")
        board.must(beat)
    t.passes("50s")
    assert board.do(ClaimTask(A), BOB).code == "claim_held"
    t.passes("10s")
    board.must(ClaimTask(A), BOB)


@pytest.mark.rule("board.claims")
def test_a_claim_ends_with_the_next_claim_a_release_or_the_task(board):
    board.create("a", "b")
    board.must(ClaimTask(A))

    assert board.do(ClaimTask(B)).released == A
    assert items.get(board, A).claim is None
    for op, by in ((ReleaseClaim(), BOB), (ReleaseClaim(A), USER)):
        board.must(ClaimTask(A), BOB)
        board.must(op, by)
        assert items.get(board, A).claim is None
    board.send("b", "complete")
    assert board.do(ClaimTask(B)).code == "invalid_request"
    assert board.send("b", "reopen", by=BOB).after == "queue"


@pytest.mark.rule("board.claims", "board.next")
def test_two_who_claim_the_next_task_get_one_each(board):
    board.create("a", "b")
    claim = ClaimTask(select=Selection(order="oldest"))

    assert (board.do(claim).task, board.do(claim, BOB).task) == (A, B)
    assert (board.do(claim, USER).task, board.do(claim, USER).reason) == ("", "claim_held")


@pytest.mark.rule("board.claims")
def test_a_claim_names_one_task_and_a_time_within_bounds(board):
    board.create("a")

    for ttl in (SECOND - 1, DAY + 1):
        assert fault(board.do(ClaimTask(A, ttl=ttl))) == ("invalid_request", "/ttlSeconds")
    for claim in (ClaimTask(), ClaimTask(A, Selection())):
        assert fault(board.do(claim)) == ("invalid_request", "/itemId")


@pytest.mark.rule("board.leases")
def test_leases_are_taken_all_or_none_and_expire(t, board):
    board.create("a", traits=("db",))
    board.create("b", traits=("gpu", "db"))
    board.create("c", traits=("gpu",))
    board.send("a", "start")
    t.passes("4m")

    refused = board.send("b", "start")
    assert (refused.code, refused.facts.resources) == ("resource_unavailable", ("db",))
    assert round(refused.retry_after / MINUTE) == 6
    context = items.context(board, B)
    assert (context.can_advance, context.resource_leases[0].holder_item_id) == (False, A)
    assert board.send("c", "start", "complete").before == "work"
    t.passes("6m")
    assert board.send("b", "start").after == "work"
    assert board.send("a", "block", "resume").code == "resource_unavailable"


@pytest.mark.rule("board.leases")
@pytest.mark.parametrize(
    ("trait", "ttl"), [("quick", MINUTE), ("db", 10 * MINUTE), ("gpu", HOUR), ("endless", DAY)]
)
def test_a_lease_lasts_as_its_trait_or_else_the_registry_says(board, trait, ttl):
    board.create("a", traits=(trait,))
    board.send("a", "start")

    [lease] = lists.leases(board).items
    assert ttl - SECOND < lease.expires_at - board.now <= ttl


@pytest.mark.rule("board.leases")
@pytest.mark.parametrize("way_out", ["start", "complete", "block", "cancel"])
def test_leases_end_on_any_way_out_of_work(board, way_out):
    board.create("a", "b", kind="deploy")

    board.send("a", "start", way_out)
    assert board.send("b", "start").after == "work"


@pytest.mark.rule("board.leases")
def test_an_advisory_key_is_only_logged_and_weakens_no_other(board):
    board.create("a", traits=("peek", "db"))
    board.create("b", traits=("peek",))
    board.send("a", "start")

    assert board.send("b", "start").after == "work"
    assert [lease.holder_item_id for lease in lists.leases(board).items] == [A]
    assert ("advisory-use", "db") in [(e.event, e.summary) for e in items.history(board, B).items]


@pytest.mark.rule("board.leases")
def test_leases_follow_the_traits_of_a_task_in_work(board):
    board.create("a", traits=("db",))
    board.create("b", traits=("gpu",))
    board.send("a", "start")
    board.send("b", "start")
    before = board.tables()

    assert board.do(UpdateTask(B, traits=("db",))).code == "resource_unavailable"
    assert board.tables() == before
    board.must(DeleteTask(A))
    board.must(UpdateTask(B, traits=("db",)), USER)
    assert [(each.key, each.holder_item_id) for each in lists.leases(board).items] == [("db", B)]


@pytest.mark.rule("board.leases")
def test_the_user_clears_a_lease(t, board):
    board.create("a", "b", kind="deploy")
    assert t.ask("board", ClearLease("db")).code == "not_found"
    board.send("a", "start")

    t.ask("board", ClearLease("db"))
    assert board.send("b", "start").after == "work"
    assert items.history(board, id_of("a")).items[0].event == "lease-cleared"
