"""Answers the polls of all issues and pull requests from one query, for as long as none moves."""

import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import anyio
import attrs
import msgspec

from actors.ports.forge import ReadPull, ReadStanding
from actors.ports.issues import ReadIssue
from adapters.ports.github.shared.api import Api
from adapters.ports.github.shared.errors import GitHubError
from runtime import Message

Poll: TypeAlias = ReadIssue | ReadPull | ReadStanding

# Seconds. No news is later than `LONGEST_GAP` and one `waits.poll`.
LONGEST_GAP = 120
REREAD = 15 * 60  # for what no mark shows, such as who may write to the repository
QUIET_PER_GAP = 4  # after four quiet minutes, the gap between queries is one
BATCH = 50

# What is called a mark here: enough to tell that a full read would give something new.
# `updatedAt` would not do alone, since it counts whole seconds and minds no queue or rule.
_FRAGMENT = """fragment Mark on IssueOrPullRequest {
  ... on Issue { updatedAt closed stateReason }
  ... on PullRequest {
    updatedAt closed merged mergeable headRefOid isDraft isInMergeQueue reviewDecision
    mergeStateStatus @include(if: $standing)
    comments(last: 1) { totalCount nodes { id } }
    reviews(last: 1, states: [APPROVED, CHANGES_REQUESTED, COMMENTED]) { totalCount nodes { id } }
  }
}"""


class _Data(msgspec.Struct):
    repository: dict[str, Any] | None = None


class _Answer(msgspec.Struct):
    """Its errors do not matter: an issue that has no mark is read in full."""

    data: _Data | None = None


@attrs.frozen
class _Reply:
    message: Message
    mark: object  # from before the read, so a change in between shows at the next query
    expires: float


@attrs.define
class _Watched:
    polled: float
    mark: object = None
    replies: dict[type[Poll], _Reply | None] = attrs.Factory(dict)


@attrs.define
class Polls:
    """Its times are the wall clock's, so that nothing is fresh after a sleep."""

    clock: Callable[[], float] = time.time
    _watched: dict[int, _Watched] = attrs.Factory(dict)
    _moved: float = 0
    _queried: float = 0
    _querying: anyio.Lock = attrs.Factory(anyio.Lock)

    def quicken(self) -> None:
        """Something has moved, or the user has acted, so more is likely to follow."""
        self._moved = self.clock()

    def forget(self, number: int) -> None:
        """Its asker learns of it otherwise, and must never be told of an older state."""
        if self._watched.pop(number, None):
            self.quicken()

    async def answer(
        self, api: Api, poll: Poll, every: float, read: Callable[[], Awaitable[Message]]
    ) -> Message:
        """`every` is the time between two polls of one asker."""
        now, kind = self.clock(), type(poll)
        watched = self._watched.setdefault(poll.number, _Watched(now))
        watched.polled = now
        async with self._querying:
            is_new = kind not in watched.replies
            if is_new:
                watched.replies[kind] = None
                self.quicken()
            if is_new or not 0 <= self.clock() - self._queried < self._gap(every):
                await self._query(api, since=now - 2 * every - LONGEST_GAP)
        mark, last = watched.mark, watched.replies[kind]
        if last and mark is not None and mark == last.mark and now < last.expires:
            return last.message
        message = await read()
        # REST may lag behind the mark, so a change is read twice.
        has_moved = last is not None and last.mark != mark
        watched.replies[kind] = _Reply(message, mark, now if has_moved else now + REREAD)
        return message

    def _gap(self, every: float) -> float:
        quiet = self.clock() - self._moved
        return min(max(quiet / QUIET_PER_GAP, every / 2), LONGEST_GAP)

    async def _query(self, api: Api, since: float) -> None:
        """For all that have been polled `since`."""
        began = self.clock()
        self._watched = {n: each for n, each in self._watched.items() if each.polled >= since}
        watched = list(self._watched.items())
        for start in range(0, len(watched), BATCH):
            batch = watched[start : start + BATCH]
            standing = any(ReadStanding in each.replies for _, each in batch)
            marks = await _read_marks(api, [number for number, _ in batch], standing=standing)
            for (_, each), mark in zip(batch, marks, strict=True):
                if mark != each.mark:
                    self.quicken()
                each.mark = mark
        self._queried = began


async def _read_marks(api: Api, numbers: Sequence[int], *, standing: bool) -> list[object]:
    """GitHub works out a standing only when asked, so it is not asked in vain."""
    repository = api.connection.gh.repository
    aliases = {f"n{place}": number for place, number in enumerate(numbers)}
    declared = "".join(f", ${alias}: Int!" for alias in aliases)
    fields = " ".join(f"{n}: issueOrPullRequest(number: ${n}) {{ ...Mark }}" for n in aliases)
    query = (
        f"query Marks($owner: String!, $name: String!, $standing: Boolean!{declared}) "
        f"{{ repository(owner: $owner, name: $name) {{ {fields} }} }}\n{_FRAGMENT}"
    )
    variables = {"owner": repository.owner, "name": repository.name, "standing": standing}
    marks: dict[str, Any] = {}
    with suppress(GitHubError):  # REST has a quota of its own, and may well work
        answer = await api.graphql(query, variables | aliases, _Answer, is_write=False)
        marks = (answer.data and answer.data.repository) or {}
    return [marks.get(alias) for alias in aliases]
