"""Every select and op, and what bad calls are told, against a real daemon."""

import pytest

from actors.board.limits import MAX_KEY
from adapters.daemon.board_tools.ids import hash_of
from adapters.daemon.board_tools.tools import READS, WRITES
from tests.daemon.board_tools.board import CONFIG, Caller, board_of

OPTIONS = [{"key": "yes", "label": "Go on"}, {"key": "no"}]


@pytest.fixture(scope="module")
def bench():
    with board_of() as bench:
        bench("task", "list")
        yield bench


@pytest.fixture
def ann(bench):
    return Caller(bench)


class Counting(Caller):
    def __init__(self, bench):
        super().__init__(bench, "bea", "human")
        self.unused = {
            (name, kind) for name, tool in (READS | WRITES).items() for kind in tool.kinds
        }

    def __call__(self, tool, /, **arguments):
        self.unused.discard((tool, arguments.get("op") or arguments["select"]))
        return super().__call__(tool, **arguments)


def test_every_select_and_op(bench):
    bea = Counting(bench)
    read, write = bea.read, bea.write
    tree = write(
        "items_write",
        "create_tree",
        items=[{"ref": ref, "title": f"Tree {ref}", "tags": ["tree"]} for ref in "rabcd"],
        deps=[{"from": "a", "to": "b"}],
        notes=[{"itemId": "a", "key": "why", "body": "Because."}],
    )
    root, a, b, c, d = (tree["ids"][ref] for ref in "rabcd")
    assert write("items_write", "update", id=d, priority="high", parentId=None)["version"] == 2
    assert "parentId" not in read("items_read", "get", itemId=d)
    assert write("items_write", "repin", id=d)["id"] == d
    assert read("items_read", "schema", itemId=d) == {"schemaFree": True}
    assert read("items_read", "context", itemId=b)["blockers"] == [a]
    assert read("items_read", "related", itemId=b)["ancestors"][0]["id"] == root[:8]
    assert read("items_read", "search", query="because")["items"][0]["key"] == "why"
    assert read("items_read", "next", ancestorId=root, orderBy="newest")["items"][0]["id"] == c[:8]
    assert read("items_read", "blocked", ancestorId=root)["items"][0]["itemId"] == b[:8]
    assert read("items_read", "overview", ancestorId=root)["counts"] == {"queue": 3}
    page = read("items_read", "list", tag="tree", limit=3)["page"]
    assert (page["total"], page["truncated"]) == (5, True)
    rest = read("items_read", "list", tag="tree", cursor=page["next"])
    assert (len(rest["items"]), rest["page"]) == (2, {"total": 5, "truncated": False})

    assert write("notes_write", "upsert", itemId=a, key="why", body="So.")["version"] == 2
    assert read("notes_read", "get", itemId=a, key="why")["body"] == "So."
    write("notes_write", "delete", itemId=a, key="why")
    assert read("notes_read", "list", itemId=a)["items"] == []

    write("deps_write", "linear", ids=[b, c])
    write("deps_write", "fan_out", toIds=[d], **{"from": a})
    write("deps_write", "fan_in", fromIds=[b, c], to=d)
    cycle = bea.attempt("deps_write", "create", to=a, **{"from": c})["error"]
    assert (cycle["code"], set(cycle["detail"]["path"])) == ("cycle_detected", {a, b, c})
    write("deps_write", "delete", to=d, **{"from": a})
    assert len(read("deps_read", "list", item=d)["items"]) == 2
    assert len(read("deps_read", "graph", item=a)["nodes"]) == 4

    assert write("advance", "claim", select={"ancestorId": root}, ttlSeconds=60)["itemId"] == a
    assert write("advance", "heartbeat")["holder"] == "bea"
    assert "holder" not in write("advance", "release")
    e = bea.create("Migrate", traits=["migration"])
    write("advance", "transition", itemId=e, trigger="start", summary="Go.")
    assert read("items_read", "history", itemId=e)["items"][0]["summary"] == "Go."
    assert read("items_read", "leases")["items"][0]["holderItemId"] == e[:8]
    assert write("items_write", "delete", id=e)["deleted"] == [e]

    run = write("runs_write", "open", rootId=root, budget={"costUsd": 1.5})["runId"]
    write("runs_write", "update", runId=run, addItems=[d], title="Trees")
    assert read("runs_read", "get", runId=run)["members"] == [a, b, c, d]
    assert write("runs_write", "pause", runId=run)["pauseReason"] == "manual"
    assert read("runs_read", "list", state="paused")["items"][0]["budget"] == {"costUsd": 1.5}
    assert write("runs_write", "resume", runId=run)["state"] == "open"
    seat = write("runs_write", "assign", runId=run, itemId=a, seat="builder")
    assert read("runs_read", "frontier", runId=run)["inFlight"][0]["attempt"] == 1
    write("runs_write", "end_seat", assignmentId=seat["assignmentId"], outcome="failed")
    assert read("runs_read", "seats", runId=run)["items"][0]["outcome"] == "failed"
    one, two = (
        write("runs_write", "raise", question=text, options=OPTIONS, itemId=a)["decisionId"]
        for text in ("One?", "Two?")
    )
    assert write("runs_write", "ack", decisionId=one)["state"] == "acknowledged"
    assert write("runs_write", "withdraw", decisionId=two)["state"] == "withdrawn"
    assert read("runs_read", "decisions", runId=run)["page"]["total"] == 1
    write("runs_write", "answer", decisionId=one, option="yes")
    assert read("runs_read", "decision", decisionId=one)["answer"]["option"] == "yes"
    assert write("runs_write", "close", runId=run)["state"] == "closed"
    assert set(write("items_write", "complete_tree", id=root)["ended"]) >= {a, b, c}
    assert bea.unused == set()


@pytest.mark.parametrize(
    ("tool", "call", "code", "field"),
    [
        ("items_read", {}, "invalid_request", "/select"),
        ("items_read", {"select": ["get"]}, "invalid_request", "/select"),
        ("items_read", {"select": "get"}, "invalid_request", "/itemId"),
        ("items_read", {"select": "get", "itemId": 4}, "invalid_request", "/itemId"),
        ("items_read", {"select": "get", "itemId": "4b7"}, "invalid_request", "/itemId"),
        ("items_read", {"select": "get", "args": []}, "invalid_request", "/args"),
        ("items_read", {"select": "next", "limit": 0}, "invalid_request", "/limit"),
        ("items_read", {"select": "next", "role": "done"}, "invalid_request", "/role"),
        ("items_read", {"select": "next", "item_id": "a"}, "unknown_parameter", "/item_id"),
        ("items_read", {"select": "next", "tool": "advance"}, "invalid_request", "/tool"),
        ("advance", {"ops": []}, "invalid_request", "/ops"),
        ("advance", {"ops": [{}], "atomc": True}, "unknown_parameter", "/atomc"),
        ("advance", {"ops": [{"op": "release"}] * 101}, "payload_too_large", "/ops"),
        ("advance", {"ops": [{"op": "fly"}]}, "invalid_request", "/op"),
        ("advance", {"op": "claim", "select": {"rol": 1}}, "unknown_parameter", "/select/rol"),
        ("advance", {"op": "release", "seatToken": ""}, "invalid_request", "/seatToken"),
        ("items_write", {"op": "create", "title": "A", "id": "4b7"}, "invalid_request", "/id"),
        ("items_write", {"op": "create", "title": "A", "tags": [1]}, "invalid_request", "/tags/0"),
        (
            "runs_write",
            {"op": "open", "budget": {"tokens": -1}},
            "invalid_request",
            "/budget/tokens",
        ),
    ],
)
def test_a_bad_call_is_told_its_field(ann, tool, call, code, field):
    envelope = ann(tool, **call)
    error = envelope["data"]["results"][0]["error"] if "data" in envelope else envelope["error"]
    assert (error["code"], error["kind"]) == (code, "permanent")
    assert [each["field"] for each in error["detail"]["fields"]] == [field]
    assert error["fix"]


@pytest.mark.parametrize("bad", [{"title": 5}, {"title": "B", "parentId": "00000000"}])
def test_a_failed_op_spares_the_others_unless_the_batch_is_atomic(ann, bad):
    tag = f"batch-{len(bad)}"
    good = {"op": "create", "title": "A", "tags": [tag]}
    ops = [good, {"op": "create", **bad}, good]

    undone = ann("items_write", ops=ops, atomic=True)
    assert (undone["error"]["index"], "data" in undone) == (1, False)
    assert ann.read("items_read", "list", tag=tag)["items"] == []

    data = ann("items_write", ops=ops)["data"]
    assert [each["ok"] for each in data["results"]] == [True, False, True]
    assert data["results"][1]["error"]["code"] == undone["error"]["code"]
    assert data["summary"] == {"ok": 2, "failed": 1}


def test_ids_that_begin_alike_are_shown_and_asked_for_in_full(ann):
    ids = [ann.create("Twin", id=f"abcdef01{digit}", tags=["twin"]) for digit in "12"]
    assert [each["id"] for each in ann.read("items_read", "list", tag="twin")["items"]] == ids
    error = ann("items_read", select="get", itemId="abcdef01")["error"]
    assert (error["code"], error["detail"]["candidates"]) == ("ambiguous_id", ids)


def test_a_token_is_shown_once_and_only_its_hash_is_kept(bench, ann):
    item, other = (ann.create(title, type="seated") for title in ("Mine", "Yours"))
    opening = {"items": [item, other], "budget": {"tokens": 100}, "idempotencyKey": "once"}
    run = ann.write("runs_write", "open", **opening)
    again = ann.write("runs_write", "open", **opening)
    assert (again["runId"], again["replayed"]) == (run["runId"], True)
    assert "coordinatorToken" not in again

    seat = {"runId": run["runId"], "itemId": item, "seat": "builder", "principal": "bob"}
    token = ann.write("runs_write", "assign", seatToken=run["coordinatorToken"], **seat)[
        "seatToken"
    ]
    bob, start = Caller(bench, "bob"), {"trigger": "start", "seatToken": token}
    refused = bob.attempt("advance", "transition", itemId=other, **start)["error"]
    assert (refused["code"], refused["detail"]["allowedSeats"][0]) == (
        "seat_forbidden",
        "coordinator",
    )
    stolen = ann.attempt("advance", "transition", itemId=item, **start)
    assert stolen["error"]["code"] == "unauthenticated"
    bob.write("advance", "transition", itemId=item, **start)
    bob.write("advance", "heartbeat", usage={"tokens": 150}, seatToken=token)

    [budget] = [each for each in bench.status().budgets if each.run == run["runId"]]
    assert (budget.state, budget.spending) == ("paused", "150 tokens of 100 tokens")
    assert "pauses at 150 tokens" in " ".join(bench("log").split())
    kept = b"".join(path.read_bytes() for path in bench.home.state.rglob("*") if path.is_file())
    assert hash_of(token).encode() in kept
    assert token.encode() not in kept
    assert run["coordinatorToken"].encode() not in kept


def test_a_second_name_does_not_prove_a_second_writer(bench, ann):
    def findings(reviewer):
        item = ann.create("Checked", type="checked")
        ann.write("notes_write", "upsert", itemId=item, key="changes", body="Some.")
        reviewer.write("notes_write", "upsert", itemId=item, key="verdict", body="Good.")
        ended = ann.write("advance", "transition", itemId=item, trigger="complete")
        return [each["finding"] for each in ended["warnings"]]

    assert (findings(ann), findings(Caller(bench, "bob"))) == (["same_actor"], ["unverified"])


def test_an_idempotency_key_has_the_boards_limit(ann):
    ann.create("Long", idempotencyKey="k" * MAX_KEY)
    error = ann.attempt("advance", "release", idempotencyKey="k" * (MAX_KEY + 1))["error"]
    assert (error["code"], error["detail"]["limit"]) == ("payload_too_large", MAX_KEY)


def test_a_broken_config_stops_writes_and_no_reads(bench, ann):
    bench.home.config.write_text("[board\n")
    try:
        error = ann("items_write", op="create", title="A")["error"]
        assert (error["code"], "huntaway.toml" in error["message"]) == ("config_invalid", True)
        assert ann("items_read", select="list")["ok"]
    finally:
        bench.home.config.write_text(CONFIG)
