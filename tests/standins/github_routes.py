"""The REST endpoints of the GitHub stand-in. A handler gives a body, or a `Listing` to page."""

import re
from dataclasses import dataclass, field

from tests.standins.github_remote import ConflictError
from tests.standins.github_site import USER

ROUTES = []
MAX_BODY = 65536
_FOR_ANYBODY = re.compile(r"/issues(/\d+/comments)?|/pulls(/\d+)?")  # writes that need no right


class HttpError(Exception):
    def __init__(self, status, message, detail=""):
        self.status = status
        self.body = {"message": message} | ({"errors": [{"message": detail}]} if detail else {})


@dataclass
class Listing:
    items: list
    key: str = ""  # under which an object holds the items
    extra: dict = field(default_factory=dict)


def route(method, pattern):
    def register(handler):
        ROUTES.append((method, re.compile(pattern.replace("N", r"(\d+)")), handler))
        return handler

    return register


def serve(site, method, path, data):
    """`path` follows repos/OWNER/NAME, and `data` is the query or the body."""
    if method != "GET" and not site.may_write and not _FOR_ANYBODY.fullmatch(path):
        raise HttpError(403, "Must have admin rights to Repository.")
    for wanted, pattern, handler in ROUTES:
        if wanted == method and (found := pattern.fullmatch(path)):
            parts = (int(p) if p.isdigit() and len(p) < 20 else p for p in found.groups())
            return handler(site, data, *parts)
    raise HttpError(404, "Not Found")


def _find(table, number):
    if number not in table:
        raise HttpError(404, "Not Found")
    return table[number]


def _require(holds, detail):
    if not holds:
        raise HttpError(422, "Validation Failed", detail)


def _without(record, *keys):
    return {key: value for key, value in record.items() if key not in keys}


def _in_state(records, query):
    return [each for each in records if query.get("state", "open") in ("all", each["state"])]


@route("GET", "")
def repository(site, query):
    branch = site.remote.default_branch() if site.remote else "main"
    triage = site.may_write or site.permissions[USER] == "triage"
    rights = {"admin": site.permissions[USER] == "admin", "push": site.may_write, "pull": True}
    names = {"full_name": site.repository, "default_branch": branch}
    return names | {"archived": False, "permissions": rights | {"triage": triage}} | site.facts


@route("GET", "/collaborators/([^/]+)/permission")
def permission(site, query, login):
    if not site.may_write:
        raise HttpError(403, "Must have push access to view collaborator permission.")
    return {"permission": site.permissions.get(login, "read")}


def _milestone(site, number):
    issues = [each for each in site.issues.values() if each["milestone"] == number]
    return _find(site.milestones, number) | {"open_issues": len(_in_state(issues, {}))}


@route("GET", "/milestones")
def milestones(site, query):
    return Listing(_in_state([_milestone(site, number) for number in site.milestones], query))


@route("POST", "/milestones")
def post_milestone(site, body):
    _require(all(m["title"] != body["title"] for m in site.milestones.values()), "already_exists")
    return _milestone(site, site.add_milestone(body["title"], body.get("description")))


@route("PATCH", "/milestones/N")
def patch_milestone(site, body, number):
    _find(site.milestones, number).update(body)
    return _milestone(site, number)


@route("GET", "/issues/N")
def issue(site, query, number):
    found = dict(_find(site.issues, number))
    found["milestone"] = site.milestones.get(found["milestone"])
    found["comments"] = len(site.comments[number])
    parts = [
        site.issues[each] if isinstance(each, int) else each for each in site.sub_issues[number]
    ]
    total, closed = len(parts), sum(each["state"] == "closed" for each in parts)
    progress = {"completed": closed, "percent_completed": total and 100 * closed // total}
    found["sub_issues_summary"] = {"total": total} | progress
    if site.has_dependencies:
        found["issue_dependencies_summary"] = {"total_blocked_by": len(site.blockers[number])}
    return found


@route("GET", "/issues")
def issues(site, query):
    found = _in_state(site.issues.values(), query)
    if "milestone" in query:
        _require(int(query["milestone"]) in site.milestones, "milestone is invalid")
        found = [each for each in found if each["milestone"] == int(query["milestone"])]
    for label in query["labels"].casefold().split(",") if "labels" in query else ():
        found = [each for each in found if label in (x["name"].casefold() for x in each["labels"])]
    numbers = sorted((each["number"] for each in found), reverse=query.get("direction") != "asc")
    return Listing([issue(site, {}, number) for number in numbers])


@route("POST", "/issues")
def post_issue(site, body):
    _require(body["title"].strip() and len(body["title"]) <= 256, "title is invalid")
    _require(len(body.get("body", "")) <= MAX_BODY, "body is too long")
    _require(body.get("milestone") in (None, *site.milestones), "milestone is invalid")
    return issue(site, {}, site.add_issue(**body))


@route("PATCH", "/issues/N")
def patch_issue(site, body, number):
    _find(site.issues, number).update(body)
    return issue(site, {}, number)


@route("POST", "/issues/N/labels")
def add_labels(site, body, number):
    labels = _find(site.issues, number)["labels"]
    labels += [{"name": name} for name in body["labels"] if {"name": name} not in labels]
    return labels


@route("DELETE", "/issues/N/labels/(.+)")
def delete_label(site, body, number, name):
    labels = _find(site.issues, number)["labels"]
    labels.remove(_find({each["name"]: each for each in labels}, name))
    return labels


@route("GET", "/issues/N/comments")
def comments(site, query, number):
    _find(site.issues, number)
    return Listing(site.comments[number])


@route("POST", "/issues/N/comments")
def post_comment(site, body, number):
    _find(site.issues, number)
    _require(len(body["body"]) <= MAX_BODY, "body is too long")
    site.add_comment(number, body["body"])
    posted = site.comments[number][-1]
    page = f"https://github.com/{site.repository}/issues/{number}"
    posted["html_url"] = f"{page}#issuecomment-{posted['id']}"
    return posted


def _links(site, number):
    _find(site.issues if site.has_dependencies else {}, number)
    return site.blockers[number]


def _number_of(site, issue_id):
    return _find({each["id"]: number for number, each in site.issues.items()}, issue_id)


@route("GET", "/issues/N/dependencies/blocked_by")
def blockers(site, query, number):
    return Listing([b if isinstance(b, dict) else issue(site, {}, b) for b in _links(site, number)])


@route("POST", "/issues/N/dependencies/blocked_by")
def post_blocker(site, body, number):
    links, blocker = _links(site, number), _number_of(site, body["issue_id"])
    _require(blocker not in links, "already taken")
    links.append(blocker)
    return issue(site, {}, number)


@route("DELETE", "/issues/N/dependencies/blocked_by/N")
def delete_blocker(site, body, number, issue_id):
    links, blocker = _links(site, number), _number_of(site, issue_id)
    links[:] = [each for each in links if each != blocker]
    return issue(site, {}, number)


def _progress(conclusion):
    return {"status": "completed" if conclusion else "in_progress", "conclusion": conclusion}


@route("GET", "/commits/([^/]+)/check-runs")
def check_runs(site, query, commit):
    if site.hides_checks:
        raise HttpError(403, "Resource not accessible by personal access token")
    suite = site.workflow_run(commit)["id"]
    runs = [
        {"id": suite * 1000 + place, "name": name, "check_suite": {"id": suite}} | _progress(end)
        for place, (name, end) in enumerate(site.jobs(commit).items())
    ]
    runs += [
        {key: run[key] for key in ("id", "name", "status", "conclusion")}
        | {"check_suite": {"id": run["id"]}}
        for run in site.other_runs[commit]
    ]
    return Listing(runs, "check_runs")


@route("GET", "/commits/([^/]+)/status")
def status(site, query, commit):
    statuses = list(site.statuses[commit].values())
    states = {each["state"] for each in statuses} or {"pending"}
    state = "failure" if states & {"failure", "error"} else min(states)
    return Listing(statuses, "statuses", {"state": state})


@route("GET", "/actions/runs")
def workflow_runs(site, query):
    if "head_sha" not in query:
        return Listing(site.past_runs[::-1], "workflow_runs")
    run, ends = site.workflow_run(query["head_sha"]), set(site.jobs(query["head_sha"]).values())
    worst = next(
        (end for end in (None, "failure", "cancelled", "success") if end in ends), "skipped"
    )
    fixed = {"name": "CI", "workflow_id": 1, "event": "push", "check_suite_id": run["id"]}
    own = [run | fixed | _progress(worst)] if ends else []
    return Listing(own + site.other_runs[query["head_sha"]], "workflow_runs")


@route("POST", "/actions/runs/N/rerun-failed-jobs")
def rerun(site, body, run_id):
    commit = _find({run["id"]: commit for commit, run in site.workflow_runs.items()}, run_id)
    if None in site.jobs(commit).values():
        raise HttpError(403, "This workflow is already running")
    site.workflow_runs[commit]["run_attempt"] += 1
    site.reruns.append(commit)
    site.set_checks(commit, site.after_rerun)
    return {}


@route("GET", "/git/ref/(heads/.+)")
def ref(site, query, name):
    tip = site.remote and site.remote.tip(name.removeprefix("heads/"))
    if not tip:
        raise HttpError(404, "Not Found")
    return {"ref": f"refs/{name}", "object": {"sha": tip}}


@route("GET", "/rules/branches/(.+)")
def rules(site, query, branch):
    return Listing(site.rules)


@route("GET", "/branches/(.+)/protection")
def classic_protection(site, query, branch):
    if site.permissions[USER] != "admin":
        raise HttpError(404, "Not Found")
    if site.classic is None:
        raise HttpError(404, "Branch not protected")
    return site.classic


@route("GET", "/branches/(.+)")
def branch(site, query, name):
    return {"name": name, "protection": {"enabled": site.classic is not None}}


@route("GET", "/pulls/N")
def pull(site, query, number):
    _find(site.pulls, number)
    gone = ("merge_commit_sha",) if site.api_version >= "2026-03-10" else ()
    return _without(site.pull(number), *gone)


@route("GET", "/pulls")
def pulls(site, query):
    # GitHub ignores a head that does not name its owner.
    label = query["head"] if ":" in query.get("head", "") else ""
    found = [each for each in site.pulls.values() if label in ("", each["head"]["label"])]
    listed = (site.pull(each["number"]) for each in _in_state(found, query))
    return Listing([_without(each, "mergeable_state") for each in listed])


@route("POST", "/pulls")
def post_pull(site, body):
    owner, _, branch = body["head"].rpartition(":")
    base, owner = body["base"], owner or site.repository.partition("/")[0]
    label = f"{owner}:{branch}"
    _require(not pulls(site, {"head": label}).items, "A pull request already exists")
    if site.remote:
        head = site.head_at(label)
        _require(head and site.remote.tip(base), "head or base is invalid")
        _require(site.remote.is_ahead(head, base), f"No commits between {base} and {branch}")
    return site.pull(site.add_pull(branch, base, body["title"], body.get("body", ""), owner))


@route("PATCH", "/pulls/N")
def patch_pull(site, body, number):
    found = _find(site.pulls, number)
    found["base"]["ref"] = body.get("base", found["base"]["ref"])
    found.update({key: body[key] for key in ("title", "body") if key in body})
    return site.pull(number)


@route("GET", "/pulls/N/reviews")
def reviews(site, query, number):
    return Listing(site.reviews[number])


@route("GET", "/pulls/N/comments")
def review_comments(site, query, number):
    return Listing(site.review_comments[number])


@route("PUT", "/pulls/N/merge")
def merge(site, body, number):
    """As for an admin, no rule holds it back."""
    found = pull(site, {}, number)
    if body.get("merge_method", "merge") not in site.methods:
        raise HttpError(405, "This merge method is not allowed on this repository.")
    if found["state"] != "open" or site.merge_refusal:
        raise HttpError(405, site.merge_refusal or "Pull Request is not mergeable")
    if body.get("sha", found["head"]["sha"]) != found["head"]["sha"]:
        raise HttpError(409, "Head branch was modified. Review and try the merge again.")
    try:
        commit = site.merge_pull(
            number, body.get("merge_method", "merge"), body.get("commit_title")
        )
        return {"merged": True, "sha": commit}
    except ConflictError:
        raise HttpError(405, "Pull Request is not mergeable") from None
