"""Labels, assignees and pull requests, which GitHub has and plan files do not."""

import pytest

from actors.base import names
from actors.ports import issues as port
from adapters.ports.github.issues.reading import MAX_READ_SINGLY
from adapters.ports.plan_tracker import PlanTracker
from adapters.project.home import Home
from adapters.sim.twins.tracker import MarkIssue, PutIssue
from tests.standins.github_rig import github_rig
from tests.standins.github_site import USER
from tests.standins.twins import Twins

READY = "ready & set"


@pytest.fixture
def rig(tmp_path):
    with github_rig(tmp_path) as rig:
        yield rig


@pytest.fixture(params=["twin", "github"])
async def ask(request):
    """#1 is the user's too, #2 is Ann's, #3 has a pull request, #4 is closed, #5 has no label."""
    if request.param == "twin":
        twins = Twins()
        for number in range(1, 6):
            issue = port.Issue(number, 0, "Title", state="done" if number == 4 else "open")
            marks = MarkIssue(
                number, (READY,) * (number < 5), ("ann",) * (number == 2), (6,) * (number == 3)
            )
            await twins(PutIssue(issue), names.TRACKER)
            await twins(marks, names.TRACKER)
        return twins
    rig = request.getfixturevalue("rig")
    github = rig.github
    for number in range(1, 6):
        github.add_issue("Title", labels=[READY] * (number < 5))
    github.issues[1]["assignees"] = [{"login": "ann"}, {"login": USER}]
    github.issues[2]["assignees"] = [{"login": "ann"}]
    github.close_issue(4)
    github.add_pull("a", "trunk", "Work", "Fixes #3, as in #1. Closes other/place#1, fixes #11")
    github.issues[6]["labels"] = [{"name": READY}]
    github.close_pull(github.add_pull("b", "trunk", "Given up", "Closes #1"))
    return rig.ask


async def test_a_label_gives_its_open_issues_and_who_else_is_at_work_on_them(ask):
    found = (await ask(port.FindIssues(label=READY.upper()))).candidates

    assert [(each.issue.number, each.assigned_to, each.pulls) for each in found] == [
        (1, (), ()),
        (2, ("ann",), ()),
        (3, (), (6,)),
    ]
    assert await ask(port.FindIssues(label="unused")) == port.Candidates(())


async def test_a_link_from_the_sidebar_counts_on_any_page_of_pull_requests(rig):
    github = rig.github
    linked, free = github.add_issue("Linked"), github.add_issue("Free")
    *_, last = [github.add_pull(f"b{n}", "trunk", "Work") for n in range(101)]
    github.sidebar_links[last] = [(github.repository, linked), ("other/place", free)]

    found = (await rig.ask(port.FindIssues((linked, free)))).candidates

    assert [each.pulls for each in found] == [(last,), ()]


async def test_the_number_of_a_pull_request_is_refused(rig):
    number = rig.github.add_pull("a", "trunk", "Work")

    assert "#1 is a pull request" in (await rig.ask(port.FindIssues((number,)))).error


async def test_many_loose_issues_are_read_from_one_list(rig):
    numbers = tuple(rig.github.add_issue("Title") for _ in range(MAX_READ_SINGLY + 1))
    rig.github.add_issue("Not asked for")
    rig.github.close_issue(1)

    listed = (await rig.ask(port.ListIssues(0, numbers=numbers))).issues

    assert tuple(each.number for each in listed) == numbers
    assert (listed[0].state, len(rig.github.requests)) == ("done", 2)


async def test_a_plan_tracker_with_no_plan_keeps_a_ticket_and_knows_no_label(tmp_path):
    home = Home(tmp_path, tmp_path / "state")
    posted = await PlanTracker(home)(port.PostIssue("loose 1", 0, "Fix the login", ""))

    peek = PlanTracker(home).peek
    assert (await peek(port.FindIssues((posted.number,)))).candidates == (port.Candidate(posted),)
    assert "GitHub" in (await peek(port.FindIssues(label="ready"))).error
