"""A folder is not its commit: what an agent gets wrong about git neither lands nor is lost."""

import fcntl
import sys

import pytest

from tests.live.landing.scene import COMMIT, writes


def test_what_an_agent_gets_wrong_neither_lands_nor_is_lost(scene):
    scene.play(
        an_ignored_file_that_the_change_needs,
        a_folder_with_a_git_of_its_own,
        a_key_that_a_later_commit_removes,
        conflict_markers,
        work_that_is_done_already,
        a_server_that_verify_leaves_running,
    )


@pytest.mark.slow
def test_a_submodule_lands_once_others_can_fetch_it(scene):
    scene.shell("git config --global protocol.file.allow always")
    scene.play(a_commit_in_a_submodule, a_submodule_at_a_commit_that_only_a_tag_holds)


def an_ignored_file_that_the_change_needs(scene):
    scene.teammate(writes(".gitignore", "lib/"))
    mending = scene.gate()
    build = "mkdir -p src/lib; echo true > src/lib/util.sh; echo mine > src/lib/notes.txt"
    number = scene.ticket(
        "Use a library",
        ["checks/util", "src/lib/util.sh"],
        f"{build}; {writes('checks/util', 'sh src/lib/util.sh')}",
        f"{mending}; git add --force src/lib/util.sh; {COMMIT}",
    )
    yield
    mending.await_arrival()
    assert not scene.commits(number)
    assert "git ignores these files" in (told := scene.steps(number, "implemented")[-1])
    assert "src/lib/util.sh" in told.partition("git ignores these files")[2].splitlines()[0]
    assert (scene.worktree(number) / "src/lib/util.sh").exists()

    mending.open()
    scene.await_stage("finished", number)
    assert scene.text("src/lib/util.sh") == "true\n"
    (kept,) = scene.checkout.state.rglob("notes.txt")
    assert kept.read_text() == "mine\n"
    assert "src/lib/notes.txt" in scene.checkout.huntaway("inbox").stdout + str(scene.inbox())


def a_folder_with_a_git_of_its_own(scene):
    build = f"git init --quiet app; (cd app; {writes('main.sh', 'the only copy')}); {COMMIT}"
    number = scene.ticket("Start an app", ["app/main.sh"], build)
    yield
    question = scene.await_question(number)
    assert "app has a .git of its own" in question.text
    assert "app has a .git of its own" in scene.steps(number, "implemented")[-1]

    scene.checkout.huntaway("abort", str(number))
    scene.await_stage("cancelled", number)
    assert "app" not in scene.files()
    assert (scene.worktree(number) / "app/main.sh").read_text() == "the only copy\n"
    assert not scene.steps(number, "findings")


def a_key_that_a_later_commit_removes(scene):
    blobs = scene.root / "blobs"
    add = f"echo secret > key; truncate -s 100M dump; {COMMIT}"
    note = f"git rev-parse HEAD:key HEAD:dump > {blobs}"
    remove = f"rm key dump; {writes('client.txt')}"
    number = scene.ticket("Add a client", ["client.txt"], f"{add}; {note}; {remove}")
    yield
    scene.await_stage("finished", number)
    assert len(scene.commits(number)) == 1
    assert "client.txt" in scene.files()
    on_remote = scene.checkout.on_remote("cat-file", "--batch-all-objects", "--batch-check")
    assert [blob in on_remote for blob in blobs.read_text().split()] == [False, False]


def conflict_markers(scene):
    marked = writes("merged.txt", "<<<<<<< ours\none\n=======\ntwo\n>>>>>>> theirs")
    number = scene.ticket("Merge two lists", ["merged.txt"], marked, writes("merged.txt", "both"))
    yield
    scene.await_stage("finished", number)
    assert "conflict markers to merged.txt" in scene.steps(number, "implemented")[1]
    assert len(scene.steps(number, "findings")) == 1
    assert scene.text("merged.txt") == "both\n"


def work_that_is_done_already(scene):
    reason = "check.sh does this already."
    number = scene.ticket("Add a check", ["check.sh"], f"echo {reason}", f"echo {reason}")
    blocked = scene.ticket("Describe it", ["about.txt"], writes("about.txt"), blocked_by=[number])
    yield
    question = scene.await_question(number)
    assert reason in question.text
    assert not scene.steps(blocked)

    scene.answer(question, "Close it as done")
    scene.await_stage("finished", number, blocked)
    assert not scene.commits(number)
    assert "about.txt" in scene.files()
    assert f"#{number} lands" not in scene.checkout.huntaway("log").stdout


def a_server_that_verify_leaves_running(scene):
    """The server holds a lock for as long as it lives."""
    lock = scene.root / "server.lock"
    serve = (
        f"import fcntl, os, time; file = open('{lock}', 'a'); fcntl.flock(file, fcntl.LOCK_SH); "
        "os.fork() and os._exit(0); time.sleep(300)"
    )
    server = (
        f'[ ! -e served.txt ] || {{ {sys.executable} -S -c "{serve}" > /dev/null 2>&1 & wait; }}'
    )
    scene.verify.append(server)
    number = scene.ticket("Serve a page", ["served.txt"], writes("served.txt"))
    yield
    scene.await_stage("finished", number)
    with lock.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def a_commit_in_a_submodule(scene):
    library = _add_submodule(scene, "library")
    build = f"git submodule --quiet update --init library; (cd library; {writes('new.txt')})"
    number = scene.ticket("Extend the library", ["library"], f"{build}; {COMMIT}")
    yield
    question = scene.await_question(number)
    assert "others cannot fetch" in question.text
    assert not scene.commits(number)
    assert not (scene.fresh_clone() / "library/new.txt").exists()

    scene.shell(f"git push --quiet {library} HEAD:trunk", scene.worktree(number) / "library")
    scene.answer(question, "Try again")
    scene.await_stage("finished", number)
    assert (scene.fresh_clone() / "library/new.txt").exists()


def a_submodule_at_a_commit_that_only_a_tag_holds(scene):
    release = f"git checkout --quiet --detach; {writes('release.txt')}; git tag v1"
    _add_submodule(scene, "pinned", f"{release}; git checkout --quiet trunk")
    pin = "git submodule --quiet update --init pinned; git -C pinned checkout --quiet v1"
    number = scene.ticket("Pin a release", ["pinned"], f"{pin}; {COMMIT}")
    yield
    scene.await_stage("finished", number)
    assert (scene.fresh_clone() / "pinned/release.txt").exists()
    assert not scene.worktree(number).exists()
    assert not [each for each in scene.inbox().reports if "pinned" in each.text]


def _add_submodule(scene, name, more="true"):
    remote = scene.root / f"{name}.git"
    scene.shell(f"git init -q -b trunk {name}; cd {name}; {writes('README')}; {more}")
    scene.shell(f"git clone --quiet --bare {name} {remote}")
    scene.teammate(f"git submodule --quiet add {remote} {name}; {COMMIT}")
    return remote
