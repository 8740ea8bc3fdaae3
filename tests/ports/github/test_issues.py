import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from actors.ports import issues as port
from adapters.ports.github.shared import bodies
from runtime import Done

MARK = "a" * 32


async def blockers(rig, number):
    return {each.key: each.state for each in (await rig.ask(port.ReadIssue(number))).blocked_by}


async def test_a_priority_replaces_only_the_labels_that_give_another(rig, github):
    number = github.add_issue("Labelled", labels=["bug", "critical", "Priority/High"])
    for priority, labels in [("high", ["Priority/High"]), ("low", ["priority: low"]), ("none", [])]:
        assert (await rig.ask(port.SetPriority(number, priority))).priority == priority
        assert [each["name"] for each in github.issues[number]["labels"]] == ["bug", *labels]


async def test_blockers_come_from_links_and_text_with_their_states(rig, github):
    github.close_issue(github.add_issue("Unwanted"), "not_planned")
    github.close_issue(github.add_issue("Finished"))
    elsewhere = {"number": 7, "milestone": None, "repository_url": "/repos/other/place"}
    foreign = github.issues[1] | elsewhere
    number = github.add_issue("Last", "Blocked by #2, #3, #99", 1, blocked_by=[1, foreign])
    assert await blockers(rig, number) == {
        "#1": "open",
        "#2": "dropped",
        "#3": "done",
        "other/place#7": "open",
    }


@pytest.mark.parametrize("has_dependencies", [True, False])
async def test_a_blocker_goes_from_the_text_and_the_links(rig, github, has_dependencies):
    github.has_dependencies = has_dependencies
    github.add_issue("Second")
    number = github.add_issue("Last", "Blocked by #1 (api), #2\nSee #1.", blocked_by=[1])
    assert await rig.ask(port.RemoveBlocker(number, 1)) == Done()
    assert await blockers(rig, number) == {"#2": "open"}
    assert github.issues[number]["body"] == "Blocked by `no longer #1`, #2\nSee #1."


@pytest.mark.parametrize("has_dependencies", [True, False])
async def test_a_posted_blocker_is_linked_where_it_can_be(rig, github, has_dependencies):
    github.has_dependencies = has_dependencies
    posted = await rig.ask(port.PostIssue("key", 1, "Next", "", blocked_by=(1,)))
    assert posted.blocked_by == (port.BlockingIssue(1, "open"),)
    assert github.blockers[2] == [1] * has_dependencies


async def test_pages_are_followed_and_pull_requests_left_out(rig, github):
    github.page_size = 2
    github.issues[github.add_pull("branch", "trunk", "A pull")]["milestone"] = 1
    numbers = [1, *(github.add_issue("More", milestone=1) for _ in range(3))]
    for status in (200, 304):
        assert [each.number for each in (await rig.ask(port.ListIssues(1))).issues] == numbers
        assert [each.status for each in github.requests[-3:]] == [status] * 3
    assert (await rig.ask(port.ReadIssue(2))).code == "not_found"


async def test_an_issue_after_a_full_unchanged_page_is_seen(rig, github):
    for _ in range(99):
        github.add_issue("More", milestone=1)
    await rig.ask(port.ListIssues(1))
    github.add_issue("One more", milestone=1)
    assert len((await rig.ask(port.ListIssues(1))).issues) == 101


@given(
    st.text()
    | st.sampled_from(["## Files\n- a.py", "```\nopen", "<!-- open", bodies.marker(MARK)]),
    st.lists(st.text() | st.sampled_from(["a`b", "none", "-->", "a.py:12"]), unique=True),
)
@example("\r", ["<!-- /huntaway -->", bodies.marker(MARK)])
def test_a_body_reads_back_the_same(text, files):
    body = bodies.Body(text, tuple(files), (3, 4))
    assert bodies.read_body(bodies.issue_body(body, MARK), "acme/widgets") == body


def test_a_person_may_edit_a_posted_body():
    posted = bodies.issue_body(bodies.Body("Text", ("a.py",), ()), MARK)
    edited = posted.replace("- `a.py`", "- `a.py`\n* src/b.py") + "\nBlocked by #5"
    body = bodies.read_body(edited.replace("\n", "\r\n"), "acme/widgets")
    assert body == bodies.Body("Text\r\nBlocked by #5", ("a.py", "src/b.py"), (5,))


async def test_a_long_text_is_cut_and_keeps_its_files(rig):
    posted = await rig.ask(port.PostIssue("key", 1, "T" * 300, "x" * 200_000, ("a.py",)))
    assert (posted.files, posted.body[-6:]) == (("a.py",), "limit)")


async def test_a_text_that_gh_has_garbled_is_not_written_back(rig, github):
    number = github.add_issue("Colours", "Blocked by #1\n\nIt prints \x1b[0m.")
    assert "edit the issue" in (await rig.ask(port.RemoveBlocker(number, 1))).error
    assert not github.writes


async def test_a_label_may_be_a_bare_name_or_have_none(rig, github):
    github.issues[1]["labels"] = ["on hold", {"id": 1}]
    assert (await rig.ask(port.ReadIssue(1))).on_hold


@pytest.mark.parametrize("reference", ["GH-7", "`#7`"])
def test_a_blocker_is_removed_in_any_spelling(reference):
    body = f"Blocked by #6, {reference} and #8"
    assert bodies.read_body(body, "").blockers == (6, 7, 8)
    assert bodies.read_body(bodies.without_blocker(body, 7, ""), "").blockers == (6, 8)
