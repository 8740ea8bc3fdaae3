import pytest

from actors.base.items import Question
from actors.base.words import AbortTicket, ParkTicket
from actors.board.messages import Subscribe
from actors.messages.orchestrator import AwaitTurn
from actors.orchestrator.landing_order import StoppedWaiting
from actors.ports.instructions import Asked, Implement, Plan, Review, WritePlan
from actors.ports.issues import CloseIssue, ReadIssue
from actors.ports.repo import BuiltTrain
from runtime import MINUTE

pytestmark = pytest.mark.usefixtures("by_files")


def behind_a_review(t, takes, *, later="m2", report="reports"):
    """#2 has just begun to wait for #1, which is in review."""
    t.ticket(1, "a.py")
    t.ticket(2, "b.py", milestone=later)
    t.session(f"agent-{later}-2", WritePlan, Plan("Both.", ("a.py", "b.py")), takes="5m")
    t.session("reviewer-m1-1", Review, report, takes=takes)
    t.begin()
    t.expect(AwaitTurn, later="#2", earlier="#1")


def minutes_since(t, then):
    return round((t.now - then) / MINUTE)


def verbs(question):
    return [choice.label.split()[0] for choice in question.choices]


def somebody_pushes(t):
    t.outside.push()


@pytest.mark.rule("wait.before-accept")
def test_wait_before_accept_comes_after_all_the_work(t):
    behind_a_review(t, "40m")

    t.passes("20m")
    assert t.stages(2)[-2:] == ["reviewing", "awaiting_work_review"]


@pytest.mark.rule("wait.poll")
def test_wait_poll_reads_the_issue_twice_a_minute_for_all_who_wait(t):
    t.ticket(1, "a.py", "c.py")
    t.ticket(3, "c.py", milestone="m3")
    t.ticket(2, "a.py", milestone="m2")
    t.session("reviewer-m1-1", Review, takes="50m")
    t.begin()
    t.passes("30m")
    assert len(t.seen(AwaitTurn, earlier="#1")) == 2

    before = len(t.seen(ReadIssue))
    t.passes("10m")
    assert len(t.seen(ReadIssue)) - before == 20


@pytest.mark.rule("wait.poll")
def test_wait_poll_outlasts_failed_reads_and_sees_an_issue_that_someone_closed(t):
    behind_a_review(t, "50m")
    t.fault(ReadIssue, times=3)
    t.passes("5m")

    t.ticket(1, "a.py", state="done")
    t.reaches(2, "accepted", within="40s")


@pytest.mark.rule("wait.poll")
@pytest.mark.parametrize("word", [ParkTicket, AbortTicket])
def test_wait_poll_stops_when_the_later_ticket_is_stopped(t, word):
    behind_a_review(t, "100m")
    t.passes("1m")

    t.user(word("#2"))
    t.passes("1m")
    reads = len(t.seen(ReadIssue))
    t.passes("70m")
    assert len(t.seen(ReadIssue)) == reads
    assert not t.told("stopped waiting")


@pytest.mark.rule("wait.poll", "wait.limit")
def test_wait_poll_keeps_its_clock_across_a_crash(t):
    behind_a_review(t, "100m")
    began = t.now

    t.passes("30m")
    t.crash()
    t.expect(StoppedWaiting, reason="limit")
    assert minutes_since(t, began) == 60


@pytest.mark.rule("wait.landed", "land.carry")
@pytest.mark.parametrize("moves_again", [False, True])
def test_wait_landed_catches_up_at_once_and_leaves_a_later_move_to_the_lander(t, moves_again):
    behind_a_review(t, "20m")

    t.reaches(1, "landed")
    t.reaches(2, "updating_branch", within="1s")
    t.reaches(2, "verifying")
    if moves_again:
        somebody_pushes(t)
    t.expect(CloseIssue, number=1)
    t.reaches(2, "accepted")
    assert (t.expect(BuiltTrain).tip != t.task(2).work.base) == moves_again
    t.reaches(2, "landed")
    assert (t.stages(2).count("verifying"), t.stages(2).count("reviewing")) == (2, 1)


@pytest.mark.rule("wait.landed", "wait.limit")
def test_wait_landed_waits_for_the_close_on_the_same_clock(t):
    t.assume(durations={"ci": "25m"})
    behind_a_review(t, "50m", later="m1")
    began = t.now

    t.tells("has #2 wait again for #1, which did not close in 60 minutes")
    assert minutes_since(t, began) == 60


@pytest.mark.rule("wait.limit")
def test_wait_limit_swaps_its_own_tickets_if_the_earlier_is_far(t):
    t.ticket(1, "a.py")
    t.ticket(2, "b.py")
    t.session("agent-m1-2", WritePlan, Plan("Both.", ("a.py", "b.py")), takes="5m")
    t.session("agent-m1-1", Implement, takes="100m")
    t.begin()

    t.tells("lets #2 land before #1, which did not land in 60 minutes")
    t.settle()
    assert t.landings() == [2, 1]


@pytest.mark.rule("wait.limit", "wait.again")
def test_wait_again_has_a_new_limit(t):
    t.configure(waits={"landing": "20m"})
    behind_a_review(t, "100m", later="m1")
    began = t.now

    t.tells("has #2 wait again for #1, which did not land in 20 minutes")
    t.tells("has #2 wait again for #1")
    assert minutes_since(t, began) == 40


@pytest.mark.rule("wait.limit", "stuck.ask")
def test_wait_limit_comes_early_when_the_earlier_agent_stops(t):
    behind_a_review(t, "20m", report=Asked((Question("user-only", "Which port?"),)))

    t.tells("#2 stopped waiting for #1, which waits on you", within="20m")


@pytest.mark.rule("stuck.ask", "wait.again")
def test_stuck_ask_waits_again_only_on_the_users_word(t):
    t.configure(waits={"landing": "20m"})
    behind_a_review(t, "100m")

    question = t.question("did not land in 20 minutes")
    assert verbs(question) == ["Swap", "Postpone", "Wait"]
    t.passes("30m")
    assert len(t.seen(StoppedWaiting)) == 1
    t.answer("stopped waiting", "Wait again")
    began = t.now
    t.expect(StoppedWaiting)
    t.expect(StoppedWaiting)
    assert minutes_since(t, began) == 20


@pytest.mark.rule("stuck.ask", "order.swap")
def test_stuck_ask_can_swap(t):
    behind_a_review(t, "100m")

    t.answer("stopped waiting", "Swap them")
    t.answer("confirm a swap", "Confirm the swap")
    t.settle()
    assert t.landings() == [2, 1]


@pytest.mark.rule("stuck.ask")
def test_stuck_ask_is_withdrawn_when_the_earlier_ticket_lands(t):
    behind_a_review(t, "100m")
    t.question("stopped waiting")

    t.reaches(1, "landed")
    t.reaches(2, "verifying", within="1m")
    t.passes("1s")
    assert not t.inbox().questions


@pytest.mark.rule("stuck.ask", "wait.again")
def test_stuck_ask_needs_no_answer_if_the_stage_changed(t):
    t.assume(durations={"verify": "20m"})
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", milestone="m2")
    t.session("reviewer-m1-1", Review, takes="50m")
    t.begin()

    t.tells("keeps #2 behind #1, which did not land in 60 minutes but is now accepted")
    assert not t.inbox().questions


@pytest.mark.rule("stuck.ask", "order.start-state")
def test_stuck_ask_follows_an_unknown_start_state(t):
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", milestone="m2")
    t.session("agent-m1-1", Implement, takes="100m")
    t.fault(Subscribe, sender="orchestrator-m2/turn")
    t.begin()

    t.answer("stopped waiting", "Wait again")
    t.tells("has #2 wait for #1, which is executing", within="1m")
    t.user.park(1)
    t.reaches(2, "accepted", within="1m")
    t.reaches(2, "landed", within="5m")


@pytest.mark.rule("stuck.ask")
def test_stuck_ask_offers_no_way_past_a_stack_parent(t):
    t.ticket(1)
    t.ticket(2, milestone="m2", blocked_by=[1])
    t.session("reviewer-m1-1", Review, takes="100m")
    t.begin()

    assert verbs(t.question("stopped waiting")) == ["Wait"]
