"""What teammates, the user, their hooks and their machine do to a landing."""

import shutil

import pytest

from tests.live.landing.scene import COMMIT, install, writes

FORCE_AWAY = "git reset --quiet --hard HEAD^"


@pytest.mark.slow
def test_a_commit_that_a_teammate_forced_away_stays_away(scene):
    scene.play(rebases_on_a_commit_that_is_then_forced_away)


@pytest.mark.slow
def test_a_landing_that_is_forced_away_under_its_checks_is_kept(scene):
    scene.play(a_landing_that_is_forced_away)


@pytest.mark.slow
def test_a_deleted_worktree_comes_back(scene):
    scene.play(worktree_and_branch_deleted_after_the_review, worktrees_deleted_in_mid_step)


@pytest.mark.slow
def test_a_refused_push_can_go_back_to_its_agent(scene):
    scene.play(a_pre_push_hook_that_refuses, a_remote_that_refuses_large_files)


@pytest.mark.slow
def test_the_run_goes_on_after_an_outage(scene):
    scene.play(an_outage_that_fails_ticket_and_base)


def test_a_branch_named_huntaway_is_named_with_its_fix(scene):
    scene.ticket("Write a page", ["page.txt"])
    scene.checkout.git("branch", "huntaway")
    for done in (scene.start(check=False), scene.checkout.huntaway("doctor", check=False)):
        assert done.returncode
        assert "git branch -m huntaway" in done.stdout + done.stderr


def rebases_on_a_commit_that_is_then_forced_away(scene):
    """One ticket is still being built at the force-push, and the other is in review."""
    begun, rebased = [scene.gate(), scene.gate()], [scene.gate(), scene.gate()]
    fetch = "git fetch --quiet || git fetch --quiet"  # two at once can clash
    rebase = f"{fetch}; git rebase --quiet origin/trunk; test -e leak.txt"
    as_told = "git rebase --quiet --onto origin/trunk HEAD^"
    build = f"{writes('one.txt')}; {begun[0]}; {rebase}; {rebased[0]}"
    one = scene.ticket("Write one", ["one.txt"], build, as_told)
    build = f"{writes('two.txt')}; {begun[1]}; {rebase}"
    two = scene.ticket("Write two", ["two.txt"], build, reviews=[rebased[1]])
    yield
    for gates, script in ((begun, writes("leak.txt")), (rebased, FORCE_AWAY)):
        for gate in gates:
            gate.await_arrival()
        scene.teammate(script)
        for gate in gates:
            gate.open()
    scene.await_stage("finished", one, two)
    assert scene.files() == ["check.sh", "one.txt", "two.txt"]
    assert not scene.checkout.on_remote("rev-list", "--full-history", "trunk", "--", "leak.txt")


def a_landing_that_is_forced_away(scene):
    github, scene.settings = scene.use_github(), ""
    github.default_checks = "pending"
    number = scene.ticket("Write a page", ["page.txt"], writes("page.txt"))
    yield
    scene.await_stage("landed", number)
    scene.teammate(FORCE_AWAY)
    github.default_checks = "pass"
    question = scene.await_question(number)
    assert "the base no longer holds that change" in question.text
    assert github.issues[number]["state"] == "open"
    assert "page.txt" not in scene.files()
    assert scene.checkout.git("show", f"huntaway/{number}:page.txt") == "text\n"

    scene.answer(question, "Try again")
    scene.await_stage("finished", number)
    assert len(scene.commits(number)) == 1
    assert github.issues[number]["state"] == "closed"


def worktree_and_branch_deleted_after_the_review(scene):
    """One is deleted in its train, and one while it is parked."""
    train, review = scene.train_gate(), scene.gate()
    aboard = scene.ticket("Write one", ["one.txt"], writes("one.txt"))
    parked = scene.ticket("Write two", ["two.txt"], writes("two.txt"), reviews=[review])
    yield
    train.await_arrival()
    review.open()
    scene.await_stage("accepted", aboard, parked)
    scene.checkout.huntaway("park", str(parked))
    for number in (aboard, parked):
        scene.checkout.git("worktree", "remove", "--force", scene.worktree(number))
        scene.checkout.git("branch", "--delete", "--force", f"huntaway/{number}")
    scene.shell(
        "git reflog expire --expire=now --all; git gc -q --prune=now", scene.checkout.folder
    )
    train.open()
    scene.await_stage("finished", aboard)
    scene.checkout.huntaway("retry", str(parked))
    scene.await_stage("finished", parked)
    assert {"one.txt", "two.txt"} <= {*scene.files()}
    assert [len(scene.steps(number, "findings")) for number in (aboard, parked)] == [1, 1]


def worktrees_deleted_in_mid_step(scene):
    """One goes while its agent builds, and one while it is verified."""
    building, verifying = scene.gate(), scene.gate()
    built = scene.ticket("Write three", ["three.txt"], f"{writes('three.txt')}; {building}")
    check = writes("checks/four", f"{verifying}; test -e check.sh")
    verified = scene.ticket("Write four", ["checks/four"], check)
    yield
    for gate, number in ((building, built), (verifying, verified)):
        gate.await_arrival()
        shutil.rmtree(scene.worktree(number))
        gate.open()
    scene.await_stage("finished", built, verified)
    assert {"three.txt", "checks/four"} <= {*scene.files()}


def a_pre_push_hook_that_refuses(scene):
    scan = "read _ new _ old; ! git grep -l TOKEN $new || { echo 'a token was found'; exit 1; }"
    install(scene.checkout.folder / ".git/hooks/pre-push", scan)
    builds = writes("client.txt", "TOKEN"), writes("client.txt", "none")
    number = scene.ticket("Add a client", ["client.txt"], *builds)
    yield
    question = scene.await_question(number)
    assert "a token was found" in question.text
    assert not scene.commits(number)

    scene.answer(question, "Refine it", "Read it from the environment.")
    scene.await_stage("finished", number)
    told = scene.steps(number, "implemented")[-1]
    assert "a token was found" in told
    assert "Read it from the environment." in told
    assert not scene.checkout.on_remote("log", "--all", "-STOKEN")


def a_remote_that_refuses_large_files(scene):
    large = "git ls-tree -r -l $new | awk '$4 > 100000 {print $5 \" is too large\"}' | grep ."
    install(scene.checkout.remote / "hooks/pre-receive", f"read old new _; ! {large}")
    builds = f"truncate -s 1M data.bin; {COMMIT}", writes("data.bin", "small")
    number = scene.ticket("Add data", ["data.bin"], *builds)
    yield
    question = scene.await_question(number)
    assert "data.bin is too large" in question.text

    scene.answer(question, "Refine it", "Use a small sample.")
    scene.await_stage("finished", number)
    assert "Use a small sample." in scene.steps(number, "implemented")[-1]
    assert scene.text("data.bin") == "small\n"


def an_outage_that_fails_ticket_and_base(scene):
    (outage := scene.root / "outage").touch()
    scene.verify.append(f"test ! -e {outage}")
    number = scene.ticket("Write a page", ["page.txt"], writes("page.txt"))
    yield
    (repair,) = scene.wait(lambda: scene.stages().keys() - {number})
    question = scene.await_question(repair)
    outage.unlink()
    scene.answer(question, "Try again")
    scene.await_stage("finished", number)
    assert len(scene.steps(number, "implemented")) == 1
    assert scene.files() == ["check.sh", "page.txt"]
