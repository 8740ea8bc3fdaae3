"""Brings the records up to date with a task list. Each task keeps its ticket."""

from collections.abc import Collection
from itertools import count
from pathlib import Path

import attrs
from msgspec.structs import replace

from actors.ports.issues import digest_of
from adapters.ports.plan_tracker.intake import take_milestone, take_ticket
from adapters.ports.plan_tracker.matching import match, may_be_new_work
from adapters.ports.plan_tracker.records import KnownTask, ListEntry, PlanRecords
from adapters.ports.plan_tracker.spec_copies import SpecCopies
from adapters.project.plans.conversions import issue_of
from adapters.project.plans.lists.model import TaskList
from adapters.project.plans.lists.tickets import milestone_of, numbered, slug_for
from adapters.project.plans.model import PlannedMilestone, PlannedTicket

_LONGEST_STEM = 36  # leaves a slug room for a number


def slug_of_list(records: PlanRecords, listed: TaskList, source: str) -> str:
    """The one that it has run under, also if its file or tag has a new name. Or else a free one."""
    for slug, entry in records.lists.items():
        if (records.milestones[slug].source, entry.tag) == (source, listed.tag):
            return slug
    titles = {task.title for task in listed.tasks}
    for slug, entry in records.lists.items():
        before = {task.title for task in entry.tasks if not task.is_gone}
        before = before or {task.title for task in entry.tasks}  # a renamed tag has lost them all
        if (old_source := records.milestones[slug].source) == source:
            is_gone = entry.tag not in listed.titles_by_tag
        else:
            is_gone = entry.tag == listed.tag and not Path(old_source).exists()
        if is_gone and len(before & titles) > len(before) / 2:
            return slug
    wanted = slug_for(listed)
    others = (f"{wanted[:_LONGEST_STEM]}-{number}" for number in count(2))
    if wanted not in records.milestones:
        return wanted
    return next(each for each in others if each not in records.milestones)


def take_in_list(
    records: PlanRecords,
    slug: str,
    listed: TaskList,
    source: str,
    copies: SpecCopies,
    taken: Collection[int],
) -> PlannedMilestone:
    """Gives what is left to do: a task that has landed is not, ticked or unticked."""
    entry = records.lists.get(slug) or ListEntry(listed.tag, (), ())
    known = (*entry.tasks, *_take_from_other_tags(records, entry, listed, source))
    landed = {number for number, ticket in records.tickets.items() if ticket.is_done}
    pairs = match(known, listed, landed)
    doubtful = _doubtful(records, known, listed, pairs)
    pairs = {at: old for at, old in pairs.items() if at not in doubtful}
    kept = [known[pairs[at]].number if at in pairs else 0 for at in range(len(listed.tasks))]
    numbers = numbered(listed.tasks, kept, {*records.tickets, *taken})
    milestone = milestone_of(listed, slug, numbers, copies.directions(slug, source, listed.specs))
    home = take_milestone(records, milestone, source)
    for planned in milestone.tickets:
        before = records.tickets.get(planned.number)
        if before and before.state != "open" and not before.is_done:
            records.milestones[slug] = replace(records.milestones[slug], is_open=True)
        # One that has landed stays in the milestone that ran it, whichever tag it is moved to.
        place = before.issue.milestone if before and before.is_done else home
        take_ticket(records, issue_of(planned, place), source)
    # To run such a task may build it twice, and to pass it over may lose it. So the user decides.
    for number in (numbers[at] for at in doubtful):
        records.tickets[number] = replace(records.tickets[number], hold=True)
    _close_the_others(records, known, listed, numbers)
    # A task that was cut may be pasted again. One that was ticked first is over and done with.
    found = set(pairs.values())
    gone = (t for at, t in enumerate(known) if at not in found and t.number and t.is_left)
    tasks = (*_as_known(listed, numbers), *(replace(task, is_gone=True) for task in gone))
    specs = tuple(map(str, listed.specs))
    records.lists[slug] = ListEntry(listed.tag, tasks, specs, listed.left_out, entry.told)
    left = (each for each in milestone.tickets if each.number not in landed)
    return attrs.evolve(milestone, tickets=tuple(_as_it_stands(records, each) for each in left))


def _take_from_other_tags(
    records: PlanRecords, own: ListEntry, listed: TaskList, source: str
) -> list[KnownTask]:
    """The tasks that have left another tag for this one, as if they had been cut from this one."""
    new = {task.title for task in listed.tasks} - {task.title for task in own.tasks}
    moved: list[KnownTask] = []
    for slug, other in records.lists_in(source).items():
        if other is not own:
            titles = new - listed.titles_by_tag.get(other.tag, frozenset())
            going = [task for task in other.tasks if task.number and task.title in titles]
            staying = tuple(task for task in other.tasks if task not in going)
            records.lists[slug] = replace(other, tasks=staying)
            moved += (replace(task, is_gone=True) for task in going)
    return moved


def _doubtful(
    records: PlanRecords, known: tuple[KnownTask, ...], listed: TaskList, pairs: dict[int, int]
) -> set[int]:
    """The positions of open tasks that resemble one that has landed, and may ask for more."""
    return {
        at
        for at, old in pairs.items()
        if listed.tasks[at].is_ticket and not listed.has_lasting_ids
        if (ticket := records.tickets.get(known[old].number)) and ticket.is_done
        if may_be_new_work(known[old], ticket.issue.body, listed.tasks[at])
    }


def _as_it_stands(records: PlanRecords, planned: PlannedTicket) -> PlannedTicket:
    issue = records.issue(planned.number)
    blockers = tuple(each.number for each in issue.blocked_by if each.state == "open")
    return attrs.evolve(planned, blocked_by=blockers, on_hold=issue.on_hold)


def _close_the_others(
    records: PlanRecords, known: tuple[KnownTask, ...], listed: TaskList, numbers: list[int]
) -> None:
    now = dict(zip(numbers, listed.tasks, strict=True))
    for number in (task.number for task in known if task.number):
        if not ((task := now.get(number)) and task.is_ticket):
            is_ticked = task is not None and task.state == "done"
            ticket = records.tickets[number]
            records.tickets[number] = replace(ticket, is_ticked=is_ticked, is_removed=True)


def _as_known(listed: TaskList, numbers: list[int]) -> list[KnownTask]:
    return [
        KnownTask(
            task.id,
            task.title,
            task.section,
            digest_of(task.body),
            numbers[position],
            task.is_left,
            tuple(numbers[each] for each in listed.blockers(position)) if task.is_group else None,
        )
        for position, task in enumerate(listed.tasks)
    ]
