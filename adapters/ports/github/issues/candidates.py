"""Finds the issues that the user wants run, and who else is at work on them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from actors.ports.issues import Candidate, FindIssues
from adapters.ports.github.issues.reading import Reader
from adapters.ports.github.issues.records import IssueRecord, read_issue_record
from adapters.ports.github.shared.api import MAX_PAGES, Account, Api, gather
from adapters.ports.github.shared.errors import NOT_FOUND, GitHubError
from adapters.ports.github.shared.graphql import Node, read_repository

# GitHub makes a link of these words only in a pull request to the default branch.
_CLOSES = re.compile(
    r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:https?://[^/\s]+/)?"
    r"(?P<repository>[\w.-]+/[\w.-]+)?(?:#|/issues/)(?P<number>[0-9]{1,15})\b",
    re.IGNORECASE,
)
_OPEN_PULLS = """query OpenPulls($owner: String!, $name: String!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequests(states: OPEN, first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes {
        number title body
        closingIssuesReferences(first: 50) { nodes { number repository { nameWithOwner } } }
      }
    }
  }
}"""


class _Place(Node):
    name_with_owner: str


class _Link(Node):
    number: int
    repository: _Place


class _Links(Node):
    nodes: tuple[_Link | None, ...] = ()


class _Pull(Node):
    number: int
    title: str
    body: str
    closing_issues_references: _Links | None = None

    def closes(self) -> Iterator[tuple[str, int]]:
        """By its words or by a link from the sidebar. The repository is "" if it goes unsaid."""
        for said in _CLOSES.finditer(f"{self.title}\n{self.body}"):
            yield said["repository"] or "", int(said["number"])
        for link in filter(None, (self.closing_issues_references or _Links()).nodes):
            yield link.repository.name_with_owner, link.number


class _PageInfo(Node):
    has_next_page: bool
    end_cursor: str | None


class _Pulls(Node):
    page_info: _PageInfo
    nodes: tuple[_Pull, ...]


class _Repository(Node):
    pull_requests: _Pulls


async def find_candidates(reader: Reader, find: FindIssues) -> tuple[Candidate, ...]:
    api = reader.api
    if find.label:
        records = await api.get_all("issues", IssueRecord, labels=find.label, direction="asc")
    else:
        records = await gather(partial(_read_named, api), set(find.numbers))
    assignees = {each.number: [account.login for account in each.assignees] for each in records}
    user = (await api.get("/user", Account)).login if any(assignees.values()) else ""
    pulls = await _closing_pulls(api)
    return tuple(
        Candidate(
            issue,
            () if user in assignees[issue.number] else tuple(assignees[issue.number]),
            tuple(sorted(pulls[issue.number])),
        )
        for issue in await reader.issues_of(records)
    )


async def _read_named(api: Api, number: int) -> IssueRecord:
    try:
        return await read_issue_record(api, number)
    except GitHubError as error:
        if error.code != NOT_FOUND or not error.status:
            raise
        cause = f"there is no issue #{number} in {api.connection.gh.repository}"
        fix = "check the number, and that gh's login can see the repository"
        raise GitHubError(cause, fix, code=NOT_FOUND) from error


async def _closing_pulls(api: Api) -> dict[int, set[int]]:
    """The open pull requests that would close each issue."""
    repository = api.connection.gh.repository
    ours = ("", f"{repository.owner}/{repository.name}".casefold())
    pulls: dict[int, set[int]] = defaultdict(set)
    after = None
    for _ in range(MAX_PAGES):
        page = (await read_repository(api, _OPEN_PULLS, _Repository, after=after)).pull_requests
        for pull in page.nodes:
            for place, number in pull.closes():
                if place.casefold() in ours:
                    pulls[number].add(pull.number)
        if not page.page_info.has_next_page:
            return pulls
        after = page.page_info.end_cursor
    raise GitHubError(f"the open pull requests fill more than the limit of {MAX_PAGES} pages")
