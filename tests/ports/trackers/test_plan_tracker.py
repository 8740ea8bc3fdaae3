import errno

import pytest

from actors.ports import issues as port
from adapters.ports.plan_tracker import PlanTracker
from adapters.project.home import Home
from adapters.project.plans.read import read_plan
from adapters.support.reading.place import InputError
from runtime import Done

FIELDS = 'number = 1, title = "Read quoted fields"'
ERRORS = 'number = 2, title = "Report errors", blocked_by = 1'


def milestone(title, *tickets, draft=False):
    listed = ", ".join(f"{{{ticket}}}" for ticket in tickets)
    return f'[[milestone]]\ntitle = "{title}"\ndraft = "{draft}"\nticket = [{listed}]\n'


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path, tmp_path / "state")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "plan.toml").write_text(milestone("M1", FIELDS, ERRORS))
    return tmp_path / "plan.toml"


@pytest.fixture
def ask(home, path):
    tracker = PlanTracker(home)
    tracker.add(path)
    return tracker


async def states(ask, number=1):
    return {each.number: each.state for each in (await ask(port.ListIssues(number))).issues}


async def test_all_survives_a_restart_and_the_file_is_untouched(ask, home, path):
    written, post = path.read_bytes(), port.PostIssue("key", 1, "Finding", "body")
    posted = await ask(post)
    await ask(port.PostMilestone("M2", "later"))
    for request in port.CloseIssue(1), port.RemoveBlocker(2, 1):
        assert await ask(request) == Done()
    await ask(port.Comment("c", 1, "Landed"))
    assert (await ask(port.SetHold(2, True))).on_hold
    again = PlanTracker(home)
    assert (again.latest, await again(post)) == (path, posted)
    for request in port.ListIssues(1), port.ListMilestones():
        assert await again(request) == await ask(request)
    await again(port.Comment("c", 1, "Landed"))
    assert (home.state / "plans.json").read_text().count("Landed") == 1
    assert path.read_bytes() == written


async def test_a_word_on_a_hold_stands_until_the_file_changes_its_own(ask, path):
    async def is_held(ticket):
        path.write_text(milestone("M1", ticket))
        return (await ask(port.ReadIssue(1))).on_hold

    assert await is_held(f"{FIELDS}, on_hold = true")
    await ask(port.SetHold(1, False))
    assert not await is_held(f'{FIELDS}, on_hold = true, body = "More"')
    assert not await is_held(FIELDS)
    assert await is_held(f"{FIELDS}, on_hold = true")


async def test_a_word_on_a_priority_stands_until_the_file_changes_its_own(ask, home, path):
    async def priority_after_a_restart(ticket):
        path.write_text(milestone("M1", ticket))
        return (await PlanTracker(home)(port.ReadIssue(1))).priority

    written = path.read_bytes()
    await ask(port.SetPriority(1, "urgent"))
    assert path.read_bytes() == written
    assert await priority_after_a_restart(f'{FIELDS}, body = "More"') == "urgent"
    assert await priority_after_a_restart(f'{FIELDS}, priority = "low"') == "low"
    assert await priority_after_a_restart(FIELDS) == "none"


async def test_an_open_ticket_may_be_rewritten_or_moved(ask, path):
    path.write_text(milestone("M1", 'number = 1, title = "Other"') + milestone("M2", ERRORS))
    assert (await ask(port.ReadIssue(1))).title == "Other"
    assert (await ask(port.ReadIssue(2))).milestone == 2


async def test_a_removed_ticket_is_dropped_until_it_returns(ask, path):
    path.write_text(milestone("M1", FIELDS))
    assert await states(ask) == {1: "open", 2: "dropped"}
    path.write_text(milestone("M1", FIELDS, ERRORS))
    assert await states(ask) == {1: "open", 2: "open"}


async def test_a_broken_or_missing_file_drops_nothing(ask, path):
    path.write_text("[[milestone")
    reply = await ask(port.ReadIssue(1))
    assert reply.transient
    assert "plan.toml: not valid TOML" in reply.error
    assert await ask(port.CloseIssue(1)) == Done()
    path.unlink()
    assert await states(ask) == {1: "done", 2: "open"}
    assert read_plan(ask.latest).milestones[0].tickets  # a copy, for its settings


async def test_a_posted_issue_leaves_the_next_numbers_free(ask, path):
    posted = await ask(port.PostIssue("key", 1, "Finding", ""))
    path.write_text(milestone("M1", FIELDS, ERRORS, 'number = 3, title = "Mine"'))
    assert list(await states(ask)) == [1, 2, 3, posted.number]
    path.write_text(milestone("M1", f'number = {posted.number}, title = "Finding"'))
    with pytest.raises(InputError, match="already run"):
        ask.add(path)


@pytest.mark.parametrize(
    "text", [milestone("M2", FIELDS), milestone("M1", 'number = 1, title = "Paint the shed"')]
)
async def test_a_number_is_not_given_to_another_ticket(ask, path, text):
    await ask(port.CloseIssue(1))
    other = path.with_name("other.toml")
    other.write_text(text)
    with pytest.raises(InputError, match=r"(?s)#1.*'Read quoted fields' in m1.*Fix.*from 3 up"):
        ask.add(other)
    assert (ask.latest, await states(ask)) == (path, {1: "done", 2: "open"})
    path.write_text(text)
    assert "already run" in (await ask(port.ReadIssue(1))).error
    with pytest.raises(InputError, match="already run"):
        ask.add(path)


async def test_a_copy_of_the_plan_takes_over_its_milestone(ask, home, path):
    await ask(port.CloseIssue(1))
    copy = path.with_name("copy.toml")
    copy.write_text(milestone("M1", 'number = 1, title = "Read the quoted fields"'))
    ask.add(copy)
    assert await states(PlanTracker(home)) == {1: "done", 2: "dropped"}


async def test_a_draft_is_not_on_the_tracker_until_it_is_posted(ask, home, path):
    path.write_text(
        milestone("M1", FIELDS) + milestone("M2", 'number = 5, title = "A"', draft=True)
    )
    assert [each.title for each in (await ask(port.ListMilestones())).milestones] == ["M1"]
    assert (await ask(port.ReadIssue(5))).code == "not_found"
    posted = await ask(port.PostMilestone("M2 Approved", "text"))
    issue = await ask(port.PostIssue("key", posted.number, "A", ""))
    again = PlanTracker(home)
    assert (await again(port.ListMilestones())).milestones[1].title == "M2 Approved"
    assert await states(again, posted.number) == {issue.number: "open"}


async def test_a_full_disk_changes_nothing(ask, monkeypatch):
    def refuse(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", refuse)
    reply = await ask(port.CloseIssue(1))
    assert "No space left" in reply.error
    assert await states(ask) == {1: "open", 2: "open"}
