"""Reads the whole of an issue on GitHub: its text, its comments, and whatever it waits for."""

from collections.abc import Iterable, Iterator
from functools import partial

import attrs

from actors.ports.issues import BlockingIssue, Issue
from adapters.ports.github.issues.records import (
    IssueRecord,
    find_record,
    linked_blockers,
    read_issue_record,
    sub_issues,
)
from adapters.ports.github.issues.voices import Voices
from adapters.ports.github.shared.api import Api, gather
from adapters.ports.github.shared.bodies import read_body
from adapters.project.plans.conventions import Reference, all_blockers_in, unclear_waits
from adapters.project.plans.hidden_text import visible, visible_title, without_comments
from adapters.project.plans.labels import is_on_hold, is_unclear, priority_of
from adapters.project.plans.titles import look_alike

MAX_SEARCHED = 1000  # of the newest open issues
MAX_READ_SINGLY = 12  # more are first looked for in the list of the open ones
MAX_NAMED = 50  # blockers in one text, as many as GitHub links
MAX_UNCLEAR = 5
UNCLEAR_SHOWN = 120  # characters


@attrs.define
class Reader:
    """For the span of one request."""

    api: Api
    voices: Voices = attrs.Factory(Voices)
    _known: dict[Reference, IssueRecord | None] = attrs.field(init=False, factory=dict)

    async def read(self, number: int, *, is_poll: bool = False) -> Issue:
        record = await read_issue_record(self.api, number)
        if not is_poll:  # GitHub does not promise that an edit of a comment dates the issue
            self.voices.forget_comments(record)
        return await self.issue_of(record)

    async def of_milestone(self, milestone: int) -> tuple[Issue, ...]:
        # Oldest first, so that an issue that is filed meanwhile shifts no page.
        records = await self.api.get_all(
            "issues", IssueRecord, milestone=milestone, state="all", direction="asc"
        )
        return await self.issues_of(records)

    async def by_number(self, numbers: tuple[int, ...]) -> tuple[Issue, ...]:
        """One that was deleted or transferred is left out."""
        wanted = set(numbers)
        newest = await self._newest_open() if len(wanted) > MAX_READ_SINGLY else []
        records = [each for each in newest if each.number in wanted]

        async def read(number: int) -> IssueRecord | None:
            record = await self.api.find(f"issues/{number}", IssueRecord)
            return record if record and record.number == number else None

        records += filter(None, await gather(read, wanted - {each.number for each in records}))
        return await self.issues_of(records)

    async def search(self, title: str) -> tuple[Issue, ...]:
        """GitHub's own search lags behind writes, and would miss the duplicate of a moment ago."""
        records = await self._newest_open()
        return await self.issues_of(each for each in records if look_alike(each.title, title))

    async def issues_of(self, records: Iterable[IssueRecord]) -> tuple[Issue, ...]:
        issues = {each.number: each for each in records if not each.pull_request}
        self._known |= {each.reference: each for each in issues.values()}
        return tuple(await gather(self.issue_of, (issues[number] for number in sorted(issues))))

    async def issue_of(self, record: IssueRecord) -> Issue:
        api, is_open, source = self.api, record.state == "open", record.body or ""
        stranger = await self.voices.stranger(api, record)
        # A stranger's footer is none of huntaway's, so it stays in the text that the user reads.
        body = read_body(visible(source) if stranger else source, record.repository)
        text = visible(body.text) if stranger else without_comments(body.text)
        blockers = await self.blockers_of(record)
        parts = await sub_issues(api, record) if is_open else []
        comments = await self.voices.comments(api, record) if is_open else ()
        labels = record.label_names
        texts = (text, *(each.text for each in comments))
        return Issue(
            record.number,
            record.milestone.number if record.milestone else 0,
            visible_title(record.title),
            text,
            body.files,
            tuple(blocking(each, record) for each in blockers),
            priority_of(labels),
            is_on_hold(labels),
            record.outcome,
            tuple(blocking(each, record) for each in parts),
            comments,
            stranger,
            tuple(_unclear(labels, texts, (record, *blockers, *parts)))[:MAX_UNCLEAR],
        )

    async def blockers_of(self, record: IssueRecord) -> list[IssueRecord]:
        """Those that are linked, and those that its text names and that exist."""
        linked = await linked_blockers(self.api, record)
        self._known |= {each.reference: each for each in linked}
        named = await gather(partial(self._find, record), named_blockers(record)[:MAX_NAMED])
        found = {each.reference: each for each in (*linked, *named) if each}
        return [found[each] for each in sorted(found) if each != record.reference]

    async def _find(self, home: IssueRecord, wanted: Reference) -> IssueRecord | None:
        if wanted not in self._known:
            self._known[wanted] = await find_record(self.api, wanted, home)
        return self._known[wanted]

    async def _newest_open(self) -> list[IssueRecord]:
        return await self.api.get_all(
            "issues", IssueRecord, until=lambda seen: len(seen) >= MAX_SEARCHED
        )


def named_blockers(record: IssueRecord) -> tuple[Reference, ...]:
    """In its text and in huntaway's footer."""
    body, home = read_body(record.body or "", record.repository), record.reference.repository
    ours = (Reference(home, number) for number in body.blockers)
    return tuple(dict.fromkeys((*ours, *all_blockers_in(body.text, home))))


def blocking(other: IssueRecord, home: IssueRecord) -> BlockingIssue:
    if other.repository == home.repository:
        return BlockingIssue(other.number, other.outcome)
    return BlockingIssue(other.id, other.outcome, f"{other.repository}#{other.number}")


def _unclear(
    labels: list[str], texts: Iterable[str], understood: Iterable[IssueRecord]
) -> Iterator[str]:
    numbers = {each.number for each in understood}
    yield from (f"the label “{label}”" for label in labels if is_unclear(label))
    for text in texts:
        yield from (f"“{line[:UNCLEAR_SHOWN]}”" for line in unclear_waits(text, numbers))
