"""Which open tasks of a list are done. huntaway never writes to a list, so the user ticks them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from actors.board.stages import Stage
from actors.board.task import Task
from adapters.views.digest.shapes import ToTick


class Unticked(NamedTuple):
    file: str
    id: str
    title: str
    ticket: int | None  # a group has none
    parts: tuple[int, ...] | None  # only a group has them, and the ticked ones do not count


def to_tick(unticked: Iterable[Unticked], tickets: list[Task]) -> Iterator[ToTick]:
    done = {each.id: each.number for each in tickets if _is_done(each)}
    undone = {each.reverts for each in tickets if _is_done(each)}
    numbers = {number for key, number in done.items() if key not in undone}
    for each in unticked:
        if each.ticket in numbers or (each.parts is not None and numbers.issuperset(each.parts)):
            yield ToTick(each.file, each.id, each.title, each.ticket)


def _is_done(ticket: Task) -> bool:
    """It has landed, or the user has agreed that it needs no change."""
    has_landed = ticket.has_landed and bool(ticket.work.merged)
    return has_landed or (ticket.stage == Stage.FINISHED and bool(ticket.started))
