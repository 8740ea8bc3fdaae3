"""What others do to the issues while huntaway works on them."""

import pytest

from actors.base.items import Raise
from actors.lander.queue import ready_tickets
from actors.ports.assistant import Deliver
from actors.ports.forge import MergePull
from actors.ports.instructions import Implement, Review, WritePlan
from actors.ports.issues import Issue, Issues, ListIssues, ReadIssue
from actors.ports.repo import Merge
from runtime import MINUTE

pytestmark = [pytest.mark.rule("ticket.outside"), pytest.mark.usefixtures("by_files")]


@pytest.fixture(autouse=True)
def _tickets(t):
    t.ticket(1, "a.py")
    t.milestone("M2")


def meanwhile(t, stage="executing", **changes):
    t.begin("m1")
    t.reaches(1, stage)
    t.ticket(1, "a.py", **changes)


@pytest.mark.parametrize("stage", ["executing", "accepted"])
@pytest.mark.parametrize(
    ("change", "deed"),
    [
        ({"state": "done"}, "closed"),
        ({"state": "dropped"}, "closed"),
        ({"milestone": "m2"}, "moved"),
        ({"body": "And more."}, "edited"),
        ({"title": "Another"}, "edited"),
    ],
)
def test_a_changed_issue_is_put_to_the_user_once_before_it_lands(t, stage, change, deed):
    meanwhile(t, stage, **change)

    t.question(f"somebody has {deed} its issue")
    assert (t.seen(Merge), ready_tickets(t.simulation.watch)) == ([], [])
    needs_a_session = (deed, stage) == ("closed", "executing")
    t.answer(deed, "Go on all the same" if needs_a_session else "Land it as it is")
    t.reaches(1, "finished")
    assert len(t.told("somebody has")) == 1


def test_a_closed_issue_can_end_its_ticket_with_the_work_kept(t):
    meanwhile(t, state="dropped")

    t.answer("closed its issue", "Abort it")
    t.tells("keeps its work")
    assert not t.seen(Merge)


def test_an_edit_goes_to_the_agent_on_the_users_word(t):
    meanwhile(t, body="And more.")

    t.answer("edited its issue", "Refine it")
    t.expect(Deliver, instruction=lambda i: isinstance(i, WritePlan) and "more" in i.brief.body)
    t.reaches(1, "finished")


def test_an_edit_during_the_checks_of_a_pull_request_is_noticed(t):
    t.configure(landing={"mode": "pull-request", "merged_by": "huntaway"})
    meanwhile(t, "in_peer_review", body="And more.")

    t.question("edited its issue")
    assert not t.seen(MergePull)
    t.answer("edited its issue", "Refine it")
    t.reaches(1, "refining")
    t.reaches(1, "finished")


def test_a_hold_at_the_last_moment_sets_the_ticket_aside_until_it_ends(t):
    t.configure(waits={"sync": "24h"})
    meanwhile(t, "reviewing", on_hold=True)

    t.tells("sets #1 aside, since its issue is on hold", within="10m")
    assert not t.seen(Merge)
    t.passes("10m")
    t.ticket(1, "a.py")
    t.begin("m1")
    t.settle()
    assert t.landings() == [1]


def test_nothing_lands_while_its_issue_cannot_be_read(t):
    t.begin("m1")
    t.expect(Deliver, instruction=Review)
    t.fault(ReadIssue)

    t.question("Could not read the issue before the landing")
    assert not t.seen(Merge)
    t.answer("Could not read the issue", "Try again")
    t.expect(Issue)
    t.reaches(1, "finished")


def test_a_new_issue_starts_with_no_word_even_after_a_failed_read(t):
    t.begin("m1")
    t.reaches(1, "planning")
    t.fault(ListIssues)
    t.ticket(2)

    t.reaches(2, "provisioning")
    assert t.now // MINUTE == 10
    assert not t.inbox().questions


def test_a_tracker_that_cannot_wait_is_read_as_often_as_set(t):
    t.configure(waits={"sync": "10m"})
    t.session("agent", Implement, takes="90m")
    t.fault(ListIssues, Issues((Issue(1, 1, "Ticket 1"),)), times=99)
    t.begin("m1")

    t.passes("65m")
    assert len(t.seen(ListIssues, sender="orchestrator")) == 7


def test_what_a_list_leaves_out_in_mid_run_is_told_once(t):
    t.session("agent", Implement, takes="90m")
    t.configure(waits={"sync": "10m"})
    t.fault(ListIssues, Issues((Issue(1, 1, "Ticket 1"),)), times=3)
    t.fault(ListIssues, Issues((Issue(1, 1, "Ticket 1"),), left_out=("a box",)), times=99)
    t.begin("m1")

    t.tells("left out a box")
    assert t.now > 10 * MINUTE
    t.passes("30m")
    assert len(t.seen(Raise, topic="left out a box")) == 1


def test_an_issue_that_is_moved_away_before_its_start_does_not_start(t):
    t.ticket(2, "a.py")
    t.begin("m1")
    t.reaches(1, "planning")
    t.ticket(2, "a.py", milestone="m2")

    t.settle()
    assert (t.landings(), t.stages(2)) == ([1], [])
