"""Reads issues on GitHub, with the state of whatever blocks them."""

from collections.abc import Iterable
from functools import partial

import msgspec

from actors.ports.issues import BlockingIssue, Issue, IssueState
from adapters.ports.github.shared.api import Account, Api, gather
from adapters.ports.github.shared.bodies import read_body
from adapters.ports.github.shared.errors import NOT_FOUND, GitHubError
from adapters.project.plans.conventions import is_on_hold, priority_of
from adapters.project.plans.titles import look_alike

MAX_SEARCHED = 1000  # of the newest open issues
MAX_READ_SINGLY = 12  # more are first looked for in the list of the open ones


class _Label(msgspec.Struct):
    name: str


class _Milestone(msgspec.Struct):
    number: int


class _Pull(msgspec.Struct):
    merged_at: str | None = None


class _Dependencies(msgspec.Struct):
    total_blocked_by: int


class IssueRecord(msgspec.Struct):
    id: int
    number: int
    title: str
    state: str
    repository_url: str
    body: str | None = None
    state_reason: str | None = None
    labels: tuple[_Label, ...] = ()
    assignees: tuple[Account, ...] = ()
    milestone: _Milestone | None = None
    pull_request: _Pull | None = None
    issue_dependencies_summary: _Dependencies | None = None

    @property
    def repository(self) -> str:
        return self.repository_url.partition("/repos/")[2]

    @property
    def outcome(self) -> IssueState:
        if self.state == "open":
            return "open"
        if self.pull_request:
            return "done" if self.pull_request.merged_at else "dropped"
        return "dropped" if self.state_reason in ("not_planned", "duplicate") else "done"


async def read_record(api: Api, number: int) -> IssueRecord:
    record = await api.get(f"issues/{number}", IssueRecord)
    if record.number != number:  # GitHub redirects to an issue that was transferred
        raise GitHubError(f"#{number} has moved to {record.repository}", code=NOT_FOUND)
    return record


async def read_issue_record(api: Api, number: int) -> IssueRecord:
    record = await read_record(api, number)
    if record.pull_request:
        raise GitHubError(f"#{number} is a pull request, not an issue", code=NOT_FOUND)
    return record


async def read_issue(api: Api, number: int) -> Issue:
    return await issue_of(api, {}, await read_issue_record(api, number))


async def list_issues(api: Api, milestone: int) -> tuple[Issue, ...]:
    # Oldest first, so that an issue that is filed meanwhile shifts no page.
    records = await api.get_all(
        "issues", IssueRecord, milestone=milestone, state="all", direction="asc"
    )
    return await issues_of(api, records)


async def list_by_number(api: Api, numbers: tuple[int, ...]) -> tuple[Issue, ...]:
    """One that was deleted or transferred is left out."""
    wanted = set(numbers)
    newest = await _newest_open(api) if len(wanted) > MAX_READ_SINGLY else []
    records = [each for each in newest if each.number in wanted]

    async def read(number: int) -> IssueRecord | None:
        record = await api.find(f"issues/{number}", IssueRecord)
        return record if record and record.number == number else None

    records += filter(None, await gather(read, wanted - {each.number for each in records}))
    return await issues_of(api, records)


async def search_issues(api: Api, title: str) -> tuple[Issue, ...]:
    """GitHub's own search lags behind writes, and would miss the duplicate of a moment ago."""
    records = await _newest_open(api)
    return await issues_of(api, (each for each in records if look_alike(each.title, title)))


async def _newest_open(api: Api) -> list[IssueRecord]:
    return await api.get_all("issues", IssueRecord, until=lambda seen: len(seen) >= MAX_SEARCHED)


async def linked_blockers(api: Api, record: IssueRecord) -> list[IssueRecord]:
    """Its native dependencies within the repository. Enterprise Server may have none."""
    summary, connection = record.issue_dependencies_summary, api.connection
    if not (summary.total_blocked_by if summary else connection.has_dependencies):
        return []
    try:
        links = await api.get_all(f"issues/{record.number}/dependencies/blocked_by", IssueRecord)
    except GitHubError as error:
        if summary or error.code != NOT_FOUND:
            raise
        connection.has_dependencies = False
        return []
    return [each for each in links if each.repository == record.repository]


async def issue_of(api: Api, states: dict[int, IssueState], record: IssueRecord) -> Issue:
    """`states` holds those that are known already, and gains those that had to be read."""
    body = read_body(record.body or "", record.repository)
    linked = {each.number: each.outcome for each in await linked_blockers(api, record)}
    states |= linked
    for number in body.blockers:
        if number not in states and (other := await api.find(f"issues/{number}", IssueRecord)):
            states[number] = other.outcome
    blockers = ({*linked, *body.blockers} & states.keys()) - {record.number}
    labels = [label.name for label in record.labels]
    return Issue(
        record.number,
        record.milestone.number if record.milestone else 0,
        record.title,
        body.text,
        body.files,
        tuple(BlockingIssue(number, states[number]) for number in sorted(blockers)),
        priority_of(labels),
        is_on_hold(labels),
        record.outcome,
    )


async def issues_of(api: Api, records: Iterable[IssueRecord]) -> tuple[Issue, ...]:
    issues = {each.number: each for each in records if not each.pull_request}
    states = {number: each.outcome for number, each in issues.items()}
    in_order = (issues[number] for number in sorted(issues))
    return tuple(await gather(partial(issue_of, api, states), in_order))
