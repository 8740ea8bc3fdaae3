"""The inbox's list, as the commands show it."""

from msgspec.structs import replace

from actors.base.approvals import approving_choice
from actors.base.items import ITEMS, Item, find_question
from actors.base.words import Arrival, ListedItem, ListedQuestion, Listing
from actors.board.graph import earlier_than
from actors.board.runs.lookup import milestone_run
from actors.board.task import FOLLOWERS, STARTABLE, Task, Tasks
from actors.items.listing import listing
from adapters.views import shapes
from adapters.views.snapshot import RunSnapshot
from runtime.state import State


def inbox_view(listed: Listing, state: State) -> shapes.Inbox:
    snapshot = RunSnapshot(state)
    return shapes.Inbox(
        tuple(_question(each, item, snapshot) for item in listed.items for each in item.questions),
        tuple(
            shapes.Item(item.id, item.first_line, item.text, item.draft, _ticket(item.id, snapshot))
            for item in listed.items
        ),
        tuple(_report(report, snapshot) for report in listed.reports),
        tuple(shapes.Unsent(each.question, each.words) for each in listed.unsent),
        listed.blocked,
    )


def peek(state: State) -> shapes.Inbox:
    """Takes no step and asks herdr nothing, so it misses the prompt of a session that starts."""
    snapshot = RunSnapshot(state)
    blocked = tuple(
        f"{session} waits at a prompt in the tab of that name: {text}"
        for session, text in snapshot.open_prompts().items()
    )
    listed = listing(0, snapshot.open_items(), snapshot.web_address())
    return inbox_view(replace(listed, blocked=blocked), state)


def _question(
    question: ListedQuestion, listed: ListedItem, snapshot: RunSnapshot
) -> shapes.Question:
    choices = tuple(
        shapes.Choice(each.letter, each.label, each.effect) for each in question.choices
    )
    item = snapshot.read(ITEMS).get(listed.id)
    waiting = _with_followers(snapshot.tasks, _waiting(item, question.id, snapshot)) if item else ()
    found = find_question(snapshot.read(ITEMS), question.id)
    is_review = bool(found and approving_choice(found.posed.question))
    said = found.posed.said if found else ()
    text, advised = question.event, question.recommended
    return shapes.Question(question.id, listed.id, text, choices, advised, waiting, is_review, said)


def _waiting(item: Item, question: str, snapshot: RunSnapshot) -> list[Task]:
    """The ticket that asks, or all that cannot start until a budget is decided."""
    tasks = snapshot.tasks
    run = milestone_run(snapshot, item.slug)
    if run and run.pause and run.pause.decision == question:
        return [task for task in tasks.scan(STARTABLE, item.slug) if not task.repair]
    task = tasks.get(item.task)
    return [task] if task and task.number and not task.has_ended else []


def _with_followers(tasks: Tasks, first: list[Task]) -> tuple[int, ...]:
    """A stacked ticket is blocked by its parent, so stacks need no rule of their own."""
    numbers, unvisited = {task.number for task in first}, list(first)
    while unvisited:
        task = unvisited.pop()
        for other in tasks.scan(FOLLOWERS, task.id):
            is_spared = other.number in numbers or other.has_ended or other.has_landed
            if not is_spared and any(each is task for each in earlier_than(tasks, other)):
                numbers.add(other.number)
                unvisited.append(other)
    return tuple(sorted(numbers))


def _report(report: Arrival, snapshot: RunSnapshot) -> shapes.Item:
    if item := snapshot.read(ITEMS).get(report.item):
        summary = item.first_line.removeprefix("Report: ")
        return shapes.Item(item.id, summary, item.text, item.draft, _ticket(item.id, snapshot))
    return shapes.Item(report.item, report.line, "")


def _ticket(item_id: str, snapshot: RunSnapshot) -> int | None:
    item = snapshot.read(ITEMS).get(item_id)
    task = snapshot.tasks.get(item.task) if item else None
    return task.number if task and task.number else None
