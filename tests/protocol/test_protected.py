"""A base branch that GitHub protects."""

import pytest
from msgspec.structs import replace

from actors.lander.last_look import Looked
from actors.lander.queue import ready_tickets
from actors.ports.assistant import Deliver
from actors.ports.forge import (
    Checks,
    Dequeue,
    Enqueue,
    MergePull,
    OpenPull,
    Protection,
    ReadChecks,
    ReadProtection,
    ReadStanding,
)
from actors.ports.instructions import (
    Dismissal,
    Dismissals,
    Findings,
    Implement,
    Review,
    WeighFindings,
)
from actors.ports.repo import BuiltTrain, CreateWorktree, Merge, Passed, Publish, VerifyCommit
from adapters.sim.twins.pulls import PULLS, Protect
from runtime import Failed, Unknown

READY = "is ready to merge"

pytestmark = pytest.mark.rule("week.protected")


@pytest.fixture(autouse=True)
def _ticket(t):
    t.ticket(1, "a.py")
    t.configure(landing={"merged_by": "huntaway"})


def protect(t, ejections=0, **rules):
    t.happens("tracker", Protect(Protection(pull_request=True, **rules), ejections=ejections))


def feedback(t):
    return [line for d in t.seen(Deliver, instruction=Implement) for line in d.instruction.notes]


def test_the_protection_picks_pull_requests_and_their_method(t):
    protect(t, methods=("rebase",))
    t.begin()

    t.expect(MergePull, method="rebase")
    t.reaches(1, "finished")
    assert not t.seen(Merge)


@pytest.mark.parametrize(("key", "value"), [("mode", "direct"), ("method", "merge")])
def test_a_forbidden_config_is_told_before_any_work_and_can_be_mended(t, key, value):
    t.configure(landing={key: value})
    protect(t, methods=("squash",))
    t.begin()

    t.question(f'landing.{key} is "{value}"')
    assert not t.seen(CreateWorktree)
    t.configure(landing={key: "auto"})
    t.answer("It cannot land", "Try again")
    t.expect(MergePull, method="squash")
    t.reaches(1, "finished")


def test_a_protection_that_cannot_be_read_is_not_taken_for_none(t):
    t.fault(ReadProtection, Failed("no login"))
    protect(t)
    t.begin()

    t.answer("Could not read the protection", "Try again")
    t.reaches(1, "finished")
    assert t.stages(1).index("failed") < t.stages(1).index("provisioning")


def test_a_protection_that_is_set_in_mid_ticket_is_kept(t):
    t.begin()
    t.reaches(1, "executing")
    protect(t)

    t.expect(OpenPull)
    t.reaches(1, "finished")
    assert not t.seen(Merge)


def test_a_ready_pull_request_is_a_question_with_its_files_and_findings(t):
    t.configure(landing={"merged_by": "user"})
    t.session("reviewer", Review, Findings(("A leak.", "A long name.")))
    t.session("reviewer", Review, Findings(()))
    t.session("agent", WeighFindings, Dismissals((Dismissal(2, "It is the usual one."),)))
    protect(t, reviews=1)
    t.begin()

    assert t.question(READY).event.splitlines()[1:-1] == [
        "It changes a.py. `huntaway review 1` shows the change.",
        "Found in review, and mended:",
        "- A leak.",
        "Found in review, and dismissed:",
        "- A long name.",
        "  The author disputes it: It is the usual one.",
        "  The reviewer has withdrawn it.",
        "The base branch asks for 1 approving review.",
    ]


@pytest.mark.parametrize("merged_by", ["huntaway", "user"])
@pytest.mark.parametrize("queue", [False, True])
def test_a_required_review_is_awaited_outside_the_landers_queue(t, merged_by, queue):
    t.configure(landing={"merged_by": merged_by})
    protect(t, reviews=1, queue=queue)
    t.begin()
    if merged_by == "user":
        t.answer(READY, "Merge it for me")

    t.question("needs an approving review")
    t.passes("30m")
    assert not ready_tickets(t.simulation.watch)
    assert (t.seen(MergePull), t.seen(Enqueue)) == ([], [])
    t.outside.pull_request("approves")
    t.reaches(1, "finished")
    assert not t.told("has halted")


def test_the_queue_gets_the_checked_head_with_no_update(t):
    protect(t, queue=True, strict=True)
    t.begin()
    head = t.expect(Publish).head
    t.outside.push("b.py")

    t.expect(Checks, state="passed")
    t.expect(Enqueue, head=head)
    t.reaches(1, "finished")
    assert (len(t.seen(Publish)), t.seen(MergePull)) == (1, [])


def test_two_tickets_are_in_the_queue_at_once(t):
    t.ticket(2, "b.py")
    protect(t, queue=True)
    t.begin()

    t.expect(Enqueue)
    t.expect(Enqueue)
    assert not t.landings()
    t.settle()
    assert sorted(t.landings()) == [1, 2]


def test_an_ejection_for_a_conflict_means_an_update_and_all_checks_again(t):
    t.assume(chances={"conflict": 1.0})
    protect(t, queue=True)
    t.begin()
    t.expect(Enqueue)
    t.outside.push("a.py")

    for stage in ("updating_branch", "verifying", "reviewing", "pushing", "merging", "finished"):
        t.reaches(1, stage)
    assert [each.head for each in t.seen(Enqueue)] == [each.head for each in t.seen(Publish)]


@pytest.mark.parametrize(("ejections", "refines"), [(1, 0), (2, 1)])
def test_failed_checks_of_the_queue_get_another_try_and_then_go_to_the_agent(t, ejections, refines):
    protect(t, ejections, queue=True)
    t.begin()

    t.reaches(1, "finished")
    news = "The merge queue put the pull request out: the job `tests` failed"
    assert (feedback(t), len(t.seen(Enqueue))) == ([news] * refines, ejections + 1)


def test_endless_ejections_reach_the_user(t):
    t.configure(limits={"review_loops": 1})
    protect(t, 99, queue=True)
    t.begin()

    t.question("has had its tries")
    assert len(t.seen(Enqueue)) == 4


def test_what_a_person_took_out_of_the_queue_goes_back_only_on_the_users_word(t):
    protect(t, queue=True)
    t.begin()
    t.expect(ReadStanding)
    t.expect(Enqueue)
    t.outside.pull_request("dequeues")

    t.question("put the pull request out: manual")
    assert len(t.seen(Enqueue)) == 1
    t.answer("manual", "Try again")
    t.reaches(1, "finished")


def test_a_remark_takes_it_out_of_the_queue(t):
    protect(t, queue=True)
    t.begin()
    t.expect(Enqueue)
    t.outside.pull_request("remarks", text="Wait.")

    t.expect(Dequeue)
    t.reaches(1, "finished")
    assert feedback(t) == ["colleague wrote on the pull request: Wait."]


@pytest.mark.parametrize("why", ["slow", "in doubt"])
def test_it_is_out_of_the_queue_before_the_user_is_asked(t, why):
    if why == "slow":
        t.configure(waits={"landing": "2m"})
    else:
        t.fault(Enqueue, Unknown("the line broke"), times=4, has_effect=True)
    protect(t, queue=True)
    t.begin()

    t.question("Could not merge")
    kept = t.simulation.watch.read(PULLS)["1"]
    assert (kept.entry, len(kept.ejections)) == (None, 1)


def test_a_kill_enqueues_once(t):
    t.fault(Enqueue, None, has_effect=True)
    protect(t, queue=True)
    t.begin()
    t.expect(Enqueue)
    t.crash()

    t.reaches(1, "finished")
    assert (t.landings(), t.seen(Dequeue)) == ([1], [])


@pytest.mark.parametrize(
    ("update", "strict", "landed", "pushes"),
    [
        ("on-overlap", False, "b.py", 1),
        ("on-overlap", False, "a.py", 2),
        ("on-overlap", True, "b.py", 2),
        ("always", False, "b.py", 2),
        ("auto", False, "a.py", 1),
        ("auto", True, "b.py", 2),
    ],
)
def test_the_update_is_left_out_only_if_all_allow_it(t, update, strict, landed, pushes):
    t.configure(landing={"update": update}, overlap={"shareable": ["a.py"]})
    protect(t, strict=strict)
    t.begin()
    t.reaches(1, "in_peer_review")
    t.outside.push(landed)

    t.reaches(1, "finished")
    assert len(t.seen(Publish)) == pushes


def test_waived_checks_do_not_spare_the_verify_on_the_newest_base(t):
    t.configure(landing={"update": "on-overlap"})
    t.fault(ReadChecks, Checks("none"), times=12)
    protect(t)
    t.begin()
    t.question("did not appear")
    t.outside.push("b.py")

    t.answer("did not appear", "Go on without CI")
    [car] = t.expect(BuiltTrain).cars
    assert car.onto != t.task(1).work.base
    t.expect(Passed, commit=car.commit)
    t.expect(MergePull, base=car.onto)
    t.reaches(1, "finished")


def test_without_updates_the_checks_of_two_tickets_run_side_by_side(t):
    t.ticket(2, "b.py")
    t.configure(landing={"update": "on-overlap"})
    protect(t)
    t.begin()

    t.expect(OpenPull)
    t.expect(OpenPull, within="1m")
    t.settle()
    assert (sorted(t.landings()), len(t.seen(Publish))) == ([1, 2], 2)


def verifies_the_branch_alone(t, patch):
    def of_the_branch(_, settings):
        return VerifyCommit(t.task(1).work.head, settings)

    patch.setattr("actors.lander.train.VerifyCommit", of_the_branch)


def overlooks_that_it_must_hold_the_tip(t, patch):
    def lax(protection, *rest):
        return Looked(replace(protection, strict=False), *rest)

    patch.setattr("actors.lander.last_look.Looked", lax)


def merges_by_a_forbidden_method(t, patch):
    patch.setattr("actors.lander.train.merge_method", lambda *_: "merge")


def opens_no_pull_request(t, patch):
    for module in ("actors.agent.next_step", "actors.lander.last_look"):
        patch.setattr(f"{module}.by_pull_request", lambda *_: False)


@pytest.mark.parametrize(
    ("bug", "rules", "broken"),
    [
        (verifies_the_branch_alone, {}, "landed in a tree that was not verified"),
        (overlooks_that_it_must_hold_the_tip, {"strict": True}, "merged while it was behind"),
        (merges_by_a_forbidden_method, {"methods": ("squash",)}, "went round"),
        (opens_no_pull_request, {}, "went round"),
    ],
)
def test_the_promises_allow_no_more(t, monkeypatch, bug, rules, broken):
    bug(t, monkeypatch)
    protect(t, **rules)
    t.begin()
    t.reaches(1, "accepted")
    t.outside.push("b.py")

    with pytest.raises(AssertionError, match=broken):
        t.settle()
    t.simulation.violations.clear()
