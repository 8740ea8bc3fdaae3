import json

import msgspec
import pytest

from actors.board.limits import MAX_HISTORY
from actors.board.refusals import RefusalError
from actors.board.tasks.ops import Advance, Linear
from actors.board.tasks.reads import edges, items, lists, notes
from actors.board.tasks.reads.lists import Filter
from runtime import View
from tests.protocol.board_client import Client, id_of, ids, new

CONFIG = """
[board.schemas.feature]
default_traits = ["careful"]
notes = [{ key = "scope", role = "queue", description = "Of the type" }]
[board.traits.careful]
notes = [{ key = "scope", role = "queue", required = true }, { key = "tests", role = "work" }]
seats = [{ name = "builder", phase = "work", enters = true }]
resources = [{ key = "db", ttl = "90s" }]
dispatch.queue = { model = "small" }
"""
EPIC, LOGIN, LOGOUT, DOCS = ids("epic", "login", "logout", "docs")


@pytest.fixture
def board(t):
    board = Client(t, CONFIG)
    written = board.write(
        new("epic", body="All about OAuth login."),
        new("login", "epic", title="OAuth login", kind="feature", tags=("auth",), priority="high"),
        new("logout", "epic"),
        new("docs"),
        Linear((LOGIN, LOGOUT, DOCS)),
    )
    assert not written.failed
    return board


def on_the_wire(view):
    return json.loads(msgspec.json.encode(view))


def ids_in(listing):
    return tuple(getattr(entry, "id", None) or entry.item_id for entry in listing.items)


def code_of(read, *arguments, **options):
    with pytest.raises(RefusalError) as raised:
        read(*arguments, **options)
    return raised.value.refused.code


def test_a_view_has_the_wires_names_and_no_nulls(board):
    board.send("logout", "hold", reason="resource")
    shown = on_the_wire(items.get(board, LOGOUT[:8]))
    shown.pop("createdAt", None)

    assert shown == {
        "id": LOGOUT,
        "title": "logout",
        "role": "blocked",
        "priority": "none",
        "version": 3,
        "parentId": EPIC,
        "blockedReason": "resource",
        "previousRole": "queue",
    }


def test_a_schema_is_its_type_with_its_traits(board):
    schema = items.schema(board, LOGIN)

    assert [(note.key, note.required) for note in schema.notes] == [
        ("scope", False),
        ("tests", False),
    ]
    assert (schema.seats[0].name, schema.resources[0].ttl_seconds) == ("builder", 90)
    assert items.context(board, LOGIN).dispatch == {"model": "small"}
    assert on_the_wire(items.schema(board, DOCS)) == {"schemaFree": True}
    assert items.context(board, EPIC).can_advance
    assert not items.context(board, DOCS).can_advance


def test_a_search_puts_titles_first_and_notes_last(board):
    board.note("docs", "draft", "x " * 200 + "The LOGIN uses oauth.")

    found = lists.search(board, "login OAUTH")
    assert ids_in(found) == (LOGIN, EPIC, DOCS)
    assert found.items[-1].snippet.endswith("The LOGIN uses oauth.")
    assert ids_in(lists.search(board, "login", ["note"])) == (DOCS,)
    assert ids_in(lists.search(board, "login .*")) == ()
    assert code_of(lists.search, board, " ") == "invalid_request"


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        (Filter(), (EPIC, LOGIN, LOGOUT, DOCS)),
        (Filter(role="work"), ()),
        (Filter(kind="feature"), (LOGIN,)),
        (Filter(tag="auth"), (LOGIN,)),
        (Filter(parent=EPIC[:8]), (LOGIN, LOGOUT)),
        (Filter(ancestor=EPIC, priority="none"), (LOGOUT,)),
    ],
)
def test_a_list_is_filtered(board, wanted, found):
    assert ids_in(lists.listing(board, wanted)) == found


def test_a_list_comes_in_pages(board):
    first = lists.listing(board, Filter(), 3)
    rest = lists.listing(board, Filter(), 3, first.page.next)

    assert (first.page.total, first.page.truncated, rest.page.truncated) == (4, True, False)
    assert ids_in(first) + ids_in(rest) == (EPIC, LOGIN, LOGOUT, DOCS)
    assert code_of(lists.listing, board, Filter(), cursor="-1") == "invalid_cursor"
    assert code_of(lists.listing, board, Filter(), 0) == "invalid_request"


def test_blocked_tells_a_block_from_a_wait(board):
    board.send("login", "block")

    explicit, waiting = lists.blocked(board, EPIC).items
    assert (explicit.block_type, explicit.reason, explicit.resumable) == (
        "explicit",
        "manual",
        None,
    )
    [blocker] = waiting.blockers
    assert (waiting.block_type, blocker.item_id) == ("dependency", LOGIN)
    assert (blocker.threshold, blocker.satisfied) == ("terminal", False)


def test_the_overview_counts_what_is_below_each_root(board):
    board.send("login", "start")

    overview = lists.overview(board)
    assert overview.counts == {"work": 2, "queue": 2}
    branches = [(branch.item.id, branch.counts) for branch in overview.items]
    assert branches == [(EPIC, {"work": 1, "queue": 1}), (DOCS, {})]
    assert [branch.item.id for branch in lists.overview(board, EPIC).items] == [LOGIN, LOGOUT]


def test_related_and_the_graph_follow_edges_both_ways(board):
    board.link("epic", "logout", kind="relates_to")

    related = items.related(board, LOGOUT)
    kin = related.ancestors, related.blockers, related.dependents, related.relates_to
    assert [each.id for [each] in kin] == [EPIC, LOGIN, DOCS, EPIC]
    assert ids_in(items.related(board, EPIC).children) == (LOGIN, LOGOUT)
    graph = edges.graph(board, DOCS)
    assert [each.id for each in graph.nodes] == [DOCS, LOGOUT, LOGIN, EPIC]
    assert (len(graph.edges), graph.truncated) == (3, False)
    edge = {"from": LOGOUT, "to": DOCS, "type": "blocks", "unblockAt": "terminal"}
    assert on_the_wire(edges.listing(board, DOCS))["items"] == [edge | {"satisfied": False}]


def test_a_large_graph_is_cut_short(board, monkeypatch):
    monkeypatch.setattr(edges, "MAX_GRAPH", 2)

    graph = edges.graph(board, DOCS)
    assert (len(graph.nodes), len(graph.edges), graph.truncated) == (2, 1, True)


def test_history_says_who_did_what_and_keeps_the_newest(board):
    board.send("login", "start", summary="Began with the form.")

    started, created = items.history(board, LOGIN).items
    assert (created.event, started.event, started.by) == ("created", "start", "ann")
    assert (started.new_role, started.summary) == ("work", "Began with the form.")
    assert items.history(board, EPIC).items[0].event == "cascade"
    board.write(*[Advance(LOGIN, "hold"), Advance(LOGIN, "resume")] * (MAX_HISTORY // 2))
    past = items.history(board, LOGIN)
    assert (past.page.total, past.dropped, past.items[0].event) == (MAX_HISTORY, 2, "resume")


def test_notes_are_listed_as_they_were_created(board):
    for key in ("tests", "scope", "tests"):
        board.note("login", key, f"On {key}.")

    assert [note.key for note in notes.listing(board, LOGIN).items] == ["tests", "scope"]
    assert [note.key for note in notes.listing(board, LOGIN, "queue").items] == ["scope"]
    note = notes.get(board, LOGIN, "tests")
    assert (note.body, note.role, note.version, note.author) == ("On tests.", "work", 2, "ann")
    assert code_of(notes.get, board, LOGIN, "other") == "not_found"


def test_every_read_takes_a_ticket(t):
    t.ticket(1, title="Read quoted fields")
    t.ticket(2, blocked_by=[1])
    t.begin()
    t.reaches(1, "executing")
    board = Client(t)

    context = items.context(board, id_of("#1"))
    assert (context.item.type, context.item.stage) == ("ticket", "executing")
    assert (context.item.moved_by, context.item.claim.holder) == ("its agent", "agent-m1-1")
    assert (context.can_advance, context.allowed) == (False, ())
    assert context.missing[-2:] == ("verify", "review")
    assert items.schema(board, "#1").independence == "reject"
    assert items.history(board, "#1").items[0].new_role == "work"
    assert ids_in(lists.search(board, "quoted", ["item"])) == ("#1",)
    assert ids_in(lists.blocked(board)) == ("#2",)
    assert lists.overview(board).counts == {"work": 1, "queue": 1}
    assert [each.id for each in items.related(board, "#1").dependents] == ["#2"]
    assert [each.id for each in edges.graph(board, "#2").nodes] == ["#2", "#1"]


@pytest.mark.parametrize(
    ("wanted", "total", "most_read"),
    [(Filter(), 24, 2), (Filter(role="queue"), 24, 2), (Filter(role="queue", tag="auth"), 1, 1)],
)
def test_a_list_reads_only_its_page_or_its_narrowest_group(
    board, monkeypatch, wanted, total, most_read
):
    board.create(*"abcdefghijklmnopqrst")
    read, scan = [], View.scan
    monkeypatch.setattr(View, "scan", lambda *where: (read.append(t) or t for t in scan(*where)))

    assert (lists.listing(board, wanted, 2).page.total, len(read)) == (total, most_read)
