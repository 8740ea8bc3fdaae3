import pytest

from actors.base.items import Question
from actors.base.words import Declined, Heard
from actors.messages.orchestrator import AwaitTurn, ClaimFiles, DropFiles
from actors.ports.assistant import Deliver
from actors.ports.instructions import Asked, Implement, Plan, Review, WritePlan
from actors.ports.repo import Merge, VerifyCommit

NEEDS_THE_USER = Asked((Question("user-only", "Which port?"),))

pytestmark = pytest.mark.usefixtures("by_files")


def two_milestones(t, second="m2"):
    """Both change a.py, and #1 takes three hours to write."""
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", milestone=second)
    t.session("agent-m1-1", Implement, takes="3h")
    t.begin()


def one_milestone(t, *, optional=()):
    """The plan of #2 strays into the file of #1."""
    t.ticket(1, "a.py")
    t.ticket(2, "b.py")
    t.session("agent-m1-2", WritePlan, Plan("Both.", ("a.py", "b.py"), optional), takes="5m")


def notes(t, session):
    return t.seen(Deliver, session=session, instruction=Implement)[0].instruction.notes


def somebody_pushes(t):
    t.outside.push()


@pytest.mark.rule("order.files")
def test_order_files_drops_a_shared_file_that_is_not_needed(t):
    one_milestone(t, optional=("a.py",))
    t.begin()

    t.expect(DropFiles, files=("a.py",))
    t.reaches(2, "refining")
    t.reaches(2, "executing")
    assert (t.task(2).files, t.task(2).after) == (("b.py",), ())


@pytest.mark.rule("order.files", "order.overlap")
def test_order_files_gives_a_needed_file_an_order(t):
    one_milestone(t)
    t.begin()

    t.reaches(2, "approved")
    t.expect(ClaimFiles, task="#2", files=("a.py", "b.py"))
    t.settle()
    assert notes(t, "agent-m1-2") == ("#1 also changes a.py. #1 lands first.",)
    assert t.landings() == [1, 2]


@pytest.mark.rule("order.overlap")
def test_order_overlap_puts_the_earlier_milestone_first_though_it_starts_later(t):
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", milestone="m2")
    t.begin("m2")
    t.reaches(2, "executing")

    t.begin("m1")
    t.reaches(1, "provisioning")
    assert t.task(2).after == ("#1",)
    t.settle()
    assert notes(t, "agent-m1-1") == ("#2 also changes a.py. This ticket lands first.",)
    assert t.landings() == [1, 2]


@pytest.mark.rule("pick.stack")
@pytest.mark.parametrize("parent", ["m2", "docs"])
def test_order_overlap_and_the_docs_rule_give_way_to_a_stack(t, parent):
    t.ticket(1, "a.py", blocked_by=[2])
    t.ticket(2, "a.py", milestone=parent)
    t.session(f"reviewer-{parent}-2", Review, takes="40m")
    t.begin()

    t.settle()
    assert notes(t, "agent-m1-1") == ("#2 also changes a.py. #2 lands first.",)
    assert t.landings() == [2, 1]


@pytest.mark.rule("order.no-cycle")
def test_order_no_cycle_refuses_a_swap_with_its_path(t):
    for number in (1, 2, 3):
        t.ticket(number, "a.py", milestone=f"m{number}")
    t.begin()
    t.passes("10m")

    refusal = t.user.swap(3, 1)
    assert refusal == Declined("That would close the cycle #3 → #2 → #1 → #3.")


@pytest.mark.rule("order.no-cycle")
def test_order_no_cycle_turns_a_new_order_round(t):
    t.ticket(1, "a.py", blocked_by=[3])
    t.ticket(3, "b.py", milestone="m3")
    t.milestone("M4")
    t.ticket(4, "a.py", "b.py", milestone="m4")
    t.session("reviewer-m3-3", Review, takes="1h")
    t.begin()
    t.passes("10m")

    t.user.swap(4, 3)
    t.reaches(1, "provisioning")
    assert t.task(1).after == ("#4",)
    t.settle()
    assert t.landings() == [4, 3, 1]


@pytest.mark.rule("order.no-cycle")
def test_order_no_cycle_lets_a_new_blocker_win_over_an_order(t):
    two_milestones(t)
    t.expect(AwaitTurn, later="#2")

    t.ticket(1, "a.py", blocked_by=[2])
    t.begin("m1")
    t.reaches(2, "accepted", within="1m")
    t.reaches(2, "landed", within="5m")
    t.settle()
    assert t.landings() == [2, 1]


@pytest.mark.rule("order.swap")
def test_order_no_cycle_keeps_a_swap_through_a_second_approval(t):
    two_milestones(t)
    t.passes("10m")

    t.user.swap(2, 1)
    t.reaches(2, "verifying")
    t.user.tell("agent-m2-2", "Add a test.")
    t.reaches(2, "refining")
    t.reaches(2, "executing")
    assert (t.task(1).after, t.task(2).after) == (("#2",), ())


@pytest.mark.rule("order.overtake")
def test_order_overtake_puts_nothing_ahead_of_an_accepted_ticket(t):
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", milestone="m2")
    t.fault(Merge)
    t.begin("m2")
    t.question("Could not merge")

    t.begin("m1")
    t.reaches(1, "provisioning")
    assert t.task(1).after == ("#2",)
    assert t.user.swap(1, 2) == Declined("#2 is accepted.")


@pytest.mark.rule("order.overtake")
def test_order_overtake_puts_nothing_ahead_of_a_ticket_in_a_train(t):
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", milestone="m2")
    t.begin("m2")
    t.expect(VerifyCommit)

    t.begin("m1")
    t.reaches(1, "provisioning")
    assert t.user.swap(1, 2) == Declined("#2 is accepted.")


@pytest.mark.rule("order.overlap")
@pytest.mark.parametrize(("in_train", "parked"), [(1, 2), (2, 1)])
def test_order_overtake_spares_a_train_from_an_accepted_ticket_that_comes_back(t, in_train, parked):
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", milestone="m2")
    t.fault(Merge)
    t.begin(f"m{parked}")
    t.answer("Could not merge", "Park it")
    t.begin(f"m{in_train}")
    t.reaches(in_train, "accepted")
    t.expect(VerifyCommit)

    t.user.retry(parked)
    t.settle()
    assert t.landings() == [in_train, parked]


@pytest.mark.rule("order.overtake")
@pytest.mark.parametrize("ci", ["4m", "10s"])
def test_order_overtake_happens_at_most_twice_to_a_waiting_ticket(t, ci):
    t.assume(durations={"ci": ci})
    t.configure(limits={"agents": 2})
    for number in range(1, 9):
        t.ticket(number, "a.py" if number % 2 else "b.py")
    t.ticket(9, "a.py", "b.py", milestone="m2")
    t.session("agent-m1-1", Implement, takes="20m")
    t.session("agent-m1-2", Implement, takes="30m")
    t.begin()

    t.settle()
    assert t.landings().index(9) <= 4


@pytest.mark.rule("order.docs")
def test_order_docs_sets_no_order_and_the_second_to_land_updates_for_a_conflict(t):
    t.assume(chances={"conflict": 1.0})
    two_milestones(t, second="docs")

    t.reaches(2, "landed", within="30m")
    t.reaches(1, "updating_branch")
    t.reaches(1, "landed")
    assert "There is no landing order" in notes(t, "agent-docs-2")[0]
    assert not t.seen(AwaitTurn)


@pytest.mark.rule("order.start-state")
def test_order_start_state_tells_once_that_the_earlier_ticket_is_far(t):
    two_milestones(t)

    t.tells("has #2 wait for #1, which is executing")
    t.settle()
    assert len(t.told("has #2 wait")) == 1


@pytest.mark.rule("order.start-state")
def test_order_start_state_says_nothing_of_a_ticket_that_is_about_to_land(t):
    t.configure(landing={"mode": "pull-request", "merged_by": "huntaway"})  # it updates to push
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", milestone="m2")
    t.session("reviewer-m1-1", Review, takes="30m")
    t.begin()
    t.expect(AwaitTurn, later="#2")

    somebody_pushes(t)
    t.settle()
    assert t.landings() == [1, 2]
    assert t.stages(1).count("verifying") == 2
    assert not t.told("has #2 wait")


@pytest.mark.rule("order.swap-at-once", "order.swap")
def test_order_swap_at_once_when_the_earlier_agent_comes_to_wait_on_the_user(t):
    one_milestone(t)
    t.session("agent-m1-1", Implement, NEEDS_THE_USER, takes="30m")
    t.begin()

    t.expect(AwaitTurn, later="#2")
    t.tells("Which port?")
    t.reaches(2, "accepted", within="1m")
    t.reaches(2, "landed", within="5m")
    assert t.told("lets #2 land before #1, which waits on you")
    t.settle()
    assert t.landings() == [2, 1]


@pytest.mark.rule("order.swap-at-once")
def test_order_swap_at_once_waits_until_the_later_ticket_can_go_on(t):
    one_milestone(t)
    t.session("agent-m1-1", Implement, NEEDS_THE_USER, takes="5m")
    t.begin()

    t.reaches(2, "reviewing")
    assert t.told("Which port?")
    assert t.task(2).after == ("#1",)
    t.reaches(2, "accepted", within="5m")
    t.reaches(2, "landed", within="5m")


@pytest.mark.rule("wait.before-accept")
def test_order_swap_at_once_never_swaps_a_stack_nor_repeats_itself(t):
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", blocked_by=[1])
    t.session("reviewer-m1-1", Review, NEEDS_THE_USER)
    t.begin()

    t.passes("5h")
    assert t.task(2).stage == "awaiting_work_review"
    assert not t.told("#2")
    t.settle()
    assert t.landings() == [1, 2]


@pytest.mark.rule("order.swap", "order.user-swap")
def test_order_swap_makes_the_tickets_trade_places(t):
    two_milestones(t)
    t.expect(AwaitTurn, later="#2")

    assert t.user.swap(2, 1) == Heard("#2 lands before #1.")
    assert t.task(1).after == ("#2",)
    t.crash()
    t.reaches(2, "accepted", within="1m")
    t.settle()
    assert t.landings() == [2, 1]


@pytest.mark.rule("order.user-swap")
def test_order_user_swap_is_the_only_swap_across_milestones(t):
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", milestone="m2")
    t.session("agent-m1-1", Implement, NEEDS_THE_USER)
    t.begin()

    t.passes("5h")
    assert not t.landings()
    assert t.user.swap(1, 2) == Declined("#1 does not wait for #2.")
    assert t.user.swap(2, 7) == Declined("The board has no task #7.")
    t.user.swap(2, 1)
    t.reaches(2, "accepted", within="1m")
    t.reaches(2, "landed", within="5m")


@pytest.mark.rule("pick.defer")
def test_order_postpone_by_parking_lets_the_later_ticket_go_on(t):
    two_milestones(t)
    t.expect(AwaitTurn, later="#2")

    t.user.park(1)
    t.reaches(2, "accepted", within="1m")


@pytest.mark.rule("order.postpone")
def test_order_postpone_as_an_answer_parks_the_earlier_ticket(t):
    t.ticket(1, "a.py")
    t.ticket(2, "a.py", milestone="m2")
    t.session("reviewer-m1-1", Review, takes="100m")
    t.begin()

    t.answer("stopped waiting", "Postpone #1")
    t.reaches(2, "accepted", within="1m")
    t.reaches(2, "landed", within="5m")
    assert t.task(1).parked
    assert t.told("has parked #1, so #2 goes on")
