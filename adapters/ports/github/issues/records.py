"""Issues as GitHub gives them, and the links between them."""

import msgspec

from actors.ports.issues import IssueState
from adapters.ports.github.shared.api import Account, Api
from adapters.ports.github.shared.errors import NOT_FOUND, GitHubError
from adapters.project.plans.conventions import Reference

FORBIDDEN = 403
_WITHHELD = (FORBIDDEN, 451)  # as by an organisation's single sign-on, or by law


class Author(msgspec.Struct):
    login: str
    type: str = "User"


class _Label(msgspec.Struct):
    name: str = ""


class _Milestone(msgspec.Struct):
    number: int


class _Pull(msgspec.Struct):
    merged_at: str | None = None


class _Dependencies(msgspec.Struct):
    total_blocked_by: int


class _SubIssues(msgspec.Struct):
    total: int


class Authored(msgspec.Struct, kw_only=True):
    """An issue or a comment."""

    user: Author | None = None  # none, once the account is deleted
    author_association: str = "NONE"
    body: str | None = None


class IssueRecord(Authored):
    id: int
    number: int
    title: str
    state: str
    repository_url: str
    updated_at: str = ""
    comments: int = 0
    state_reason: str | None = None
    labels: tuple[_Label | str, ...] = ()
    assignees: tuple[Account, ...] = ()
    milestone: _Milestone | None = None
    pull_request: _Pull | None = None
    issue_dependencies_summary: _Dependencies | None = None
    sub_issues_summary: _SubIssues | None = None

    @property
    def repository(self) -> str:
        return self.repository_url.partition("/repos/")[2]

    @property
    def label_names(self) -> list[str]:
        names = (each if isinstance(each, str) else each.name for each in self.labels)
        return [name for name in names if name]

    @property
    def reference(self) -> Reference:
        return Reference(self.repository.lower(), self.number)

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


async def find_record(api: Api, wanted: Reference, home: IssueRecord) -> IssueRecord | None:
    """An issue that `home` names. None, if there is none that the login may read."""
    if wanted.repository == home.reference.repository:
        return await api.find(f"issues/{wanted.number}", IssueRecord)
    if not all(part.strip(".") and part.isascii() for part in wanted.repository.split("/")):
        return None
    try:
        return await api.find(f"/repos/{wanted.repository}/issues/{wanted.number}", IssueRecord)
    except GitHubError as error:
        if error.status not in _WITHHELD:
            raise
        return None


async def linked_blockers(api: Api, record: IssueRecord) -> list[IssueRecord]:
    """Its native dependencies. Enterprise Server may have none."""
    summary, connection = record.issue_dependencies_summary, api.connection
    if not (summary.total_blocked_by if summary else connection.has_dependencies):
        return []
    try:
        return await api.get_all(f"issues/{record.number}/dependencies/blocked_by", IssueRecord)
    except GitHubError as error:
        if summary or error.code != NOT_FOUND:
            raise
        connection.has_dependencies = False
        return []


async def sub_issues(api: Api, record: IssueRecord) -> list[IssueRecord]:
    if not (record.sub_issues_summary and record.sub_issues_summary.total):
        return []
    return await api.get_all(f"issues/{record.number}/sub_issues", IssueRecord)
