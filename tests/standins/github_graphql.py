"""The GraphQL operations of the GitHub stand-in, known by their names."""

from tests.standins.github_actions import workflows
from tests.standins.github_site import REVIEWS, USER


class RefusalError(Exception):
    """Its type and its message. GitHub sends them with the status 200."""


def serve(site, operation, variables):
    handler = {
        "Protection": protection,
        "Marks": marks,
        "OpenPulls": open_pulls,
        "Deployments": deployments,
        "Standing": standing,
        "MergeCommit": merge_commit,
        "Enqueue": enqueue,
        "Dequeue": dequeue,
        "Workflows": workflows,
    }[operation]
    try:
        if "owner" in variables:
            name = f"{variables.pop('owner')}/{variables.pop('name')}"
            if name.lower() != site.repository.lower():
                raise RefusalError("NOT_FOUND", f"Could not resolve to a Repository '{name}'.")
        return {"data": handler(site, **variables)}
    except RefusalError as error:
        return {"data": None, "errors": [{"type": error.args[0], "message": error.args[1]}]}


def protection(site, branch, ref):
    queue = site.rule("merge_queue")
    is_bound = site.classic is not None and site.permissions[USER] != "admin"
    repository = {
        "squashMergeAllowed": "squash" in site.methods,
        "mergeCommitAllowed": "merge" in site.methods,
        "rebaseMergeAllowed": "rebase" in site.methods,
        "viewerPermission": site.permissions[USER].upper(),
        "pullRequestTemplates": [{"body": each} for each in site.templates],
        "mergeQueue": queue and {"configuration": {"mergeMethod": queue["merge_method"]}},
        "ref": {"refUpdateRule": _summary(site.classic) if is_bound else None},
    }
    return {"repository": repository}


def deployments(site, ref):
    rule = {"requiresDeployments": site.requires_deployments}
    return {"repository": {"ref": {"branchProtectionRule": rule}}}


def _summary(rule):
    reviews = rule.get(REVIEWS, {})
    return {
        "requiredApprovingReviewCount": reviews.get("required_approving_review_count"),
        "requiredStatusCheckContexts": rule.get("required_status_checks", {}).get("contexts"),
        "requiresCodeOwnerReviews": reviews.get("require_code_owner_reviews", False),
        "requiresSignatures": rule.get("required_signatures", {}).get("enabled", False),
        "viewerCanPush": "restrictions" not in rule,
        "requiresLinearHistory": rule.get("required_linear_history", {}).get("enabled", False),
    }


def standing(site, number):
    if number not in site.pulls:
        raise RefusalError("NOT_FOUND", f"Could not resolve to a PullRequest {number}.")
    pull = {
        "id": f"PR_{number}",
        "isDraft": False,
        "isInMergeQueue": number in site.queue,
        "isMergeQueueEnabled": site.rule("merge_queue") is not None,
        "mergeStateStatus": site.pull(number)["mergeable_state"].upper(),
        "reviewDecision": "REVIEW_REQUIRED" if site.lacks_reviews(number) else None,
        "timelineItems": {"nodes": site.removals[number][-1:]},
    }
    return {"repository": {"pullRequest": pull}}


def open_pulls(site, after):
    pulls = [pull for pull in site.pulls.values() if pull["state"] == "open"]
    start = int(after or 0)
    end = start + 100
    nodes = [_with_links(site, pull) for pull in pulls[start:end]]
    page = {"hasNextPage": end < len(pulls), "endCursor": str(end) if nodes else None}
    return {"repository": {"pullRequests": {"pageInfo": page, "nodes": nodes}}}


def _with_links(site, pull):
    links = [
        {"number": number, "repository": {"nameWithOwner": place}}
        for place, number in site.sidebar_links[pull["number"]]
    ]
    return {
        "number": pull["number"],
        "title": pull["title"],
        "body": pull["body"] or "",
        "closingIssuesReferences": {"nodes": links},
    }


def marks(site, **numbers):
    asks_standing = numbers.pop("standing")
    return {"repository": {alias: _mark(site, n, asks_standing) for alias, n in numbers.items()}}


def _mark(site, number, asks_standing):
    """`updatedAt` stands still, as it does for changes within one second."""
    if (issue := site.issues.get(number)) is None:
        return None
    mark = {"updatedAt": "2026-01-01T00:00:00Z", "closed": issue["state"] == "closed"}
    if number not in site.pulls:
        return mark | {"stateReason": issue["state_reason"] and issue["state_reason"].upper()}
    pull, stands = site.pull(number), standing(site, number)["repository"]["pullRequest"]
    keys = ["isDraft", "isInMergeQueue", "reviewDecision"] + ["mergeStateStatus"] * asks_standing
    reviews = [r for r in site.reviews[number] if r["state"] not in ("PENDING", "DISMISSED")]
    # A comment on a line that is sent by itself gets a review of its own.
    reviews += [c for c in site.review_comments[number] if not c["pull_request_review_id"]]
    return mark | {
        "merged": bool(pull["merged_at"]),
        "mergeable": "CONFLICTING" if number in site.conflicting else "MERGEABLE",
        "headRefOid": pull["head"]["sha"],
        "comments": _last_of(site.comments[number]),
        "reviews": _last_of(reviews),
        **{key: stands[key] for key in keys},
    }


def _last_of(remarks):
    ids = sorted(each["id"] for each in remarks)
    return {"totalCount": len(ids), "nodes": [{"id": f"R_{each}"} for each in ids[-1:]]}


def merge_commit(site, number):
    pull = site.pull(number)
    commit = pull["merged_at"] and {"oid": pull["merge_commit_sha"]}
    return {"repository": {"pullRequest": {"mergeCommit": commit}}}


def enqueue(site, **variables):
    number = int(variables["id"].removeprefix("PR_"))
    refusals = {
        "The base branch has no merge queue": site.rule("merge_queue") is None,
        "Pull request is already in the queue": number in site.queue,
        "The head is not the expected one": site.pull(number)["head"]["sha"] != variables["head"],
        "At least 1 approving review is required": site.lacks_reviews(number),
    }
    for reason, holds in refusals.items():
        if holds:
            raise RefusalError("UNPROCESSABLE", reason)
    site.queue.append(number)
    return {"enqueuePullRequest": {"clientMutationId": None}}


def dequeue(site, **variables):
    number = int(variables["id"].removeprefix("PR_"))
    if number not in site.queue:
        raise RefusalError("UNPROCESSABLE", "Pull request is not in the queue")
    site.leave_queue(number, "manual")
    return {"dequeuePullRequest": {"clientMutationId": None}}
