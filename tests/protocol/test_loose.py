"""Tickets that run under the standing slug."""

import pytest

from actors.base import names
from actors.base.words import (
    Begin,
    BeginClose,
    Declined,
    Heard,
    HoldTicket,
    ParkTicket,
    RetryTicket,
    RunLoose,
)
from actors.board.messages import Claim, Sync
from actors.messages.orchestrator import Retire
from actors.ports.files import ReadConfig
from actors.ports.instructions import Implement
from actors.ports.issues import Issue, PostIssue
from adapters.sim.twins.tracker import ISSUES, MarkIssue, PutIssue

ORCHESTRATOR = "orchestrator-general"

pytestmark = pytest.mark.usefixtures("by_files")


def issue(t, number, *files, labels=(), assigned_to=(), pulls=(), **fields):
    """Somebody files an issue of no milestone."""
    t.happens(names.TRACKER, PutIssue(Issue(number, 0, f"Issue {number}", files=files, **fields)))
    t.happens(names.TRACKER, MarkIssue(number, labels, assigned_to, pulls))


def run(t, *numbers):
    return t.user.run(*numbers)


@pytest.mark.rule("week.loose")
def test_issues_land_with_no_planner_and_no_close_and_the_orchestrator_comes_back(t):
    for number in (412, 415, 416):
        issue(t, number, f"{number}.py")

    assert run(t, 415, 412) == Heard("#412 joins the fleet.\n#415 joins the fleet.")
    t.passes("6h")
    assert sorted(t.landings()) == [412, 415]
    assert not t.is_alive(ORCHESTRATOR)

    run(t, 416)
    t.crash()
    t.reaches(416, "finished")
    t.settle()
    assert not t.is_alive(ORCHESTRATOR)
    assert not t.told("close")
    assert not t.is_alive("planner-general")


def test_a_ticket_joins_those_that_run_under_the_same_limit(t):
    t.configure(limits={"agents": 1})
    issue(t, 1, "a.py")
    issue(t, 2, "b.py")
    run(t, 1)
    t.reaches(1, "executing")

    run(t, 2)

    t.reaches(1, "accepted")
    t.expect(Claim, task="#2")
    t.reaches(2, "finished")


def test_a_ticket_that_comes_as_the_orchestrator_ends_is_not_left(t):
    issue(t, 1, "a.py")
    issue(t, 2, "b.py")
    run(t, 1)
    t.reaches(1, "finished")
    t.expect(Retire)

    run(t, 2)

    t.reaches(2, "finished")


@pytest.mark.rule("week.loose")
def test_each_issue_that_is_passed_over_has_its_reason(t):
    for number in (1, 2, 3):
        issue(t, number, f"{number}.py")
    issue(t, 4, assigned_to=("ann", "bo"))
    issue(t, 5, pulls=(77,))
    issue(t, 6, state="dropped")
    run(t, 1)
    t.reaches(1, "finished")
    t.happens(names.TRACKER, PutIssue(Issue(1, 0, "Opened again")))
    run(t, 2, 3)
    t.user.park(3)

    assert run(t, 1, 2, 3, 4, 5, 6).text.splitlines() == [
        "#1 is passed over: it has run already.",
        "#2 is passed over: it runs already, in general.",
        "#3 is passed over: it is parked; `huntaway retry 3` takes it up again.",
        "#4 is passed over: it is assigned to ann, bo.",
        "#5 is passed over: pull request #77 is open for it.",
        "#6 is passed over: it is closed.",
    ]
    t.passes("6h")
    assert t.landings() == [1, 2]


def test_a_label_starts_its_issues_and_no_others(t):
    issue(t, 1, "a.py", labels=("ready",))
    issue(t, 2, "b.py", labels=("later",))

    t.user.run(label="ready")

    t.settle()
    assert t.landings() == [1]


@pytest.mark.parametrize(
    ("word", "why"),
    [
        (RunLoose((1, 99)), "there is no issue #99"),
        (RunLoose(label="ready"), "No open issue has the label “ready”"),
        (RunLoose(text=" \n"), "Give either"),
        (RunLoose((1,), "ready"), "Give either"),
    ],
)
def test_a_word_that_names_nothing_starts_nothing(t, word, why):
    issue(t, 1)

    reply = t.user(word)

    assert isinstance(reply, Declined)
    assert why in reply.reason
    assert not t.is_alive(ORCHESTRATOR)


def test_a_line_of_text_is_filed_once_even_if_the_reply_is_lost(t):
    t.fault(PostIssue, None, has_effect=True)

    reply = t.user.add("Fix the flaky login test\nIt fails on Mondays.")

    assert reply == Heard("Filed as #1.\n#1 joins the fleet.")
    t.reaches(1, "finished")
    assert [each for _, each in t.simulation.watch.read(ISSUES).items()] == [
        Issue(1, 0, "Fix the flaky login test", "It fails on Mondays.", state="done")
    ]


def test_a_line_that_is_too_long_for_a_title_is_whole_in_the_body(t):
    t.user.add("word " * 100 + "end")

    assert (len(t.task(1).title), t.task(1).body) == (120, "word " * 100 + "end")


def test_a_milestone_that_runs_keeps_its_issue(t):
    t.configure(limits={"agents": 1})
    t.ticket(1, "a.py")
    t.ticket(2, "b.py")
    t.begin()
    t.reaches(1, "executing")

    assert run(t, 2) == Heard("#2 is passed over: it runs already, in m1.")
    t.settle()
    assert t.landings() == [1, 2]


def test_a_milestone_takes_its_queued_issues_over_and_its_close_waits_for_the_rest(t):
    t.configure(limits={"agents": 1})
    t.ticket(1, "a.py")
    t.ticket(2, "b.py")
    t.session("agent-general-1", Implement, takes="110m")
    run(t, 1, 2)
    t.reaches(1, "executing")

    t.begin()

    t.reaches(2, "finished")
    t.reaches(1, "finished")
    t.tells("the close has begun")
    t.settle()
    assert [claim.agent for claim in t.seen(Claim)] == ["agent-general-1", "agent-m1-2"]


def test_a_pick_that_its_milestone_overtakes_is_dropped(t):
    t.ticket(1, "a.py")
    run(t, 1)
    t.expect("board.synced", to=ORCHESTRATOR)
    t.fault(ReadConfig, None, sender=ORCHESTRATOR)

    t.begin()

    t.reaches(1, "finished")
    assert [claim.agent for claim in t.seen(Claim)] == ["agent-m1-1"]


def test_a_list_that_is_older_than_the_milestones_start_takes_no_ticket_back(t):
    t.configure(limits={"agents": 1})
    t.ticket(1, "a.py")
    t.ticket(2, "b.py")
    t.begin()
    t.reaches(1, "executing")

    t.ask(names.BOARD, Sync(names.GENERAL, (Issue(2, 1, "Ticket 2"),)))

    assert t.task(2).slug == "m1"


@pytest.mark.rule("order.overlap")
@pytest.mark.parametrize("is_loose_first", [True, False])
def test_with_no_milestone_the_ticket_that_started_first_lands_first(t, is_loose_first):
    t.ticket(1, "a.py")
    issue(t, 2, "a.py")
    starts = {1: t.begin, 2: lambda: run(t, 2)}
    first, second = (2, 1) if is_loose_first else (1, 2)
    starts[first]()
    t.reaches(first, "executing")

    starts[second]()

    t.reaches(second, "executing")
    assert t.task(second).after == (f"#{first}",)
    t.settle()
    assert t.landings() == [first, second]


def test_follow_ups_go_to_the_user(t):
    t.assume(chances={"follow_up": 1.0})
    issue(t, 1, "a.py")
    run(t, 1)

    t.tells("has findings from #1")


@pytest.mark.parametrize(
    ("aside", "back"),
    [
        (ParkTicket("#1"), RetryTicket("#1")),
        (HoldTicket("#1", on=True), HoldTicket("#1", on=False)),
    ],
)
def test_a_ticket_that_is_taken_up_again_brings_the_orchestrator_back(t, aside, back):
    issue(t, 1, "a.py")
    run(t, 1)
    t.reaches(1, "executing")
    t.user(aside)
    t.passes("3h")
    assert not t.is_alive(ORCHESTRATOR)

    t.user(back)

    t.reaches(1, "finished")


def test_a_stopped_orchestrator_stays_so_until_the_user_runs_what_it_left(t):
    t.configure(limits={"agents": 1})
    issue(t, 1, "a.py")
    issue(t, 2, "b.py")
    run(t, 1, 2)
    t.reaches(1, "executing")

    t.user.stop(ORCHESTRATOR)

    t.tells("`huntaway run 2` takes them up")
    t.passes("3h")
    assert t.landings() == [1]
    run(t, 2)
    t.reaches(2, "finished")


def test_a_ticket_that_comes_during_a_stop_runs_after_it(t):
    issue(t, 1, "a.py")
    issue(t, 2, "b.py")
    run(t, 1)
    t.reaches(1, "executing")
    t.user.stop(ORCHESTRATOR)

    run(t, 2)

    t.reaches(2, "finished")


def test_a_loose_ticket_takes_a_correction(t):
    issue(t, 1, "a.py")
    run(t, 1)
    t.reaches(1, "executing")

    assert "#1 is corrected" in t.user.correct(1, "Keep the old name.", new=False).text
    t.reaches(1, "finished")
    assert t.task(1).work.added_built == len(t.task(1).added) > 0


def test_the_standing_slug_has_no_milestone_to_begin_or_close(t):
    issue(t, 1, "a.py")
    run(t, 1)

    for word in (Begin(names.GENERAL), BeginClose(names.GENERAL)):
        assert "the slug of loose tickets" in t.user(word).reason
