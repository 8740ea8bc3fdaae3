"""What every tracker does alike: the twin, plan files, and GitHub through the real gh."""

import pytest
from msgspec.structs import replace

from actors.ports import issues as port
from actors.ports.issues import BlockingIssue, Issue, Milestone
from adapters.ports.plan_tracker import PlanTracker
from adapters.project.home import Home
from adapters.project.plans.read import read_plan
from runtime import Done, Failed
from tests.standins.github_rig import github_rig
from tests.standins.twins import Twins

PLAN = """
[[milestone]]
title = "M1 Parser"
description = "Read it all"
ticket = [
    {number = 1, title = "Read fields", body = "In src/a.py", files = "src/a.py", on_hold = true},
    {number = 2, title = "Report errors", blocked_by = 1, priority = "high"},
]
"""
FIRST = Issue(1, 1, "Read fields", "In src/a.py", ("src/a.py",), on_hold=True)
SECOND = Issue(2, 1, "Report errors", blocked_by=(BlockingIssue(1, "open"),), priority="high")


@pytest.fixture(params=["twin", "plan", "github"])
def ask(request, tmp_path):
    path = tmp_path / "plan.toml"
    path.write_text(PLAN)
    if request.param == "twin":
        yield Twins(read_plan(path))
    elif request.param == "plan":
        tracker = PlanTracker(Home(tmp_path, tmp_path / "state"))
        tracker.add(path)
        yield tracker
    else:
        with github_rig(tmp_path) as rig:
            rig.github.add_milestone("M1 Parser", "Read it all")
            rig.github.add_issue("Read fields", "In src/a.py", 1, ["on hold"])
            rig.github.add_issue("Report errors", "", 1, ["P0"], blocked_by=[1])
            yield rig.ask


async def test_listing_and_reading_agree(ask):
    assert (await ask(port.ListIssues(1))).issues == (FIRST, SECOND)
    assert [await ask(port.ReadIssue(number)) for number in (1, 2)] == [FIRST, SECOND]


async def test_a_close_shows_on_the_issue_its_dependents_and_its_milestone(ask):
    assert [await ask(port.CloseIssue(1)) for _ in range(2)] == [Done(), Done()]
    first, second = (await ask(port.ListIssues(1))).issues
    assert (first.state, second.blocked_by) == ("done", (BlockingIssue(1, "done"),))
    assert await ask(port.CloseMilestone(1)) == Done()
    closed = Milestone(1, "M1 Parser", "Read it all", is_open=False, open_issues=1)
    assert await ask(port.ListMilestones()) == port.Milestones((closed,))


async def test_a_milestone_is_posted_once_for_its_slug(ask):
    assert await ask(port.PostMilestone("M2 Old", "a")) == Milestone(2, "M2 Old", "a")
    assert await ask(port.PostMilestone("m2: New", "b")) == Milestone(2, "m2: New", "b")
    assert len((await ask(port.ListMilestones())).milestones) == 2


async def test_an_issue_is_posted_once_and_reads_back_as_written(ask):
    title, body = "--help $(touch x) `id`; @file", "@/etc/hostname\n-F a=@b {owner} 'é' src/b.py\n"
    files = ("docs", "my notes.txt", "src/**/*.py")
    post = port.PostIssue("key", 1, title, body, files, (1,), "urgent")
    posted = await ask(post)
    blockers = (BlockingIssue(1, "open"),)
    assert posted == Issue(posted.number, 1, title, body, files, blockers, "urgent")
    assert await ask(post) == await ask(port.ReadIssue(posted.number)) == posted
    assert (await ask(port.ListIssues(1))).issues == (FIRST, SECOND, posted)


async def test_a_removed_blocker_stays_removed(ask):
    posted = await ask(port.PostIssue("key", 1, "Third", "", blocked_by=(1, 2)))
    for number in (2, 2, posted.number):
        assert await ask(port.RemoveBlocker(number, 1)) == Done()
    blockers = [each.blocked_by for each in (await ask(port.ListIssues(1))).issues]
    assert blockers == [(), (), (BlockingIssue(2, "open"),)]


async def test_a_search_finds_open_issues_of_that_title(ask):
    assert await ask(port.SearchIssues("READ fields")) == port.Issues((FIRST,))
    await ask(port.CloseIssue(1))
    assert await ask(port.SearchIssues("Read fields")) == port.Issues(())


async def test_a_hold_is_set_and_ended_and_changes_nothing_else(ask):
    released, held = replace(FIRST, on_hold=False), replace(SECOND, on_hold=True)
    for _ in range(2):
        assert await ask(port.SetHold(1, False)) == released
        assert await ask(port.SetHold(2, True)) == held
    assert (await ask(port.ListIssues(1))).issues == (released, held)
    assert await ask(port.SetHold(2, False)) == SECOND


async def test_a_priority_is_set_and_changes_nothing_else(ask):
    for priority in ("urgent", "urgent", "low", "none"):
        changed = replace(FIRST, priority=priority)
        assert await ask(port.SetPriority(1, priority)) == changed
        assert (await ask(port.ListIssues(1))).issues == (changed, SECOND)
    assert (await ask(port.SetPriority(9, "low"))).code == "not_found"


async def test_a_repeated_comment_gives_the_same_link(ask):
    first, again = [await ask(port.Comment("first", 1, "text")) for _ in range(2)]
    assert first == again == port.Commented(first.link)
    assert ("/issues/1#" in first.link) != isinstance(ask, PlanTracker)


async def test_only_an_issue_that_exists_is_served(ask):
    requests = port.ReadIssue(9), port.Comment("k", 9, "a"), port.CloseIssue(9)
    for request in (*requests, port.RemoveBlocker(9, 1), port.SetHold(9, True)):
        reply = await ask(request)
        assert reply == Failed(reply.error, "not_found")


async def test_issues_are_found_by_number_open_or_closed(ask):
    found = await ask(port.FindIssues((2, 1, 2)))
    assert found == port.Candidates((port.Candidate(FIRST), port.Candidate(SECOND)))
    await ask(port.CloseIssue(1))
    assert (await ask(port.FindIssues((1,)))).candidates[0].issue.state == "done"

    unknown = await ask(port.FindIssues((2, 99)))
    assert (type(unknown), unknown.code, "#99" in unknown.error) == (Failed, "not_found", True)


async def test_an_issue_of_no_milestone_is_posted_once_and_listed_by_its_number(ask):
    post = port.PostIssue("loose 1", port.NO_MILESTONE.number, "Fix the login", "")
    posted = await ask(post)
    assert (posted.milestone, posted.title, await ask(post)) == (0, "Fix the login", posted)

    listed = await ask(port.ListIssues(0, numbers=(posted.number, 99, 2)))
    assert listed.issues == (SECOND, posted)
    assert (await ask(port.ListIssues(0))).issues == ()
    assert (await ask(port.ListIssues(1))).issues == (FIRST, SECOND)
