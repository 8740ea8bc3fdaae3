"""A session moves no ref but its own."""

import pytest

from actors.ports.assistant import Deliver
from actors.ports.instructions import Implement
from actors.ports.repo import FindStrayMoves, Merge, SettleMoves, VerifyCommit
from adapters.sim.twins.repo import MovesRef

AGENT, BRANCH = "agent-m1-1", "refs/heads/feature"


@pytest.fixture(autouse=True)
def _at_work(t):
    t.ticket(1, "a.py")
    t.begin()
    t.expect(Deliver, instruction=Implement)


@pytest.mark.rule("refs.own")
@pytest.mark.parametrize(("answer", "put_back"), [("Put it back", True), ("Leave it", False)])
def test_a_moved_branch_is_put_to_the_user_after_the_step_and_outlasts_the_ticket(
    t, answer, put_back
):
    t.happens("repo", MovesRef(AGENT, BRANCH))
    question = t.question(f"{AGENT} moved {BRANCH} from")
    assert "reviewing" not in t.stages(1)
    t.reaches(1, "finished")

    t.answer(BRANCH, answer)
    [move] = t.expect(SettleMoves, put_back=put_back).moves
    assert f"from {move.before} to {move.after}, by `git update-ref`" in question.event
    t.settle()
    assert len(t.told("what is not its own")) == 1


@pytest.mark.rule("refs.own")
def test_a_session_is_not_judged_in_mid_step_but_is_when_it_ends(t):
    t.reaches(1, "reviewing")
    t.happens("repo", MovesRef(AGENT, BRANCH))
    t.reaches(1, "landed")
    assert not t.told(BRANCH)
    t.question(BRANCH)


@pytest.mark.rule("refs.base", "refs.own")
@pytest.mark.parametrize("answer", ["Put it back", "Leave it"])
@pytest.mark.parametrize("during_the_train", [False, True])
def test_nothing_lands_on_a_base_that_a_session_has_moved(t, answer, during_the_train):
    if during_the_train:
        t.expect(VerifyCommit)
    t.happens("repo", MovesRef(AGENT))
    t.question("nothing lands until you answer")
    t.passes("8h")
    assert not t.landings()
    assert len(t.inbox().items) == 1

    t.answer("move the base", answer)
    t.expect(SettleMoves)
    t.expect(VerifyCommit)
    t.expect(Merge)
    t.reaches(1, "finished")


@pytest.mark.rule("refs.base")
def test_recommendation_mode_settles_no_move(t):
    t.user.recommend("m1")
    t.happens("repo", MovesRef(AGENT))
    t.passes("8h")
    assert not t.seen(SettleMoves)


@pytest.mark.rule("failure.tell", "refs.own")
def test_a_check_that_fails_is_told_and_the_next_makes_up_for_it(t):
    t.happens("repo", MovesRef(AGENT, BRANCH))
    t.fault(FindStrayMoves)
    t.tells(f"could not check what {AGENT} has moved")
    t.question(BRANCH)
