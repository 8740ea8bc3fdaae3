"""What an issue's labels say: its priority, and whether it is on hold."""

import re
from collections.abc import Iterable
from itertools import takewhile
from typing import get_args

from adapters.project.plans.model import Priority

_RANKS: dict[str, Priority] = {
    **dict.fromkeys(("urgent", "critical", "blocker", "highest"), "urgent"),
    **dict.fromkeys(("high", "important"), "high"),
    **dict.fromkeys(("medium", "med", "normal"), "medium"),
    **dict.fromkeys(("low", "lowest"), "low"),
}
_LEVELS: dict[str, Priority] = {"p0": "high", "p1": "medium", "p2": "low", "p3": "low", "p4": "low"}
_SAYS_PRIORITY = frozenset(("priority", "prio", "pri", "p"))
_SAYS_STATUS = frozenset(("status", "state", "s"))
_DENIALS = frozenset(("no", "non", "not"))
_HOLDS = frozenset(("onhold", "hold", "blocked", "paused", "deferred", "postponed", "donotstart"))
_MAY_MATTER = re.compile(
    r"\b(?:prio|priority|p[0-9]|sev[0-9]?|severity|urgent|critical|blocker"
    r"|blocked|hold|waiting|awaiting|stalled|icebox|wontfix)\b"
)


def priority_of(labels: Iterable[str]) -> Priority:
    """The highest that a label gives, such as `priority: high`, `P1-high` or `P0`."""
    named = set(map(_priority, labels))
    highest_first: tuple[Priority, ...] = get_args(Priority)
    return next((priority for priority in highest_first if priority in named), "none")


def is_on_hold(labels: Iterable[str]) -> bool:
    return any(map(_is_hold, labels))


def is_unclear(label: str) -> bool:
    """Whether it looks like a priority or a hold, and is read as neither."""
    is_read = _priority(label) or _is_hold(label)
    return not is_read and bool(_MAY_MATTER.search(" ".join(_words(label))))


def _priority(label: str) -> Priority | None:
    """Projects count their levels differently, so a word beside a level decides."""
    words = _words(label)
    gist = [word for word in words if word not in _SAYS_PRIORITY]
    if not gist:
        return None
    says_priority = gist != words
    level = _LEVELS.get(f"p{gist[0]}" if says_priority and gist[0].isdigit() else gist[0])
    if level or says_priority or len(gist) == 1:
        affirmed = takewhile(lambda word: word not in _DENIALS, gist)
        return next((_RANKS[word] for word in affirmed if word in _RANKS), level)
    return None


def _is_hold(label: str) -> bool:
    words = _words(label)
    return "".join(words) in _HOLDS or words[:1] == ["blocked"]


def _words(label: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", label.lower()) if word not in _SAYS_STATUS]
