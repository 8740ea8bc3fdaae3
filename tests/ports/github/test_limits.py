"""Rate limits, deadlines, and a gh or a setting that is of no use."""

import re
import threading
import time

import pytest
import trio

from actors.base import names
from actors.ports import issues as port
from actors.ports.forge import MergePull, ReadProtection
from actors.ports.rate_limit import RateLimit
from actors.ports.request import request
from runtime import MINUTE, Actor, Failed, Postponed, Step, Unknown, actor
from runtime.live import run_live
from runtime.store import Format, Store


class Asked(Step, tag="test.limits.asked"):
    client: int


@actor("test-limits-asker")
class Asker(Actor):
    """Asks the tracker as any role does."""

    def receive(self, message, ctx):
        request(ctx, message, then=Asked(ctx.asked))

    def on(self, step, outcome, ctx):
        ctx.reply(outcome, to=step.client)


async def test_a_merge_waits_for_a_reset_in_27_minutes(rig, github, monkeypatch):
    head, number = rig.commit("topic", "a"), github.add_pull("topic", "trunk", "Topic")
    github.rate_limit(27 * 60)
    real_time = time.time

    def sleep_through_it(record):
        if "forge.rate-limit" in record.rules:
            assert len(github.requests) == 1
            monkeypatch.setattr(time, "time", lambda: real_time() + 27 * 60 + 1)

    monkeypatch.setattr("runtime.live.LOOK_SECONDS", 0.05)
    roots, ports = {"asker": Asker(), names.RATE_LIMIT: RateLimit()}, {names.TRACKER: rig.ask}
    options = {"observer": sleep_through_it, "wall_clock": lambda: time.time()}
    with Store(rig.folder / "state.db", Format(1, "1.0")) as store:
        async with run_live(store, roots, ports, supervisor="asker", **options) as live:
            pull = await live.ask("asker", MergePull(number, head, "squash"))
    assert (pull.state, github.merges) == ("merged", [number])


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
    for asked in port.CloseMilestone(1), port.ReadIssue(1):
        reply = await rig.ask(asked)
        assert reply == Postponed(reply.error, reply.lasts)
        assert reply.lasts == pytest.approx(MINUTE if kind == "unnamed" else 60 * MINUTE, abs=9000)
        assert re.search(r"resume at \d\d:\d\d", reply.error)
    assert len(github.requests) == 1


async def test_refusals_that_come_together_are_one_limit(rig, github):
    together = threading.Barrier(3)
    github.respond = lambda *request: (together.wait(20), (429, {}, b"{}"))[1]
    async with trio.open_nursery() as nursery:
        for _ in range(together.parties):
            nursery.start_soon(rig.ask, port.ReadIssue(1))
    assert (await rig.ask(port.ReadIssue(1))).lasts <= MINUTE


async def test_a_limit_in_the_middle_of_a_write_leaves_it_in_doubt(rig, github):
    github.before("POST", "/labels", lambda: github.rate_limit(3600))
    reply = await rig.ask(port.SetHold(1, on=True))
    assert reply == Postponed(reply.error, reply.lasts, in_doubt=True)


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
        assert reply == Postponed(reply.error, reply.lasts)
    assert len(github.requests) == 1
    assert isinstance(await rig.ask(port.ReadIssue(1)), port.Issue)


async def test_a_write_that_came_too_quickly_is_a_limit_and_no_fault_of_its_own(rig, github):
    errors = [{"resource": "Issue", "code": "custom", "message": "was submitted too quickly"}]
    github.fail("POST", status=422, message="Validation Failed", errors=errors)
    reply = await rig.ask(port.Comment("key", 1, "Hello"))
    assert reply == Postponed(reply.error, reply.lasts)


async def test_a_write_to_a_renamed_repository_names_its_fix(rig, github):
    moved = {"Location": "https://api.github.com/repositories/1/milestones/1"}
    github.fail("PATCH", status=307, message="Moved Permanently", headers=moved)
    assert "its new name" in (await rig.ask(port.CloseMilestone(1))).error
