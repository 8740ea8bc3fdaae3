"""Shares the time of a critical path out among the causes that made it count."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from adapters.sim.report.limits import Cause, Limit, ranked

FILES_NAMED = 3

Doing = Literal["work", "user", "usage"]


class Wait(NamedTuple):
    """Why the work before it mattered. A wait to start has no `since`: all of that work did."""

    cause: Cause
    on: tuple[str, ...] = ()
    since: int | None = None


class Path(NamedTuple):
    """Its last stretch. `wait` is what was ended by the path before it."""

    before: "Path | None"
    until: int
    doing: Doing = "work"
    wait: Wait | None = None


def limits_of(path: Path, windows: Mapping[int, int]) -> tuple[Limit, ...]:
    """`windows` leads from when each usage window resets to when it opened."""
    time, names = Counter[Cause](), dict[Cause, Counter[str]]()
    for wait, length in reversed(list(_blame(path, windows))):
        time[wait.cause] += length
        names.setdefault(wait.cause, Counter()).update(dict.fromkeys(wait.on, length))
    whole = time.total() or 1
    return ranked([Limit(c, time[c] / whole, _named(c, names[c])) for c in time])


def _blame(path: Path, windows: Mapping[int, int]) -> Iterator[tuple[Wait, int]]:
    """Backwards from the end, each length of time with the wait that it counts for."""
    to_start, window_opened = Wait("work"), path.until
    on_the_way: list[tuple[Wait, int]] = []
    while before := path.before:
        if path.doing == "usage":
            # Quicker work would have met the same reset, so the whole window is the limit's.
            opened = (at for reset, at in windows.items() if before.until < reset <= path.until)
            window_opened = min([window_opened, *opened])
        if path.wait and path.wait.since is None:
            to_start = path.wait
        elif path.wait and path.wait.since is not None:
            on_the_way.insert(0, (path.wait, path.wait.since))
        claims = [(Wait("usage"), window_opened)]
        if path.doing == "work":
            claims += *on_the_way, (to_start, before.until)
        else:
            claims.append((Wait(path.doing), before.until))
        until = path.until
        for wait, since in claims:
            if (begin := max(since, before.until)) < until:
                yield wait, until - begin
                until = begin
        path = before


def _named(cause: Cause, time: Counter[str]) -> tuple[str, ...]:
    """A chain in its order. Of anything else, those that count for most."""
    if cause == "blockers":
        return tuple(time)
    top = time.most_common(FILES_NAMED)
    return tuple(name for name, length in top if 2 * length > top[0][1])
