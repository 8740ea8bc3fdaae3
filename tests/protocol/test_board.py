import pytest

from actors.base.items import Question, Raise
from actors.board.messages import Trigger
from actors.board.task import TASKS, Block
from actors.board.tasks.ops import AddEdge, Caller, ClaimTask, DeleteTask, Selection, UpdateTask
from actors.board.tasks.reads import items, lists
from actors.board.tickets.queries import Frontier, Waiting, frontier
from actors.ports.instructions import Asked, Implement
from tests.protocol.board_client import USER, Client, fault, id_of, ids, new

CONFIG = """
[board.schemas.reviewed]
notes = [{ key = "verdict", role = "review" }]
[board.schemas.memo]
lifecycle = "none"
"""
TRIGGERS = ("start", "complete", "block", "hold", "resume", "cancel", "reopen", "rework")
LIVE = {"complete": "terminal", "block": "blocked", "hold": "blocked", "cancel": "terminal"}
# For each phase, the triggers that lead to it and where each allowed trigger leads from it.
TABLE = {
    "queue": ((), {"start": "work", **LIVE}),
    "work": (("start",), {"start": "review", **LIVE}),
    "review": (("start", "start"), {"start": "terminal", "rework": "work", **LIVE}),
    "blocked": (("start", "block"), {"resume": "work", "cancel": "terminal"}),
    "terminal": (("complete",), {"reopen": "queue"}),
    "none": ((), {}),
}

pytestmark = pytest.mark.usefixtures("by_files")


@pytest.fixture
def board(t):
    return Client(t, CONFIG)


def asks_the_user(t):
    t.ticket(1)
    t.ticket(2)
    t.session("agent-m1-1", Implement, Asked((Question("user-only", "Which port?"),)))
    t.begin()
    return t.question("Which port?").id


def next_up(board, limit=9, **selection):
    found = lists.next_up(board, Selection(**selection), limit)
    return [each.title for each in found.items] or found.reason


@pytest.mark.rule("board.triggers")
@pytest.mark.parametrize("role", TABLE)
def test_board_triggers_follow_the_table(board, role):
    way_in, allowed = TABLE[role]
    for name in TRIGGERS:
        board.create(name, kind="memo" if role == "none" else "reviewed")
        result = board.send(name, *way_in, name)
        if name in allowed:
            assert (result.before, result.after, result.trigger) == (role, allowed[name], name)
        else:
            assert (result.code, result.facts.from_role) == ("invalid_transition", role)
            assert set(result.facts.allowed) == set(allowed)
        assert board.task(name).role == allowed.get(name, role)


@pytest.mark.rule("board.triggers")
def test_board_triggers_skip_a_review_that_the_task_does_not_have(board):
    board.create("a")

    assert board.send("a", "start", "start").after == "terminal"
    assert board.send("b", "start").code == "not_found"


@pytest.mark.rule("board.triggers")
def test_board_triggers_leave_a_tickets_stages_to_its_agent(t):
    t.ticket(1)
    t.begin()
    t.reaches(1, "executing")

    assert t.ask("board", Trigger("#1", "complete")).code == "invalid_transition"
    assert t.ask("board", Trigger("#1", "block")).code == "invalid_request"


@pytest.mark.rule("board.dependencies")
def test_a_caller_can_only_note_a_ticket_and_depend_on_it(t, board):
    t.ticket(1)
    t.begin()
    t.reaches(1, "executing")
    board.create("a")

    for op in (UpdateTask("#1", title="Mine"), DeleteTask("#1"), ClaimTask("#1"), new("b", "#1")):
        refused = board.do(op, USER)
        assert (refused.code, refused.facts.moved_by) == ("forbidden", "its agent")
    assert board.link("a", "#1").code == "forbidden"
    assert {board.send("#1", name, by=USER).code for name in TRIGGERS} == {"forbidden"}
    assert board.note("#1", "review").code == "note_owned_by_other"
    assert board.note("#1", "hint").version == 1

    board.link("#1", "a")
    assert board.send("a", "start").facts.blockers == ("#1",)
    t.reaches(1, "finished")
    assert board.send("a", "start").after == "work"


@pytest.mark.rule("board.envelope")
def test_a_tickets_session_writes_only_on_its_own_ticket(t, board):
    asks_the_user(t)
    board.create("a", "b")
    session = Caller("agent-m1-1", task="#1")

    assert board.note("#1", "hint", by=session).version == 1
    assert board.note("#2", "hint", by=session).code == "forbidden"
    assert board.send("a", "start", by=session).code == "forbidden"
    for op in (new("c"), AddEdge(*ids("a", "b")), ClaimTask(select=Selection())):
        assert board.do(op, session).code == "forbidden"


@pytest.mark.rule("board.block")
def test_board_block_has_a_reason_that_a_resume_clears(board):
    board.create("a", "b")
    board.send("a", "hold")
    board.send("b", "block", reason="resource")

    assert (board.task("a").block, board.task("b").block) == (Block("manual"), Block("resource"))
    assert fault(board.send("a", "resume", reason="manual")) == ("invalid_request", "/reason")
    assert board.send("a", "resume").after == "queue"
    assert board.task("a").block is None


@pytest.mark.rule("board.block")
def test_board_block_on_a_decision_needs_a_pending_one_of_that_task(t, board):
    decision = asks_the_user(t)
    board.create("a")
    assert t.task(1).block == Block("awaiting_decision", decision)

    for wrong in (decision, "", "nobody-1.1"):
        refused = board.send("a", "block", reason="awaiting_decision", decision=wrong)
        assert fault(refused) == ("invalid_request", "/decisionId")
    assert fault(board.send("a", "block", decision=decision)) == ("invalid_request", "/decisionId")
    t.answer("Which port?", "8080")
    t.passes("1s")
    refused = t.ask("board", Trigger("#1", "block", "awaiting_decision", decision))
    assert refused.code == "invalid_request"


@pytest.mark.rule("board.triggers")
def test_board_block_that_is_refused_undoes_the_raise(t):
    asks_the_user(t)

    question = Question("user-only", "Which host?")
    t.ask("operator-m1/items", Raise("someone", "asks", "", (question,), task="#1", blocks=True))
    t.passes("1s")
    assert not t.told("Which host?")


@pytest.mark.rule("board.resume")
def test_board_resume_is_refused_before_the_answer_and_never_comes_by_itself(t, board):
    decision = asks_the_user(t)
    assert t.ask("board", Trigger("#1", "resume")).code == "decision_pending"
    [entry] = lists.blocked(board).items
    assert (entry.reason, entry.decision_id) == ("awaiting_decision", decision)
    assert entry.resumable is False

    t.fault(Trigger, None, trigger="resume")
    t.answer("Which port?", "8080")
    t.passes("1m")
    assert (t.task(1).phase, items.get(board, "#1").resumable) == ("blocked", True)
    assert t.ask("board", Trigger("#1", "resume")).after == "work"


@pytest.mark.rule("board.next")
def test_board_next_ranks_by_priority_then_complexity_or_by_age(board):
    board.write(
        new("unrated"),
        new("hard", complexity=8),
        new("urgent", priority="high", complexity=9),
        new("simple", complexity=2),
        new("memo", kind="memo"),
    )

    assert next_up(board, limit=1) == ["urgent"]
    assert next_up(board) == ["urgent", "simple", "hard", "unrated"]
    assert next_up(board, order="oldest") == ["unrated", "hard", "urgent", "simple"]
    assert next_up(board, order="newest") == ["simple", "urgent", "hard", "unrated"]
    assert board.do(ClaimTask(select=Selection(order="newest"))).task == id_of("simple")


@pytest.mark.rule("board.next")
def test_board_next_says_why_it_is_empty(t, board):
    assert next_up(board) == ""
    board.create("a", "b", "epic")
    board.create("story", parent="epic")
    board.create("step", parent="story")
    board.link("a", "b")
    board.send("a", "start")
    below = id_of("epic")
    assert next_up(board, ancestor=below, order="oldest") == ["story", "step"]
    assert next_up(board, phase="work") == ["a"]

    board.must(ClaimTask(below), USER)
    assert next_up(board, ancestor=below) == next_up(board) == "claim_held"
    assert board.do(ClaimTask(select=Selection())).reason == "claim_held"
    board.must(DeleteTask(below, recursive=True), USER)
    assert next_up(board) == "dependency_unmet"


@pytest.mark.rule("board.next")
def test_board_next_and_the_frontier_agree_with_the_pick(t, board):
    t.configure(limits={"agents": 1})
    for number in (1, 2, 3, 4):
        t.ticket(number, priority="high" if number == 1 else "none")
    t.ticket(5, blocked_by=[4])
    t.begin()
    t.reaches(1, "executing")
    t.user.park(3)
    t.user.abort(4)

    waiting = (Waiting("#3", "parked", ()), Waiting("#5", "blockers", ("#4",)))
    assert frontier(t.simulation.watch.read(TASKS), "m1") == Frontier(("#2",), ("#1",), waiting)
    assert next_up(board) == ["Ticket 2"]
    assert board.do(ClaimTask(select=Selection())).task == ""
