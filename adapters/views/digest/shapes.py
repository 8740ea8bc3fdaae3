"""The digest, whose fields are its JSON and so are public. Times are in ms since the epoch."""

from typing import Literal

from msgspec import Struct

from adapters.views.shapes import Cost

Decider = Literal["agent", "recommendation", "user"]


class Landed(Struct, frozen=True):
    ticket: int
    slug: str
    title: str
    commit: str
    at: int | None
    cost_usd: float | None
    undone_by: int | None
    task_id: str = ""  # in its task list


class Dropped(Struct, frozen=True):
    """It has ended, and nothing of it has landed."""

    ticket: int
    slug: str
    title: str
    why: Literal["cancelled", "no-change"]
    task_id: str = ""


class Decision(Struct, frozen=True):
    ticket: int | None
    slug: str
    by: Decider
    question: str  # empty for an agent's own
    text: str


class Dispute(Struct, frozen=True):
    ticket: int
    finding: str
    author: str
    reviewer: str
    state: str  # the finding's, or `unsettled` if the ticket ended first


class Untested(Struct, frozen=True):
    ticket: int
    text: str


class Need(Struct, frozen=True):
    """Something that only the user can do."""

    ticket: int | None
    slug: str
    question: str  # its id, if it is one
    text: str
    holds_up: tuple[int, ...] = ()
    reasons: tuple[str, ...] = ()  # why a change needs their word


class Unfinished(Struct, frozen=True):
    """A ticket that does not wait for the user."""

    ticket: int
    slug: str
    title: str
    stage: str
    waits_on: str  # empty while it moves
    task_id: str = ""


class ToTick(Struct, frozen=True):
    """A task that is done, and that its list still has as open."""

    file: str
    task_id: str
    title: str
    ticket: int | None  # none for a group, all of whose parts are done


class Assignment(Struct, frozen=True):
    """An assignment that is open, or has closed in the period."""

    id: str
    title: str
    is_open: bool
    state: str


class Digest(Struct, frozen=True):
    since: int
    until: int
    running: bool
    landed: tuple[Landed, ...]
    landed_earlier: int
    dropped: tuple[Dropped, ...]
    decisions: tuple[Decision, ...]
    disputes: tuple[Dispute, ...]
    untested: tuple[Untested, ...]
    assignments: tuple[Assignment, ...]
    unfinished: tuple[Unfinished, ...]
    needs_you: tuple[Need, ...]
    unread_reports: int
    cost: Cost | None
    cost_in_all: Cost | None
    to_tick: tuple[ToTick, ...] = ()  # whatever the period
