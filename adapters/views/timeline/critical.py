"""The critical path: the unbroken chain of work and waits that ends with the last ticket.

It is read backwards. Where a ticket waited for another, the path goes on in the one that ended the
wait, so a wait is on the path only if no ticket was behind it.
"""

from bisect import bisect_left
from collections.abc import Mapping

import attrs

from adapters.views.timeline.board import Doing
from adapters.views.timeline.lanes import BLINK, Lane, Release, Span

_UNFILED = Doing("other", "Is not on the board yet")
_ENDED = Doing("other", "Has ended, and is taken up again later")


@attrs.frozen
class Piece:
    ticket: str
    start: int
    end: int
    doing: Doing
    frees: Doing | None = None  # the wait of the next piece's ticket, which this one ends


def critical_path(lanes: Mapping[str, Lane]) -> list[Piece]:
    """Oldest first. Each piece begins where the one before it ends."""
    if not lanes:
        return []
    ticket = max(lanes, key=lambda key: _lateness(lanes[key]))
    now = lanes[ticket].spans[-1].end
    path: list[Piece] = []
    waiters: list[tuple[str, Span]] = []
    passed: set[tuple[str, int]] = set()  # so that tickets that wait for each other end the walk
    frees: Doing | None = None

    def go_back_to(start: int, doing: Doing) -> None:
        nonlocal now, frees
        if start < now:
            path.append(Piece(ticket, start, now, doing, frees))
            now, frees = start, None

    while True:
        passed.add((ticket, now))
        if span := _span_before(lanes[ticket], now):
            if span.end < now and span is not lanes[ticket].spans[-1]:
                go_back_to(span.end, _ENDED)
            release = _release_of(span, now)
            if release and release.ticket in lanes and (release.ticket, release.at) not in passed:
                go_back_to(release.at, span.doing)
                waiters.append((ticket, span))
                ticket, frees = release.ticket, frees or span.doing
            else:
                go_back_to(span.start, span.doing)
        elif waiter := _left_waiting(lanes, waiters, ticket, now):
            ticket = waiter
        elif earlier := _last_of_milestone(lanes, ticket, now):
            go_back_to(lanes[earlier].spans[-1].end, _UNFILED)
            ticket = earlier
        else:
            return path[::-1]


def _lateness(lane: Lane) -> tuple[bool, int, int]:
    """A ticket that lies on hold, or was never started, is not what the run ends with."""
    last = lane.spans[-1]
    return lane.task.is_active or not lane.is_open, last.end, -last.start


def _span_before(lane: Lane, time: int) -> Span | None:
    place = bisect_left(lane.spans, time, key=lambda span: span.start)
    return lane.spans[place - 1] if place else None


def _release_of(span: Span, time: int) -> Release | None:
    if span.release and span.start < span.release.at <= time:
        return span.release
    return Release(span.doing.on[0], time) if span.doing.on and time < span.end else None


def _left_waiting(
    lanes: Mapping[str, Lane], waiters: list[tuple[str, Span]], ticket: str, time: int
) -> str | None:
    """Before a ticket such as a repair was filed, the path lies in the one that came to need it."""
    is_repair = lanes[ticket].task.repair
    while waiters:
        waiter, wait = waiters.pop()
        since = lanes[waiter].spans[0].start if is_repair else wait.start
        if since < time - BLINK:
            return waiter
    return None


def _last_of_milestone(lanes: Mapping[str, Lane], ticket: str, time: int) -> str | None:
    """A ticket that came when all the others had ended was found in closing the milestone."""
    slug = lanes[ticket].task.slug
    ends = {
        key: lane.spans[-1].end
        for key, lane in lanes.items()
        if lane.task.slug == slug and lane.spans[0].start < time
    }
    return max(ends, key=ends.__getitem__) if ends and max(ends.values()) <= time else None
