"""`kill -9` of the daemon at any point of a train lands nothing twice and loses nothing."""

import os
import random
import shutil
import time

import pytest

from tests.live.landing.scene import install, new_scene, writes
from tests.soak import counting, rote
from tests.soak.fleet import when_clean
from tests.standins.herdr import RealHerdr

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

AGENTS, TICKETS, KILLS = 12, 24, 12
BEFORE_MERGING = ("build", "verify", "look")

# A git that can wait before a train's commit, and on either side of the base's move.
_GIT = """\
case " $* " in
*" commit-tree "*) {build} || exit 1 ;;
*" push "* | *" merge --ff-only "*)
    {before_move} || exit 1
    {git} "$@"; code=$?
    {after_move}; {ahead}; exit $code ;;
esac
exec {git} "$@"
"""


@pytest.fixture(params=["remote", "no remote"])
def scene(request):
    with new_scene(RealHerdr, has_remote=request.param == "remote") as made:
        yield made


def test_a_kill_at_each_point_of_a_train(scene):
    github, gates = scene.use_github(), _set_gates(scene)
    # The points at which each train is killed, one after the other.
    trains = [(*BEFORE_MERGING, "before_move", "in_move"), ("after_move",)]
    trains += [("moved_on_remote",)] * bool(scene.fleet.remote)
    tickets = [[_ticket(scene, is_held=True) for _ in range(3)] for _ in trains]
    scene.start()

    for points, ((_, ahead), *aboard) in zip(trains, tickets, strict=True):
        # The train ahead waits at its very end, so that the next takes both of these.
        numbers = [number for number, _ in aboard]
        gates["ahead"].shut()
        ahead.open()
        gates["ahead"].await_arrival()
        for _, review in aboard:
            review.open()
        scene.await_stage("accepted", *numbers)
        for point in points:
            gates[point].shut()
        github.before("GET", f"/issues/{numbers[0]}$", lambda: scene.shell(f"{gates['look']} || :"))
        gates["ahead"].open()
        for point in points:
            gates[point].await_arrival()
            stage = "accepted" if point in BEFORE_MERGING else "merging"
            assert {*map(scene.stages().get, numbers)} == {stage}, point
            scene.checkout.kill_daemon()
            gates[point].cut()
            scene.checkout.huntaway("run")
        scene.await_stage("finished", *numbers)

    _assert_each_landed_once(scene)
    assert _landings(scene) == 2 * len(trains)
    assert {(each["state"], len(github.comments[n])) for n, each in github.issues.items()} == {
        ("closed", 1)
    }


@pytest.mark.parametrize("kills", [0, KILLS])
def test_unrelated_tickets_land_with_one_review_each(scene, kills):
    """With `-s` it prints its figures. Each kill comes at a random moment of some train."""
    train, chance = kills and _set_gates(scene)["build"], random.Random(kills)
    numbers = [_ticket(scene)[0] for _ in range(TICKETS)]
    began, killed = time.monotonic(), 0
    scene.start(agents=AGENTS)

    def has_ended():
        return {*scene.stages().values()} == {"finished"}

    while killed < kills:
        train.shut()
        scene.wait(lambda: train.holds() or has_ended())
        train.open()
        if has_ended():
            break
        time.sleep(chance.uniform(0, 2))
        scene.checkout.kill_daemon()
        scene.checkout.huntaway("run")
        killed += 1
    for number in numbers:
        scene.await_stage("finished", number)

    print(
        f"\n{TICKETS} tickets, {AGENTS} agents, {killed} kills: {time.monotonic() - began:.0f} s, "
        f"{_landings(scene)} trains, load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores"
    )
    _assert_each_landed_once(scene)
    assert killed >= kills // 3


def _ticket(scene, *, is_held=False):
    """Gives its number, and a gate in its review."""
    number, review = scene.next_number, scene.gate(is_shut=is_held)
    file = rote.own_file(number)
    return scene.ticket(
        rote.subject(number), [file], writes(file, number), reviews=[review]
    ), review


def _set_gates(scene):
    points = (*BEFORE_MERGING, "before_move", "in_move", "moved_on_remote", "after_move", "ahead")
    checkout, gates = scene.checkout, {point: scene.gate(is_shut=False) for point in points}
    install(scene.root / "bin/git", _GIT.format(git=shutil.which("git"), **gates))
    scene.verify.append(when_clean(gates["verify"]))
    if scene.fleet.remote:
        install(checkout.remote / "hooks/pre-receive", gates["in_move"])
        install(checkout.remote / "hooks/post-receive", gates["moved_on_remote"])
    else:  # no hook runs there, but a filter does, while the user's checkout gets the files
        wait = f'[ "$(pwd)" != {checkout.folder} ] || {gates["in_move"]}; cat'
        checkout.git("config", "filter.gate.smudge", wait)
        (checkout.folder / ".git/info/attributes").write_text("tickets/* filter=gate\n")
    return gates


def _landings(scene):
    return len(counting.tips(scene.checkout)) - 1


def _assert_each_landed_once(scene):
    checkout, numbers = scene.checkout, scene.stages()
    scene.await_stage("finished", *numbers)
    for number in numbers:
        assert scene.text(rote.own_file(number)) == f"{number}\n"
        assert len(scene.commits(number)) == 1
        assert len(scene.steps(number, "findings")) == 1
    assert counting.setbacks(checkout) == []
    assert counting.unverified_merges(checkout, scene.fleet.verified) == []
    assert checkout.git("status", "--porcelain") == "?? huntaway.toml\n"
    assert checkout.huntaway("replay").returncode == 0
