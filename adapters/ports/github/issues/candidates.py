"""Finds the issues that the user wants run, and who else is at work on them."""

import re
from collections import defaultdict
from functools import partial

import msgspec

from actors.ports.issues import Candidate, FindIssues
from adapters.ports.github.issues.reading import Reader
from adapters.ports.github.issues.records import IssueRecord, read_issue_record
from adapters.ports.github.shared.api import Account, Api, gather
from adapters.ports.github.shared.errors import NOT_FOUND, GitHubError

# The words with which GitHub links a pull request to the issue that it closes.
_CLOSES = re.compile(
    r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:https?://[^/\s]+/)?"
    r"(?P<repository>[\w.-]+/[\w.-]+)?(?:#|/issues/)(?P<number>[0-9]{1,15})\b",
    re.IGNORECASE,
)


class _Pull(msgspec.Struct):
    number: int
    title: str
    body: str | None = None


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
    ours = ("", str(api.connection.gh.repository).casefold())
    pulls: dict[int, set[int]] = defaultdict(set)
    for pull in await api.get_all("pulls", _Pull):
        for link in _CLOSES.finditer(f"{pull.title}\n{pull.body or ''}"):
            if (link["repository"] or "").casefold() in ours:
                pulls[int(link["number"])].add(pull.number)
    return pulls
