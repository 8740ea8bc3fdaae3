"""Makes a milestone of a list."""

import graphlib
import re
from collections.abc import Container, Sequence
from itertools import count

from actors.base.names import DOCS, GENERAL, slug_of
from actors.ports.issues import Listing
from adapters.project.plans.conventions import files_in
from adapters.project.plans.lists.model import ListedTask, TaskList
from adapters.project.plans.model import MAX_TICKETS, MAX_TITLE, PlannedMilestone, PlannedTicket
from adapters.support.reading.place import Place
from adapters.support.reading.values import MAX_TEXT, describe

LONGEST_ABOUT = 4_000  # each of an epic's tickets holds a copy

_NUMBER_IN_ID = re.compile(r"T?0*+([1-9][0-9]{0,4})")


def check_list(listed: TaskList, place: Place) -> None:
    left = {position: task for position, task in enumerate(listed.tasks) if task.is_left}
    if len(left) > MAX_TICKETS:
        raise place.error(f"{len(left):,} tasks are more than the limit of {MAX_TICKETS:,}")
    for task in left.values():
        here = place.part(f"task {_name(task)}")
        if not task.title.strip():
            raise here.error("the title is empty")
        for text, limit in ((task.title, MAX_TITLE), (task.body, MAX_TEXT)):
            if len(text) > limit:
                raise here.error(f"the text is longer than the limit of {limit:,} characters")
    try:
        graphlib.TopologicalSorter({at: task.after for at, task in left.items()}).prepare()
    except graphlib.CycleError as error:
        cycle = " -> ".join(_name(listed.tasks[each]) for each in reversed(error.args[1]))
        raise place.error(f"tasks form a cycle, each blocked by the next: {cycle}") from None


def check_has_work(listed: TaskList, place: Place) -> None:
    if not any(task.is_ticket for task in listed.tasks):
        left_out = f"; left out: {', '.join(listed.left_out)}" if listed.left_out else ""
        raise place.error(f"this {listed.format} has no open task{left_out}")


def slug_for(listed: TaskList) -> str:
    slug = slug_of("-".join(listed.name.split())) or "tasks"
    return f"{slug}-tasks" if slug in (DOCS, GENERAL) else slug


def numbered(
    tasks: Sequence[ListedTask], known: Sequence[int] = (), taken: Container[int] = ()
) -> list[int]:
    """A number for each ticket, and 0 for any other task that `known` gives none.

    Task 7, or T007, is #7 if that is free, so that the two seldom differ.
    """
    numbers = list(known) or [0] * len(tasks)
    own = [int(found[1]) if (found := _NUMBER_IN_ID.fullmatch(t.id)) else 0 for t in tasks]
    new = [at for at, task in enumerate(tasks) if task.is_ticket and not numbers[at]]
    used = {0, *numbers}
    for position in new:
        if own[position] not in used and own[position] not in taken:
            numbers[position] = own[position]
            used.add(own[position])
    free = (n for n in count(max(own, default=0) + 1) if n not in used and n not in taken)
    for position in new:
        numbers[position] = numbers[position] or next(free)
    return numbers


def milestone_of(
    listed: TaskList, slug: str, numbers: Sequence[int], origin: str = ""
) -> PlannedMilestone:
    """`origin` tells each agent of the list as a whole."""
    documents = {each.name for each in listed.specs}
    tickets = (
        PlannedTicket(
            numbers[position],
            task.title,
            task.body,
            tuple(
                each for each in files_in(f"{task.title}\n\n{task.body}") if each not in documents
            ),
            tuple(numbers[each] for each in listed.blockers(position)),
            task.priority,
            task.state == "held",
            Listing(task.id, position + 1, _context(task, origin, listed.advice)),
        )
        for position, task in enumerate(listed.tasks)
        if task.is_ticket
    )
    return PlannedMilestone(slug, tuple(tickets))


def _context(task: ListedTask, origin: str, advice: str) -> str:
    if not origin:
        return ""
    where = f" It stands under: {' > '.join(task.section)}" if task.section else ""
    what = f"This ticket is {f'task {task.id}' if task.id else 'one task'} of a list.{where}"
    return "\n\n".join(filter(None, (what, task.about[:LONGEST_ABOUT], origin, advice)))


def _name(task: ListedTask) -> str:
    return task.id or describe(task.title)
