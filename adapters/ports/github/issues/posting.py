"""Writes to issues on GitHub. Each write looks first, since its request may be a repeat."""

import re
from contextlib import suppress
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from actors.ports.issues import Comment, Commented, PostIssue, Priority
from adapters.ports.github.issues.reading import Reader, blocking, named_blockers
from adapters.ports.github.issues.records import (
    IssueRecord,
    linked_blockers,
    read_issue_record,
    read_record,
    sub_issues,
)
from adapters.ports.github.shared import bodies
from adapters.ports.github.shared.api import Api
from adapters.ports.github.shared.errors import GitHubError
from adapters.ports.github.shared.writes import Write
from adapters.project.plans.labels import is_on_hold, priority_of

HOLD_LABEL = "on hold"

# gh prints a control character as ^[ or the like, so a text with one cannot be written back.
_CARET_NOTATION = re.compile(r"\^[@-_]")


class _Comment(msgspec.Struct):
    body: str = ""
    html_url: str = ""


async def post_issue(write: Write, post: PostIssue) -> IssueRecord:
    api, marker = write.api, bodies.marker(write.mark)
    if write.note.newest_issue is None:
        latest = await api.get("issues?state=all&per_page=1", list[IssueRecord])
        write.note.newest_issue = latest[0].number if latest else 0
    before = write.note.newest_issue

    async def look() -> IssueRecord | None:
        newest_first = await api.get_all(
            "issues", IssueRecord, state="all", until=lambda seen: seen[-1].number <= before
        )
        return next((each for each in reversed(newest_first) if marker in (each.body or "")), None)

    async def act() -> IssueRecord:
        body = bodies.Body(post.body, post.files, post.blocked_by)
        fields = {
            "title": post.title[: bodies.MAX_TITLE],
            "body": bodies.issue_body(body, write.mark),
            "milestone": post.milestone or None,
            "labels": _labels_for(post.priority),
        }
        record = await api.write("POST", "issues", IssueRecord, fields)
        await _link_blockers(api, record.number, post.blocked_by)
        return record

    return await write.once(look, act)


async def comment(write: Write, post: Comment) -> Commented:
    api, path, marker = write.api, f"issues/{post.number}/comments", bodies.marker(write.mark)

    async def look() -> _Comment | None:
        return next((c for c in await api.get_all(path, _Comment) if marker in c.body), None)

    fields = {"body": bodies.comment_body(post.text, write.mark)}
    posted = await write.once(look, lambda: api.write("POST", path, _Comment, fields))
    return Commented(posted.html_url)


async def set_hold(api: Api, number: int, *, on: bool) -> None:
    holds = [label for label in await _labels_of(api, number) if is_on_hold([label])]
    await _relabel(api, number, holds, (holds or [HOLD_LABEL]) if on else [])


async def set_priority(api: Api, number: int, priority: Priority) -> None:
    """A label of the project's own that gives this priority will do."""
    ranks = [label for label in await _labels_of(api, number) if priority_of([label]) != "none"]
    fitting = [label for label in ranks if priority_of([label]) == priority]
    await _relabel(api, number, ranks, fitting or _labels_for(priority))


def _labels_for(priority: Priority) -> list[str]:
    return [] if priority == "none" else [f"priority: {priority}"]


async def _labels_of(api: Api, number: int) -> list[str]:
    return (await read_issue_record(api, number)).label_names


async def _relabel(api: Api, number: int, old: list[str], new: list[str]) -> None:
    """Adds and deletes single labels, so that nobody else's change of the others is undone."""
    path = f"issues/{number}/labels"
    if added := [label for label in new if label not in old]:
        await api.write("POST", path, list, {"labels": added})
    for label in old:
        if label not in new:
            await api.write("DELETE", f"{path}/{quote(label, safe='')}", list)


async def close_issue(api: Api, number: int) -> None:
    if (await read_record(api, number)).outcome != "done":
        fields = {"state": "closed", "state_reason": "completed"}
        await api.write("PATCH", f"issues/{number}", IssueRecord, fields)


async def remove_blocker(reader: Reader, number: int, blocker: int) -> None:
    api = reader.api
    record = await read_record(api, number)

    def meant(others: list[IssueRecord]) -> list[IssueRecord]:
        return [each for each in others if blocking(each, record).number == blocker]

    for other in meant(await reader.blockers_of(record)):
        if other.reference in named_blockers(record):
            fields = {"body": _without_blocker(record, other)}
            await api.write("PATCH", f"issues/{number}", IssueRecord, fields)
    for link in meant(await linked_blockers(api, record)):
        await api.write("DELETE", f"issues/{number}/dependencies/blocked_by/{link.id}", dict)
    for part in meant(await sub_issues(api, record)):
        await api.write("DELETE", f"issues/{number}/sub_issue", dict, {"sub_issue_id": part.id})


def _without_blocker(record: IssueRecord, blocker: IssueRecord) -> str:
    body, name = record.body or "", blocking(blocker, record).key
    reworded = bodies.without_blocker(body, blocker.number, blocker.repository)
    if (bare := f"`no longer #{blocker.number}`") not in body:
        reworded = reworded.replace(bare, f"`no longer {name}`")
    left = set(named_blockers(replace(record, body=reworded)))
    if _CARET_NOTATION.search(body) or left != set(named_blockers(record)) - {blocker.reference}:
        raise GitHubError(
            f"{name} cannot be taken out of the text of #{record.number} without changing more",
            "edit the issue on GitHub",
        )
    return reworded


async def _link_blockers(api: Api, number: int, blockers: tuple[int, ...]) -> None:
    """Only for GitHub's own pages: the body names them too, and came into being with the issue."""
    with suppress(GitHubError):
        for blocker in blockers if api.connection.has_dependencies else ():
            fields = {"issue_id": (await read_record(api, blocker)).id}
            await api.write("POST", f"issues/{number}/dependencies/blocked_by", dict, fields)
