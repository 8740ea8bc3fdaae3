"""Lanes and the critical path."""

from itertools import groupby, pairwise

import pytest
from msgspec.structs import replace

from adapters.project.plans.examples import EXAMPLE
from adapters.project.plans.read import read_plan
from adapters.sim.report.outcome import run
from adapters.sim.report.timeline import content_after, record
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import PROFILES
from adapters.views.saved_forecasts import Band, SavedForecast
from adapters.views.timeline import traffic
from adapters.views.timeline.content import content_of
from adapters.views.timeline.facts import (
    Described,
    Limited,
    Moved,
    Resumed,
    Slept,
    Stopped,
    Switched,
)
from adapters.views.timeline.history import Past
from adapters.views.timeline.scrub import Scrubber
from runtime import MINUTE, SECOND, Failed
from runtime.state import Envelope
from tests.views.timeline.runs import calm, ticket, timeline_of


def chain(content):
    """Each ticket on the path, and the wait of the next one that it ended."""
    legs = groupby(content.path, lambda stretch: stretch.ticket)
    return [(key, list(stretches)[-1].frees) for key, stretches in legs]


def labels(content, key):
    return [bar.label for each in content.tickets if each.id == key for bar in each.bars]


def told(*facts, now=100, kept=()):
    """Times are in minutes."""
    timed = [replace(fact, at=fact.at * MINUTE) for fact in facts]
    return content_of(Past(timed), "", "", now * MINUTE, is_live=True, kept=kept)


def filed(at, key, **fields):
    return Described(at, "m1", key, **fields), Moved(at, "m1", key)


def moves(at, key, stage, **fields):
    return Moved(at, "m1", key, stage, has_slot=stage != "finished", **fields)


@pytest.mark.parametrize(
    ("milestones", "agents", "expected", "wait"),
    [
        (
            [[ticket(1), ticket(2), ticket(3, blocked_by=(2,))]],
            3,
            [("#2", "blocker"), ("#3", None)],
            "Blocked by #2",
        ),
        (
            [[ticket(1), ticket(2), ticket(3)]],
            1,
            [("#1", "slot"), ("#2", "slot"), ("#3", None)],
            "Waits for a free slot",
        ),
        (
            [[ticket(1), ticket(2, "hot.py"), ticket(3, "hot.py")]],
            3,
            [("#2", "files"), ("#3", None)],
            "Waits for hot.py, held by #2",
        ),
        (
            [[ticket(number, "hot.py")] for number in (1, 2, 3)],
            3,
            [("#2", "order"), ("#3", None)],
            "Waits for #2, which lands first",
        ),
    ],
)
def test_the_path_goes_through_what_held_the_last_ticket(milestones, agents, expected, wait):
    content = timeline_of(calm(*milestones, agents=agents))

    assert chain(content)[-len(expected) :] == expected
    assert wait in labels(content, "#3")


def test_a_wait_for_the_user_is_on_the_path():
    content = timeline_of(calm([ticket(1)], asks=True))

    [asked] = [question for question in content.questions if question.ticket == "#1"]
    [wait] = [stretch for stretch in content.path if stretch.kind == "user"]
    assert wait.start == asked.start
    assert wait.end == pytest.approx(asked.end, abs=2 * SECOND)
    assert asked.answer in asked.choices


@pytest.mark.parametrize(("faults", "seed"), [("default", 0), ("heavy", 1)])
def test_the_page_agrees_with_the_run_and_leaves_it_as_it_is(faults, seed):
    watched, alone = (Simulation.of(read_plan(EXAMPLE), PROFILES[faults], seed) for _ in range(2))
    past = record(watched)
    outcome = run(watched, seed)
    content = content_after(watched, past, "")

    assert outcome.digest == run(alone, seed).digest
    assert [(each.id, each.stage) for each in content.tickets] == [
        (f"#{each.number}", each.stage) for each in outcome.tickets
    ]
    assert len(content.questions) == outcome.questions
    assert sum("crashes" in note.text for note in content.notes) == outcome.crashes
    assert all(one.end == other.start for one, other in pairwise(content.path))
    finished = (each for each in content.tickets if each.stage == "finished")  # others are parked
    assert content.path[-1].end == max(each.bars[-1].end for each in finished)
    for stretch in content.path:  # where a ticket was behind a wait, the path is in that ticket
        assert stretch.kind not in ("files", "slot", "base") or stretch.end - stretch.start < MINUTE


def test_the_path_goes_through_a_repair_and_back_to_who_needed_it():
    content = told(
        *filed(0, "#1"),
        moves(0, "#1", "executing"),
        Switched(10, condition="broken", holds=True),
        moves(10, "#1", "executed"),
        *filed(12, "#2", repair=True),
        moves(12, "#2", "executing"),
        moves(30, "#2", "landed"),
        Switched(30, condition="broken"),
        moves(30, "#1", "verifying"),
        moves(31, "#2", "finished"),
        moves(40, "#1", "finished"),
    )

    assert [(each.ticket, each.kind, each.end // MINUTE) for each in content.path] == [
        ("#1", "build", 10),
        ("#1", "held", 12),
        ("#2", "build", 30),
        ("#1", "verify", 40),
    ]


def test_in_a_run_that_goes_on_the_path_leads_to_the_present():
    content = told(
        Limited(0, "m1", agents=2),
        *filed(0, "#1"),
        *filed(0, "#2", blocked_by=("#1", "#99")),  # #99 is older than the history
        moves(0, "#1", "executing"),
        Slept(20, lasted=5 * MINUTE),
        Stopped(30),
        Resumed(50),
    )

    assert [(each.ticket, each.end) for each in content.path] == [("#1", 100 * MINUTE)]
    assert labels(content, "#2")[-1] == "Blocked by #1"
    assert [(gap.start // MINUTE, gap.end // MINUTE) for gap in content.gaps] == [
        (15, 20),
        (30, 50),
    ]


def test_a_ticket_on_hold_does_not_end_the_path():
    content = told(
        *filed(0, "#1"),
        *filed(0, "#2"),
        Moved(0, "m1", "#2", on_hold=True),
        moves(0, "#1", "executing"),
        moves(9, "#1", "finished"),
    )

    assert chain(content) == [("#1", None)]


def test_a_turn_to_verify_comes_from_the_verify_that_ended():
    content = told(
        *filed(0, "#1"),
        *filed(0, "#2"),
        moves(0, "#1", "verifying"),
        moves(1, "#2", "verifying"),
        Switched(1, "m1", "#2", "verify-queue", True),
        Switched(9, "m1", "#2", "verify-queue", False),
        moves(9, "#1", "finished"),
    )

    assert chain(content) == [("#1", "slot"), ("#2", None)]


def test_tickets_that_wait_for_each_other_end_the_walk():
    content = told(
        *filed(0, "#1"),
        *filed(0, "#2"),
        moves(0, "#1", "accepted", is_ready=True, after=("#2",)),
        moves(0, "#2", "accepted", is_ready=True, after=("#1",)),
    )

    assert [(each.kind, each.start, each.end) for each in content.path] == [
        ("order", 0, 100 * MINUTE)
    ]


@pytest.mark.parametrize(("second", "finish"), [({}, None), ({"parked": True}, 40 * MINUTE)])
def test_a_forecast_is_laid_beside_the_finish_of_what_it_covered(second, finish):
    band = Band(30 * MINUTE, 50 * MINUTE, 70 * MINUTE)
    content = told(
        *filed(10, "#1"),
        *filed(10, "#2"),
        moves(20, "#2", "executing", **second),
        moves(50, "#1", "finished"),
        kept=[SavedForecast(at * MINUTE, band, {"m1": band}, 2, False) for at in (5, 15)],
    )

    assert [(each.slug, each.at, each.band[1], each.finish) for each in content.forecasts] == [
        (slug, 5 * MINUTE, 40 * MINUTE, finish) for slug in ("", "m1")
    ]


def test_a_stage_keeps_only_so_many_messages():
    kept = []
    heard = traffic.Traffic(kept.append, Scrubber({}))

    def hear(*errors):
        for error in errors:
            heard.hear(0, Envelope(0, "tracker", "agent-m-1-7/ci-3", Failed(error)))

    hear(*["again"] * 50)
    assert [each.ticket for each in kept] == ["#7"] * traffic.REPEATS
    hear(*map(str, range(1000)))
    assert len(kept) == traffic.IN_A_STAGE + 1
    assert "left out" in kept[-1].text
    heard.begin_stage("#7")
    hear("long " * 10_000)
    assert len(kept[-1].text) <= traffic.FIELD_CHARACTERS + len("error: …")


@pytest.mark.parametrize(
    "text",
    [
        "huntaway session-report --session /state/sessions/SEKRET",
        "cat /state/sessions/0a1b2c3d4e/SEKRET",
        "https://me:SEKRET@example.com/repo.git",
        "Authorization: Bearer SEKRET0123456789abcdef",
        "ghp_SEKRET0123456789abcdefghij",
        "/bot123456789:SEKRET0123456789abcdefghijklmnopq/getMe",
        "seat-SEKRET0123456789abcdefghijklmnop",
        "DB_PASSWORD='a SEKRET' make",
        "-----BEGIN RSA PRIVATE KEY-----\nSEKRET\n-----END",
        "it printed SEKRET-of-the-deploy",
        f"{'x' * 192} SEKRET-of-the-deploy",
    ],
)
def test_secrets_are_hidden(text):
    scrub = Scrubber({"DEPLOY_TOKEN": "SEKRET-of-the-deploy"})

    assert "SEKRET" not in scrub(text, 200)


def test_ordinary_words_are_not():
    text = "Fix the token parser: adapters/sessions/log.py, task-list-of-many-long-words at 12:30"

    assert Scrubber({"HOME": "the token parser", "MAX_TOKEN": "12"})(text, 200) == text
