"""Which changes wait for the user's word, and what that word does."""

import pytest

from actors.ports.assistant import Deliver
from actors.ports.forge import MergePull
from actors.ports.instructions import Review, WritePlan
from actors.ports.repo import BuildTrain, FindGuarded, Hold, Holds, Publish
from adapters.sim.twins.guard import WORKFLOW
from adapters.sim.twins.repo import NeedsIgnoredFile

WAITS = "waits for your word"
READY = "is ready to merge"
BY_PULL = {"mode": "pull-request"}

guards = pytest.mark.rule("review.guard")


def test_an_ordinary_ticket_asks_nothing(t):
    t.ticket(1, "src/reader.py", "tests/test_reader.py", "docs/reader.md")
    t.begin()

    t.reaches(1, "finished")
    assert t.seen(FindGuarded, head=t.task(1).work.head)


@guards
@pytest.mark.parametrize("path", [WORKFLOW, "huntaway.toml", "deploy/run.sh"])
def test_review_guard_holds_a_change_even_in_recommendation_mode(t, path):
    t.configure(approval={"guarded": ["deploy"]})
    t.ticket(1, "a.py", path)
    t.ticket(2, "b.py")
    t.begin()
    t.user.recommend("m1")
    t.passes("10h")

    assert f"\n- {path} " in t.question(WAITS).event
    assert t.landings() == [2]
    t.answer(WAITS, "Land it")
    t.reaches(1, "finished")


@guards
def test_review_guard_goes_by_the_real_diff_and_not_by_the_plan(t):
    t.ticket(1, "a.py")
    t.begin()
    t.reaches(1, "executed")
    t.outside.commit(1, "huntaway.toml")

    assert "huntaway.toml" in t.question(WAITS).event
    assert not t.seen(BuildTrain)


def test_the_guard_can_be_turned_off(t):
    t.configure(approval={"guard": False})
    t.ticket(1, WORKFLOW)
    t.begin()

    t.reaches(1, "finished")
    assert not t.seen(FindGuarded)


@guards
def test_every_change_waits_even_if_that_was_set_while_the_ticket_was_at_work(t):
    t.ticket(1, "a.py")
    t.begin()
    t.reaches(1, "executing")
    t.configure(approval={"every_change": True})

    assert "approval.every_change" in t.question(WAITS).event
    assert not t.seen(BuildTrain)


@guards
def test_the_settings_count_as_they_are_when_its_wait_for_another_ticket_ends(t):
    t.ticket(1, WORKFLOW)
    t.ticket(2, "b.py", blocked_by=[1])
    t.begin()
    t.passes("5h")
    t.configure(approval={"guarded": ["b.py"]})
    t.answer("#1 has passed its review", "Land it")

    t.reaches(1, "landed")
    assert "b.py" in t.question("#2 has passed its review").event
    assert t.landings() == [1]


def test_a_guard_that_cannot_read_the_diff_lets_nothing_pass(t):
    t.ticket(1, "a.py")
    t.fault(FindGuarded)
    t.begin()

    t.question("whether the change needs your word")
    assert not t.seen(BuildTrain)


@guards
def test_a_change_that_is_sent_back_takes_one_instruction_and_comes_again(t):
    t.ticket(1, WORKFLOW)
    t.begin()
    t.answer(WAITS, "b: Keep the lint job")

    mend = t.expect(Deliver, instruction=lambda each: getattr(each, "mends", False)).instruction
    assert mend.notes[-1] == "From the user: b: Keep the lint job"
    assert "Keep the lint job" in t.expect(Deliver, instruction=Review).instruction.brief.body
    t.tells(WAITS)
    assert len(t.seen(Deliver, instruction=WritePlan)) == 1
    assert not t.seen(BuildTrain)


@guards
def test_a_word_holds_on_a_moved_base_and_not_for_another_patch(t):
    t.configure(approval={"every_change": True})
    t.ticket(1, "a.py")
    t.happens("repo", NeedsIgnoredFile(1))
    t.begin()
    t.answer(WAITS, "Land it")
    t.reaches(1, "accepted")
    t.reaches(1, "executing")

    t.tells(WAITS)
    t.outside.push("b.py")
    t.answer(WAITS, "Land it")
    t.reaches(1, "finished")
    assert len(t.told(WAITS)) == 2


@guards
def test_a_guarded_file_that_a_later_fix_leaves_alone_is_not_asked_about_again(t):
    t.ticket(1, "a.py")
    t.fault(FindGuarded, Holds((Hold("pytest.ini", "holds test settings", "same"),)), times=9)
    t.happens("repo", NeedsIgnoredFile(1))
    t.begin()
    t.answer(WAITS, "Land it")

    t.reaches(1, "finished")
    assert len({each.head for each in t.seen(FindGuarded)}) == 2
    assert len(t.told(WAITS)) == 1


@guards
def test_added_work_withdraws_the_question(t):
    t.ticket(1, WORKFLOW)
    t.begin()
    t.question(WAITS)
    t.user.tell("agent-m1-1", "Add a job for docs.")

    t.reaches(1, "refining")
    t.passes("1s")
    assert not t.inbox().questions


def test_the_users_merge_is_their_word_and_the_question_points_the_path_out(t):
    t.configure(landing=BY_PULL)
    t.ticket(1, WORKFLOW)
    t.begin()

    assert f"Look closely:\n- {WORKFLOW} " in t.question(READY).event
    t.outside.pull_request("merges")
    t.reaches(1, "finished")
    assert not t.told(WAITS)


def test_the_word_to_merge_it_for_them_is_enough_too(t):
    t.configure(landing=BY_PULL, approval={"every_change": True})
    t.ticket(1, WORKFLOW)
    t.begin()
    t.answer(READY, "Merge it for me")

    t.expect(MergePull)
    assert not t.told(WAITS)


@guards
def test_review_guard_asks_before_the_push_of_a_pull_request_that_huntaway_merges(t):
    t.configure(landing=BY_PULL | {"merged_by": "huntaway"})
    t.ticket(1, WORKFLOW)
    t.begin()
    t.passes("5h")
    assert not t.seen(Publish)

    t.answer(WAITS, "Land it")
    t.reaches(1, "finished")


@guards
def test_an_undo_is_the_users_word_on_its_clean_revert(t):
    t.ticket(1, WORKFLOW)
    t.begin()
    t.answer(WAITS, "Land it")
    t.reaches(1, "finished")
    t.user.undo(1)

    t.reaches(2, "finished")
    assert len(t.told(WAITS)) == 1
