import pytest
from msgspec.structs import replace

from actors.ports import issues as port
from actors.ports.forge import EditPull, MergePull, OpenPull, Pull, ReadPull, Wording
from adapters.ports.github import GitHubForge
from runtime import Done, Failed, Unknown

BRANCH = "huntaway/1-a&b"
OPEN = OpenPull(BRANCH, "trunk", "-t $(id) @/file", "@/body `id`")


@pytest.fixture
def head(rig):
    return rig.commit(BRANCH, "feature")


@pytest.fixture
def number(github, head):
    return github.add_pull(BRANCH, "trunk", "Feature")


async def test_a_pull_request_opens_once_and_follows_its_branch(rig, github, head):
    github.fail("POST", status=None, after_effect=True)
    opened = await rig.ask(OPEN)
    wording = Wording(OPEN.title, OPEN.body)
    assert opened == Pull(2, "https://github.com/acme/widgets/pull/2", head, wording=wording)
    newer = rig.commit(BRANCH, "more")
    assert (await rig.tracker()(OPEN)).head == newer
    assert [(p["title"], p["body"]) for p in github.pulls.values()] == [(OPEN.title, OPEN.body)]


@pytest.mark.parametrize(("method", "commits"), [("squash", 3), ("merge", 5), ("rebase", 4)])
async def test_each_method_merges_for_real(rig, github, number, method, commits):
    head, base = rig.commit(BRANCH, "more"), rig.commit("trunk", "other")
    merged = await rig.ask(MergePull(number, head, method, base))
    remote = github.remote
    assert (merged.state, merged.merged_as) == ("merged", remote.tip("trunk"))
    assert remote.git("ls-tree", "--name-only", "trunk") == "README\nfeature\nmore\nother"
    assert int(remote.git("rev-list", "--count", "trunk")) == commits


async def test_a_merged_ticket_is_closed_after_a_failure_with_no_second_merge(rig, number, head):
    github = rig.github
    merge = MergePull(number, head, "squash", github.remote.tip("trunk"))
    dependent = github.add_issue("Next", milestone=1, blocked_by=[1])
    github.fail("PUT", status=None, after_effect=True)
    merged = await rig.ask(merge)
    github.fail("PATCH")
    assert isinstance(await rig.ask(port.CloseIssue(1)), Unknown)
    restarted = rig.tracker()
    assert await restarted(merge) == merged
    assert await restarted(port.CloseIssue(1)) == Done()
    assert (await restarted(port.ReadIssue(dependent))).blocked_by[0].state == "done"
    assert [each.method for each in github.writes] == ["PUT", "PATCH", "PATCH"]


@pytest.mark.parametrize("change", ["head", "conflict", "protection", "closed"])
async def test_a_refused_merge_gives_the_reason(rig, github, number, head, change):
    act, reason = {
        "head": (lambda: rig.commit(BRANCH, "more"), "Head branch was modified"),
        "conflict": (lambda: rig.commit("trunk", "feature", "other"), "not mergeable"),
        "protection": (lambda: setattr(github, "merge_refusal", "1 review needed"), "1 review"),
        "closed": (lambda: github.close_pull(number), "not mergeable"),
    }[change]
    act()
    reply = await rig.ask(MergePull(number, head, "squash"))
    assert reply == Failed(reply.error)
    assert reason in reply.error
    assert not github.merges


async def test_it_stays_open_if_the_base_has_moved(rig, github, number, head):
    base = github.remote.tip("trunk")
    rig.commit("trunk", "other")
    assert (await rig.ask(MergePull(number, head, "squash", base))).state == "open"
    assert not github.writes


async def test_remarks_are_those_of_people_who_may_write(rig, github, number):
    github.permissions |= {"ann": "write", "bob": "write"}
    github.add_review(number, author="ann")
    github.add_review(number, "Settled since", author="bob")
    github.add_review(number, "Fine now", "APPROVED", "bob")
    github.add_review_comment(number, "Rename", "a.py", 3, "ann")
    unsent = github.add_review(number, "Unsent", "PENDING")
    github.add_review_comment(number, "Unsent", "a.py", 4, review=unsent)
    github.add_comment(number, "Add my link", "stranger")
    github.add_comment(number, "Add a test")
    await rig.ask(port.Comment("key", number, "From huntaway"))
    remarks = (await rig.ask(ReadPull(number))).remarks
    assert [(each.author, each.text) for each in remarks] == [
        ("ann", "Changes are requested."),
        ("ann", "a.py:3: Rename"),
        ("owner", "Add a test"),
    ]


async def test_the_merge_is_named_under_an_api_version_that_leaves_it_out(rig, number, head):
    rig.github.api_version = "2026-03-10"
    merged = await rig.ask(MergePull(number, head, "squash", rig.github.remote.tip("trunk")))
    assert merged.merged_as == rig.github.remote.tip("trunk")


async def test_the_issue_is_linked_and_a_plans_number_is_not(rig, github, head):
    request = replace(OPEN, title="fix: quotes (#1)", body="See #1, not #12.", ticket=1)
    opened = await rig.ask(request)
    assert opened.wording == Wording(request.title, "See #1, not #12.\n\nRefs #1")
    github.close_pull(opened.number)
    opened = await GitHubForge(rig.ask.forge._client, has_the_issues=False)(request)
    assert opened.wording == Wording("fix: quotes (ticket 1)", "See ticket 1, not #12.")


async def test_a_mended_title_is_the_subject_and_a_persons_edit_stays(rig, github, number, head):
    was = Wording("Feature", "Thanks, @ann. Fixes #3")
    github.pulls[number]["body"] = was.body
    edit = EditPull(number, "feat: add it", "New", was, 1)
    github.fail("PATCH", status=None, after_effect=True)
    assert isinstance(await rig.ask(edit), Unknown)
    now = (await rig.ask(edit)).wording
    assert (now, len(github.writes)) == (Wording("feat: add it", "New\n\nRefs #1"), 1)

    github.pulls[number]["body"] = "By hand"
    edited = await rig.ask(EditPull(number, "feat: add that", "Newer", now, 1))
    assert edited.wording == Wording("feat: add that", now.body)
    assert (await rig.ask(ReadPull(number))).wording == Wording("feat: add that", "By hand")
    await rig.ask(MergePull(number, head, "squash"))
    assert github.writes[-1].data["commit_title"] == f"feat: add that (#{number})"
