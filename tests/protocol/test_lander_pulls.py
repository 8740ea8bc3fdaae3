"""Pull requests that huntaway merges: together where the protection allows, else one by one."""

import pytest

from actors.ports.assistant import Deliver
from actors.ports.forge import MergePull, OpenPull
from actors.ports.instructions import Implement, Review
from actors.ports.repo import BuildTrain, CompareTrees, Publish, TreesDiffer, VerifyBase
from adapters.sim.twins.history import TRUNK
from adapters.sim.twins.repo import FailTogether, HookRefuses, NeedsIgnoredFile

NUMBERS = [1, 2, 3, 4]


@pytest.fixture(autouse=True)
def _fleet(t):
    landing = {"mode": "pull-request", "merged_by": "huntaway"}
    t.configure(limits={"agents": 9, "verifies": 9}, landing=landing)
    for number in NUMBERS:
        t.ticket(number, f"{number}.py")
    for number in NUMBERS:
        t.session(f"agent-m1-{number}", Implement, takes=f"{720 + 20 * number}s")


def pushes(t):
    return [len(t.seen(Publish, ticket=number)) for number in NUMBERS]


@pytest.mark.rule("land.train")
def test_land_train_proves_pull_requests_together_and_merges_them_with_no_update(t):
    t.begin()

    t.settle()
    assert t.landings() == NUMBERS
    assert max(len(build.changes) for build in t.seen(BuildTrain)) == 3
    assert pushes(t) == [1, 1, 1, 1]
    assert len(t.seen(CompareTrees)) == 2


@pytest.mark.rule("land.carry", "ticket.update")
@pytest.mark.parametrize("demanded_by", ["protection", "config"])
def test_pull_requests_that_must_hold_the_tip_are_each_updated_once(t, demanded_by):
    if demanded_by == "config":
        t.configure(landing={"update": "always"})
    else:
        t.outside.protect(pull_request=True, strict=True)
    t.begin()

    t.settle()
    assert t.landings() == NUMBERS
    assert pushes(t) == [1, 2, 2, 2]
    assert len(t.seen(Deliver, instruction=Review)) == 4


@pytest.mark.rule("land.split")
def test_land_split_merges_no_two_pull_requests_that_fail_together(t):
    t.happens("repo", FailTogether(2, 3))
    t.begin()

    t.settle()
    assert t.landings() == [1, 2, 4, 3]


@pytest.mark.rule("land.clean")
def test_land_clean_pushes_no_head_that_passes_only_in_its_folder(t):
    t.configure(landing={"merged_by": "user"})
    t.happens("repo", NeedsIgnoredFile(1))
    t.begin()

    t.reaches(1, "accepted")
    t.reaches(1, "executing")
    assert not t.seen(Publish, ticket=1)
    t.reaches(1, "in_peer_review")


@pytest.mark.rule("land.refused")
def test_land_refused_of_a_pull_requests_branch_can_go_back_to_the_agent(t):
    t.happens("repo", HookRefuses(1))
    t.begin()

    t.answer("The push of #1 was refused", "Refine it")
    t.reaches(1, "finished")


def test_merges_that_give_another_tree_than_the_trains_are_told_and_verified(t):
    t.fault(CompareTrees, TreesDiffer())
    t.begin()

    t.tells("another tree than it verified")
    t.settle()
    assert len(t.seen(VerifyBase)) == 1


def test_a_merge_that_fails_in_mid_train_halts_one_ticket_and_has_the_base_verified(t):
    t.fault(MergePull, number=3)
    t.begin()

    t.reaches(4, "finished")
    assert (t.landings(), len(t.seen(VerifyBase))) == ([1, 2, 4], 1)
    t.answer("Could not merge", "Try again")
    t.reaches(3, "finished")


@pytest.mark.rule("land.own")
@pytest.mark.parametrize("queue", [False, True])
def test_land_own_merges_no_pull_request_that_would_bring_a_dropped_commit_back(t, queue):
    t.outside.protect(pull_request=True, queue=queue)
    t.outside.push("leaked.key")
    t.begin()
    t.expect(OpenPull)
    t.outside.force_push()

    t.settle()
    assert sorted(t.landings()) == NUMBERS
    assert not any("leaked.key" in each.files for _, each in t.simulation.watch.read(TRUNK).items())
