"""Tickets that meet in a train, and the shapes in which a change reaches the base."""

import pytest

from tests.live.landing.scene import CHECKS, COMMIT, writes
from tests.soak import counting
from tests.soak.fleet import DIRECT

pytestmark = pytest.mark.slow


def test_of_two_that_fail_only_together_one_lands_and_the_other_hears_of_it(scene):
    scene.play(two_that_fail_together)


def test_lines_that_tickets_add_to_a_changelog_are_joined(scene):
    scene.play(three_changelog_entries)


def test_a_stacked_ticket_lands_only_its_own_change(scene):
    scene.play(a_stack_whose_parent_is_refined)


def test_the_rebase_method_keeps_the_commits(scene):
    scene.play(commits_that_are_kept)


def test_a_pull_request_gets_one_commit_for_each_round(scene):
    scene.play(two_rounds_of_a_pull_request)


def test_a_landed_ticket_is_undone(scene):
    scene.play(a_clean_undo, an_undo_that_conflicts)


def two_that_fail_together(scene):
    scene.teammate(writes("old.txt"))
    train, reviews = scene.train_gate(), [scene.gate() for _ in range(3)]
    scene.ticket("Go ahead", ["ahead.txt"], writes("ahead.txt"))
    rename = f"git mv old.txt new.txt; {COMMIT}"
    renames = scene.ticket("Rename it", ["old.txt", "new.txt"], rename, reviews=reviews[:1])
    builds = writes("checks/it", "cat old.txt"), writes("checks/it", "cat new.txt")
    uses = scene.ticket("Use it", ["checks/it"], *builds, reviews=reviews[1:2])
    innocent = scene.ticket("Stand by", ["by.txt"], writes("by.txt"), reviews=reviews[2:])
    yield
    train.await_arrival()
    for gate, number in zip(reviews, (renames, uses, innocent), strict=True):
        gate.open()
        scene.await_stage("accepted", number)
    train.open()
    scene.await_stage("finished", renames, uses, innocent)
    assert f"fails beside #{renames}" in scene.steps(uses, "implemented")[-1]
    assert scene.text("checks/it") == "cat new.txt\n"
    assert [len(scene.steps(number)) for number in (renames, innocent)] == [3, 3]
    for tip in counting.tips(scene.checkout):
        scene.shell(f"git checkout --quiet {tip}; {CHECKS}", scene.fresh_clone())


def three_changelog_entries(scene):
    scene.teammate(writes("CHANGELOG.md", "# Changes"))
    scene.settings += '[overlap]\nshareable = ["CHANGELOG.md"]\n'
    train, names = scene.train_gate(), ("one", "two", "three")
    numbers = [
        scene.ticket(f"Note {name}", ["CHANGELOG.md"], f"echo {name} >> CHANGELOG.md; {COMMIT}")
        for name in names
    ]
    yield
    scene.await_stage("accepted", *numbers)
    train.open()
    scene.await_stage("finished", *numbers)
    heading, *entries = scene.text("CHANGELOG.md").splitlines()
    assert (heading, sorted(entries)) == ("# Changes", sorted(names))
    assert [len(scene.steps(number)) for number in numbers] == [3, 3, 3]  # plan, build, review


def a_stack_whose_parent_is_refined(scene):
    """The child holds the parent's first draft, which must not come back with it."""
    review = scene.gate()
    builds = writes("draft.txt"), f"git mv draft.txt parent.txt; {COMMIT}"
    finding = f"{review}; echo 'It is no draft.'"
    parent = scene.ticket("Write a parent", ["draft.txt", "parent.txt"], *builds, reviews=[finding])
    build = f"test -e draft.txt; {writes('child.txt')}"
    child = scene.ticket("Write a child", ["child.txt"], build, blocked_by=[parent])
    yield
    scene.await_stage("awaiting_work_review", child)
    review.open()
    scene.await_stage("finished", parent, child)
    log = scene.checkout.on_remote("log", "-2", "--format=%s", "--name-only", "trunk")
    assert [*filter(None, log.splitlines())] == [
        *("Write a child", "child.txt"),
        *("Write a parent", "parent.txt"),
    ]
    assert len(scene.steps(child, "findings")) == 1


def commits_that_are_kept(scene):
    scene.settings = f'{DIRECT}[landing]\nmethod = "rebase"\n'
    review = scene.gate()
    build = 'for part in a b; do touch $part; git add $part; git commit -qm "Add $part"; done'
    number = scene.ticket("Write two parts", ["a", "b"], build, reviews=[review])
    yield
    review.await_arrival()
    scene.teammate(writes("theirs.txt"))
    review.open()
    scene.await_stage("finished", number)
    subjects = scene.checkout.on_remote("log", "--format=%s", "trunk").splitlines()
    assert subjects == ["Add b", "Add a", "Some work", "Add the check"]
    (asked,) = scene.steps(number, "findings")
    assert "The commits land as they are" in asked


def two_rounds_of_a_pull_request(scene):
    github = scene.use_github()
    github.default_checks = "pending"
    scene.settings = '[landing]\nmode = "pull-request"\nmerged_by = "huntaway"\nmethod = "merge"\n'
    first = f"{writes('key', 'secret')}; rm key; {writes('page.txt', 'one')}"
    second = f"{writes('page.txt', 'tow')}; {writes('page.txt', 'two')}"
    number = scene.ticket("Write a page", ["page.txt"], first, second)
    yield

    def rounds():
        return scene.checkout.on_remote("rev-list", f"trunk..huntaway/{number}").split()

    scene.await_stage("in_peer_review", number)
    (pull,), (opened,) = github.pulls, rounds()
    github.add_review(pull, "Say two.")
    scene.wait(lambda: rounds() != [opened])
    mended, earlier = rounds()
    assert earlier == opened

    github.add_review(pull, state="APPROVED")
    github.default_checks = "pass"
    scene.await_stage("finished", number)
    assert github.merges == [pull]
    assert scene.checkout.on_remote("rev-parse", "trunk^2").strip() == mended
    assert scene.text("page.txt") == "two\n"
    assert not scene.checkout.on_remote("log", "--all", "-Gsecret|tow")


def a_clean_undo(scene):
    number = scene.ticket("Write a page", ["page.txt"], writes("page.txt"))
    yield
    undo = _undo(scene, number)
    assert "page.txt" not in scene.files()
    assert len(scene.commits(undo)) == 1
    assert not [each for each in scene.fleet.diary() if str(undo) in getattr(each, "session", "")]


def an_undo_that_conflicts(scene):
    number = scene.ticket("Write a list", ["list.txt"], writes("list.txt", "ours"))
    scene.cue("Revert “Write a list”", "implemented", writes("list.txt", "theirs"))
    yield
    scene.await_stage("finished", number)
    scene.teammate(writes("list.txt", "ours\ntheirs"))
    undo = _undo(scene, number)
    assert "conflicts with other changes in list.txt" in scene.steps(undo, "plan")[0]
    assert len(scene.steps(undo, "findings")) == 1
    assert scene.text("list.txt") == "theirs\n"


def _undo(scene, number):
    scene.await_stage("finished", number)
    before = scene.stages().keys()
    scene.checkout.huntaway("undo", str(number))
    (undo,) = scene.wait(lambda: scene.stages().keys() - before)
    scene.await_stage("finished", undo)
    return undo
