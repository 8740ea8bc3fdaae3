"""Runs, seats and decisions, as agents meet them in a batch."""

import uuid
from types import SimpleNamespace

import pytest

from actors.base import words
from actors.base.board_settings import BoardSettings, NoteSpec, Resource, SeatSpec, TaskType, Trait
from actors.base.config import Config
from actors.base.items import Choice, Question
from actors.board.messages import Transition
from actors.board.refusals import RefusalError, Refused
from actors.board.rows import CLAIMS
from actors.board.runs.lookup import find_decision, find_run
from actors.board.runs.rows import RunBudget, Spend
from actors.board.task import LEASES
from actors.board.tasks import guards
from actors.board.tasks import ops as board
from actors.board.tasks.ops import Advance, Caller, ClaimTask, Heartbeat, UpsertNote, Usage, Write
from actors.board.tasks.reads import runs
from actors.board.tasks.run_ops import (
    Acknowledge,
    AnswerDecision,
    Assign,
    CloseRun,
    EndSeat,
    OpenRun,
    PauseRun,
    RaiseDecision,
    ResumeRun,
    UpdateRun,
    Withdraw,
)
from actors.ports.instructions import Asked, Implement

FEATURE = TaskType(
    default_traits=("database",),
    notes=(
        NoteSpec("built", "work", seat="builder"),
        NoteSpec("log", "work", seat="builder", shared=True),
        NoteSpec("verdict", "review", seat="critic"),
    ),
    seats=(
        SeatSpec("builder", "work", enters=True),
        SeatSpec("critic", "review", transitions=("complete", "rework")),
    ),
)
DATABASE = Trait(resources=(Resource("db"),))
CONFIG = Config(board=BoardSettings(schemas={"feature": FEATURE}, traits={"database": DATABASE}))

AGENT, STRANGER = Caller("ann"), Caller("bob")
COORDINATOR = Caller("ann", seat_token="coordinator")
DIRECTOR, HUMAN = Caller("dee", "director"), Caller("user", "human")
OPTIONS = (Choice("sqlite", "SQLite", "One file."), Choice("postgres", "Postgres", "A server."))
A, B, C, RUN = (str(uuid.UUID(letter * 32)) for letter in "abcd")


def send(t, caller, *ops, atomic=False):
    """Gives the last result. Each one before it must have worked."""
    written = t.ask("board", Write(caller, ops, atomic, CONFIG))
    *earlier, last = (element.result for element in written.elements)
    assert not [result for result in earlier if isinstance(result, Refused)]
    return last


def view(t):
    return SimpleNamespace(now=t.now, read=t.simulation.watch.read)


def the_run(t):
    return find_run(view(t), RUN[:8])


def create(t, *tasks, kind="", parent=""):
    send(t, AGENT, *(board.CreateTask(task, f"Task {task[0]}", kind, parent) for task in tasks))


def open_run(t, kind="feature", **budget):
    create(t, A, B, kind=kind)
    return send(t, AGENT, OpenRun(RUN, "coordinator", tasks=(A, B), budget=RunBudget(**budget)))


def assign(t, task, seat, token="spare", **fields):
    """Gives the caller who bears the new token, or the refusal."""
    key = str(uuid.UUID(int=len(t.log)))
    result = send(t, COORDINATOR, Assign(key, token, RUN, task, seat, **fields))
    return result if isinstance(result, Refused) else Caller(result.seat.holder, seat_token=token)


def ask(task="", **fields):
    return RaiseDecision("Which database?", OPTIONS, task=task, **fields)


def faulty_field(refused):
    return refused.code, *(fault.field for fault in refused.facts.fields)


# Seats


@pytest.mark.rule("board.seats")
def test_a_seat_moves_only_its_own_task_and_only_as_its_schema_says(t):
    open_run(t)
    builder, critic = assign(t, A, "builder", "one"), assign(t, A, "critic", "two")

    for caller in (AGENT, critic):
        refused = send(t, caller, Advance(A, "start"))
        assert (refused.code, refused.facts.allowed_seats) == (
            "seat_forbidden",
            ("coordinator", "builder"),
        )
    assert send(t, builder, Advance(B, "start")).code == "seat_forbidden"
    assert send(t, builder, Advance(A, "start")).after == "work"
    assert send(t, builder, Advance(A, "start")).facts.allowed_seats == ("coordinator",)
    assert send(t, builder, Advance(A, "complete")).facts.allowed_seats == ("coordinator", "critic")
    assert send(t, builder, Advance(A, "block")).after == "blocked"
    assert send(t, builder, Advance(A, "resume")).code == "seat_forbidden"
    assert send(t, HUMAN, Advance(A, "resume")).after == "work"
    assert send(t, COORDINATOR, Advance(A, "start")).after == "review"
    assert send(t, critic, Advance(A, "complete")).after == "terminal"


@pytest.mark.rule("board.seats")
def test_a_token_dies_with_a_reassignment_and_works_for_one_principal(t):
    open_run(t)
    old, new = assign(t, A, "builder", "one"), assign(t, A, "builder", "two", principal="bob")

    for caller in (old, Caller("ann", seat_token="two"), Caller("bob", seat_token="coordinator")):
        assert send(t, caller, Advance(A, "start")).code == "unauthenticated"
    assert send(t, new, Advance(A, "start")).after == "work"
    seats = runs.seats(view(t), the_run(t))
    assert [(seat.attempt, seat.outcome) for seat in seats] == [(1, "reassigned"), (2, "")]


@pytest.mark.rule("board.seats")
def test_a_seat_owns_its_notes_unless_they_are_shared(t):
    open_run(t)
    builder, critic = assign(t, A, "builder", "one"), assign(t, A, "critic", "two")

    for caller in (critic, COORDINATOR, STRANGER):
        assert send(t, caller, UpsertNote(A, "built", None, "x")).code == "note_owned_by_other"
    assert send(t, builder, UpsertNote(A, "built", None, "x")).version == 1
    assert send(t, critic, UpsertNote(A, "log", None, "x")).version == 1
    assert send(t, builder, UpsertNote(B, "log", None, "x")).code == "seat_forbidden"


@pytest.mark.rule("board.seats")
def test_a_seat_does_not_cascade_into_a_parent_with_seats(t):
    open_run(t)
    create(t, C, parent=A)
    send(t, COORDINATOR, UpdateRun(RUN, add=(C,)))

    [cascade] = send(t, assign(t, C, "anything"), Advance(C, "start")).cascades
    assert (cascade.stopped_by, t.task(A).phase) == ("seat_forbidden", "queue")


@pytest.mark.rule("board.seats")
def test_closing_ends_seats_and_frees_claims_leases_and_members(t):
    open_run(t)
    builder = assign(t, A, "builder")
    send(t, builder, ClaimTask(A), Advance(A, "start"))
    assert len(view(t).read(LEASES)) == len(view(t).read(CLAIMS)) == 1

    assert send(t, builder, CloseRun(RUN, "cancelled")).code == "seat_forbidden"
    assert send(t, COORDINATOR, CloseRun(RUN)).code == "invalid_run_state"
    assert send(t, COORDINATOR, CloseRun(RUN, "cancelled")).run.state == "closed"
    assert len(view(t).read(LEASES)) == len(view(t).read(CLAIMS)) == 0
    assert send(t, builder, Advance(A, "block")).code == "unauthenticated"
    assert send(t, COORDINATOR, Advance(B, "start")).code == "run_closed"
    assert send(t, STRANGER, Advance(B, "start")).after == "work"


def test_the_end_of_a_seat_replays_although_its_token_is_dead(t):
    open_run(t)
    builder, end = assign(t, A, "builder"), EndSeat(idempotency_key="k")

    assert send(t, builder, end) == send(t, builder, end)
    assert send(t, COORDINATOR, CloseRun(RUN)).run.close_reason == "completed"


def test_a_run_takes_the_tasks_below_its_root_and_none_of_another_run(t):
    create(t, A)
    create(t, B, C, parent=A)

    run = send(t, AGENT, OpenRun(RUN, "coordinator", root=A[:8])).run
    assert [task.id for task in runs.members(view(t), run)] == [B, C]
    assert send(t, AGENT, OpenRun(str(uuid.UUID(int=1)), "x", tasks=(A, C))).code == "duplicate"
    assert list(runs.runs(view(t))) == [run]


def test_a_manual_pause_holds_assignments_until_the_resume(t):
    open_run(t)
    assert send(t, COORDINATOR, ResumeRun(RUN)).code == "invalid_run_state"
    send(t, COORDINATOR, PauseRun(RUN))

    assert assign(t, A, "builder").facts.pause_reason == "manual"
    assert send(t, COORDINATOR, ResumeRun(RUN)).run.state == "open"
    assert isinstance(assign(t, A, "builder"), Caller)


def test_silence_shows_as_stalled_and_no_more(t):
    open_run(t)
    builder = assign(t, A, "builder")

    def is_stalled():
        [seat] = runs.seats(view(t), the_run(t), active_only=True)
        return runs.is_stalled(view(t), the_run(t), seat)

    t.passes("9m")
    assert not is_stalled()
    t.passes("2m")
    assert is_stalled()
    send(t, builder, Heartbeat())
    assert not is_stalled()


@pytest.mark.parametrize(
    ("op", "field"),
    [
        (OpenRun(C, "x"), "/items"),
        (UpdateRun(RUN, budget=RunBudget(tokens=-1)), "/budget"),
        (UpdateRun(RUN, stall_after=0), "/stallAfterSeconds"),
        (Assign(C, "x", RUN, A, "cook"), "/seat"),
        (EndSeat(), "/assignmentId"),
        (Heartbeat(usage=Usage(1)), "/usage"),
        (ask(kind="run-budget"), "/class"),
        (ask(recommended="oracle"), "/recommended"),
        (ask(block=True), "/itemId"),
        (RaiseDecision("Which?", ()), "/options"),
        (RaiseDecision("Which?", OPTIONS * 2), "/options"),
    ],
)
def test_a_bad_argument_is_named(t, op, field):
    open_run(t)

    assert faulty_field(send(t, COORDINATOR, op)) == ("invalid_request", field)


# The frontier


def test_the_frontier_tells_ready_from_in_flight_and_waiting(t):
    tasks = ready, seated, blocked, later, claimed, done = [
        str(uuid.UUID(digit * 32)) for digit in "654321"
    ]
    create(t, *tasks, A)
    send(t, AGENT, board.AddEdge(ready, later), Advance(blocked, "hold"), Advance(done, "complete"))
    send(t, STRANGER, ClaimTask(claimed))
    send(t, AGENT, OpenRun(RUN, "coordinator", tasks=(A, *tasks)))
    assign(t, seated, "builder")

    frontier = runs.frontier(view(t), the_run(t))
    assert frontier.ready == (A, ready)
    assert [seat.task for seat in frontier.in_flight] == [seated]
    assert [(each.task, each.reason, each.on) for each in frontier.waiting] == [
        (blocked, "manual", ()),
        (later, "dependency_unmet", (ready,)),
        (claimed, "claim_held", ("bob",)),
    ]


# Limits


def overspend(t):
    open_run(t, tokens=100)
    builder = assign(t, A, "builder", "one")
    assert not isinstance(send(t, builder, Heartbeat(A, Usage(101))), Refused)
    return builder, the_run(t).pause.decision


@pytest.mark.rule("board.budget")
def test_usage_sums_each_assignments_highest_report_and_must_exceed_the_budget(t):
    open_run(t, microdollars=3_000_000)
    first = assign(t, A, "builder", "one")
    send(t, first, *(Heartbeat(A, Usage(5, dollars)) for dollars in (1.0, 2.0, 2.0, 0.5)))
    second = assign(t, A, "builder", "two")
    send(t, second, Heartbeat(A, Usage(1, 1.0)))
    assert (the_run(t).used, the_run(t).state) == (Spend(6, 3_000_000), "open")

    heard = send(t, second, Heartbeat(A, Usage(1, 1.01)))
    assert (heard.pause_reason, heard.pause_decision) == ("budget", the_run(t).pause.decision)
    t.tells("has used $3.01, and its budget is $3.00")
    send(t, DIRECTOR, AnswerDecision(the_run(t).pause.decision, "extend", amount=2.5))
    assert (runs.spending(the_run(t)), the_run(t).state) == ("$3.01 of $5.50", "open")


@pytest.mark.rule("board.budget")
def test_a_run_over_its_budget_refuses_starts_until_the_answer(t):
    builder, decision = overspend(t)

    for refused in (
        assign(t, B, "builder"),
        send(t, builder, Advance(A, "start")),
        send(t, COORDINATOR, UpdateRun(RUN, budget=RunBudget())),
        send(t, COORDINATOR, ResumeRun(RUN)),
    ):
        facts = refused.facts
        assert (refused.code, facts.pause_reason) == ("run_paused", "budget")
        assert facts.pause_decision_id == decision
    assert not runs.frontier(view(t), the_run(t)).ready
    assert send(t, COORDINATOR, Withdraw(decision)).code == "forbidden"
    assert send(t, COORDINATOR, AnswerDecision(decision, "extend", amount=9)).code == "forbidden"
    for amount in (None, 0.1, float("nan"), float("inf")):
        refused = send(t, DIRECTOR, AnswerDecision(decision, "extend", amount=amount))
        assert faulty_field(refused) == ("invalid_request", "/amount")

    send(t, DIRECTOR, AnswerDecision(decision, "extend", amount=50))
    assert send(t, builder, Advance(A, "start")).after == "work"


@pytest.mark.rule("board.budget")
@pytest.mark.parametrize(
    ("said", "limit"),
    [
        ("a", 200),
        ("Extend", 200),
        ("you decide", 200),
        ("extend: 2k", 2_100),
        ("a) by 1,500 tokens", 1_600),
        ("extend: $5", 100),
        ("extend: just a little", 100),
    ],
)
def test_the_inbox_extends_by_the_amount_said_and_asks_again_in_doubt(t, said, limit):
    _, decision = overspend(t)

    t.answer("over its budget", said)
    t.passes("1s")
    assert the_run(t).limit("tokens") == limit
    assert [each.id != decision for each in t.inbox().questions] == [True] * (limit == 100)


@pytest.mark.rule("board.budget")
def test_stop_closes_the_run(t):
    builder, _ = overspend(t)

    t.answer("over its budget", "Stop")
    t.passes("1s")
    assert the_run(t).close_reason == "budget_exhausted"
    assert send(t, builder, Heartbeat()).code == "unauthenticated"


@pytest.mark.rule("board.budget")
def test_an_attempt_too_many_is_refused_and_pauses_the_run(t):
    open_run(t, attempts_per_seat=1)
    assign(t, A, "builder", "one")

    atomic = send(t, COORDINATOR, Assign(C, "two", RUN, A, "builder"), atomic=True)
    assert (atomic.code, the_run(t).state) == ("invalid_run_state", "open")
    refused = assign(t, A, "builder", "two")
    assert (refused.code, refused.facts.pause_reason) == ("run_paused", "attempts")
    send(t, DIRECTOR, AnswerDecision(refused.facts.pause_decision_id, "allow_one"))
    second = assign(t, A, "builder", "two")
    assert isinstance(second, Caller)

    decision = assign(t, A, "builder", "three").facts.pause_decision_id
    send(t, DIRECTOR, AnswerDecision(decision, "skip_item"))
    frontier = runs.frontier(view(t), the_run(t))
    assert (frontier.ready, frontier.in_flight) == ((B,), ())
    assert assign(t, A, "critic").code == "invalid_request"


def test_a_seat_too_many_is_only_refused(t):
    open_run(t, max_active_seats=1)
    assign(t, A, "builder", "one")

    assert assign(t, B, "builder").code == "run_at_capacity"
    assert the_run(t).state == "open"
    assert isinstance(assign(t, A, "builder", "two"), Caller)


# Decisions


@pytest.mark.rule("board.block", "board.resume")
@pytest.mark.parametrize("door", ["inbox", "op"])
def test_an_answer_closes_a_decision_everywhere_and_resumes_nothing(t, door):
    create(t, A)
    decision = send(t, AGENT, ask(A, block=True)).decision.id
    t.crash()
    assert t.question("Which database?").id == t.task(A).block.decision == decision
    assert send(t, AGENT, Advance(A, "resume")).code == "decision_pending"

    if door == "inbox":
        t.user(words.Say(decision, "b"))
    else:
        send(t, STRANGER, AnswerDecision(decision, "postgres"))
    assert send(t, HUMAN, AnswerDecision(decision, "sqlite")).code == "decision_closed"
    t.crash()
    assert isinstance(t.user(words.Say(decision, "a")), words.Declined)
    assert not t.inbox().questions
    assert find_decision(view(t), decision).ruling.option == "postgres"
    assert t.task(A).phase == "blocked"
    assert send(t, AGENT, Advance(A, "resume")).after == "queue"


def test_a_refused_block_undoes_its_raise(t):
    create(t, A)
    send(t, AGENT, Advance(A, "complete"))

    assert send(t, AGENT, ask(A, block=True, dedupe_key="db")).code == "invalid_transition"
    assert send(t, AGENT, ask(), Advance(A, "start"), atomic=True).code == "invalid_transition"
    t.passes("1m")
    assert not t.told("Which database?")
    assert runs.decisions(view(t), DIRECTOR) == []


def test_one_batch_may_raise_several(t):
    send(t, AGENT, ask(), ask(), ask(), Withdraw("board-2.1"))

    t.passes("1s")
    assert [question.id for question in t.inbox().questions] == ["board-1.1", "board-3.1"]


@pytest.mark.rule("board.block")
def test_a_dedupe_key_gives_the_same_decision_until_that_is_withdrawn(t):
    create(t, A)
    again = ask(A, dedupe_key="db", block=True)
    first = send(t, AGENT, again).decision

    assert send(t, AGENT, again).decision == first
    other = RaiseDecision("Which database?", OPTIONS[:1], task=A, dedupe_key="db")
    assert send(t, AGENT, other).code == "idempotency_mismatch"
    assert send(t, STRANGER, Withdraw(first.id)).code == "forbidden"
    assert send(t, AGENT, Withdraw(first.id)).decision.state == "withdrawn"
    assert runs.decisions_of_task(view(t), A) == []

    second = send(t, AGENT, Advance(A, "resume"), again).decision
    assert second.id != first.id
    send(t, AGENT, AnswerDecision(second.id, text="Neither."), Advance(A, "resume"))
    repeat = send(t, AGENT, again)
    assert (repeat.existed, repeat.decision.state, t.task(A).phase) == (True, "answered", "queue")


@pytest.mark.parametrize(
    ("kind", "answerers"),
    [("question", {"ann", "dee", "user"}), ("deviation", {"dee", "user"}), ("approval", {"user"})],
)
def test_a_class_says_who_acknowledges_and_answers(t, kind, answerers):
    for caller in (AGENT, DIRECTOR, HUMAN, Caller("agent-m1-1", task="#1")):
        decision = send(t, AGENT, ask(kind=kind)).decision.id
        results = (
            send(t, caller, Acknowledge(decision)),
            send(t, caller, AnswerDecision(decision, "sqlite")),
        )
        if caller.principal in answerers:
            assert [result.decision.state for result in results] == ["acknowledged", "answered"]
        else:
            assert [result.code for result in results] == ["forbidden"] * 2


def test_a_deviation_is_overdue_after_four_hours_and_stays_open(t):
    decision = send(t, AGENT, ask(kind="deviation")).decision

    t.passes("239m")
    assert not decision.is_overdue(t.now)
    t.passes("2m")
    assert find_decision(view(t), decision.id).is_overdue(t.now)


def test_an_oversized_question_is_refused_with_the_limit(t):
    refused = send(t, AGENT, RaiseDecision("é" * 2_048, OPTIONS))

    assert (refused.code, refused.facts.limit) == ("payload_too_large", 4_096)


def test_a_tickets_question_reads_as_a_decision_that_only_the_inbox_answers(t):
    t.ticket(1)
    t.session("agent-m1-1", Implement, Asked((Question("user-only", "Which port?"),)))
    t.begin()
    question = t.question("Which port?").id

    [decision] = runs.decisions(view(t), DIRECTOR, find_run(view(t), "m1"))
    assert (decision.id, decision.task, decision.state) == (question, "#1", "open")
    for op in (AnswerDecision(question, text="80"), Acknowledge(question), Withdraw(question)):
        assert send(t, HUMAN, op).code == "forbidden"
    t.answer("Which port?", "8080")
    assert [each.ruling.text for each in runs.decisions_of_task(view(t), "#1")] == ["8080"]


# The director


@pytest.mark.rule("board.director")
def test_the_director_reads_and_answers_and_is_told_to_whom_to_delegate(t):
    open_run(t, kind="")
    create(t, C)
    decision = send(t, AGENT, ask(A, kind="deviation", block=True)).decision

    assert runs.decisions(view(t), DIRECTOR) == [decision]
    with pytest.raises(RefusalError, match="the director lists decisions"):
        runs.decisions(view(t), AGENT)
    send(t, DIRECTOR, AnswerDecision(decision.id, "sqlite"))
    for op in (Advance(A, "resume"), UpsertNote(A, "log", "work", "x"), ask(B, block=True)):
        assert f"delegate it to the coordinator of the run {RUN}" in send(t, DIRECTOR, op).reason
    for op in (Advance(C, "start"), board.CompleteTree(C), ClaimTask(C)):
        assert "delegate it to one background agent" in send(t, DIRECTOR, op).reason
    with pytest.raises(RefusalError, match="delegate"):
        guards.require_no_director(view(t), DIRECTOR, "read a task's context", t.task(A))
    assert isinstance(send(t, COORDINATOR, Advance(A, "resume")), Transition)


@pytest.mark.rule("board.seats")
def test_a_task_that_leaves_its_run_loses_its_seats(t):
    open_run(t)
    builder = assign(t, A, "builder", "one")

    send(t, COORDINATOR, UpdateRun(RUN, remove=(A,)))

    assert isinstance(send(t, builder, Heartbeat(A)), Refused)
    again = send(t, COORDINATOR, UpdateRun(RUN, remove=(A,)))
    assert faulty_field(again) == ("invalid_request", "/removeItems")
    assert send(t, AGENT, Advance(A, "start")).after == "work"


@pytest.mark.rule("board.seats")
def test_a_seat_has_the_id_that_it_was_given_and_needs_work_to_do(t):
    open_run(t, kind="")

    assert send(t, COORDINATOR, Assign(C, "one", RUN, A, "builder")).seat.id == C
    assert send(t, COORDINATOR, Assign(C, "two", RUN, B, "builder")).code == "duplicate"
    send(t, COORDINATOR, Advance(B, "cancel"))
    assert faulty_field(assign(t, B, "builder")) == ("invalid_request", "/itemId")


def test_a_ticket_joins_no_run_of_an_agents(t):
    t.ticket(1, "a.py")
    t.begin()
    t.reaches(1, "planning")
    open_run(t)

    refused = send(t, COORDINATOR, UpdateRun(RUN, add=("#1",)))
    assert faulty_field(refused) == ("invalid_request", "/addItems")
