import pytest

from actors.board import gates
from actors.board.limits import MAX_NOTES
from actors.board.refusals import GateViolation
from actors.board.rows import SCHEMAS, Author, Note
from actors.board.tasks.compose import compose
from actors.board.tasks.ops import Caller, ClaimTask, DeleteNote, Repin, UpdateTask, UpsertNote
from actors.board.tasks.reads import items
from tests.protocol.board_client import ANN, BOB, Client, config_of, fault, id_of

CONFIG = """
[board.schemas.feature]
seats = [{ name = "builder", phase = "work" }, { name = "checker", phase = "review" }]
notes = [
    { key = "scope", role = "queue", required = true, guidance = "Say what.", skill = "scoping" },
    { key = "risks", role = "queue", required = true, guidance = "Say why not.", max_length = 20 },
    { key = "build", role = "work", required = true, seat = "builder" },
    { key = "aside", role = "work" },
    { key = "verdict", role = "review", required = true, independent_of = ["builder"] },
]
[board.traits]
audited.notes = [{ key = "audit", role = "queue", required = true }]
database.resources = [{ key = "db" }]
"""
WAIVED = f"{gates.WAIVER}\nI read it again a day later."
SAME = GateViolation("independence", "same_actor", "verdict", "builder")


def in_mode(mode):
    return f'board.independence = "{mode}"\n{CONFIG}'


@pytest.fixture
def board(t):
    return Client(t, CONFIG)


def missing(refused):
    assert refused.code == "gate_blocked"
    return [note.key for note in refused.facts.missing]


def built(board):
    board.create("a", kind="feature")
    for key in ("scope", "risks", "build"):
        board.note("a", key)
    assert board.send("a", "start", "start").after == "review"


@pytest.mark.rule("board.gates")
def test_start_needs_the_notes_of_its_phase_and_complete_needs_all(board):
    board.create("a", kind="feature")
    board.note("a", "scope", " \n")

    assert missing(board.send("a", "start")) == ["scope", "risks"]
    assert missing(board.send("a", "complete")) == ["scope", "risks", "build", "verdict"]
    board.note("a", "scope")
    board.note("a", "risks")
    started = board.send("a", "start")
    assert (started.expected_notes, started.guidance_key) == (("build", "aside"), "build")
    assert board.send("a", "block", "resume", "cancel", "reopen").after == "queue"
    board.must(DeleteNote(id_of("a"), "risks"))
    assert missing(board.send("a", "start")) == ["risks"]


@pytest.mark.rule("board.envelope")
def test_guidance_comes_one_note_at_a_time(board):
    board.create("a", kind="feature")

    context = items.context(board, id_of("a"))
    assert (context.can_advance, context.missing) == (False, ("scope", "risks"))
    assert (context.guidance_key, context.guidance, context.skill) == (
        "scope",
        "Say what.",
        "scoping",
    )
    assert board.note("a", "scope").guidance_key == "risks"
    assert items.context(board, id_of("a")).guidance == "Say why not."
    assert board.note("a", "risks").guidance_key == ""
    context = items.context(board, id_of("a"))
    assert (context.can_advance, context.next_role, context.guidance) == (True, "work", "")
    assert [note.key for note in context.schema if note.filled] == ["scope", "risks"]


@pytest.mark.rule("board.claims", "board.dependencies", "board.gates", "board.leases")
def test_the_first_check_that_fails_is_the_one_reported(t, board):
    board.create("a", traits=("audited", "database"))
    board.create("blocker", "rival", traits=("database",))
    board.link("blocker", "a")
    board.send("rival", "start")
    board.must(ClaimTask(id_of("a")), BOB)

    assert board.send("a", "reopen", reason="manual").code == "invalid_request"
    assert board.send("a", "reopen").code == "not_claim_holder"
    assert board.send("a", "reopen", by=BOB).code == "invalid_transition"
    assert board.send("a", "start", by=BOB).code == "dependency_unmet"
    board.send("blocker", "cancel")
    assert board.send("a", "start", by=BOB).code == "gate_blocked"
    board.note("a", "audit")
    assert board.send("a", "start", by=BOB).code == "resource_unavailable"


@pytest.mark.rule("board.envelope")
def test_a_note_must_fit_its_schema_and_its_version(board):
    board.create("a", kind="feature")

    assert board.note("a", "risks", "x" * 21).code == "note_too_long"
    assert fault(board.note("a", "risks", role="work")) == ("schema_violation", "/role")
    assert fault(board.note("a", " ")) == ("invalid_request", "/key")
    assert board.note("a", "risks", "x" * 20, expected_version=0).version == 1
    assert board.note("a", "risks", expected_version=0).facts.current_version == 1
    assert board.note("a", "risks", expected_version=1).version == 2
    assert board.do(DeleteNote(id_of("a"), "risks", 1)).code == "version_conflict"
    assert board.do(DeleteNote(id_of("a"), "other")).code == "not_found"


@pytest.mark.rule("board.envelope")
def test_other_notes_never_crowd_out_one_that_a_gate_needs(board):
    board.create("a", kind="feature")
    board.write(*(UpsertNote(id_of("a"), str(key), "work", "x") for key in range(MAX_NOTES)))

    assert board.note("a", "one more").code == "payload_too_large"
    assert board.note("a", "scope").version == 1


@pytest.mark.rule("board.independence")
def test_a_review_by_the_builder_is_warned_of_by_default(board):
    built(board)
    board.note("a", "verdict")

    ended = board.send("a", "start")
    assert (ended.after, ended.warnings) == ("terminal", (SAME,))


@pytest.mark.rule("board.independence")
def test_a_review_by_the_builder_is_refused_until_another_writes_it(board):
    board.configure(in_mode("reject"))
    built(board)
    board.note("a", "verdict")

    for trigger in ("start", "complete"):
        refused = board.send("a", trigger)
        assert (missing(refused), refused.facts.violations) == ([], (SAME,))
    board.note("a", "verdict", by=Caller("bob", verified=False))
    assert [each.finding for each in board.send("a", "start").facts.violations] == ["unverified"]
    board.note("a", "verdict", by=BOB)
    assert board.send("a", "start").warnings == ()


@pytest.mark.parametrize(
    ("mode", "author", "body", "order", "waive", "finding"),
    [
        ("off", Author("ann"), "Fine.", 2, True, None),
        ("reject", Author("ann"), "Fine.", 2, True, "same_actor"),
        ("reject", Author("ann", "builder"), "Fine.", 2, True, "same_actor"),
        ("reject", Author("ann", "checker"), "Fine.", 2, True, None),
        ("reject", Author(), WAIVED, 2, True, "missing_actor"),
        ("reject", Author("ann"), WAIVED, 2, True, None),
        ("reject", Author("ann"), WAIVED, 0, True, "same_actor"),
        ("reject", Author("ann"), WAIVED, 2, False, "same_actor"),
        ("reject", Author("ann"), f"Fine. {WAIVED}", 2, True, "same_actor"),
    ],
)
def test_independence_compares_the_last_writers(mode, author, body, order, waive, finding):
    schema = compose(config_of(in_mode(mode)).board, "feature", ())
    notes = {
        "build": Note("a", "build", "work", "Built.", Author(ANN.principal, "builder"), order=1),
        "verdict": Note("a", "verdict", "review", body, author, order=order),
    }

    gate = gates.check(schema, notes, ("review",), waive=waive)
    assert [each.finding for each in gate.violations] == ([finding] if finding else [])
    assert not gates.check(schema, notes, ("work",), waive=waive).violations
    is_waived = body == WAIVED and not finding
    assert [(each.finding, each.waived) for each in gate.warnings] == [
        ("same_actor", True)
    ] * is_waived


@pytest.mark.rule("board.gates")
def test_a_task_keeps_its_schema_until_it_is_repinned(board):
    board.create("a", kind="feature")
    board.configure(
        'board.schemas.feature.notes = [{ key = "x", role = "queue", required = true }]'
    )
    board.create("b", kind="feature")
    board.must(UpdateTask(id_of("a"), title="Renamed"))

    assert missing(board.send("a", "start")) == ["scope", "risks"]
    assert board.do(Repin(id_of("a"), expected_version=1)).code == "version_conflict"
    assert board.do(Repin(id_of("a"))).schema == board.task("b").schema
    assert missing(board.send("a", "start")) == ["x"]
    assert len(board.read(SCHEMAS)) == 1


@pytest.mark.rule("board.envelope")
@pytest.mark.parametrize("edited", ["", 'board.schemas.feature.lifecycle = "none"'])
def test_a_repin_never_takes_away_the_phase_that_a_task_is_in(board, edited):
    built(board)
    if edited:
        board.send("a", "rework")
    board.configure(edited)

    assert board.do(Repin(id_of("a"))).code == "schema_pinned_conflict"
