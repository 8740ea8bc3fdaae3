"""Pull requests on GitHub."""

import re
from urllib.parse import quote

import msgspec

from actors.ports.forge import Edited, EditPull, MergePull, OpenPull, Pull, Wording
from adapters.ports.github.forge.remarks import read_remarks
from adapters.ports.github.shared import bodies
from adapters.ports.github.shared.api import Api
from adapters.ports.github.shared.errors import GitHubError
from adapters.ports.github.shared.gh import Repository
from adapters.ports.github.shared.graphql import Node, read_repository

_QUERY = """query MergeCommit($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { mergeCommit { oid } } }
}"""


class _Branch(msgspec.Struct):
    ref: str
    sha: str = ""


class _Commit(msgspec.Struct):
    sha: str


class _Ref(msgspec.Struct):
    object: _Commit


class _Record(msgspec.Struct):
    number: int
    html_url: str
    state: str
    head: _Branch
    base: _Branch
    merged_at: str | None = None
    merge_commit_sha: str | None = None  # of a trial merge, until `merged_at` is set
    mergeable_state: str = ""
    title: str = ""
    body: str | None = None

    @property
    def wording(self) -> Wording:
        return Wording(self.title, self.body or "")


class _Object(Node):
    oid: str


class _Merged(Node):
    merge_commit: _Object | None = None


class _Repository(Node):
    pull_request: _Merged


async def read_pull(api: Api, number: int) -> Pull:
    return await _pull_of(api, await api.get(f"pulls/{number}", _Record))


async def open_pull(
    api: Api, request: OpenPull, fork: Repository | None, *, links_issue: bool
) -> Pull:
    """GitHub itself refuses a second open pull request for a branch, so this needs no marker."""
    source = fork or api.connection.gh.repository
    wording = _as_posted(request, links_issue=links_issue)
    record = await _find_open(api, source, request.branch)
    record = record or await _create(api, source, request, wording)
    if record.base.ref != request.base_branch:
        fields = {"base": request.base_branch}
        record = await api.write("PATCH", f"pulls/{record.number}", _Record, fields)
    return await _pull_of(api, record)


async def edit_pull(api: Api, request: EditPull, *, links_issue: bool) -> Edited:
    path, was = f"pulls/{request.number}", request.was
    now, new = (await api.get(path, _Record)).wording, _as_posted(request, links_issue=links_issue)
    # A part that is the new one already was written by an earlier attempt.
    titles = bool(request.title) and now.title in (was.title, new.title)
    describes = bool(request.body) and now.body in (was.body, new.body)
    fields = {"title": new.title} if titles and now.title != new.title else {}
    fields |= {"body": new.body} if describes and now.body != new.body else {}
    if fields:
        now = (await api.write("PATCH", path, _Record, fields)).wording
    return Edited(Wording((now if titles else was).title, (now if describes else was).body))


def _as_posted(request: OpenPull | EditPull, *, links_issue: bool) -> Wording:
    """The link is no closing keyword: the issue closes once the base's checks have passed."""
    title, body, link = request.title, request.body, ""
    mention = re.compile(rf"(?<![\w/&])#{request.ticket}\b")
    if request.ticket and not links_issue:  # GitHub would take a plan's number for an issue's
        title, body = (mention.sub(f"ticket {request.ticket}", each) for each in (title, body))
    elif request.ticket and (own := f"Refs #{request.ticket}") not in body.splitlines():
        link = f"\n\n{own}"
    body = bodies.fitted(body, bodies.MAX_CHARACTERS - len(link)) + link
    return Wording(title[: bodies.MAX_TITLE], body)


async def merge_pull(api: Api, request: MergePull) -> Pull:
    path = f"pulls/{request.number}"
    record = await api.get(path, _Record)
    if not record.merged_at and not await _base_has_moved(api, record, request):
        _require_no_bypass(record)
        fields = {"sha": request.head, "merge_method": request.method}
        if request.method == "squash":  # or a lone commit would keep a subject that was mended
            fields["commit_title"] = f"{record.title} (#{record.number})"
        try:
            await api.write("PUT", f"{path}/merge", dict, fields)
        except GitHubError as error:
            # An earlier attempt, or a person, may have merged it since we looked.
            if not (await api.get(path, _Record)).merged_at:
                error.transient |= "Base branch was modified" in str(error)
                raise
    return await read_pull(api, request.number)


def _require_no_bypass(record: _Record) -> None:
    """GitHub would merge these for an admin, and say nothing of the rule that it broke."""
    if record.state != "open":
        return
    if record.mergeable_state in ("blocked", "behind"):
        raise GitHubError(
            f"the protection of {record.base.ref} holds it back, as {record.mergeable_state}",
            f"see what it lacks at {record.html_url}",
        )
    if record.mergeable_state == "unknown":
        raise GitHubError("GitHub has yet to work out whether it may be merged", transient=True)


async def _base_has_moved(api: Api, record: _Record, request: MergePull) -> bool:
    """GitHub has no such condition for a merge, and a pull request's own `base.sha` lags."""
    if not request.base or (record.state, record.head.sha) != ("open", request.head):
        return False
    ref = await api.get(f"git/ref/heads/{quote(record.base.ref)}", _Ref)
    return ref.object.sha != request.base


async def _find_open(api: Api, source: Repository, branch: str) -> _Record | None:
    records = await api.get_all("pulls", _Record, state="open", head=f"{source.owner}:{branch}")
    return next((each for each in records if each.head.ref == branch), None)


async def _create(api: Api, source: Repository, request: OpenPull, wording: Wording) -> _Record:
    fields = {
        "head": request.branch,
        "base": request.base_branch,
        "title": wording.title,
        "body": wording.body,
    }
    if source != api.connection.gh.repository:
        # The owner alone is not enough where an organisation has forked its own repository.
        fields |= {"head": f"{source.owner}:{request.branch}", "head_repo": str(source)}
    try:
        return await api.write("POST", "pulls", _Record, fields)
    except GitHubError:
        if record := await _find_open(api, source, request.branch):
            return record
        raise


async def _pull_of(api: Api, record: _Record) -> Pull:
    return Pull(
        record.number,
        record.html_url,
        record.head.sha,
        "merged" if record.merged_at else "open" if record.state == "open" else "closed",
        await _merge_commit(api, record) if record.merged_at else "",
        await read_remarks(api, record.number),
        record.wording,
        conflicts=record.state == "open" and record.mergeable_state == "dirty",
    )


async def _merge_commit(api: Api, record: _Record) -> str:
    """gh chooses the version of the REST API, and that of 2026-03-10 does not name this commit."""
    if record.merge_commit_sha:
        return record.merge_commit_sha
    repository = await read_repository(api, _QUERY, _Repository, number=record.number)
    if commit := repository.pull_request.merge_commit:
        return commit.oid
    raise GitHubError(f"GitHub has yet to name the merge of #{record.number}", transient=True)
