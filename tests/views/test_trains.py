"""What the status, the timeline and the story say of the lander."""

import pytest

from actors.messages.lander import Offer
from adapters.sim.report.timeline import content_after, record
from adapters.sim.twins.repo import AlreadyDone, FailTogether, HookRefuses
from adapters.views import shapes
from adapters.views.status import status_of
from adapters.views.story import Story
from adapters.views.tallies import keep_tallies


class Onlooker:
    def __init__(self, t):
        self._simulation, self._tallies = t.simulation, {}
        self._story, self._past = Story(t.simulation.watch), record(t.simulation)
        keep_tallies(t.simulation.watch, lambda session: None, self._tallies)

    def status(self):
        return status_of(self._simulation.simulator.state, self._tallies, 0, running=True)

    def timeline(self):
        return content_after(self._simulation, self._past, "")

    def story(self):
        return [f"{event.subject} {event.text}" for event in self._story.events]


def begin(t, tickets=3, **limits):
    """#1 takes a train alone, and the others come while that is verified."""
    t.configure(limits={"verifies": 4, **limits})
    t.assume(durations={"verify": "10m"})
    for number in range(1, tickets + 1):
        t.ticket(number, f"f{number}.py")
        t.session(f"reviewer-m1-{number}-1", "instruction.review", takes=f"{number}m")
    onlooker = Onlooker(t)
    t.begin()
    return onlooker


def test_a_ticket_in_a_train_works_and_the_others_wait_behind_it(t):
    views = begin(t)
    t.reaches(3, "accepted")
    t.passes("1m")

    status, behind = views.status(), "train 1, which is under way"
    assert status.lander == shapes.Lander(shapes.Train(1, (1,), "verifying"), (2, 3), behind)
    assert [(each.train, each.waits_on) for each in status.tickets] == [
        (1, ""),
        *[(None, behind)] * 2,
    ]
    last_bars = [each.bars[-1] for each in views.timeline().tickets[:2]]
    assert [(bar.kind, bar.label, bar.causes) for bar in last_bars] == [
        ("land", "In train 1, which is verified", ()),
        ("base", "Waits behind train 1", ("#1",)),
    ]


def test_the_queue_waits_for_a_place_to_verify(t):
    views = begin(t, tickets=2, verifies=1)
    t.expect(Offer)
    t.passes("1m")

    lander = views.status().lander
    assert (lander.train, lander.queue_waits_on) == (None, "a place to verify the next train")


def test_the_queue_waits_for_a_pull_request_that_is_updated(t):
    t.configure(landing={"mode": "pull-request", "merged_by": "huntaway", "update": "always"})
    views = begin(t)
    t.reaches(1, "landed")
    t.passes("2m")

    assert [each.waits_on for each in views.status().tickets[1:]] == [
        "",
        "the pull request of #2, which is updated and merged first",
    ]


def test_each_train_is_told_with_its_end(t):
    views = begin(t)
    t.happens("repo", FailTogether(2, 3))
    t.reaches(3, "finished")

    ended = [each.summary for each in views.status().lander.ended_trains]
    assert ended[:3] == ["#1 landed", "#2, #3 were split up: the verify failed", "#2 landed"]
    assert ended[3].startswith("#3 went back: It passes alone, and fails beside #2")
    assert ended[4:] == ["#3 landed"]

    trains = views.timeline().trains
    assert [each.ends for each in trains] == [[summary] for summary in ended]
    assert [each.number for each in trains if each.is_fault] == [2, 4]
    assert [doing for _, doing in trains[3].steps] == ["building", "verifying", "finding-fault"]

    assert [line.partition(":")[0] for line in views.story() if "train" in line] == [
        "lander verifies train 2",
        "lander splits train 2, since the verify failed",
        "#3 goes back from train 4",
    ]


@pytest.mark.parametrize(
    ("mode", "told"),
    [
        ("direct", "#1 goes back from train 1: The push of #1 was refused: pre-push"),
        ("pull-request", "#1 has its push refused: pre-push"),
    ],
)
def test_a_refused_push_is_told(t, mode, told):
    t.configure(landing={"mode": mode})
    views = begin(t, tickets=1)
    t.happens("repo", HookRefuses(1))
    t.question("refused")

    assert sum(line.startswith(told) for line in views.story()) == 1


def test_a_ticket_with_nothing_to_land_is_told(t):
    views = begin(t, tickets=1)
    t.happens("repo", AlreadyDone(1))
    t.answer("no change to land", "a")
    t.reaches(1, "finished")

    assert "#1 is closed with nothing to land" in views.story()
    assert "#1 lands" not in views.story()


def test_a_dropped_change_is_told(t):
    views = begin(t, tickets=1)
    t.reaches(1, "landed")
    t.outside.force_push()
    t.question("no longer holds")

    assert "#1 had landed, but the base no longer holds it" in views.story()


def test_an_undo_is_told(t):
    views = begin(t, tickets=1)
    t.reaches(1, "finished")
    t.user.undo(1)
    t.reaches(2, "finished")

    assert {"#2 is filed to undo #1", "#2 lands, and so undoes #1"} <= set(views.story())
