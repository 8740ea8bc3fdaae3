"""Overlap by lines: a shared file holds nothing up, and a real conflict gets a landing order."""

import pytest

from actors.board.messages import Claim
from actors.ports.assistant import Deliver
from actors.ports.instructions import Implement, ResolveConflict, Review
from actors.ports.repo import Publish, TrialMerge

lines = pytest.mark.rule("flow.lines")


def side_by_side(t, *, conflict):
    """#1 is built first, and takes long to review."""
    t.assume(chances={"conflict": conflict})
    t.ticket(1, "a.py")
    t.ticket(2, "a.py")
    t.session("reviewer-m1-1", Review, takes="30m")
    t.session("agent-m1-2", Implement, takes="15m")


def reviews_of(t, ticket):
    return len(t.seen(Deliver, session=f"reviewer-m1-{ticket}-1", instruction=Review))


def test_a_shared_file_holds_no_start_and_sets_no_order(t):
    side_by_side(t, conflict=0)
    t.begin()
    t.settle()

    assert t.landings() == [2, 1]
    assert t.seen(TrialMerge, others=lambda others: [each.ticket for each in others] == [1])


@lines
def test_flow_lines_orders_two_changes_that_conflict_and_reviews_each_once(t):
    side_by_side(t, conflict=1)
    t.begin()
    t.reaches(2, "verifying")
    assert t.task(2).after == ("#1",)

    t.settle()
    assert t.landings() == [1, 2]
    assert len(t.seen(Deliver, instruction=ResolveConflict)) == 1
    assert (reviews_of(t, 1), reviews_of(t, 2)) == (1, 1)


def test_a_conflict_with_the_tip_is_resolved_before_the_verify_and_the_review(t):
    t.assume(chances={"conflict": 1})
    t.ticket(1, "a.py")
    t.begin()
    t.reaches(1, "executing")
    t.outside.push("a.py")

    t.expect(Deliver, instruction=ResolveConflict)
    t.reaches(1, "finished")
    assert (t.stages(1).count("verifying"), reviews_of(t, 1)) == (1, 1)


@pytest.mark.parametrize(("path", "turns"), [("CHANGELOG.md", 0), ("a.py", 1)])
def test_a_pull_request_that_comes_to_conflict_is_made_fit_to_merge(t, path, turns):
    t.assume(chances={"conflict": 1})
    t.configure(landing={"mode": "pull-request"})
    t.ticket(1, path)
    t.begin()
    t.tells("is ready to merge")
    t.outside.push(path)

    t.expect(Publish)
    t.tells("is ready to merge")
    assert len(t.seen(Deliver, instruction=ResolveConflict)) == turns
    assert reviews_of(t, 1) == 1 + turns


def test_a_trial_merge_that_fails_leaves_the_conflict_to_the_train(t):
    side_by_side(t, conflict=1)
    t.fault(TrialMerge, times=99)
    t.begin()
    t.reaches(1, "finished")

    assert t.landings() == [2, 1]
    assert t.seen(Deliver, instruction=ResolveConflict)


@pytest.mark.rule("pick.files")
@pytest.mark.parametrize("files", [("uv.lock", "uv.lock"), ("db/0007_a.sql", "db/0007_b.sql")])
def test_an_exclusive_path_holds_a_start(t, files):
    t.configure(overlap={"exclusive": ["uv.lock", "db"]})
    t.ticket(1, files[0])
    t.ticket(2, files[1])
    t.ticket(3, "c.py")
    t.begin()

    t.reaches(1, "accepted")
    assert [each.task for each in t.seen(Claim)] == ["#1", "#3"]
    t.settle()


@lines
def test_flow_lines_orders_milestones_on_an_exclusive_path_with_no_conflict(t):
    t.assume(chances={"conflict": 0})
    t.configure(overlap={"exclusive": ["*.lock"]})
    t.ticket(1, "uv.lock")
    t.ticket(2, "uv.lock", milestone="m2")
    t.session("agent-m1-1", Implement, takes="50m")
    t.begin()
    t.settle()

    assert t.landings() == [1, 2]


def test_shareable_wins_over_exclusive_and_over_a_conflict(t):
    side_by_side(t, conflict=1)
    t.configure(overlap={"exclusive": ["a.py"], "shareable": ["a.py"]})
    t.begin()
    t.settle()

    assert t.landings() == [2, 1]


@pytest.mark.rule("pick.files")
def test_a_ticket_that_has_lost_two_conflicts_holds_its_files_until_it_lands(t):
    t.assume(chances={"conflict": 1})
    t.ticket(1, "a.py")
    t.begin()
    for _ in range(2):
        t.reaches(1, "reviewing")
        t.outside.push("a.py")
        t.expect(Deliver, instruction=ResolveConflict)
    t.session("reviewer", Review, takes="30m")
    t.reaches(1, "reviewing")
    t.ticket(2, "a.py")

    t.reaches(1, "merging")
    assert not t.seen(Claim, task="#2")
    t.reaches(2, "provisioning", within="1m")


@lines
def test_the_later_of_two_that_conflict_is_reviewed_once_even_if_it_was_built_first(t):
    t.assume(chances={"conflict": 1}, durations={"verify": "10m"})
    t.ticket(1, "a.py")
    t.ticket(2, "a.py")
    t.session("agent-m1-1", Implement, takes="16m")
    t.session("agent-m1-2", Implement, takes="15m")
    t.begin()
    t.settle()

    assert t.landings() == [1, 2]
    assert (reviews_of(t, 1), reviews_of(t, 2)) == (1, 1)


def test_a_ticket_does_not_conflict_with_those_that_it_is_stacked_on(t):
    t.assume(chances={"conflict": 1})
    for number in (1, 2, 3):
        t.ticket(number, "a.py", blocked_by=range(1, number)[-1:])
    t.session("reviewer-m1-1", Review, takes="55m")
    t.begin()
    t.settle()

    assert not t.seen(TrialMerge, others=bool)
    assert [reviews_of(t, number) for number in (1, 2, 3)] == [1, 1, 1]
