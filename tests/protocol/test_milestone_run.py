"""A milestone as a run: its budget, its agents' seats, and its tickets' gate notes."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from actors.base.config import Config
from actors.board.messages import Claim, Move
from actors.board.rows import notes_of
from actors.board.runs.lookup import find_run, held_by_budget
from actors.board.runs.messages import Spent
from actors.board.runs.rows import Spend
from actors.board.tasks.ops import Caller, UpsertNote, Write
from actors.board.tasks.reads import runs
from actors.board.tasks.run_ops import AnswerDecision, CloseRun
from actors.board.tickets import gate_notes
from actors.ports.assistant import Deliver, ReadUsage
from actors.ports.instructions import Implement, Review
from actors.ports.issues import ReadIssue
from actors.ports.repo import Broke, VerifyBase, VerifyHead
from adapters.sim.twins.assistant import MINDS

# In the simulated world, a session's nth instruction takes n times 100,000 tokens.
TICKET = 400_000
OVER = "m1 is over its budget"
HUMAN = Caller("user", "human")

budget = pytest.mark.rule("board.budget")


def view(t):
    return SimpleNamespace(now=t.now, read=t.simulation.watch.read)


def the_run(t):
    return find_run(view(t), "m1")


def begin(t, tickets=3, agents=1, **limits):
    t.configure(limits={"agents": agents}, budget=limits)
    for number in range(1, tickets + 1):
        t.ticket(number, f"{number}.py")
    t.begin()


def count_launches(t):
    """What the twin says that each launch has used, whatever huntaway reads."""
    launches = {}

    def note(_, mind):
        # The twin zeroes an ended launch before the next one begins.
        launches[mind.launch] = max(mind.usage.tokens, launches.get(mind.launch, 0))

    t.simulation.watch.on_write(MINDS, note)
    return launches


def test_without_a_budget_nothing_is_metered(t):
    begin(t, tickets=1)

    t.question("Close the milestone?")
    assert not t.seen(Spent)
    assert (the_run(t).coordinator, the_run(t).close_reason) == ("orchestrator-m1", "completed")


@budget
def test_over_its_budget_a_milestone_finishes_what_is_in_flight_and_starts_no_more(t):
    begin(t, agents=2, dollars=0.5)
    t.question(OVER)
    t.crash()

    t.passes("24h")
    assert (sorted(t.landings()), t.task(3).stage) == ([1, 2], "queued")
    assert runs.spending(held_by_budget(view(t), "m1")) == "$1.60 of $0.50"
    [waiting] = runs.frontier(view(t), the_run(t)).waiting
    assert (waiting.task, waiting.reason) == ("#3", "run_paused")
    assert t.ask("board", Claim("#3", t.task(3).revision, "x", Config())).code == "run_paused"
    assert len(t.told(OVER)) == 1

    t.answer(OVER, "extend: $5")
    t.reaches(3, "finished")
    assert runs.spending(the_run(t)) == "$2.40 of $5.50"


@budget
def test_an_extension_that_is_used_up_already_is_asked_about_again(t):
    begin(t, tokens=100_000)
    t.reaches(1, "finished")

    t.answer(OVER, "extend: 1k")
    t.question("has used 400,000 tokens, and its budget is 101,000 tokens")
    t.passes("1h")
    assert t.task(2).stage == "queued"


@budget
def test_stop_ends_the_orchestrator_after_the_tickets_in_flight_until_the_next_begin(t):
    begin(t, tokens=100_000)
    t.answer(OVER, "Stop")

    t.tells("waits for your word to begin m1 again")
    assert (t.landings(), t.task(2).stage) == ([1], "queued")
    assert not t.is_alive("orchestrator-m1")

    t.begin()
    t.answer(OVER, "extend: 1m")
    t.reaches(3, "finished")
    assert the_run(t).used.tokens == 3 * TICKET


@budget
def test_a_higher_budget_in_the_config_withdraws_the_question_at_the_next_begin(t):
    begin(t, tokens=100_000)
    t.question(OVER)

    t.configure(budget={"tokens": 10 * TICKET})
    t.begin()
    t.reaches(3, "finished")
    assert not [each for each in t.inbox().questions if "budget" in each.event]


@budget
def test_a_budget_that_is_lowered_holds_the_next_start(t):
    begin(t, tokens=10 * TICKET)
    t.reaches(1, "executing")

    t.configure(budget={"tokens": 1})
    t.question(OVER)
    t.passes("5h")
    assert t.task(2).stage == "queued"


@budget
@pytest.mark.parametrize("stops", [False, True])
def test_a_budget_that_the_last_ticket_exceeds_does_not_hold_the_close(t, stops):
    begin(t, tickets=1, tokens=1)
    t.question(OVER)
    if stops:
        t.answer(OVER, "Stop")

    last = t.question("Close the milestone?")
    assert t.inbox().questions == [last]


@budget
def test_a_repair_starts_in_spite_of_the_budget(t):
    t.fault(VerifyHead, Broke("head", "make test", "red"))
    t.fault(VerifyBase, Broke("base", "make test", "red"), times=2)
    begin(t, tickets=2, tokens=1)

    t.reaches(1, "finished")
    assert (t.landings(), t.task(2).stage) == ([3, 1], "queued")


@budget
def test_no_op_steers_a_milestone_or_answers_for_its_budget(t):
    begin(t, tokens=1)
    answer = AnswerDecision(t.question(OVER).id, "extend", amount=5)

    written = t.ask("board", Write(HUMAN, (answer, CloseRun("m1", "cancelled"))))
    assert [element.result.code for element in written.elements] == ["forbidden"] * 2


@pytest.mark.parametrize("fate", ["replaced", "handed-off", "aborted", "crashes", "lost-reading"])
def test_each_launch_counts_in_full_and_once(t, fate):
    t.configure(budget={"tokens": 10**9}, handoff={"after": 1 if fate == "handed-off" else 30})
    t.ticket(1)
    launches = count_launches(t)
    if fate == "replaced":
        t.session("agent-m1-1", Implement, "dies")
    elif fate == "lost-reading":
        t.fault(ReadUsage, times=3)
    t.begin()

    if fate == "replaced":
        t.expect(Deliver, instruction=Implement)
        t.fault(ReadUsage)  # so only the look before the next launch can count its last turn
    elif fate == "aborted":
        t.expect(Deliver, instruction=Implement)
        t.passes("1m")
        t.user.abort(1)
    for _ in range(4 if fate == "crashes" else 0):
        t.expect(ReadUsage)
        t.crash()
    t.question("Close the milestone?")
    assert len(launches) >= {"replaced": 3, "handed-off": 3, "aborted": 1}.get(fate, 2)
    total = sum(launches.values())
    assert the_run(t).used == Spend(total, 2 * total)


def test_an_agent_and_its_reviewer_hold_seats_and_write_the_gate_notes(t):
    begin(t, tickets=1, tokens=10**9)
    t.expect(Deliver, instruction=Review)
    active = runs.frontier(view(t), the_run(t)).in_flight
    assert [seat.holder for seat in active] == ["agent-m1-1", "reviewer-m1-1-1"]

    t.question("Close the milestone?")
    assert [(s.name, s.outcome, s.used.tokens) for s in runs.seats(view(t), the_run(t))] == [
        ("agent", "finished", 300_000),
        ("reviewer", "done", 100_000),
    ]
    authors = {key: note.author.principal for key, note in notes_of(view(t), "#1").items()}
    assert authors == {"plan": "agent-m1-1", "verify": "agent-m1-1", "review": "reviewer-m1-1-1"}


def at_its_accept(t):
    """Gives the accept that the agent would send, while it waits for its last look at the issue."""
    begin(t, tickets=1)
    t.expect(Deliver, instruction=Review)
    t.fault(ReadIssue, None)
    t.expect(ReadIssue)
    return Move("#1", t.task(1).revision, "accept", t.task(1).work)


@pytest.mark.rule("board.gates")
def test_the_accept_needs_a_verify_and_a_review_of_its_very_head(t):
    accept = at_its_accept(t)

    refused = t.ask("board", replace(accept, work=replace(accept.work, head="another")))
    assert refused.code == "gate_blocked"
    assert [note.key for note in refused.facts.missing] == ["verify", "review"]
    assert gate_notes.gate_of(t.task(1), notes_of(view(t), "#1")).is_open


@pytest.mark.rule("board.independence")
def test_a_review_from_the_seat_that_did_the_work_is_refused_whatever_the_config(t):
    t.configure(board={"independence": "off"})
    accept = at_its_accept(t)

    own = replace(accept.work, head="new", patch="new", verified="new", reviewed="new")
    [violation] = t.ask("board", replace(accept, work=own)).facts.violations
    assert (violation.finding, violation.key, violation.seat) == ("same_actor", "review", "agent")
    assert t.task(1).stage == "awaiting_work_review"


def test_a_session_notes_its_ticket_from_its_seat_but_writes_no_gate_note(t):
    begin(t, tickets=1)
    t.reaches(1, "executing")

    notes = UpsertNote("#1", "review", None, "Fine."), UpsertNote("#1", "hint", "work", "Mind x.")
    forged, _ = t.ask("board", Write(Caller("agent-m1-1", task="#1"), notes)).elements
    assert forged.result.code == "note_owned_by_other"
    assert notes_of(view(t), "#1")["hint"].author.seat == "agent"
