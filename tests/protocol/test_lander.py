"""Trains: who rides, what is verified, and who is blamed when one fails."""

import pytest

from actors.base import words
from actors.ports.assistant import Deliver
from actors.ports.files import ReadConfig
from actors.ports.instructions import Implement, ResolveConflict, Review
from actors.ports.issues import PostIssue
from actors.ports.repo import (
    BaseMoved,
    Branch,
    BuildTrain,
    BuiltTrain,
    Conflict,
    LeftOut,
    Merge,
    Update,
    VerifyCommit,
)
from adapters.sim.twins.defects import IGNORED_FILE
from adapters.sim.twins.repo import (
    CleanVerifiesFail,
    CommitsConflictMarkers,
    FailTogether,
    HookRefuses,
    NeedsIgnoredFile,
)
from runtime import Failed, Unknown


def fleet(t, *numbers, files=lambda number: f"{number}.py"):
    """The first ticket's train runs while all the others come, so they share the second."""
    t.configure(limits={"agents": 9, "verifies": 9})
    for number in numbers:
        t.ticket(number, files(number))
    for place, number in enumerate(numbers):
        t.session(f"agent-m1-{number}", Implement, takes=f"{720 + 10 * place}s")


def trains(t):
    return [[change.ticket for change in build.changes] for build in t.seen(BuildTrain, onto="")]


def instructions(t, kind, ticket):
    delivered = (each.instruction for each in t.seen(Deliver, instruction=kind))
    return [each for each in delivered if each.brief.number == ticket]


def went_back(t):
    return [number for number in t.landings() if t.stages(number).count("executing") > 1]


def feedback_for(t, ticket):
    return "\n".join(instructions(t, Implement, ticket)[-1].notes)


@pytest.mark.rule("land.train", "land.clean", "ticket.lease")
def test_land_train_takes_all_who_came_meanwhile_and_verifies_once(t):
    fleet(t, 1, 4, 2, 3)
    t.begin()

    t.settle()
    assert trains(t) == [[1], [4, 2, 3]]
    assert [v.commit for v in t.seen(VerifyCommit)] == [merge.head for merge in t.seen(Merge)]
    assert not t.seen(Update)
    assert len(t.seen(Deliver, instruction=Review)) == 4


@pytest.mark.rule("land.train")
def test_land_train_never_holds_a_ticket_with_its_blocker(t):
    t.ticket(1, "a.py")
    t.ticket(2, "b.py", blocked_by=[1])
    t.session("agent-m1-2", Implement, takes="1s")
    t.begin()

    t.settle()
    assert trains(t) == [[1], [2]]


@pytest.mark.rule("land.train")
@pytest.mark.parametrize("word", [words.AbortTicket, words.ParkTicket])
def test_land_train_is_built_anew_without_a_ticket_that_the_user_stops(t, word):
    fleet(t, 1, 2, 3)
    t.begin()
    t.expect(BuildTrain, changes=lambda changes: len(changes) == 2)
    t.expect(VerifyCommit)
    t.user(word("#2"))

    t.reaches(3, "finished")
    assert trains(t) == [[1], [2, 3], [3]]
    assert t.landings() == [1, 3]


@pytest.mark.rule("land.train", "word.pause")
def test_land_train_does_not_merge_during_a_pause(t):
    fleet(t, 1)
    t.begin()
    t.expect(VerifyCommit)
    t.user.pause()

    t.passes("1h")
    assert not t.seen(Merge)
    t.user.resume()
    t.reaches(1, "finished")


@pytest.mark.rule("land.train")
def test_land_train_is_verified_again_on_a_base_that_moved_under_it(t):
    fleet(t, 1)
    t.begin()
    t.expect(VerifyCommit)
    t.outside.push()

    t.expect(BaseMoved)
    t.expect(VerifyCommit)
    t.reaches(1, "finished")
    assert t.task(1).work.reviews == 1


@pytest.mark.rule("land.train", "failure.unknown")
def test_land_train_whose_push_got_through_unseen_lands_nothing_twice(t):
    fleet(t, 1)
    t.fault(Merge, Unknown("the connection broke"), times=4, has_effect=True)
    t.begin()

    t.answer("Could not merge", "Try again")
    t.reaches(1, "finished")
    assert len(t.seen(VerifyCommit)) == 1


@pytest.mark.rule("land.train")
@pytest.mark.parametrize("moment", [BuildTrain, VerifyCommit, "board.begin-merge", Merge])
def test_land_train_goes_on_after_a_crash(t, moment):
    fleet(t, 1, 2, 3)
    t.begin()
    t.reaches(1, "landed")
    t.expect(moment)
    t.crash()

    t.settle()
    assert t.landings() == [1, 2, 3]


@pytest.mark.rule("land.clean", "land.split")
def test_land_clean_stops_a_change_that_passes_only_in_its_folder(t):
    fleet(t, 1)
    t.happens("repo", NeedsIgnoredFile(1))
    t.begin()

    t.reaches(1, "accepted")
    t.reaches(1, "executing")
    assert not t.seen(Merge)
    t.reaches(1, "finished")
    assert IGNORED_FILE in feedback_for(t, 1)


@pytest.mark.rule("land.split")
@pytest.mark.parametrize("culprits", [[2], [5], [3, 4]])
def test_land_split_finds_each_culprit_and_lands_the_others(t, culprits):
    fleet(t, 1, 2, 3, 4, 5)
    for number in culprits:
        t.happens("repo", NeedsIgnoredFile(number))
    t.begin()

    t.settle()
    assert sorted(went_back(t)) == culprits
    assert sorted(t.landings()[-len(culprits) :]) == culprits
    assert not t.told("Nobody is blamed")


@pytest.mark.rule("land.split")
@pytest.mark.parametrize("other", [1, 2, 4], ids=["earlier train", "first car", "the car before"])
def test_land_split_names_the_ticket_beside_which_one_fails(t, other):
    fleet(t, 1, 2, 3, 4, 5)
    t.happens("repo", FailTogether(other, 5))
    t.begin()

    t.settle()
    assert went_back(t) == [5]
    assert f"fails beside #{other} " in feedback_for(t, 5)


@pytest.mark.rule("land.split")
@pytest.mark.parametrize(("tickets", "failures"), [((1,), 1), ((1,), 2), ((1,), 3), ((1, 2, 3), 1)])
def test_land_split_blames_nobody_for_a_failure_that_does_not_repeat(t, tickets, failures):
    fleet(t, *tickets)
    t.begin()
    if len(tickets) > 1:
        t.expect(VerifyCommit)
    t.happens("repo", CleanVerifiesFail(failures))

    t.settle()
    assert (t.landings(), went_back(t)) == (list(tickets), [])
    assert len(t.told("Nobody is blamed")) == 1
    assert not t.seen(PostIssue)


@pytest.mark.rule("land.split", "ticket.broken-base")
def test_land_split_blames_nobody_if_the_bare_tip_is_red(t):
    fleet(t, 1, 2)
    t.begin()
    t.reaches(2, "reviewing")
    t.outside.push(breaks=True)

    t.settle()
    assert t.landings() == [3, 1, 2]
    assert not went_back(t)


@pytest.mark.rule("land.split")
def test_land_split_asks_the_user_if_nothing_can_be_verified(t):
    fleet(t, 1)
    t.happens("repo", CleanVerifiesFail(4, outside=True))
    t.begin()

    t.answer("The base could not be verified", "Try again")
    t.reaches(1, "finished")
    assert not went_back(t)
    assert not t.seen(PostIssue)


@pytest.mark.rule("land.split")
def test_land_split_sends_a_ticket_back_only_so_often(t):
    fleet(t, 1)
    t.configure(limits={"review_loops": 2})
    t.happens("repo", NeedsIgnoredFile(1, times=3))
    t.begin()

    t.question("The agent has had its tries")
    assert t.stages(1).count("executing") == 1 + 2
    t.answer("The agent has had its tries", "Refine it")
    t.reaches(1, "finished")


@pytest.mark.rule("land.split")
def test_land_split_puts_a_timeout_to_the_user_and_blames_no_code(t):
    fleet(t, 1)
    t.happens("repo", CleanVerifiesFail(2, outside=True))
    t.begin()

    t.answer("but not with #1 on it", "Try again")
    t.reaches(1, "finished")
    assert not went_back(t)


def test_a_verify_that_hangs_holds_nobody_once_its_ticket_is_aborted(t):
    fleet(t, 1, 2)
    t.fault(VerifyCommit, None)
    t.begin()
    t.reaches(2, "accepted")
    t.user.abort(1)

    t.reaches(2, "landed", within="3m")


def test_an_edit_in_the_users_checkout_halts_only_the_ticket_that_it_is_in_the_way_of(t):
    fleet(t, 1, 2, 3)
    t.fault(Merge, Failed("3.py is in the way", "uncommitted"), times=2, ticket=3)
    t.begin()

    t.question("3.py is in the way")
    assert (t.landings(), len(t.inbox().questions)) == ([1, 2], 1)


def test_a_config_that_cannot_be_read_is_one_question_for_all_who_wait(t):
    fleet(t, 1, 2, 3)
    t.fault(ReadConfig, Failed("a typo"), sender="lander")
    t.begin()

    t.reaches(3, "accepted")
    assert len(t.inbox().questions) == 1
    t.answer("a typo", "Try again")
    t.reaches(3, "finished")
    assert trains(t) == [[1, 2, 3]]


@pytest.mark.rule("ticket.conflict")
def test_land_carry_keeps_no_review_through_a_resolution_even_of_the_same_lines(t):
    t.ticket(1, "a.py")
    t.begin()
    t.reaches(1, "reviewing")
    t.outside.push()
    t.fault(BuildTrain, BuiltTrain("tip", left_out=(LeftOut(1, "conflict"),)))
    t.fault(Update, Conflict("tip", ("a.py",)), times=2)
    t.session("agent-m1-1", ResolveConflict, "claims")

    t.reaches(1, "finished")
    first, second = t.seen(Branch, patch=t.task(1).work.patch)[-2:]
    assert first.head != second.head
    assert len(instructions(t, Review, 1)) == 2


@pytest.mark.rule("land.carry")
def test_land_carry_keeps_a_review_through_an_update(t):
    t.ticket(1, "a.py")
    t.begin()
    t.expect(Deliver, instruction=Review)
    t.user.park(1)
    t.reaches(1, "awaiting_work_review")
    t.outside.push()
    t.user.retry(1)

    for stage in ("updating_branch", "verifying", "finished"):
        t.reaches(1, stage)
    assert len(instructions(t, Review, 1)) == 1


@pytest.mark.rule("land.carry", "ticket.conflict")
def test_land_carry_shows_the_reviewer_what_differs_after_a_conflict(t):
    t.ticket(1, "a.py")
    t.assume(chances={"conflict": 1.0})
    t.begin()
    t.reaches(1, "reviewing")
    t.outside.push("a.py")

    t.reaches(1, "finished")
    first, second = instructions(t, Review, 1)
    assert (second.earlier_base, second.earlier_head) == (first.brief.base, first.head)


@pytest.mark.rule("land.join")
@pytest.mark.parametrize(("file", "resolutions"), [("CHANGELOG.md", 0), ("notes.md", 2)])
def test_land_join_needs_no_model_for_a_changelog(t, file, resolutions):
    t.assume(chances={"conflict": 1.0})
    t.configure(overlap={"shareable": [file]}, landing={"join": ["CHANGELOG.md", "1.py"]})
    t.ticket(9, "1.py")
    fleet(t, 1, 2, 3, files=lambda _: file)
    t.begin()

    t.settle()
    assert min(len(t.seen(Deliver, instruction=ResolveConflict)), 2) == resolutions


@pytest.mark.rule("land.own")
def test_land_own_spends_no_review_on_conflict_markers(t):
    t.ticket(1, "a.py")
    t.happens("repo", CommitsConflictMarkers(1))
    t.begin()

    t.reaches(1, "finished")
    assert "conflict markers" in instructions(t, Implement, 1)[1].notes[0]
    assert len(instructions(t, Review, 1)) == 1


@pytest.mark.parametrize(("method", "by_commit"), [("auto", False), ("rebase", True)])
def test_land_own_keeps_commits_only_if_the_reviewer_is_shown_each(t, method, by_commit):
    t.ticket(1, "a.py")
    t.configure(landing={"method": method})
    t.begin()
    t.reaches(1, "reviewing")
    t.configure(landing={"method": "auto" if by_commit else "rebase"})

    [change] = t.expect(BuildTrain).changes
    assert change.by_commit == instructions(t, Review, 1)[0].by_commit == by_commit


@pytest.mark.rule("land.refused")
def test_land_refused_holds_up_only_its_ticket_which_can_go_back_to_its_agent(t):
    fleet(t, 1, 2, 3, 4)
    t.happens("repo", HookRefuses(3))
    t.begin()

    t.question("The push of #3 was refused")
    t.reaches(4, "landed")
    assert t.landings() == [1, 2, 4]
    t.answer("The push of #3 was refused", "Refine it")
    t.reaches(3, "finished")
    assert "looks like a secret" in feedback_for(t, 3)


@pytest.mark.rule("land.refused")
def test_land_refused_is_tried_again_without_a_refine(t):
    fleet(t, 1)
    t.happens("repo", HookRefuses(1))
    t.begin()

    t.answer("was refused", "Try again")
    t.expect(Merge)
    t.expect(Merge)
    assert "refining" not in t.stages(1)
