"""The daemon dies, or a request is cancelled, and the same request comes again."""

import pickle
import subprocess
import sys

import anyio
import pytest

from actors.base.config import VerifySettings
from actors.ports import repo as port
from adapters.support import process
from tests.checkout import ROOT
from tests.ports.git.yard import appears, inside, reviewed


async def kill_at(mark, yard, request):
    command, root = [sys.executable, "-m", "tests.ports.git.daemon"], ROOT
    async with await anyio.open_process(
        command, cwd=root, env=yard.env, stdout=subprocess.DEVNULL, stderr=None
    ) as daemon:
        try:
            await daemon.stdin.send(pickle.dumps((yard, request)))
            await appears(mark)
        finally:
            daemon.kill()


async def test_an_orphaned_verify_ends_before_the_next_and_its_artifacts_are_known(local):
    branch = await local(port.CreateWorktree(1))
    begun, ended = local.folder / "begun", local.folder / "ended"
    first = f"trap 'sleep 0.3; touch {ended}; exit' TERM; touch half {begun}; sleep 60 & wait"
    request = port.VerifyHead(
        1, VerifySettings((f"if test -e {begun}; then ls {ended}; else {first}; fi",))
    )
    await kill_at(begun, local, request)
    assert await local(request) == port.Passed(branch.head)
    assert await local(port.RemoveWorktree(1)) == port.Removed()


async def test_an_orphaned_checkout_is_waited_for(local):
    begun, ended = local.folder / "begun", local.folder / "ended"
    local.push({".gitattributes": "b.txt filter=slow\n"})
    slow = (
        f"if test -e {begun}; then test -e {ended}; else touch {begun}; sleep 1; touch {ended}; fi"
    )
    for key, value in (("smudge", f"{slow} && cat"), ("clean", "cat"), ("required", "true")):
        local.git(local.clone, "config", f"filter.slow.{key}", value)
    await kill_at(begun, local, port.CreateWorktree(1))
    branch = await local(port.CreateWorktree(1))
    assert (branch.head, branch.uncommitted, local.worktrees()) == (local.tip(), (), 1)


async def test_an_orphaned_landing_leaves_no_half_of_a_checkout(local):
    """A slow one prints its progress, when nobody is left to read it."""
    files = {".gitattributes": "slow.txt filter=slow\n", "slow.txt": "x\n"}
    (car,), begun = (await local.train(await local.work(1, files))).cars, local.folder / "begun"
    slow = f"touch {begun}; sleep 0.5; echo progress >&2; cat"
    for key, value in (("smudge", slow), ("clean", "cat"), ("required", "true")):
        local.git(local.clone, "config", f"filter.slow.{key}", value)
    request = port.Merge(1, car.commit, car.onto)
    await kill_at(begun, local, request)
    assert await local(request) == port.Landed(car.commit)
    assert local.git(local.clone, "status", "--short") == ""


async def test_a_push_that_went_through_is_not_repeated(hosted):
    branch, pushes = await hosted.work(1, {"new.txt": "x\n"}), hosted.folder / "pushes"
    hosted.script(hosted.bare / "hooks/post-receive", f"echo push >> {pushes}; sleep 60")
    (car,) = (await hosted.train(branch)).cars
    request = port.Merge(1, car.commit, car.onto)
    await kill_at(pushes, hosted, request)
    assert await hosted.train(branch) == port.BuiltTrain(car.commit, landed=(car,))
    assert await hosted(request) == port.Landed(car.commit)
    assert pushes.read_text() == "push\n"


async def test_half_a_set_up_is_not_taken_for_a_whole_one(local):
    begun = local.folder / "begun"
    rest = f"if test -e {begun}; then touch whole; else touch {begun}; sleep 60; fi"
    local.configure(setup=(f"mkdir node_modules && {rest}",), lock_files=("b.txt",))
    request = port.VerifyCommit(local.tip(), VerifySettings(("test -e whole",)))
    await kill_at(begun, local, request)
    assert await local(request) == port.Passed(local.tip())


class Died(BaseException):
    pass


@pytest.fixture
def despite_deaths(monkeypatch):
    """Sends a request until it gets through. It dies after each command that changes something."""
    run, seen, is_dead = process.run, set(), False
    changing = {"branch", "add", "reset", "commit-tree", "checkout", "merge", "push", "update-ref"}

    async def mortal(command, **options):
        nonlocal is_dead
        if is_dead:
            raise Died  # so nothing is cleaned up on the way out
        ran = await run(command, **options)
        step = tuple(word for word in command if word in changing or word == "/bin/sh")
        if step and step not in seen:
            seen.add(step)
            is_dead = True
            raise Died
        return ran

    async def send(yard, request):
        nonlocal is_dead
        seen.clear()
        while True:
            is_dead = False
            try:
                reply = await yard(request)
            except Died:
                continue
            assert seen
            return reply

    monkeypatch.setattr(process, "run", mortal)
    return send


async def test_a_ticket_lands_though_every_step_is_cut_short(yard, despite_deaths):
    yard.configure(setup=("touch artifact",))
    branch = await despite_deaths(yard, port.CreateWorktree(1))
    assert branch.uncommitted == ()
    inside(branch, "b.txt").write_text("ticket\n")
    yard.git(branch.worktree, "commit", "--all", "-m", "Ticket")
    tip = yard.push({"other.txt": "x\n"})
    branch = await despite_deaths(yard, port.Update(1, branch.base))
    assert (branch.base, branch.files, branch.uncommitted) == (tip, ("b.txt",), ())
    if yard.bare:
        packed = await despite_deaths(yard, port.Pack(reviewed(branch)))
        await despite_deaths(yard, port.Publish(1, packed.commit))
    (car,) = (await despite_deaths(yard, port.BuildTrain((reviewed(branch),)))).cars
    verify = port.VerifyCommit(car.commit, VerifySettings(("test -e artifact",)))
    assert await despite_deaths(yard, verify) == port.Passed(car.commit)
    assert await despite_deaths(yard, port.Merge(1, car.commit, tip)) == port.Landed(car.commit)
    assert await despite_deaths(yard, port.RemoveWorktree(1, branch.head)) == port.Removed()
    assert (yard.tip(), yard.tip("huntaway/1"), inside(branch).exists()) == (car.commit, "", False)
    assert yard.git(yard.clone, "status", "--short") == ""


async def test_a_cancelled_verify_frees_the_ticket(local):
    branch = await local(port.CreateWorktree(1))
    async with anyio.create_task_group() as group:
        group.start_soon(local.verify, "touch half; sleep 60")
        await appears(inside(branch, "half"))
        group.cancel_scope.cancel()
    assert await local(port.Inspect(1, branch.base)) == branch
