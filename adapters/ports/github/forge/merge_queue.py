"""How a pull request stands with the protection, and its way into and out of the merge queue."""

from actors.ports.forge import Dequeue, Ejection, Enqueue, Standing
from adapters.ports.github.forge.checks import CommitChecks
from adapters.ports.github.forge.pulls import read_pull
from adapters.ports.github.shared.api import Api
from adapters.ports.github.shared.errors import GitHubError
from adapters.ports.github.shared.graphql import Node, mutate, read_repository

_QUERY = """query Standing($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    id isDraft isInMergeQueue isMergeQueueEnabled mergeStateStatus reviewDecision
    timelineItems(last: 1, itemTypes: [REMOVED_FROM_MERGE_QUEUE_EVENT]) {
      nodes { ... on RemovedFromMergeQueueEvent { id reason beforeCommit { oid } } }
    }
  } }
}"""
_ENQUEUE = """mutation Enqueue($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId }
}"""
_DEQUEUE = """mutation Dequeue($id: ID!) {
  dequeuePullRequest(input: {id: $id}) { clientMutationId }
}"""


class _Commit(Node):
    oid: str


class _Removal(Node):
    id: str
    reason: str | None = None
    before_commit: _Commit | None = None  # the queue's trial merge, which its checks ran on


class _Removals(Node):
    nodes: tuple[_Removal, ...]


class _Record(Node):
    id: str
    is_draft: bool
    is_in_merge_queue: bool
    is_merge_queue_enabled: bool
    merge_state_status: str
    timeline_items: _Removals
    review_decision: str | None = None


class _Repository(Node):
    pull_request: _Record


async def read_standing(api: Api, number: int) -> Standing:
    return await _standing(api, number, await _read(api, number))


async def enqueue(api: Api, request: Enqueue) -> Standing:
    def is_due(standing: Standing) -> bool:
        pull = standing.pull
        unchanged = (pull.state, pull.head, standing.ejection_id)
        return not standing.queued and unchanged == ("open", request.head, request.after)

    record = await _read(api, request.number)
    if not is_due(standing := await _standing(api, request.number, record)):
        return standing
    try:
        await mutate(api, _ENQUEUE, id=record.id, head=request.head)
    except GitHubError:
        if is_due(await read_standing(api, request.number)):
            raise
    return await read_standing(api, request.number)


async def dequeue(api: Api, request: Dequeue) -> Standing:
    record = await _read(api, request.number)
    if record.is_in_merge_queue:
        try:
            await mutate(api, _DEQUEUE, id=record.id)
        except GitHubError:
            if (await _read(api, request.number)).is_in_merge_queue:
                raise
    return await read_standing(api, request.number)


async def _read(api: Api, number: int) -> _Record:
    return (await read_repository(api, _QUERY, _Repository, number=number)).pull_request


async def _standing(api: Api, number: int, record: _Record) -> Standing:
    # Read after the queue, so that one that has left it by a merge is seen as merged.
    pull = await read_pull(api, number)
    if pull.state != "open":
        return Standing(pull)
    removal = next(iter(record.timeline_items.nodes), None)
    if removal and (removal.reason or "").lower() == "merged":
        return Standing(pull, queued=True)  # the pull request says so a moment later
    ejection = await _ejection(api, removal) if removal else None
    return Standing(pull, _lacks(record), record.is_in_merge_queue, ejection)


def _lacks(record: _Record) -> str:
    if record.is_draft:
        return "to be marked as ready for review"
    if record.review_decision in ("REVIEW_REQUIRED", "CHANGES_REQUESTED"):
        return "an approving review"
    # A merge queue checks the rules itself, and gives its reason if it refuses.
    if record.merge_state_status == "BLOCKED" and not record.is_merge_queue_enabled:
        return "to meet a rule that its page names"
    return ""


async def _ejection(api: Api, removal: _Removal) -> Ejection:
    reason = (removal.reason or "no reason given").lower().replace("_", " ")
    if "conflict" in reason:
        return Ejection(removal.id, "conflict", reason)
    if reason != "failed checks":
        return Ejection(removal.id, "other", reason)
    checks = removal.before_commit and await CommitChecks(api, removal.before_commit.oid).read()
    return Ejection(removal.id, "checks", (checks and checks.detail) or reason)
