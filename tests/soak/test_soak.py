"""The soak at its smallest, and that each of its counts can be other than 0."""

import subprocess
from types import SimpleNamespace

import pytest

from tests.live.machine import wait_until
from tests.soak import counting, rote, stall
from tests.soak.fleet import new_fleet
from tests.soak.run import PUSHES, soak
from tests.soak.teammate import Teammate
from tests.standins.herdr import HerdrStandIn


@pytest.mark.slow
def test_a_small_soak_on_real_herdr_loses_and_doubles_nothing():
    with new_fleet() as fleet:
        result = soak(fleet, agents=3, tickets=4, seed=1, calm_seconds=12)

    assert result.has_ended
    assert result.faults == {name: [] for name in result.faults}
    assert not result.crashes
    assert result.figures["both killed"]
    assert result.figures[PUSHES] == 2


@pytest.mark.slow
def test_each_count_sees_its_fault_on_real_herdr():
    with new_fleet() as fleet:
        result = soak(fleet, agents=2, tickets=2, seed=1, calm_seconds=0, is_sabotaged=True)

    assert result.has_ended
    assert [name for name, cases in result.faults.items() if not cases] == []


def entry(event, **fields):
    usual = {"session": "agent", "conversation": "c", "pid": 1, "words": [], "is_new_step": True}
    return SimpleNamespace(event=event, **usual | {"at": 0, "began": 0} | fields)


def test_words_count_unless_they_arrive_once():
    said = entry("said", words=["word-note-1"])
    first, second = (entry("heard", message=n, kind="notice", words=said.words) for n in (1, 2))

    assert counting.lost_messages([said])
    assert not counting.lost_messages([said, first]) + counting.doubled_messages([said, first])
    assert counting.doubled_messages([said, first, second])


def test_a_session_in_anothers_place_may_be_told_the_same_words_once():
    told = [
        entry("heard", message=n, kind="notice", words=["word-note-1"], conversation=conversation)
        for n, conversation in enumerate(("old", "new", "new"))
    ]

    assert not counting.doubled_messages(told[:2])
    assert counting.doubled_messages(told)


def test_a_session_that_ends_in_a_step_counts_unless_herdr_went_down():
    heard, ended = entry("heard", kind="implement"), entry("ended")

    assert counting.lost_tabs([heard, ended], [])
    assert not counting.lost_tabs([heard, entry("herdr-stops"), ended], [])
    assert not counting.lost_tabs([heard, entry("reported"), ended], [])


def test_a_session_that_runs_twice_counts():
    assert counting.doubled_tabs([entry("launched", has_twin=True)], set())


def test_only_a_session_that_is_closed_after_a_long_wait_has_rested():
    reported, ended, back = entry("reported"), entry("ended", at=10), entry("launched")

    assert list(counting.rests([reported, ended, back], 10)) == [(ended, back, False)]
    assert not list(counting.rests([reported, ended, back], 11))
    assert not list(counting.rests([reported, entry("herdr-stops"), ended, back], 10))
    assert not list(counting.rests([reported, entry("heard", kind="review"), ended, back], 10))


def test_a_conversation_that_a_rest_loses_counts_unless_a_harm_came_between():
    rest, fresh = [entry("reported"), entry("ended", at=10)], entry("launched", conversation="new")

    assert counting.lost_conversations([*rest, fresh], 10)
    assert not counting.lost_conversations([*rest, entry("launched")], 10)
    assert not counting.lost_conversations([*rest, entry("herdr-stops"), fresh], 10)


@pytest.fixture
def fleet():
    with new_fleet(herdr=HerdrStandIn) as fleet:
        yield fleet


@pytest.mark.parametrize(("text", "lost", "doubled"), [("", 1, 0), ("teammate-3\n" * 2, 0, 1)])
def test_a_later_push_that_drops_or_repeats_the_teammates_line_counts(fleet, text, lost, doubled):
    checkout = fleet.checkout
    with Teammate(fleet, [3]):
        fleet.note("reported", kind="implemented", session="agent-soak-3")
        (push,) = wait_until(lambda: fleet.diary()[1:], 60, fleet.diary, pause=0.05)
    checkout.git("pull", "origin", "trunk")
    (checkout.folder / push.file).write_text(text)
    checkout.git("commit", "-am", "Both\n\nHuntaway-Ticket: 1\nHuntaway-Ticket: 2")
    checkout.git("push", "origin", "trunk")
    diary = fleet.diary()

    assert len(counting.lost_from_teammate(checkout, diary)) == lost
    assert len(counting.doubled_from_teammate(checkout, diary)) == doubled
    assert len(counting.unverified_merges(checkout, fleet.verified, diary)) == 1
    assert counting.trains(checkout, diary) == [2]


@pytest.mark.parametrize(("load", "seconds"), [(0, 410), (5, 2010)])
def test_a_stall_takes_longer_to_call_on_a_loaded_machine(fleet, monkeypatch, load, seconds):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(stall, "time", clock)
    monkeypatch.setattr(stall, "_load", lambda: load)
    watch = stall.StallWatch(fleet)
    watch.look()

    while not watch.has_stalled:
        clock.now += 10
        watch.look()
    assert clock.now == seconds
    assert watch.is_in_doubt

    fleet.note("reported")
    watch.look()
    assert not watch.has_stalled
    assert not watch.is_in_doubt


def test_the_scripted_agent_keeps_both_sides_even_after_a_rebase_was_cut_short(fleet, monkeypatch):
    git, file = fleet.checkout.git, fleet.checkout.folder / "both.txt"
    base = git("rev-parse", "HEAD").strip()
    for branch, text in (("other", "theirs\n"), ("huntaway/2", "ours\n")):
        git("checkout", "-b", branch, base)
        file.write_text(text)
        git("add", file)
        git("commit", "--message", text)
    onto = git("rev-parse", "other").strip()
    monkeypatch.chdir(fleet.checkout.folder)
    for name, value in fleet.env.items():
        monkeypatch.setenv(name, value)
    assert subprocess.run(["git", "rebase", onto], capture_output=True).returncode
    step = f'## Ticket #2\ngit rebase --onto {onto} {base}\n{{"kind": "resolution"'

    for _ in range(2):
        rote.do(fleet.desk, step, "", {})

    assert git("show", "huntaway/2:both.txt") == "theirs\nours\n"
    assert [entry.lines for entry in fleet.diary()] == [["theirs", "ours"]]
