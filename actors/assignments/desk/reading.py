"""Lists, single assignments and the standup, as far as the speaker may see them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile
from typing import get_args

from actors.assignments import messages as m
from actors.assignments.news import is_late, labels
from actors.assignments.rows import (
    ASSIGNMENTS,
    CLOSED_IN_CHAT,
    EVERY,
    OPEN_IN_CHAT,
    Assignment,
    ClosedBy,
    Speaker,
    chat_of,
    entries_of,
    find,
)
from actors.board.limits import MAX_PAGE
from actors.board.refusals import Refused, invalid
from runtime import DAY, Context, Index, Message, UnhandledError

ENTRIES_SHOWN = 100
CLOSED_SEARCHED = 1_000  # the latest


def serve(request: m.DeskRead, ctx: Context) -> Message:
    match request:
        case m.ListAssignments(limit=limit) if not 1 <= limit <= MAX_PAGE:
            return invalid("limit", f"`limit` is from 1 to {MAX_PAGE}").refused
        case m.ListAssignments():
            return _list(request, ctx)
        case m.ShowAssignment():
            return _show(request, ctx)
        case m.ReadStandup(days=days) if days < 1:
            return invalid("days", "`days` is at least 1").refused
        case m.ReadStandup():
            return _standup(request, ctx)
    raise UnhandledError(f"the desk has no reading {type(request).__name__}")


def _list(request: m.ListAssignments, ctx: Context) -> m.Listed:
    closed = _closed(request.by, ctx) if request.with_closed else ()
    found = [
        each
        for each in chain(_visible(OPEN_IN_CHAT, request.by, ctx), closed)
        if request.conversation in ("", each.conversation)
        and request.requester in ("", each.requester.id)
    ]
    return m.Listed(_lines(found[: request.limit], ctx), len(found[request.limit :]))


def _show(request: m.ShowAssignment, ctx: Context) -> m.Shown | Refused:
    assignment = find(ctx.read(ASSIGNMENTS), request.task)
    if assignment is None or not assignment.is_visible_to(request.by):
        return Refused("not_found", f"there is no assignment {request.task}")
    entries = entries_of(assignment, ctx, after=assignment.entries - ENTRIES_SHOWN)
    return m.Shown(assignment, labels(assignment, ctx.now), tuple(entries))


def _standup(request: m.ReadStandup, ctx: Context) -> m.Standup:
    ctx.rule("desk.standup")
    asked_by: dict[str, list[Assignment]] = defaultdict(list)
    waiting_on: dict[str, list[Assignment]] = defaultdict(list)
    visible = _visible(OPEN_IN_CHAT, request.by, ctx)
    for each in sorted(visible, key=lambda each: (not each.due, each.due)):
        asked_by[each.requester.id].append(each)
        if each.decision:
            waiting_on[each.decision.waiting_on].append(each)
    people = tuple(
        _person(person, asked_by[person], waiting_on[person], ctx)
        for person in sorted({*asked_by, *waiting_on})
    )
    since = ctx.now - request.days * DAY
    recent = takewhile(lambda e: e.closure and e.closure.at >= since, _closed(request.by, ctx))
    closed: dict[str, list[Assignment]] = {route: [] for route in get_args(ClosedBy)}
    for each in recent:
        if each.closure:
            closed[each.closure.by].append(each)
    return m.Standup(people, {route: _lines(found, ctx) for route, found in closed.items()})


def _person(
    person: str, asked: list[Assignment], waiting: list[Assignment], ctx: Context
) -> m.Person:
    return m.Person(
        person,
        asked[0].requester.shown if asked else person,
        promised=_lines((each for each in asked if not is_late(each, ctx.now)), ctx),
        late=_lines((each for each in asked if is_late(each, ctx.now)), ctx),
        waiting=_lines(waiting, ctx),
    )


def _closed(by: Speaker, ctx: Context) -> Iterator[Assignment]:
    return islice(_visible(CLOSED_IN_CHAT, by, ctx), CLOSED_SEARCHED)


def _visible(index: Index[Assignment], by: Speaker, ctx: Context) -> Iterator[Assignment]:
    chat = chat_of(by.conversation) if by.standing == "person" else EVERY
    return (each for each in ctx.read(ASSIGNMENTS).scan(index, chat) if each.is_visible_to(by))


def _lines(assignments: Iterable[Assignment], ctx: Context) -> tuple[m.Line, ...]:
    return tuple(
        m.Line(each.id, each.handle, each.title, labels(each, ctx.now), each.due, each.worker)
        for each in assignments
    )
