"""A session that no hook holds may change its worktree while it answers a question."""

import pytest

from tests.live.landing.scene import writes


@pytest.mark.slow
def test_what_is_changed_during_the_review_neither_lands_nor_holds_the_landing_up(scene):
    scene.play(a_commit_and_an_edit_during_the_review)


def a_commit_and_an_edit_during_the_review(scene):
    review = scene.gate()
    number = scene.ticket("Write one", ["one.txt"], writes("one.txt"), reviews=[review])
    yield
    review.await_arrival()
    stray = "echo 1 > stray.txt; git add -A; git commit -qm Stray; echo 2 >> one.txt"
    scene.shell(stray, scene.worktree(number))
    review.open()
    scene.await_stage("cleanup_failed", number)
    assert {*scene.files()} & {"one.txt", "stray.txt"} == {"one.txt"}
    assert len(scene.steps(number, "findings")) == 1
    assert (scene.worktree(number) / "stray.txt").exists()
