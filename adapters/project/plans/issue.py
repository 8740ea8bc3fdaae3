"""Reads one GitHub issue, as either `gh issue list` or the REST API shapes it."""

import re
from collections.abc import Mapping

import attrs

from adapters.project.plans.conventions import blockers_in, files_in
from adapters.project.plans.hidden_text import visible, visible_title
from adapters.project.plans.labels import is_on_hold, priority_of
from adapters.project.plans.model import MAX_TITLE, PlannedTicket
from adapters.support.reading.place import Place
from adapters.support.reading.values import (
    as_choice,
    as_integer,
    as_list,
    as_table,
    as_text,
    as_ticket_number,
)

_Record = Mapping[str, object]

_STATES = ("open", "closed", "merged")
_URL = re.compile(r"/(?P<repository>[^/]+/[^/]+)/(?P<kind>issues|pulls?)/\d+$")


@attrs.frozen
class SavedMilestone:
    title: str
    number: int = 0
    description: str = ""


@attrs.frozen
class SavedIssue:
    ticket: PlannedTicket
    milestone: SavedMilestone | None
    # False for a closed issue and for a pull request.
    is_open_work: bool
    # The blockers that GitHub itself reported as open. Of the others, the state is unknown.
    open_blockers: tuple[int, ...]


def read_issue(value: object, entry: Place, file: Place) -> SavedIssue:
    record = _as_record(value, entry)
    number = as_ticket_number(_required(record, "number", entry), entry.key("number"))
    place = file.part(f"issue #{number}")
    title = as_text(_required(record, "title", place), place.key("title"), MAX_TITLE)
    body = visible(as_text(record.get("body", ""), place.key("body")))
    labels = [_label_name(label, place.key("labels")) for label in _nodes(record, "labels")]
    repository = _url_part(record, "repository", place)
    links = _linked_states(record, "blockedBy", repository, place)
    sub_issues = _linked_states(record, "subIssues", repository, place)
    blockers = dict.fromkeys([*links, *sub_issues, *blockers_in(body, repository)])
    is_pull_request = "pull_request" in record or _url_part(record, "kind", place).startswith(
        "pull"
    )
    return SavedIssue(
        ticket=PlannedTicket(
            number=number,
            title=visible_title(title),
            body=body,
            files=files_in(body),
            blocked_by=tuple(each for each in blockers if links.get(each) in {"open", None}),
            priority=priority_of(labels),
            on_hold=is_on_hold(labels),
        ),
        milestone=_read_milestone(record.get("milestone"), place.key("milestone")),
        is_open_work=not is_pull_request and _state(record, place) in {"open", None},
        open_blockers=tuple(blocker for blocker, state in links.items() if state == "open"),
    )


def _as_record(value: object, place: Place) -> _Record:
    """GitHub writes null for what is absent."""
    return {key: entry for key, entry in as_table(value, place).items() if entry is not None}


def _required(record: _Record, key: str, place: Place) -> object:
    if key not in record:
        raise place.error(f"the field {key!r} is missing; name it after `gh issue list --json`")
    return record[key]


def _nodes(record: _Record, key: str) -> list[object]:
    """A list, bare or wrapped as GraphQL wraps it."""
    match record.get(key, []):
        case {"nodes": nodes}:
            return as_list(nodes or [])
        case value:
            return as_list(value)


def _label_name(label: object, place: Place) -> str:
    return as_text(label.get("name") if isinstance(label, dict) else label, place.key("name"))


def _state(record: _Record, place: Place) -> str | None:
    return as_choice(record["state"], _STATES, place.key("state")) if "state" in record else None


def _url_part(record: _Record, part: str, place: Place) -> str:
    url = _URL.search(as_text(record.get("url", ""), place.key("url")))
    return url[part].lower() if url else ""


def _linked_states(
    record: _Record, key: str, repository: str, issue: Place
) -> dict[int, str | None]:
    """The state of each linked issue. One in another repository is no ticket of this plan."""
    states, place = {}, issue.key(key)
    for node in _nodes(record, key):
        link = _as_record(node, place) if isinstance(node, dict) else {"number": node}
        if not repository or _url_part(link, "repository", place) in {repository, ""}:
            states[as_ticket_number(link.get("number"), place)] = _state(link, place)
    return states


def _read_milestone(value: object, place: Place) -> SavedMilestone | None:
    if not value:
        return None
    record = _as_record(value, place) if isinstance(value, dict) else {"title": value}
    return SavedMilestone(
        title=as_text(record.get("title"), place.key("title"), MAX_TITLE),
        number=as_integer(record.get("number", 0), place.key("number")),
        description=as_text(record.get("description", ""), place.key("description")),
    )
