"""Rate limits, deadlines, and a gh or a setting that is of no use."""

import re
import threading

import pytest
import trio

from actors.ports import issues as port
from actors.ports.forge import ReadProtection
from runtime import Failed, Unknown


async def test_a_short_limit_is_waited_out(rig, github):
    github.rate_limit(1, secondary=True, method="POST")
    assert isinstance(await rig.ask(port.Comment("key", 1, "Hello")), port.Commented)
    refused, accepted = github.writes
    assert accepted.at - refused.at >= 1
    assert len(github.comments[1]) == 1


@pytest.mark.parametrize("kind", ["primary", "secondary", "unnamed"])
async def test_a_long_limit_says_when_it_ends_and_stops_all_requests(rig, github, kind):
    if kind == "unnamed":
        github.fail("PATCH", status=429)
    else:
        github.rate_limit(3600, secondary=kind == "secondary", method="PATCH")
    for request in port.CloseMilestone(1), port.ReadIssue(1):
        reply = await rig.ask(request)
        assert reply == Failed(reply.error, "rate_limited", transient=True)
        assert re.search(r"resume at \d\d:\d\d", reply.error)
    assert len(github.requests) == 1


async def test_writes_are_spaced(rig, github):
    ask = rig.tracker(between_writes=0.4)
    async with trio.open_nursery() as nursery:
        for _ in range(2):
            nursery.start_soon(ask, port.CloseMilestone(1))
    first, second = github.writes
    assert second.at - first.at >= 0.4


@pytest.mark.parametrize(
    ("asked", "kind"), [(port.ReadIssue(1), Failed), (port.CloseMilestone(1), Unknown)]
)
async def test_a_silent_server_is_given_up_on_in_time(rig, github, asked, kind):
    over = threading.Event()
    github.before("", "", lambda: over.wait(60))
    with trio.fail_after(20):
        reply = await rig.tracker(reserve=59.5)(asked)
    over.set()
    assert isinstance(reply, kind)
    assert kind is Unknown or reply.transient


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ({"gh": "no-such-gh"}, "install gh"),
        ({"repository": ""}, "under [repo]"),
        ({"repository": "acme/.."}, "write OWNER/NAME"),
        ({"repository": "acme/gadgets"}, "check the repository's name"),
    ],
)
async def test_a_bad_setting_names_its_fix(rig, options, fix):
    reply = await rig.tracker(**options)(port.CloseMilestone(1))
    assert not reply.transient
    assert fix in reply.error


async def test_a_bad_or_missing_login_names_its_fix(rig):
    rig.env["GH_TOKEN"] = "expired"
    assert "gh auth login" in (await rig.ask(port.ListMilestones())).error
    del rig.env["GH_TOKEN"], rig.env["GH_ENTERPRISE_TOKEN"]
    assert "gh auth login" in (await rig.ask(port.ListMilestones())).error


async def test_an_enterprise_host_and_forced_colours(rig, github):
    rig.env |= {"CLICOLOR_FORCE": "1", "GH_FORCE_TTY": "80"}
    issue = await rig.tracker(repository="git.example.test/acme/widgets")(port.ReadIssue(1))
    assert (issue.title, github.requests[0].host) == ("First", "git.example.test")


@pytest.mark.parametrize("kind", ["RATE_LIMIT", "RATE_LIMITED"])
async def test_a_spent_graphql_quota_holds_up_only_graphql(rig, github, kind):
    github.spend_graphql_quota(3600, kind)
    for _ in range(2):
        reply = await rig.ask(ReadProtection())
        assert reply == Failed(reply.error, "rate_limited", transient=True)
    assert len(github.requests) == 1
    assert isinstance(await rig.ask(port.ReadIssue(1)), port.Issue)


async def test_a_write_that_came_too_quickly_is_a_limit_and_no_fault_of_its_own(rig, github):
    errors = [{"resource": "Issue", "code": "custom", "message": "was submitted too quickly"}]
    github.fail("POST", status=422, message="Validation Failed", errors=errors)
    reply = await rig.ask(port.Comment("key", 1, "Hello"))
    assert reply == Failed(reply.error, "rate_limited", transient=True)


async def test_a_write_to_a_renamed_repository_names_its_fix(rig, github):
    moved = {"Location": "https://api.github.com/repositories/1/milestones/1"}
    github.fail("PATCH", status=307, message="Moved Permanently", headers=moved)
    assert "its new name" in (await rig.ask(port.CloseMilestone(1))).error
