"""Sub-issues, and the issues of other repositories."""

import re

from tests.standins.github_routes import HttpError, Listing, issue, route


def _record(site, link):
    return link if isinstance(link, dict) else issue(site, {}, link)


@route("GET", "/issues/N/sub_issues")
def sub_issues(site, query, number):
    issue(site, {}, number)
    return Listing([_record(site, each) for each in site.sub_issues[number]])


@route("DELETE", "/issues/N/sub_issue")
def remove_sub_issue(site, body, number):
    links = site.sub_issues[number]
    meant = [each for each in links if _record(site, each)["id"] == body["sub_issue_id"]]
    if not meant:
        raise HttpError(404, "Not Found")
    links.remove(meant[0])
    return issue(site, {}, number)


def foreign_issue(site, path):
    named = re.fullmatch(r"/repos/([^/]+/[^/]+)/issues/(\d+)", path)
    found = named and site.foreign_issues.get((named[1].lower(), int(named[2])))
    if not found:
        raise HttpError(404, "Not Found")
    return found
