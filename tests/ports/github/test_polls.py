"""Polls share one query, which comes less often while nothing moves."""

import pytest

from actors.ports.forge import ReadPull, ReadStanding
from actors.ports.issues import ReadIssue
from adapters.ports.github.shared.polls import LONGEST_GAP, REREAD

EVERY = 30  # `waits.poll`
MARKS = "/graphql/query/Marks"


class Polling:
    def __init__(self, rig):
        self.now, self.github = 1e9, rig.github
        self.ask = rig.tracker(clock=lambda: self.now)

    async def round(self, *polls):
        self.now += EVERY
        self.github.requests.clear()
        return [await self.ask(poll) for poll in polls]

    async def rest(self, *polls):
        """Until the gap is at its longest, and one has just begun."""
        await self.round(*polls)
        for _ in range(4):
            self.now += LONGEST_GAP
            await self.round(*polls)

    @property
    def paths(self):
        return [each.path for each in self.github.requests]


@pytest.fixture
def polling(rig):
    return Polling(rig)


@pytest.fixture
def pull(rig, github):
    rig.commit("topic", "a")
    return ReadPull(github.add_pull("topic", "trunk", "Topic"), is_poll=True)


ISSUE = ReadIssue(1, is_poll=True)


async def test_one_query_answers_all_polls_while_nothing_moves(polling, pull):
    first = await polling.round(ISSUE, pull)
    assert await polling.round(ISSUE, pull) == first
    assert polling.paths == [MARKS]


@pytest.mark.slow
async def test_every_kind_of_news_of_a_pull_request_comes_with_the_next_poll(polling, rig, pull):
    github, number = rig.github, pull.number
    last = await polling.round(pull)
    for happen in (
        lambda: github.add_comment(number, "Why?"),
        lambda: github.add_review(number, "No."),
        lambda: github.add_review_comment(number, "Here", "a", 1),
        lambda: rig.commit("topic", "b"),
        lambda: github.merge_pull(number),
    ):
        happen()
        before, last = last, await polling.round(pull)
        assert last != before


async def test_a_conflict_is_news_of_a_pull_request(polling, github, pull):
    await polling.round(pull)
    github.conflicting.add(pull.number)

    assert [each.conflicts for each in await polling.round(pull)] == [True]


async def test_a_rule_that_is_met_is_news_of_the_standing(polling, github, pull):
    github.add_rule("pull_request", required_approving_review_count=1)
    standing = ReadStanding(pull.number, is_poll=True)
    assert (await polling.round(standing))[0].lacks
    github.rules.clear()
    assert not (await polling.round(standing))[0].lacks


async def test_at_rest_news_comes_within_the_bound_and_then_quickly_again(polling, github):
    await polling.rest(ISSUE)
    github.close_issue(1)
    for _ in range(LONGEST_GAP // EVERY - 1):
        assert (await polling.round(ISSUE))[0].state == "open"
        assert not polling.paths
    assert (await polling.round(ISSUE))[0].state == "done"
    await polling.round(ISSUE)
    assert MARKS in polling.paths


async def test_a_read_that_lags_behind_the_mark_is_not_the_last(polling, github):
    await polling.round(ISSUE)
    github.close_issue(1)
    github.fail("GET", "/issues/1$", 304)
    assert (await polling.round(ISSUE))[0].state == "open"
    assert (await polling.round(ISSUE))[0].state == "done"


async def test_the_user_ends_the_rest(polling, github):
    await polling.rest(ISSUE)
    github.close_issue(1)
    polling.ask.quicken()
    assert (await polling.round(ISSUE))[0].state == "done"


async def test_no_poll_tells_of_an_older_state_than_a_read_did(polling, github):
    await polling.ask(ISSUE)
    github.close_issue(1)
    assert (await polling.ask(ReadIssue(1))).state == "done"
    assert (await polling.ask(ISSUE)).state == "done"


async def test_what_no_mark_shows_is_found_by_a_full_read_now_and_then(polling, github):
    await polling.round(ISSUE)
    github.issues[1]["title"] = "Renamed"
    polling.now += REREAD
    assert (await polling.round(ISSUE))[0].title == "Renamed"


async def test_without_graphql_each_poll_is_a_full_read(polling, github):
    await polling.round(ISSUE)
    github.spend_graphql_quota(3600)
    await polling.round(ISSUE)
    github.close_issue(1)
    assert (await polling.round(ISSUE))[0].state == "done"
