"""What several reads show. `msgspec.to_builtins` makes the wire's data of any view."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Generic, TypeVar

import msgspec

from actors.base.board_settings import TICKET
from actors.board.limits import MAX_PAGE
from actors.board.refusals import RefusalError, invalid
from actors.board.task import Task
from actors.ports.issues import Priority

T = TypeVar("T")
Entry = TypeVar("Entry")

PAGE = 50


class Shown(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """A field that has its default is left out."""


class Brief(Shown, frozen=True):
    id: str
    title: str
    role: str
    priority: Priority
    type: str = ""
    parent_id: str = ""
    complexity: int = 0
    tags: tuple[str, ...] = ()
    stage: str = ""  # of a ticket
    moved_by: str = ""


class Page(Shown, frozen=True):
    total: int
    truncated: bool
    next: str = ""  # a cursor


class Listing(Shown, Generic[Entry], frozen=True):
    items: tuple[Entry, ...]
    page: Page
    reason: str = ""  # why `next` has nothing


def type_of(task: Task) -> str:
    return TICKET if task.number else task.kind


def brief(task: Task) -> Brief:
    return Brief(
        task.id,
        task.title,
        task.role,
        task.priority,
        type_of(task),
        task.parent,
        task.complexity,
        task.tags,
        task.stage.value if task.number else "",
        task.moved_by,
    )


def page_of(
    rows: Sequence[T], show: Callable[[T], Entry], limit: int, cursor: str
) -> Listing[Entry]:
    return page_from(rows, len(rows), show, limit, cursor)


def page_from(
    rows: Iterable[T], total: int, show: Callable[[T], Entry], limit: int, cursor: str
) -> Listing[Entry]:
    """Reads no row beyond the page."""
    if not 1 <= limit <= MAX_PAGE:
        raise invalid("limit", f"a page has from 1 to {MAX_PAGE} entries")
    if cursor and not (cursor.isascii() and cursor.isdecimal() and len(cursor) < 10):
        raise RefusalError("invalid_cursor", "a cursor is the `next` of the page before")
    start = int(cursor or 0)
    end = start + limit
    page = Page(total, end < total, str(end) if end < total else "")
    return Listing(tuple(map(show, islice(rows, start, end))), page)


def whole(entries: Sequence[Entry]) -> Listing[Entry]:
    """For what a limit on writes already keeps short."""
    return Listing(tuple(entries), Page(len(entries), truncated=False))
