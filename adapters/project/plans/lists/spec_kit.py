"""spec-kit's `tasks.md`. Phases and tasks run in order, but for user stories and `[P]` tasks."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

import attrs

from adapters.project.plans.lists import specs, statements
from adapters.project.plans.lists.boxes import Box, Page, Section, passed_over, title_and_body
from adapters.project.plans.lists.model import ListedTask, TaskList
from adapters.project.plans.lists.sequence import (
    Waits,
    in_steps,
    needed_first,
    one_by_one,
    with_blockers,
)
from adapters.project.plans.lists.statements import ID, Names
from adapters.project.plans.model import Priority
from adapters.support.reading.place import Place

_TAGS = r"(?:[ :.-]*+\[[\w ,/-]{1,24}\](?![(\[]\S*\)))*"  # such as [P] [US1], but no link
_TASK = re.compile(
    rf"(?:~~|✅ *+|\[[ xXP]\] )?[\[`]?(?P<id>{ID})\b[\]`]?{_TAGS}"
    r"[ :.\u2013\u2014-]*?(?: ++|$)(?P<rest>.*)"
)
_TASK_LINE = re.compile(rf"(?:\] \W*+|# ){ID}\b")
_DONE = re.compile(r"\[[xX]\]|✅(?! *+(?!done|complete)[a-z])")  # not within a sentence
_STATUS_DONE = re.compile(r"^\W*+Status\W++(?:done|completed?)\b", re.IGNORECASE | re.MULTILINE)
_PHASE = re.compile(r"\bPhase\b", re.IGNORECASE)
_LEVEL = re.compile(r"\bP([0-9])\b")
_PRIORITIES: dict[str, Priority] = {"0": "urgent", "1": "high", "2": "medium"}
_SPECS = ("spec.md", "plan.md", "research.md", "data-model.md", "quickstart.md", "contracts/*")
_ADVICE = (
    "Each task lands by itself, and must pass the project's tests. If you write a test for what a "
    "later task builds, mark it as expected to fail. If you build what such a test is for, take "
    "that mark off."
)


def is_spec_kit(page: Page, path: Path) -> bool:
    with_id = sum(bool(_TASK.match(box.line)) for box in page.boxes) + len(_headed(page))
    return with_id >= max(len(page.boxes) / 2, 1) or (
        with_id > 1 and path.name.lower() == "tasks.md"
    )


def read_spec_kit(page: Page, path: Path, place: Place) -> TaskList:
    boxes = _boxes(page)
    if len({box.headings[:1] for box in boxes}) == 1:  # the title, which names no phase
        boxes = [attrs.evolve(box, headings=box.headings[1:]) for box in boxes]
    tasks = [_task(box) for box in boxes]
    _check_ids(tasks, place)
    names, lines = _names(boxes, tasks), _dependency_lines(page)
    stated = _stated(page, boxes, tasks, names, lines)
    waits = stated, _implied(boxes, stated, list(statements.side_by_side(lines, names)))
    return TaskList(
        "spec-kit list",
        specs.name_of(path),
        with_blockers(tasks, waits, [task.is_left for task in tasks], place),
        specs.documents(path.parent, (*specs.beside(path, *_SPECS), path)),
        advice=_ADVICE,
        left_out=passed_over(page, zip(boxes, tasks, strict=True)),
    )


def _boxes(page: Page) -> list[Box]:
    """The tasks. A heading with no id below it, such as a closing checklist, has none."""
    headed = _headed(page)
    homes = {box.headings for box in page.boxes if _TASK.match(box.line)}
    if len(headed) > sum(box.headings in homes for box in page.boxes):
        return [_as_box(section, page) for section in headed]
    return [each for box in page.boxes if box.headings in homes for each in _with_ids(box)]


def _with_ids(box: Box) -> Iterator[Box]:
    """A task's open parts stay in its text. Only a ticked one cannot speak for them."""
    yield box
    for child in box.children if box.state == "done" else ():
        if _TASK.match(child.line):
            yield from _with_ids(child)


def _headed(page: Page) -> list[Section]:
    return [section for section in page.sections if _TASK.match(section.headings[-1])]


def _as_box(section: Section, page: Page) -> Box:
    """Older lists give each task a heading."""
    *above, own = section.headings
    marks = [box.state == "done" for box in page.boxes if box.headings == section.headings]
    is_done = _DONE.search(own) or _STATUS_DONE.search(section.text) or (marks and all(marks))
    line = own.removesuffix("✅").strip()
    return Box("x" if is_done else "", line, tuple(above), section.span, section.text)


def _task(box: Box) -> ListedTask:
    found = _TASK.match(box.line)
    line = (found["rest"].removesuffix("[P]").strip() or found["id"]) if found else box.line
    title, body = title_and_body(line, box.text, box.notes)
    level = _LEVEL.search(_phase_of(box))
    priority = _PRIORITIES.get(level[1], "low") if level else "none"
    own_id = found["id"] if found else ""
    return ListedTask(title, own_id, body, box.state, priority, section=box.headings)


def _phase_of(box: Box) -> str:
    phases = (each for each in box.headings if _PHASE.search(each) or statements.stories_in(each))
    return next(phases, "")


def _check_ids(tasks: Sequence[ListedTask], place: Place) -> None:
    seen: set[str] = set()
    for task in (each for each in tasks if each.id and each.is_left):
        if task.id in seen:
            raise place.error(f"two open tasks have the id {task.id}; give one of them another")
        seen.add(task.id)


# What the text says in so many words.


def _names(boxes: Sequence[Box], tasks: Sequence[ListedTask]) -> Names:
    """To wait for a part of a task is to wait for that task."""
    positions: defaultdict[str, list[int]] = defaultdict(list)
    for position, (box, task) in enumerate(zip(boxes, tasks, strict=True)):
        parts = box.with_all_below() if task.is_left else ()
        ids = (found["id"] for part in parts if (found := _TASK.match(part.line)))
        for name in {task.id, *ids, *statements.parts_in(_phase_of(box))}:
            positions[name].append(position)
    return Names(dict(positions))


def _dependency_lines(page: Page) -> list[str]:
    """Those of the section on dependencies, which holds no task."""
    sections = (each for each in page.sections if "dependenc" in each.headings[-1].lower())
    texts = (each.text for each in sections if not _TASK_LINE.search(each.text))
    return list(dict.fromkeys(line for text in texts for line in statements.lines_of(text)))


def _stated(
    page: Page, boxes: Sequence[Box], tasks: Sequence[ListedTask], names: Names, lines: list[str]
) -> Waits:
    links = [link for line in lines for link in statements.links_in(line, names)]
    for position, task in enumerate(tasks):
        links += statements.links_of({position}, f"{task.title}\n{task.body}", names.only_tasks())
    for section in page.sections:
        if stories := statements.stories_in(section.headings[-1]):
            story = {at for at, box in enumerate(boxes) if box.span.start in section.span}
            preface = re.split(r"(?m)^(?:#|- \[)", section.text)[0]
            links += statements.links_of(story, preface, names) if len(stories) == 1 else ()
    waits: defaultdict[int, set[int]] = defaultdict(set)
    for earlier, later in links:
        for position in later:
            waits[position] |= earlier
    return {position: after for position, after in waits.items() if tasks[position].is_left}


# What its order says.


def _implied(boxes: Sequence[Box], stated: Waits, side_by_side: Sequence[set[int]]) -> Waits:
    order = needed_first(len(boxes), stated)

    def batches(position: int) -> set[Hashable]:
        if order[position] != position:  # it has moved up, out of its step
            return set()
        said = (index for index, named in enumerate(side_by_side) if position in named)
        return {*said, boxes[position].headings} if "[P]" in boxes[position].line else {*said}

    waits: dict[int, Collection[int]] = {}
    shared: list[int] = []  # the last step before the present run of stories
    ends: list[tuple[set[str], list[int]]] = []  # each of those stories, and its last step
    for heading, positions in groupby(order, key=lambda each: _phase_of(boxes[order[each]])):
        steps = in_steps((each, batches(each)) for each in positions)
        stories = statements.stories_in(heading)
        needed = (step for told, step in ends if not stories or told & stories)
        waits |= one_by_one(steps, [*shared, *(each for step in needed for each in step)])
        if stories:
            ends.append((stories, steps[-1]))
        else:
            shared, ends = steps[-1], []
    return waits
