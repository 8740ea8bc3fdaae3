"""The soak at its smallest, and that each of its counts can be other than 0."""

from types import SimpleNamespace

from tests.soak import counting
from tests.soak.fleet import new_fleet
from tests.soak.run import soak


def test_a_small_soak_on_real_herdr_loses_and_doubles_nothing():
    with new_fleet() as fleet:
        result = soak(fleet, agents=3, tickets=4, seed=1, calm_seconds=12)

    assert result.has_ended
    assert result.faults == {name: [] for name in result.faults}
    assert result.figures["both killed"]


def test_each_count_sees_its_fault_on_real_herdr():
    with new_fleet() as fleet:
        result = soak(fleet, agents=2, tickets=2, seed=1, calm_seconds=0, is_sabotaged=True)

    assert result.has_ended
    assert all(result.faults.values()), result.faults


def entry(event, **fields):
    usual = {"session": "agent", "conversation": "c", "pid": 1, "words": [], "is_new_step": True}
    return SimpleNamespace(event=event, **usual | fields)


def test_words_count_unless_they_arrive_once():
    said = entry("said", words=["word-note-1"])
    first, second = (entry("heard", message=n, kind="notice", words=said.words) for n in (1, 2))

    assert counting.lost_messages([said])
    assert not counting.lost_messages([said, first]) + counting.doubled_messages([said, first])
    assert counting.doubled_messages([said, first, second])


def test_a_session_that_ends_in_a_step_counts_unless_herdr_went_down():
    heard, ended = entry("heard", kind="implement"), entry("ended")

    assert counting.lost_tabs([heard, ended], [])
    assert not counting.lost_tabs([heard, entry("herdr-stops"), ended], [])
    assert not counting.lost_tabs([heard, entry("reported"), ended], [])


def test_a_session_that_runs_twice_counts():
    assert counting.doubled_tabs([entry("launched", has_twin=True)], set())
